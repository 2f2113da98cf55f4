"""Find things by some words, in any order. `kg/view/offline_search.py` prepares the same for an offline file."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from extractors.model.addresses import canonical_url, match_pull, repository_url_of
from extractors.model.fields import FIELDS
from extractors.model.record import Relation
from kg.query.contributions import changes_of_operator
from kg.query.lookup import CHANGE_CLASSES, changes_with_commit, count_changes_naming
from kg.query.paths import ChangedPaths, path_at
from kg.rdf import iris
from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot

MAX_SEARCH_WORDS = 12
MIN_MATCHES_WITHOUT_DESCRIPTIONS = 10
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
    """How well a thing matches the words. The best comes first."""

    EXACT = 0
    LINK = 1
    """It closes, reverts, blames or refers to the number."""
    NAME = 2
    TITLE = 3
    DESCRIPTION = 4
    SOME_WORDS = 5
    """Nothing has all the words, but some of them are this thing's name."""


class SearchMatch(NamedTuple):
    iri: str
    quality: MatchQuality
    changes: int | None = None
    """How many changes name the thing. None if it is a change itself."""
    day: str = ""
    matched_text: str = ""
    """The other name or the old title that has the words, or the link, such as "closes #12"."""


def folded(text: str) -> str:
    """The text without case, "_" and "-", so that ScatterND, scatter_nd and scatter-nd are equal."""
    return unicodedata.normalize("NFKC", text).lower().replace("_", "").replace("-", "")


def words_of(text: str) -> list[str]:
    """The folded words of a search: "CINN#1500" gives "cinn" and "1500"."""
    words = (word.strip("?,.:;'\"") for word in re.split(r"[\s#!@]+", folded(text.removeprefix("op:"))))
    return list(filter(None, words))[:MAX_SEARCH_WORDS]


def search(snapshot: Snapshot, text: str, repositories: Collection[str] = ()) -> list[SearchMatch]:
    """All matches: the exact ones, then the busiest things, then the latest changes.

    With `repositories`, which are IRIs, only what is in them or is named by their changes.
    """

    def within(matches: Iterable[SearchMatch]) -> list[SearchMatch]:
        return [match for match in matches if not repositories or _is_in(snapshot, match.iri, repositories)]

    text = text.strip()
    words = words_of(text)
    if addressed := _thing_at_address(snapshot, text):
        return list(_with_days_and_counts(snapshot, [SearchMatch(addressed, MatchQuality.EXACT)]))
    if not words:
        return []
    if re.fullmatch(r"@\S+", text):
        found = within(_match_names(snapshot, words, ["Account"]))
    else:
        kinds = ["Operator", "Account", "Repository"]
        if any(letter.isdigit() for letter in text):  # Or a project's name would list all its releases.
            kinds.append("Release")
        changes = {match.iri: match for match in _match_changes(snapshot, words)}
        for link in _match_links(snapshot, words):
            changes[link.iri] = min(link, changes.get(link.iri, link))
        found = within([*_match_names(snapshot, words, kinds), *changes.values()])
        found += within(_match_paths(snapshot, text, found))
    if len(found) < MIN_MATCHES_WITHOUT_DESCRIPTIONS and not _has_exact_match(found) and not text.startswith("@"):
        found += within(_match_descriptions(snapshot, words, leave_out={match.iri for match in found}))
    found = found or within(_named_in_a_question(snapshot, words))
    latest_first = sorted(_with_days_and_counts(snapshot, sorted(found)), key=lambda match: match.day, reverse=True)
    return sorted(latest_first, key=lambda match: (match.quality, -(match.changes or 0)))


def _has_exact_match(matches: list[SearchMatch]) -> bool:
    return any(match.quality is MatchQuality.EXACT for match in matches)


def _match_paths(snapshot: Snapshot, text: str, others: list[SearchMatch]) -> Iterator[SearchMatch]:
    """Find files and folders. One word is the path, and any others must name its repository.

    A plain word finds no paths if it names something else, or "gather" would list a file for each back end.
    """
    words = text.lower().split()
    path_words = [word for word in words if "/" in word or "." in word.strip(".")]
    if not path_words and _has_exact_match(others):
        return
    repositories = [row["name"].lower() for row in snapshot.select("SELECT ?name { [] kg:fullName ?name }")]
    repository_words = {part for name in repositories for part in (name, *name.split("/"))}
    sought = [word for word in words if word not in repository_words and word != "in"] if words[1:] else words
    if len(sought) != 1 or (sought[0] in repositories and _has_exact_match(others)):
        return
    paths = ChangedPaths.of(snapshot)
    if sought[0] in path_words:
        qualities = _paths_with(sought[0].removeprefix("./").strip("/"), paths.files | paths.folders)
    else:
        candidates = paths.folders | paths.files if len(others) < MIN_MATCHES_WITHOUT_DESCRIPTIONS else paths.folders
        qualities = {path: MatchQuality.NAME for path in candidates if _stem(path) == folded(sought[0])}
    wanted_in = [word for word in words if word not in (sought[0], "in")]
    for place, changes in paths.changes_to(qualities).items():
        name = snapshot.label(place.repository).lower() if place.repository else ""
        if all(word in (name, *name.split("/")) for word in wanted_in):
            yield SearchMatch(place.iri, qualities[place.path], changes=len(changes))


def _stem(path: str) -> str:
    return folded(path.rpartition("/")[2].partition(".")[0])


def _paths_with(typed: str, paths: Collection[str]) -> dict[str, MatchQuality]:
    """The paths in which the typed text reaches into the last name, so that a folder does not list all that is in it.

    The whole path is an exact match. If nothing has it, so is a path that ends in the typed names.
    """
    if not typed:
        return {}
    last_names = typed.count("/") + 1
    found = [
        path for path in paths if typed in path.lower() and typed in "/".join(path.lower().split("/")[-last_names:])
    ]
    exact = {path for path in found if path.lower() == typed}
    exact = exact or {path for path in found if path.lower().endswith(f"/{typed}")}
    return {path: MatchQuality.EXACT if path in exact else MatchQuality.NAME for path in found}


def _is_in(snapshot: Snapshot, iri: str, repositories: Collection[str]) -> bool:
    if place := path_at(iri):
        return place.repository in repositories
    if snapshot.kind(iri) not in ("Account", "Bot", "Team", "Operator"):
        return iri in repositories or repository_url_of(iri) in repositories
    listed = ", ".join(f"<{repository}>" for repository in repositories)
    return snapshot.has(f"?x ?link <{iri}> . ?x kg:repository|kg:implementedIn ?home FILTER(?home IN ({listed}))")


def _match_links(snapshot: Snapshot, words: list[str]) -> Iterator[SearchMatch]:
    """Find the issue of a number, and the changes that link to that number. Other words must name its repository."""
    numbers = [word for word in words if _NUMBER.fullmatch(word)]
    if len(numbers) != 1:
        return
    number = int(numbers[0])
    targets = f"{{ ?target kg:issueNumber {number} }} UNION {{ ?target kg:number {number} }}"
    links = " ".join(f'(kg:{name} "{FIELDS[name].words}")' for name in Relation)
    rows = snapshot.select(
        f"SELECT * {{ {targets} LATERAL {{ VALUES (?link ?words) {{ {links} }} ?pr ?link ?target }} }}"
    )
    for row in rows:
        name = folded(snapshot.label(row["target"])).partition("#")[0]
        if all(word in (name, *name.split("/")) for word in words if word not in numbers):
            yield SearchMatch(row["pr"], MatchQuality.LINK, matched_text=f"{row['words']} #{number}")
            if snapshot.kind(row["target"]) == "Issue":
                yield SearchMatch(row["target"], MatchQuality.EXACT)


def _thing_at_address(snapshot: Snapshot, text: str) -> str | None:
    if "/" not in text or " " in text:
        return None
    pasted = text if "://" in text else f"https://{text}"
    link = match_pull(pasted)
    url = canonical_url(link.text if link else pasted)
    return url if url and snapshot.kind(url) else None


def _match_names(snapshot: Snapshot, words: list[str], kinds: list[str]) -> Iterator[SearchMatch]:
    """Find the things of these kinds whose names together hold all the words."""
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
        quality = MatchQuality.EXACT if exact else MatchQuality.NAME
        yield SearchMatch(iri, quality, changes=0, matched_text="" if best == label else best)


def _is_exactly(name: str, words: list[str]) -> bool:
    """Whether the words are the whole name. A repository's owner may be left out."""
    own = words_of(name.rpartition("/")[2])
    return sorted(own) == sorted(words) or "".join(words) in ("".join(own), folded(name))


def _match_changes(snapshot: Snapshot, words: list[str]) -> Iterator[SearchMatch]:
    """Find the changes for which each word is in a title, or names the change, its repository or its author."""
    titles = {row["pr"]: row["text"] for row in snapshot.select(_TITLES)}
    old = defaultdict(list)
    for row in snapshot.select(_OLD_TITLES):
        old[row["pr"]].append(row["text"])
    texts = {change: folded(title) for change, title in titles.items()}
    for change, earlier in old.items():
        texts[change] = "\n".join([texts.get(change, ""), *map(folded, earlier)])
    identified = {word: _changes_identified_by(snapshot, word) for word in words}
    in_or_by = {word: _changes_in_or_by(snapshot, word) if len(words) > 1 else set() for word in words}
    in_title = {word: {change for change, text in texts.items() if word in text} for word in words}
    found = set.intersection(*(in_title[word] | identified[word] | in_or_by[word] for word in words))
    named = set().union(*identified.values())
    for change in found:
        if change in named:
            yield SearchMatch(change, MatchQuality.EXACT)
            continue
        current_title = folded(titles.get(change, ""))
        lacking = [word for word in words if word not in current_title and change not in in_or_by[word]]
        through = next((title for title in old[change] if any(word in folded(title) for word in lacking)), "")
        yield SearchMatch(change, MatchQuality.TITLE, matched_text=through)


def _changes_identified_by(snapshot: Snapshot, word: str) -> set[str]:
    """The changes that have this word as their number, or as the hash of one of their commits."""
    changes = set()
    if _NUMBER.fullmatch(word):
        changes |= {row["pr"] for row in snapshot.select(f"SELECT ?pr {{ ?pr kg:number {int(word)} }}")}
    if _HASH.fullmatch(word):
        changes.update(changes_with_commit(snapshot, word))
    return changes


def _changes_in_or_by(snapshot: Snapshot, word: str) -> set[str]:
    """The changes in a repository of this name, or by an author with this login."""
    rows = snapshot.select("SELECT ?thing ?name { { ?thing kg:fullName ?name } UNION { ?thing kg:login ?name } }")
    things = [row["thing"] for row in rows if word in (folded(row["name"]), *folded(row["name"]).split("/"))]
    queries = (f"SELECT ?pr {{ ?pr kg:repository|kg:author <{thing}> }}" for thing in things)
    return {row["pr"] for query in queries for row in snapshot.select(query)}


def _match_descriptions(snapshot: Snapshot, words: list[str], leave_out: Collection[str]) -> Iterator[SearchMatch]:
    """Find the changes with all the words in their description, or in one label."""
    # Oxigraph narrows them down by the longest word, with any "_" and "-" between its letters.
    letters = (letter if letter.isalnum() else "." for letter in max(words, key=len)[:40])
    rows = snapshot.select(_LONG_TEXTS.format(pattern=literal("[_-]*".join(letters))))
    fitting = {row["pr"] for row in rows if all(word in folded(row["text"]) for word in words)}
    return (SearchMatch(change, MatchQuality.DESCRIPTION) for change in fitting if change not in leave_out)


def _named_in_a_question(snapshot: Snapshot, words: list[str]) -> Iterator[SearchMatch]:
    """Find the operators and repositories that some of the words name, as in "who knows layer norm in tvm?"."""
    wanted = {*words, *map("".join, pairwise(words))}
    rows = snapshot.select(_NAMES.format(kinds="kg:Operator kg:Repository"))
    named = {row["thing"] for row in rows if folded(row["name"]).rpartition("/")[2] in wanted}
    return (SearchMatch(iri, MatchQuality.SOME_WORDS, changes=0) for iri in named)


def _with_days_and_counts(snapshot: Snapshot, matches: list[SearchMatch]) -> Iterator[SearchMatch]:
    """Give each change its day, and each other thing the number of changes that name it."""
    for match in matches:
        if path_at(match.iri):
            yield match
        elif snapshot.kind(match.iri) in CHANGE_CLASSES:
            day = snapshot.value(match.iri, "mergedOn") or snapshot.value(match.iri, "createdOn")
            yield match._replace(day=day or "")
        else:
            yield match._replace(changes=_count_changes(snapshot, match.iri))


def _count_changes(snapshot: Snapshot, iri: str) -> int:
    """How many changes name a thing. For an operator, how many its page and `kg experts` rest on."""
    if snapshot.kind(iri) == "Operator":
        return snapshot.count(f"SELECT DISTINCT ?pr {{ {changes_of_operator(snapshot, iri)} }}")
    return count_changes_naming(snapshot, iri)
