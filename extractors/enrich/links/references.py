"""Find the references in a sentence: `#12`, `acme/engine#12`, `GH-12`, an address, or a commit's hash."""

import re
from functools import cache
from typing import NamedTuple

from extractors.data_files import data_path, load_list
from extractors.enrich.links.own_words import CODE
from extractors.model.addresses import NUMBER, REPOSITORY, Forge, Repository, match_thing
from extractors.model.record import Record, Target, TargetKind

_TOKEN = re.compile(
    rf"""(?P<url>https?://[^\s<>()\[\]]*[^\s<>()\[\].,;:!?'])
    | (?:\b(?P<word>(?i:pr|pull[ ]request|mr))[ ]?\#?|\b(?i:gh)-)(?P<worded>{NUMBER})(?![\w/]|\.\d)
    | (?<![\w/.&-])(?:(?P<repository>{REPOSITORY})|(?P<glued>[A-Za-z][\w.-]*))?(?P<sign>[\#!])(?P<number>{NUMBER})\b
    | 修复|引入|导致|n't|'s\b|[A-Za-z0-9_]+(?:'t)?|\S""",
    re.VERBOSE,
)
MAY_REFER = re.compile(r"[#!]\d|://|(?i:\b(?:pr|mr|request) ?\d|gh-\d)")
"""A quick test. A text without a match refers to nothing by number."""
_GLUED_WORDS = re.compile(r"(?i)issues?|bug|close[sd]?|fix(?:e[sd])?|resolve[sd]?")
_COUNTED = re.compile(
    r"(?:arg|argument|attempt|case|comment|dim|example|input|item|line|no|number|operand|option|output|part|phase|point"
    r"|rank|reason|round|run|solution|step|take|task|test|thread|try)s?"
)
_FIRST_REAL_NUMBER = 10
_LATE_IN_A_PROJECT = 100


class Words(NamedTuple):
    """A sentence as the wordings see it."""

    tokens: list[str]
    """In lower case, between START and END, with REF for each reference and CODE for quoted code."""
    targets: dict[int, Target]
    """What each reference points at, by its position."""


class ReferenceFinder:
    """Reads references as they are meant in one change's text."""

    def __init__(self, record: Record) -> None:
        self._home = record.repository_named(record.text("repository"))
        self._own_number = int(record.text("number") or 0)
        self._referents = record.referents
        self._has_foreign_numbers = bool(record.fact("hasForeignNumbers"))

    def read(self, sentence: str) -> Words:
        words = Words(["START"], {})
        for token in _TOKEN.finditer(sentence):
            if token["glued"] and _GLUED_WORDS.fullmatch(token["glued"]):
                words.tokens.append(token["glued"].lower())
            if target := self._target(token, words.tokens):
                words.targets[len(words.tokens)] = target
                words.tokens.append("REF")
            else:
                words.tokens.append("CODE" if token[0] == CODE else token[0].lower())
        words.tokens.append("END")
        return words

    def _target(self, token: re.Match[str], before: list[str]) -> Target | None:
        if token["url"]:
            return self._at_address(token["url"])
        if token["repository"]:
            return self._in_repository(token["repository"], int(token["number"]), self._kind_by_sign(token["sign"]))
        if token["worded"]:
            # "PR 2" may be the second of a series.
            kind = TargetKind.PULL if token["word"] and "#" in token[0] else TargetKind.UNKNOWN
            return self._bare(int(token["worded"]), kind, before)
        if token["number"]:
            glued = token["glued"]
            if glued and not _GLUED_WORDS.fullmatch(glued) and glued.lower() != self._home.project.lower():
                return None
            if token["sign"] == "!" and self._home.forge is not Forge.GITLAB:
                return None
            return self._bare(int(token["number"]), self._kind_by_sign(token["sign"]), before)
        return self._commit(token[0])

    def _kind_by_sign(self, sign: str) -> TargetKind:
        """GitLab numbers its issues and its merge requests apart."""
        if self._home.forge is not Forge.GITLAB:
            return TargetKind.UNKNOWN
        return TargetKind.PULL if sign == "!" else TargetKind.ISSUE

    def _bare(self, number: int, kind: TargetKind, before: list[str]) -> Target | None:
        """A number without a repository. It may count something else, or be another project's."""
        named = before[-2] if before[-1] in ("issue", "'s") else before[-1]
        is_elsewhere = named in _other_projects() and named != self._home.project.lower()
        if self._has_foreign_numbers or is_elsewhere or _COUNTED.fullmatch(before[-1]):
            return None
        if number < _FIRST_REAL_NUMBER and self._own_number > _LATE_IN_A_PROJECT:
            return None
        if self._own_number and number > 2 * self._own_number + _LATE_IN_A_PROJECT:
            return None
        return self._own(number, kind)

    def _own(self, number: int, kind: TargetKind) -> Target | None:
        if kind is not TargetKind.ISSUE and number == self._own_number:
            return None
        if kind is not TargetKind.ISSUE and f"#{number}" in self._referents:
            kind = TargetKind.PULL
        return Target(kind, number)

    def _in_repository(self, name: str, number: int, kind: TargetKind) -> Target | None:
        if name.lower() == self._home.name.lower():
            return self._own(number, kind)
        if self._is_former_name(name, number):
            return self._own(number, kind)
        return Target(kind, number, name)

    def _is_former_name(self, name: str, number: int) -> bool:
        """A project keeps its name and its numbers when it moves to another owner. A fork's numbers are small."""
        projects = (Repository(name).project.lower().removeprefix("incubator-"), self._home.project.lower())
        is_recent = _LATE_IN_A_PROJECT < self._own_number / 2 <= number <= self._own_number
        return projects[0] == projects[1] and is_recent

    def _at_address(self, url: str) -> Target | None:
        thing = match_thing(url)
        if not thing or thing.host != self._home.host:
            return None
        if thing.page == "commit":
            return self._commit(thing.key)
        if thing.page == "pull":
            return self._in_repository(thing.name, int(thing.key), TargetKind.PULL)
        # GitHub leads from an issue's address to the pull request of that number.
        kind = TargetKind.ISSUE if self._home.forge is Forge.GITLAB else TargetKind.UNKNOWN
        return self._in_repository(thing.name, int(thing.key), kind)

    def _commit(self, word: str) -> Target | None:
        change = self._referents.get(word)
        if change is None or change == self._own_number:
            return None
        return Target(TargetKind.COMMIT, change)


@cache
def _other_projects() -> frozenset[str]:
    listed = load_list(data_path("projects.txt"))
    return frozenset({"upstream", "llvm", "numpy", *(Repository(name).project.lower() for name in listed)})
