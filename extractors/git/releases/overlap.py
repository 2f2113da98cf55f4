"""How much a release's branch must have in common with a change to carry it."""

from collections.abc import Iterable

from extractors.git.changes import Change
from extractors.git.code_reader import CodeReader
from extractors.git.commits import Commit

SHARE_IF_NAMED = 0.4
"""How many of a change's edits a branch has to have. Conflicts are resolved, and tests left behind."""
SHARE_IF_UNNAMED = 0.85
FEWEST_UNNAMED_EDITS = 2
_SHARE_OF_FILES = 0.75


def file_names(reader: CodeReader, commits: Iterable[Commit]) -> dict[str, set[str]]:
    """The names of the files that each commit changes, without their folders."""
    return {commit: {path.rpartition("/")[2] for path in paths} for commit, paths in reader.paths(commits).items()}


def has_most_files(change: Change, changed_by_branch: set[str], names_by_commit: dict[str, set[str]]) -> bool:
    """Whether a change that no message names is worth comparing with a branch."""
    names = set().union(*(names_by_commit[commit.hash] for commit in change.diffed))
    return bool(names) and len(names & changed_by_branch) >= _SHARE_OF_FILES * len(names)
