"""Compile the rows of `data/phrases.toml` to patterns with typed slots and optional white space."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property

from extractors.data_files import load_table
from extractors.model.addresses import LOGIN, PROJECT, REPOSITORY
from extractors.model.dates import DATE
from extractors.readers.page.boilerplate import wording

_BOT = r"(?:\s?\[bot\]|\s(?:bot|Bot|AI)\b)"
_PERSON = rf"(?:a\steam\b|(?!removed\s|unassigned\s)@?(?>{LOGIN}(?:/{PROJECT})?){_BOT}?)"
_PEOPLE = rf"{_PERSON}(?:(?:\s?,\s?(?:and\s)?|\sand\s){_PERSON}){{0,200}}"
_COMMIT = r"[0-9a-f]{7,40}"
# The avatar's text comes first in many layouts: "@ada ada". A clipper may keep the badge "AI" and lose the login.
_AVATAR = r"(?:Image \d+: )?@\S{1,60} (?:(?:[A-Z]\S{0,30} ){1,3}(?=\S{1,40} [bB]ot\b))?"
# The buttons of the merge's checks stand before the merger.
_BUTTONS = r"(?:(?:Hide|View) details ?){0,2}"
ACTOR = rf"{_BUTTONS}(?:{_AVATAR})?@?(?P<actor>(?>{LOGIN}))(?P<bot>{_BOT}{{1,2}})?(?=\s)"
# A browser's crawl glues the day in its own zone to the day in UTC: "on Nov 29, 2024Nov 30, 2024".
_LOCAL_DAY = r"on [\w ,]{5,8} [0-9]{4}(?=[A-Z])"
# What follows the header when the crawler has dropped its branches.
_NO_BRANCH = rf"(?!(?:{DATE}|Merged|Open|Closed|Draft|Conversation|Code|Compare|from)\s|[+−]\d|\S+\s(?:merged|wants)\s)"


def _branch(name: str) -> str:
    """The pattern of a branch: `main`, `acme:main`, or either with its tooltip glued on: `mainacme/engine:main`."""
    return (
        rf"{_NO_BRANCH}(?:(?P<{name}_owner>{LOGIN})(?:/{PROJECT})?\s?:\s?)??(?P<{name}>[^\s:#]{{1,250}}?)"
        rf"(?:\s?(?P<{name}_repository>{REPOSITORY}):(?P={name}))?+(?!\s?:)"
    )


SLOTS = {
    "actor": ACTOR,
    "person": rf"(?P<people>{_PERSON})",
    "people": rf"(?P<people>{_PEOPLE})",
    "copilot": rf"(?:@\S{{1,60}} )?@?(?P<people>[Cc]opilot[\w-]{{0,32}}+{_BOT}{{0,2}})",
    "removed": rf"(?P<removed>{_PEOPLE})",
    "owners": r"(?P<owners>as\s?(?:a\s)?code\s?owners?)",
    "date": rf"(?:{_LOCAL_DAY})?(?P<date>{DATE})",
    "count": r"(?P<count>[0-9][0-9,]{0,8}+)",
    "commit": rf"(?P<commit>{_COMMIT})",
    "previousCommit": rf"(?P<previousCommit>{_COMMIT})",
    "base": _branch("base"),
    "head": _branch("head"),
    "previousBranch": _branch("previousBranch"),
    "repository": rf"(?P<repository>{REPOSITORY})",
    "reference": r"\S{0,140}#\d+",
    "place": rf"(?:(?:{REPOSITORY}@)?{_COMMIT}|\S{{0,140}}#\d+)",
    "team": REPOSITORY,
    "organisation": rf"@?{LOGIN}",
    "app": r"[^\n]{1,60}?",
    "method": r"\(\w+\)",
    "milestone": r"(?P<milestone>.{1,200}?)",
    "text": rf"(?!{DATE}\n)(?P<text>.{{1,600}}?)",
    "labels": r"(?P<labels>.{1,2000}?)",
    "links": r"(?P<links>.{1,2000}?)",
}
# Without a space around these, "unassigned" would be "un" who assigned.
_SLOTS_AFTER_A_SPACE = {"actor", "person", "people", "removed", "milestone", "text", "labels", "links"}
FREE_TEXT_SLOTS = ("milestone", "text", "labels", "links")

_PHRASE_END = (
    r"(?=[\n\t\v]|\Z| ?[•·]| —| via email| edited| with | View (?:reviewed|changes|session|deployment)| Loading)"
)
_TOKEN = re.compile(r"\{\w+\}|[\[\]()|]|[^\s\[\](){}|]+")
_REGEX_OF_PUNCTUATION = {"[": "(?:", "]": ")?", "(": "(?:", ")": ")", "|": "|"}
_CHOICE = re.compile(r"\(([^()]*)\)|([\w-]+(?:\|[\w-]+)+)")


@dataclass(frozen=True)
class Phrase:
    """A row of `data/phrases.toml`: one of GitHub's wordings, such as "{actor} reopened this [{date}]"."""

    kind: str
    pattern: str
    example: str
    region: str = "timeline"
    details: dict[str, str] = field(default_factory=dict)
    bare: bool = False
    """Whether GitHub shows the phrase without an avatar before it."""
    target: str = ""
    """The bot that the phrase is about, where the words do not name one."""

    @cached_property
    def regex(self) -> re.Pattern[str]:
        # Only in the timeline must a phrase fill its lines: that is what tells it from prose.
        return _compile(self.pattern, _PHRASE_END if self.region != "sidebar" else r"(?=\s|\Z)")

    @cached_property
    def dated_regex(self) -> re.Pattern[str]:
        """The regex with a final date required, so that free text does not stop at its first line break."""
        return _compile(re.sub(r"\[\{date\}\]$", "{date}", self.pattern), _PHRASE_END)

    @cached_property
    def has_free_text(self) -> bool:
        return any(f"{{{slot}}}" in self.pattern for slot in FREE_TEXT_SLOTS)


def _tokens(pattern: str) -> list[str]:
    return _TOKEN.findall(_CHOICE.sub(r"(\1\2)", pattern))


def _compile(pattern: str, end: str) -> re.Pattern[str]:
    """The regex of a phrase's pattern. `end` is a look-ahead for what must follow the phrase."""
    parts: list[str] = []
    used_slots = set()
    for token in _tokens(pattern):
        if token in _REGEX_OF_PUNCTUATION:
            parts.append(_REGEX_OF_PUNCTUATION[token])
        elif token.startswith("{"):
            name = token[1:-1]
            slot = SLOTS[name]
            if name in used_slots:  # A group name may stand only once, so a repeated slot does not capture.
                slot = re.sub(r"\(\?P<\w+>", "(?:", slot)
            used_slots.add(name)
            before = r"\s?+(?<![^\s,:])" if name in _SLOTS_AFTER_A_SPACE and len(parts) > 1 else r"\s?+"
            after = r"(?=\s|\.\s)" if name in FREE_TEXT_SLOTS else ""
            parts.append(before + slot + after)
        else:
            parts.append(r"\s?" + re.escape(token).replace("’", "['’]"))
    return re.compile("".join(parts) + end, re.DOTALL)


def _first_words(pattern: str) -> Iterator[str]:
    """The words that a phrase can start with, after its leading person."""
    depth, starting = 0, True
    for token in _tokens(re.sub(r"^\[?\{(?:actor|people|person|copilot|count)\}\]? ", "", pattern)):
        if token in "[(":
            depth += 1
        elif token in "])":
            depth -= 1
            if depth == 0 and token == ")":
                return
            starting = depth == 0
        elif token == "|":
            starting = depth == 1
        elif starting:
            yield token if token.startswith("{") else VERB.match(token)[0]  # type: ignore[index]
            if depth == 0:
                return
            starting = False


VERB = re.compile("[A-Za-z][a-z]*")
"""One word. It ends before a capital, since a date may be glued on: "commentedOct 25"."""


@cache
def phrases(region: str | None = None) -> list[Phrase]:
    """The phrases of one region of the page, such as "sidebar", or else all of them."""
    if region is None:
        return [Phrase(**row) for row in load_table("phrases.toml")["phrase"]]
    return [phrase for phrase in phrases() if phrase.region == region]


@cache
def phrases_by_verb() -> dict[str, list[Phrase]]:
    """The phrases of the timeline and the merge box, by the first word after the actor.

    Looking them up by that word leaves most patterns untried, and uncompiled.
    """
    table = defaultdict(list)
    for phrase in (*phrases("timeline"), *phrases("status")):
        for verb in dict.fromkeys(_first_words(phrase.pattern)):
            table[verb].append(phrase)
    return dict(table)


@cache
def keywords() -> frozenset[str]:
    """The words that the phrases are made of. Alone on a line they look like logins, and are not."""
    words = {token for phrase in phrases() for token in _tokens(phrase.pattern) if token[0].isalpha()}
    return frozenset(words | set(wording("not_a_login")))
