"""What a CODEOWNERS file says, whichever forge it is written for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct

from extractors.git.codeowners.globs import Glob

EMAIL_ADDRESS = re.compile(r"[^@\s<>,;]+@[\w-]+(?:\.[\w-]+)+")

_PATTERN_AND_REST = re.compile(r"((?:\\.?|[^\\ \t])*)[ \t]*(.*)", re.DOTALL)


class RuleSection(Struct, frozen=True, array_like=True):
    """A part of a GitLab file whose rules apply beside those of the other parts. On GitHub, the whole file is one."""

    name: str = ""
    is_optional: bool = False
    approvals: int = 1


class OwnerRule(NamedTuple):
    """One line that gives some files their owners."""

    globs: tuple[Glob, ...]
    """It applies to the files that match any of these."""
    owners: tuple[str, ...]
    """As they are written: `@ada`, `@acme/core`, `@@maintainer` or an e-mail address."""
    section: str = ""
    """The key of its section in `ParsedFile.sections`."""
    is_exclusion: bool = False


class FaultyLine(Struct, frozen=True, array_like=True):
    """A line that the forge does not take as it is written. The line is not quoted, since it may hold an address."""

    line: int
    what: str


@dataclass
class ParsedFile:
    rules: list[OwnerRule] = field(default_factory=list)
    sections: dict[str, RuleSection] = field(default_factory=lambda: {"": RuleSection()})
    """By their names in lower case."""
    problems: list[FaultyLine] = field(default_factory=list)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers. Only a line feed ends a line."""
    for number, whole_line in enumerate(text.split("\n"), 1):
        line = whole_line.strip(" \t\r")
        if line and not line.startswith("#"):
            yield number, line


def split_line(line: str) -> tuple[str, str]:
    """A line's pattern, which ends at the first blank without a backslash, and the rest of the line."""
    found = _PATTERN_AND_REST.fullmatch(line)
    assert found
    return found[1], found[2]
