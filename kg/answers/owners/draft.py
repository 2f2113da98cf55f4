"""Draft a CODEOWNERS file from who works in each folder. GitHub and GitLab read it in the same way."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import NamedTuple

from extractors.git.codeowners.globs import split_pattern
from extractors.model.safe_text import safe
from kg.answers.owners.people import PathOwners
from kg.answers.parts.named_cells import accounts_cell
from kg.rdf import iris
from kg.store.snapshot import Snapshot
from kg.words import counted

MAX_OWNERS_NAMED = 3
_MIN_CHANGES = 2
"""How many changes somebody needs in a folder to be named for it."""

_SPECIAL = re.compile(r"[\\*?\[\]# ]")
# Line ends and tabs, and the signs that stand for control characters and undecodable bytes in a stored name.
_UNWRITABLE = re.compile("[\t\n\u2028\u2029\u2400-\u241f\ufffd]")
_ESCAPED_ADDRESS = re.compile(r"\\\[e-mail(?:-[0-9a-f]+)?\\\]")
_BLANKED_ADDRESS = re.compile(r"\[e-mail(?:-[0-9a-f]+)?\]")


class Draft(NamedTuple):
    text: str
    notes: list[str]
    """What the user has to finish by hand."""


def draft_codeowners(
    snapshot: Snapshot, about: str, owners: dict[str, PathOwners], all_folders: Collection[str], *, is_file: bool
) -> Draft:
    """`owners` has folders, parents first, or else one file. `about` describes the changes that they rest on."""
    lines = [_comment(f"A draft, from who wrote and reviewed the changes of {about}.")]
    inherited: dict[str, set[str]] = {}
    lacking_logins = lacking_patterns = 0
    for folder, people in owners.items():
        above = inherited.get(folder.rpartition("/")[0], set())
        inherited[folder] = above
        candidates = [*people.present, people.contact] if people.contact else people.present
        steady = [who for who in candidates if people.changes[who] >= _MIN_CHANGES]
        logins = [who for who in steady if iris.is_address(who)][:MAX_OWNERS_NAMED]
        shown = shown_path(folder, is_file=is_file)

        if people.quiet:
            names = accounts_cell(snapshot, people.quiet, at_most=MAX_OWNERS_NAMED)
            lines.append(_comment(f"{shown}: gone quiet, and so left out: {names}."))
        if without_login := [who for who in people.present if not iris.is_address(who)]:
            lacking_logins += 1
            names = accounts_cell(snapshot, without_login, at_most=MAX_OWNERS_NAMED)
            outcome = "" if steady else " It has too few changes for a rule, so that of the folder above applies."
            lines.append(_comment(f"{shown}: no login is known for {names}.{outcome}"))
        if not steady or (logins and set(logins) == above):
            continue
        pattern = _pattern_for(folder, all_folders)
        if not pattern:
            lacking_patterns += 1
            lines.append(_comment(f"{shown}: no pattern can name only this folder, so it has no rule."))
            continue
        if is_file:
            pattern = pattern.removesuffix("/")
        inherited[folder] = set(logins)
        lines.append(" ".join([pattern, *(f"@{snapshot.label(who)}" for who in logins)]))
    return Draft("".join(f"{line}\n" for line in lines), _notes(lacking_logins, lacking_patterns))


def shown_path(path: str, *, is_file: bool) -> str:
    """A path as CODEOWNERS writes it: "/", "/docs/" or "/docs/conf.py"."""
    return f"/{path}" if is_file or not path else f"/{path}/"


def _pattern_for(folder: str, all_folders: Collection[str]) -> str | None:
    """The pattern for everything in a folder. None if it would need a wildcard that matches another folder too."""
    if not folder:
        return "*"
    escaped = _SPECIAL.sub(r"\\\g<0>", safe(folder))
    pattern = _ESCAPED_ADDRESS.sub("*@*", _UNWRITABLE.sub("?", escaped))
    if pattern != escaped:
        names = split_pattern(pattern)
        others = (_BLANKED_ADDRESS.sub("@", other).split("/") for other in all_folders if other != folder)
        if any(len(other) == len(names) and all(map(fnmatchcase, other, names)) for other in others):
            return None
    return f"/{pattern}/"


def _comment(text: str) -> str:
    """A comment that stays on one line, whatever the names in it."""
    return "# " + " ".join(safe(text).split())


def _notes(lacking_logins: int, lacking_patterns: int) -> list[str]:
    notes = []
    if lacking_logins:
        notes.append(
            f"Owners of {counted(lacking_logins, 'folder')} have no known login. The draft names them in comments, "
            "and a rule without owners leaves its folder to nobody. Add their logins by hand."
        )
    if lacking_patterns:
        notes.append(
            f"No pattern can spell the name of {counted(lacking_patterns, 'folder')}. "
            "The draft says so in a comment, and the rule of the folder above applies."
        )
    return notes
