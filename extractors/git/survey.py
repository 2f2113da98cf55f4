"""Ask a clone a few quick questions, which tell whether it has to be read again."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

from extractors.git.clone import Clone
from extractors.git.remotes import DefaultBranch, find_default_branch, find_remote
from extractors.settings import SourceOptions

_LOCAL_BRANCH = re.compile(r"^\w+ refs/heads/.*\n", re.MULTILINE)
LONG = 2000
"""Commits of a history whose outline takes about as long as starting a process."""


class CloneSurvey(NamedTuple):
    """What a few quick questions tell about a clone."""

    path: Path
    main_line: DefaultBranch
    mailmap_blob: str
    ref_listing: str
    is_partial: bool
    """It lacks some of the main line's content."""
    basis: str
    """It changes when a change that was read would now give another record."""
    position: str
    """It changes when there are other commits, tags or pull refs, or when a partial clone gets more content."""

    @property
    def is_long(self) -> bool:
        return bool(Clone(self.path).read("rev-list", f"--skip={LONG}", "--max-count=1", self.main_line.head))


def survey(path: Path, options: SourceOptions, reader: str) -> CloneSurvey:
    """`reader` is the version of the code that reads."""
    clone = Clone(path)
    main_line = find_default_branch(clone, options.ref)
    mailmap = clone.file_at(main_line.head, ".mailmap")
    mailmap_blob = f"{main_line.head}:.mailmap" if mailmap else ""
    is_partial = clone.lacks_content(main_line.head)
    basis = _digest(reader, options.repo, find_remote(clone), mailmap, is_partial)
    refs = _LOCAL_BRANCH.sub("", clone.list_refs())
    content = clone.read("count-objects", "-v") if is_partial else ""  # A checkout may have fetched CODEOWNERS.
    position = _digest(main_line, refs, clone.shallow_ends, content, options)
    return CloneSurvey(clone.path, main_line, mailmap_blob, refs, is_partial, basis, position)


def _digest(*state: object) -> str:
    return hashlib.sha256(repr(state).encode()).hexdigest()[:32]
