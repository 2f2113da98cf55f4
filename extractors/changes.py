"""What kind of change a pull request makes, from its title and its template's fields."""

import re
from collections.abc import Iterator
from functools import cache

from extractors.data import load_table
from extractors.model import Fact, Record
from extractors.tags import TITLE_TAG

_CLAUSE = re.compile(r"[,;，；]|\. | (?:and|&|&&) ")
_WORD = re.compile(r"[a-z0-9_]+")
_CI_FLAG = re.compile(r"\btest ?= ?\w+")  # Paddle's "test=develop" only starts its CI.
_ABOUT = ("tested", "documented")


def change_kinds(record: Record) -> Iterator[Fact]:
    title = record.fact("title")
    kinds = dict.fromkeys(kind for kind, _ in clauses(str(title.value))) if title else {}
    for kind in kinds:
        assert title
        yield Fact("changeKind", kind, title.evidence.infer("the title's words"))
    for tag in record.facts if not kinds else ():
        if tag.field == "tag" and (kind := load_table("changes.toml")["fields"].get(str(tag.value).lower(), "")):
            yield Fact("changeKind", kind, tag.evidence.infer("a template field"))


def clauses(title: str) -> list[tuple[str, str]]:
    """Each kind with the words that it governs: "fix relu, remove gelu and tanh" has two."""
    tags = " ".join(tag[1] or tag[2] for tag in TITLE_TAG.finditer(title)).lower()
    text = _CI_FLAG.sub("", TITLE_TAG.sub(" ", title).lower())
    if _kinds("".join(text.split()[:1]))[:1] == ["reverted"]:
        return [("reverted", text)]
    found: list[tuple[str, str]] = []
    for clause in _CLAUSE.split(text):
        if kind := _kind_of(clause, first=not found):
            found.append((kind, clause))
        elif found:
            found[-1] = found[-1][0], f"{found[-1][1]}, {clause}"
    tagged = _kinds(tags)
    if about := [kind for kind in tagged if kind in _ABOUT]:
        return [(about[0], text)]
    return found or [(kind, text) for kind in tagged[:1]]


def _kind_of(clause: str, first: bool) -> str:
    kinds, words = _kinds(clause), _WORD.findall(clause)
    if not kinds or {"not", "don", "never"} & set(words[:2]):
        return ""
    verb = kinds[0]
    # Only at the start is it the verb: "fix move semantics", "thread pool support". Some stand last: "relu fix".
    leading = any(word in _words() for word in words[:3]) or not clause.isascii()
    if not leading and not (
        first and words[-1] in _words() and kinds[-1] in ("fixed", "added", "optimised", "refactored")
    ):
        return ""
    head = re.split(r" (?:for|in|of|to|on|when|with|from) ", clause)[0]
    subject = next((kind for kind in _kinds(head)[1:] if kind in _ABOUT), "")
    if verb in _ABOUT:  # The "and tests" of "add relu and tests" is no clause of its own.
        return "fixed" if "fixed" in kinds and verb == "tested" else verb if first else ""
    return subject if subject and (verb == "added" or subject == "documented") else verb if leading else kinds[-1]


def _kinds(text: str) -> list[str]:
    return [_words()[word] for word in _pattern().findall(text)]


@cache
def _words() -> dict[str, str]:
    return {
        word: kind for kind, words in load_table("changes.toml").items() if kind != "fields" for word in words.split()
    }


@cache
def _pattern() -> re.Pattern[str]:
    latin, chinese = ("|".join(word for word in _words() if word.isascii() == ascii) for ascii in (True, False))
    return re.compile(rf"(?<![a-z0-9_.])(?:{latin})(?![a-z0-9_])|{chinese}")
