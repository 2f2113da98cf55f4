"""The ends of a shallow clone: commits that seem to have no parents, until the clone is deepened."""

from pathlib import Path

from msgspec.structs import replace

from extractors.git.clone import Clone
from extractors.git.code import PatchReader
from extractors.git.commits import Commits
from extractors.git.patches import Patch, whole_tree


def is_cut_off(clone: Clone, tips: list[str]) -> bool:
    """Whether the history of these commits has a shallow end. One on some other branch does no harm."""
    if not clone.shallow_ends:
        return False
    roots = clone.read("rev-list", "--max-parents=0", "--ignore-missing", "--stdin", lines=tips)
    return not set(roots.split()).isdisjoint(clone.shallow_ends.split())


def with_shallow_ends(reader: PatchReader, clone: Clone, commits: Commits) -> PatchReader:
    """A reader that asks `reader` for the whole tree of each shallow end among the commits, in place of its patch.

    The two are alike today. But the commit's patch changes when its parent arrives, so no cache may keep it.
    """
    trees = {end: whole_tree(clone, end) for end in clone.shallow_ends.split() if end in commits}

    def read(path: Path, wanted: list[str]) -> list[Patch]:
        asked = list(dict.fromkeys(trees.get(commit, commit) for commit in wanted))
        patches = dict(zip(asked, reader(path, asked), strict=True))
        for end, tree in trees.items():
            patches[end] = replace(patches[tree], commit=end)
        return [patches[commit] for commit in wanted]

    return read
