"""Find things by some words, in any order. kg/view/static/search.js does the same inside a file."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from extractors.model.addresses import canonical_url, match_pull
from kg.query.lookup import CHANGES, changes_naming, landed_with
from kg.rdf import iris
from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot

MOST_WORDS = 12
FEW = 10
"""With fewer matches than this, descriptions and labels are searched too."""

_NUMBER = re.compile(r"[0-9]{1,9}")
_HASH = re.compile(r"[0-9a-f]{7,64}")
_NAMES = "SELECT ?thing ?name {{ VALUES ?kind {{ {kinds} }} ?thing a ?kind ; rdfs:label|kg:name|skos:altLabel ?name }}"
_TITLES = "SELECT ?pr ?text { ?pr kg:title ?text }"
_OLD_TITLES = "SELECT ?pr ?text { ?event kg:oldTitle ?text . ?pr kg:event ?event }"
_LONG_TEXTS = """SELECT ?pr ?text {{
  {{ ?pr kg:description ?text }} UNION {{ ?pr kg:label ?text }} FILTER(REGEX(?text, {pattern}, "i"))
}}"""


class MatchQuality(IntEnum):
    """The best comes first."""

    EXACT = 0
    NAME = 1
    TITLE = 2
    DESCRIPTION = 3
    SOME_WORDS = 4
    """Nothing has them all, but some of them are its name."""


class SearchMatch(NamedTuple):
    iri: str
    fit: MatchQuality
    changes: int | None = None
    """How many name it. None for a change."""
    day: str = ""
    through: str = ""
    """The other name or the old title that has the words."""


def folded(text: str) -> str:
    """What all spellings share: ScatterND, scatter_nd and scatter-nd."""
    return unicodedata.normalize("NFKC", text).lower().replace("_", "").replace("-", "")


def words_of(text: str) -> list[str]:
    """`CINN#1500` has two."""
    words = (word.strip("?,.:;'\"") for word in re.split(r"[\s#!@]+", folded(text.removeprefix("op:"))))
    return list(filter(None, words))[:MOST_WORDS]


def search(snapshot: Snapshot, text: str) -> list[SearchMatch]:
    """All matches: the exact ones, then the busiest things, then the latest changes."""
    text = text.strip()
    words = words_of(text)
    if addressed := _at_address(snapshot, text):
        return list(_measured(snapshot, [SearchMatch(addressed, MatchQuality.EXACT)]))
    if not words:
        return []
    if re.fullmatch(r"@\S+", text):
        found = list(_things(snapshot, words, ["Account"]))
    else:
        has_a_digit = any(letter.isdigit() for letter in text)  # Or a project's name would list all its releases.
        kinds = ["Operator", "Account", "Repository", *(["Release"] if has_a_digit else [])]
        found = [*_things(snapshot, words, kinds), *_changes(snapshot, words)]
    if len(found) < FEW and not text.startswith("@") and all(match.fit is not MatchQuality.EXACT for match in found):
        found += _described(snapshot, words, leave_out={match.iri for match in found})
    found = found or list(_named_in_a_question(snapshot, words))
    latest_first = sorted(_measured(snapshot, sorted(found)), key=lambda match: match.day, reverse=True)
    return sorted(latest_first, key=lambda match: (match.fit, -(match.changes or 0)))


def _at_address(snapshot: Snapshot, text: str) -> str | None:
    if "/" not in text or " " in text:
        return None
    pasted = text if "://" in text else f"https://{text}"
    link = match_pull(pasted)
    url = canonical_url(link.text if link else pasted)
    return url if url and snapshot.kind(url) else None


def _things(snapshot: Snapshot, words: list[str], kinds: list[str]) -> Iterator[SearchMatch]:
    names = defaultdict(set)
    for row in snapshot.select(_NAMES.format(kinds=" ".join(f"kg:{kind}" for kind in kinds))):
        names[row["thing"]].add(row["name"])
    people = snapshot.context.people
    for join in people.values():
        if join.link.name and all(word in folded(join.link.name) for word in words):
            names.get(iris.of_alias(join.link, people), set()).add(join.link.name)
    for iri, own in names.items():
        everything = folded("\n".join(own))
        if not all(word in everything for word in words):
            continue
        exact = [name for name in own if _is_exactly(name, words)]
        label = snapshot.label(iri)
        best = min(exact or own, key=lambda name: (-sum(word in folded(name) for word in words), name != label, name))
        yield SearchMatch(
            iri, MatchQuality.EXACT if exact else MatchQuality.NAME, changes=0, through="" if best == label else best
        )


def _is_exactly(name: str, words: list[str]) -> bool:
    """A repository's owner may be left out."""
    own = words_of(name.rpartition("/")[2])
    return sorted(own) == sorted(words) or "".join(words) in ("".join(own), folded(name))


def _changes(snapshot: Snapshot, words: list[str]) -> Iterator[SearchMatch]:
    """Each word has to be in a title of the change, or else to name it, its repository or its author."""
    titles = {row["pr"]: row["text"] for row in snapshot.select(_TITLES)}
    old = defaultdict(list)
    for row in snapshot.select(_OLD_TITLES):
        old[row["pr"]].append(row["text"])
    texts = {change: folded(title) for change, title in titles.items()}
    for change, earlier in old.items():
        texts[change] = "\n".join([texts.get(change, ""), *map(folded, earlier)])
    naming = {word: _named_by(snapshot, word) for word in words}
    around = {word: _in_or_by(snapshot, word) if len(words) > 1 else set() for word in words}
    found = set.intersection(
        *({change for change, text in texts.items() if word in text} | naming[word] | around[word] for word in words)
    )
    named = set().union(*naming.values())
    for change in found:
        if change in named:
            yield SearchMatch(change, MatchQuality.EXACT)
            continue
        lacking = [word for word in words if word not in folded(titles.get(change, "")) and change not in around[word]]
        through = next((title for title in old[change] if any(word in folded(title) for word in lacking)), "")
        yield SearchMatch(change, MatchQuality.TITLE, through=through)


def _named_by(snapshot: Snapshot, word: str) -> set[str]:
    """By its number, or by the hash of one of its commits."""
    changes = set()
    if _NUMBER.fullmatch(word):
        changes |= {row["pr"] for row in snapshot.select(f"SELECT ?pr {{ ?pr kg:number {int(word)} }}")}
    if _HASH.fullmatch(word):
        changes.update(landed_with(snapshot, word))
    return changes


def _in_or_by(snapshot: Snapshot, word: str) -> set[str]:
    """The changes of the repository or the login that is called so."""
    rows = snapshot.select("SELECT ?thing ?name { { ?thing kg:fullName ?name } UNION { ?thing kg:login ?name } }")
    things = [row["thing"] for row in rows if word in (folded(row["name"]), *folded(row["name"]).split("/"))]
    queries = (f"SELECT ?pr {{ ?pr kg:repository|kg:author <{thing}> }}" for thing in things)
    return {row["pr"] for query in queries for row in snapshot.select(query)}


def _described(snapshot: Snapshot, words: list[str], leave_out: Collection[str]) -> Iterator[SearchMatch]:
    letters = (letter if letter.isalnum() else "." for letter in max(words, key=len)[:40])
    rows = snapshot.select(_LONG_TEXTS.format(pattern=literal("[_-]*".join(letters))))
    fitting = {row["pr"] for row in rows if all(word in folded(row["text"]) for word in words)}
    return (SearchMatch(change, MatchQuality.DESCRIPTION) for change in fitting if change not in leave_out)


def _named_in_a_question(snapshot: Snapshot, words: list[str]) -> Iterator[SearchMatch]:
    """As in "who knows layer norm in tvm?"."""
    wanted = {*words, *map("".join, pairwise(words))}
    rows = snapshot.select(_NAMES.format(kinds="kg:Operator kg:Repository"))
    named = {row["thing"] for row in rows if folded(row["name"]).rpartition("/")[2] in wanted}
    return (SearchMatch(iri, MatchQuality.SOME_WORDS, changes=0) for iri in named)


def _measured(snapshot: Snapshot, matches: list[SearchMatch]) -> Iterator[SearchMatch]:
    """With the day of each change, and the number of changes of each other thing."""
    for match in matches:
        if snapshot.kind(match.iri) in CHANGES:
            day = snapshot.value(match.iri, "mergedOn") or snapshot.value(match.iri, "createdOn")
            yield match._replace(day=day or "")
        else:
            yield match._replace(changes=changes_naming(snapshot, match.iri))
