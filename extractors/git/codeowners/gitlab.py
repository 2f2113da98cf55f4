"""GitLab's syntax of CODEOWNERS: shell patterns, sections, exclusions, roles and nested groups."""

import re

from extractors.git.codeowners.globs import ANY_FOLDERS, EVERYTHING, Glob, PatternError, split_pattern
from extractors.git.codeowners.rules import (
    EMAIL_ADDRESS,
    FaultyLine,
    OwnerRule,
    ParsedFile,
    RuleSection,
    numbered_lines,
    split_line,
)
from extractors.model.safe_text import prose

_HEADING = re.compile(
    r"(?P<optional>\^)?\[(?P<name>[^\]]+)\](?:\[(?P<approvals>[^\]]*)\])?(?P<owners>\s[@\w.+/\s-]*)?",
)
_NAME = r"\w[\w.-]*"
_OWNER = re.compile(rf"@@(?i:developer|maintainer|owner)s?|@{_NAME}(?:/{_NAME})*|{EMAIL_ADDRESS.pattern}")


def parse_for_gitlab(text: str) -> ParsedFile:
    parser = _Parser()
    for number, line in numbered_lines(text):
        if line.startswith(("[", "^[")):
            parser.read_heading(number, line)
        else:
            parser.read_rule(number, line)
    return parser.parsed


class _Parser:
    """Reads lines in order, and remembers the heading that they stand under."""

    def __init__(self) -> None:
        self.parsed = ParsedFile()
        self._section = ""
        self._default_owners: tuple[str, ...] = ()

    def read_heading(self, number: int, line: str) -> None:
        heading = _HEADING.match(line)
        if not heading:
            self._report(number, "skipped, because it is no valid heading of a section")
            return
        self._section = heading["name"].lower()
        self._default_owners = self._owners_in(number, heading["owners"] or "")
        section = RuleSection(prose(heading["name"]), bool(heading["optional"]), _approvals(heading["approvals"] or ""))
        earlier = self.parsed.sections.get(self._section, section)
        self.parsed.sections[self._section] = RuleSection(
            earlier.name, earlier.is_optional and section.is_optional, max(earlier.approvals, section.approvals)
        )

    def read_rule(self, number: int, line: str) -> None:
        pattern, rest = split_line(line)
        try:
            globs = (_glob_of(pattern.removeprefix("!")),)
        except PatternError as error:
            self._report(number, f"skipped, because {error}")
            return
        if pattern.startswith("!"):
            self.parsed.rules.append(OwnerRule(globs, (), self._section, is_exclusion=True))
            return
        owners = self._owners_in(number, rest) if rest else self._default_owners
        if not owners:
            self._report(number, "it has no owner, so its files need no approval in this section")
        self.parsed.rules.append(OwnerRule(globs, owners, self._section))

    def _owners_in(self, number: int, text: str) -> tuple[str, ...]:
        """The owners in the rest of a line. GitLab has no inline comments, so those after a `#` count too."""
        before_comment = text.partition("#")[0]
        if not all(map(_OWNER.fullmatch, _words(before_comment))):
            self._report(number, "a word that is no @name, @@role or address is ignored")
        return tuple(filter(_OWNER.fullmatch, _words(text)))

    def _report(self, number: int, what: str) -> None:
        self.parsed.problems.append(FaultyLine(number, what))


def _words(text: str) -> list[str]:
    """The words of a text, without the punctuation around them."""
    return [word.rstrip(".") for word in re.findall(r"[^\s,;:#()<>]+", text)]


def _approvals(written: str) -> int:
    """How many approvals a heading asks for. Anything but a positive number means one."""
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*", written):
        return 1
    return max(1, int(written))


def _glob_of(pattern: str) -> Glob:
    if not pattern:
        raise PatternError("it has no pattern")
    if pattern == "/":
        return EVERYTHING
    names = split_pattern(pattern)
    if not pattern.startswith("/"):
        names = (ANY_FOLDERS, *names)
    if pattern.endswith("/"):
        return names + EVERYTHING
    if names[-1] == ANY_FOLDERS:  # Only "**/" crosses folders.
        return (*names[:-1], "*")
    return names
