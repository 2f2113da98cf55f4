"""Find things by some words, in any order. `kg/view/offline_search.py` prepares the same for an offline file."""

import re
from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from extractors.model.addresses import canonical_url, match_pull, repository_url_of
from extractors.model.fields import FIELDS
from extractors.model.record import Relation
from kg.query.contributions import changes_of_operator
from kg.query.lookup import CHANGE_CLASSES, broad_kind, changes_with_commit
from kg.query.paths import ChangedPaths, path_at
from kg.rdf import iris
from kg.store.index.summaries.changes import ChangeRow
from kg.store.index.summaries.words import NamedThing, SoughtWord, folded, folded_words
from kg.store.snapshot import Snapshot

MAX_SEARCH_WORDS = 12
MIN_MATCHES_WITHOUT_DESCRIPTIONS = 10
"""With fewer matches than this, descriptions and labels are searched too."""

_NUMBER = re.compile(r"[0-9]{1,9}")
_HASH = re.compile(r"[0-9a-f]{7,64}")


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
    kind: str
    """Its class, with bots and teams counted as accounts, or "file" or "folder"."""
    changes: int | None = None
    """How many changes name the thing. None if it is a change itself."""
    day: str = ""
    matched_text: str = ""
    """The other name or the old title that has the words, or the link, such as "closes #12"."""


def words_of(text: str) -> list[str]:
    """The folded words of a search: "CINN#1500" gives "cinn" and "1500"."""
    words = (word.strip("?,.:;'\"") for word in folded_words(text.removeprefix("op:")))
    return list(filter(None, words))[:MAX_SEARCH_WORDS]


def search(snapshot: Snapshot, text: str, repositories: Collection[str] = ()) -> list[SearchMatch]:
    """All matches: the exact ones, then the busiest things, then the latest changes.

    With `repositories`, which are IRIs, only what is in them or is named by their changes.
    """

    def within(matches: Iterable[SearchMatch]) -> list[SearchMatch]:
        return [match for match in matches if not repositories or _is_in(snapshot, match, repositories)]

    text = text.strip()
    words = words_of(text)
    if addressed := _thing_at_address(snapshot, text):
        return _with_counts(snapshot, [_match_of(snapshot, addressed, MatchQuality.EXACT)])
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
    latest_first = sorted(sorted(_with_counts(snapshot, found)), key=attrgetter("day"), reverse=True)
    return sorted(latest_first, key=lambda match: (match.quality, -(match.changes or 0)))


def _match_of(snapshot: Snapshot, iri: str, quality: MatchQuality, matched_text: str = "") -> SearchMatch:
    for change in snapshot.changes.rows([iri]):
        return SearchMatch(iri, quality, _class_of(change.is_commit), None, change.day, matched_text)
    return SearchMatch(iri, quality, broad_kind(snapshot, iri), matched_text=matched_text)


def _class_of(is_commit: bool) -> str:
    return "Commit" if is_commit else "PullRequest"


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
    sought = words
    if len(words) > 1:
        sought = [word for word in words if word != "in" and not _names_a_repository(snapshot, word)]
    if len(sought) != 1:
        return
    if _has_exact_match(others) and sought[0] in _repository_names_with(snapshot, sought[0]):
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
            yield SearchMatch(place.iri, qualities[place.path], paths.kind_of(place.path), len(changes))


def _repository_names_with(snapshot: Snapshot, word: str) -> list[str]:
    """In lower case, the names of all repositories that have the word in them."""
    return [thing.label.lower() for thing in snapshot.words.named(["Repository"], folded_words(word))]


def _names_a_repository(snapshot: Snapshot, word: str) -> bool:
    return any(word in (name, *name.split("/")) for name in _repository_names_with(snapshot, word))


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


def _is_in(snapshot: Snapshot, match: SearchMatch, repositories: Collection[str]) -> bool:
    iri = match.iri
    if place := path_at(iri):
        return place.repository in repositories
    if match.kind not in ("Account", "Operator"):
        return iri in repositories or repository_url_of(iri) in repositories
    listed = ", ".join(f"<{repository}>" for repository in repositories)
    return snapshot.has(
        f"?x ?link <{iri}> LATERAL {{ ?x kg:repository|kg:implementedIn ?home }} FILTER(?home IN ({listed}))"
    )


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
            yield _match_of(snapshot, row["pr"], MatchQuality.LINK, f"{row['words']} #{number}")
            if snapshot.kind(row["target"]) == "Issue":
                yield SearchMatch(row["target"], MatchQuality.EXACT, "Issue")


def _thing_at_address(snapshot: Snapshot, text: str) -> str | None:
    if "/" not in text or " " in text:
        return None
    pasted = text if "://" in text else f"https://{text}"
    link = match_pull(pasted)
    url = canonical_url(link.text if link else pasted)
    return url if url and snapshot.kind(url) else None


def _match_names(snapshot: Snapshot, words: list[str], kinds: list[str]) -> Iterator[SearchMatch]:
    """Find the things of these kinds whose names together hold all the words."""
    signatures = _signatures_with(snapshot, words)
    things = {thing.iri: thing for thing in snapshot.words.named(kinds, words)}
    things |= {thing.iri: thing for thing in snapshot.words.names_of(signatures)}
    for thing in things.values():
        yield _match_name(thing, thing.names | signatures.get(thing.iri, set()), words)


def _signatures_with(snapshot: Snapshot, words: list[str]) -> dict[str, set[str]]:
    """The names with all the words that each account has signed commits with."""
    signatures: dict[str, set[str]] = {}
    people = snapshot.context.people
    for join in people.values():
        if join.link.name and all(word in folded(join.link.name) for word in words):
            signatures.setdefault(iris.of_alias(join.link, people), set()).add(join.link.name)
    return signatures


def _match_name(thing: NamedThing, names: set[str], words: list[str]) -> SearchMatch:
    def rank(name: str) -> tuple[int, bool, str]:
        return -sum(word in folded(name) for word in words), name != thing.label, name

    exact = [name for name in names if _is_exactly(name, words)]
    best = min(exact or names, key=rank)
    quality = MatchQuality.EXACT if exact else MatchQuality.NAME
    return SearchMatch(thing.iri, quality, thing.kind, matched_text="" if best == thing.label else best)


def _is_exactly(name: str, words: list[str]) -> bool:
    """Whether the words are the whole name. A repository's owner may be left out."""
    own = words_of(name.rpartition("/")[2])
    return sorted(own) == sorted(words) or "".join(words) in ("".join(own), folded(name))


def _match_changes(snapshot: Snapshot, words: list[str]) -> Iterator[SearchMatch]:
    """Find the changes for which each word is in a title, or names the change, its repository or its author."""
    sought = []
    for word in words:
        things = _repositories_and_authors_called(snapshot, word) if len(words) > 1 else set()
        sought.append(SoughtWord(word, _changes_identified_by(snapshot, word), things))
    identified = {change for word in sought for change in word.changes}
    found = snapshot.words.titled(sought)
    renamed = snapshot.changes.rows([change.iri for change in found if change.was_renamed])
    old_titles = {change.iri: _old_title_that_matches(change, sought) for change in renamed}
    for iri, is_commit, day, _ in found:
        if iri in identified:
            yield SearchMatch(iri, MatchQuality.EXACT, _class_of(is_commit), None, day)
        else:
            yield SearchMatch(iri, MatchQuality.TITLE, _class_of(is_commit), None, day, old_titles.get(iri, ""))


def _old_title_that_matches(change: ChangeRow, sought: list[SoughtWord]) -> str:
    """An old title with a word that the change would lack without it, or ""."""
    title = folded(change.title)
    lacking = [
        word
        for word, _, things in sought
        if word not in title and change.repository not in things and change.author not in things
    ]
    return next((old for old in change.old_titles if any(word in folded(old) for word in lacking)), "")


def _changes_identified_by(snapshot: Snapshot, word: str) -> set[str]:
    """The changes that have this word as their number, or as the hash of one of their commits."""
    changes = set()
    if _NUMBER.fullmatch(word):
        changes |= {row["pr"] for row in snapshot.select(f"SELECT ?pr {{ ?pr kg:number {int(word)} }}")}
    if _HASH.fullmatch(word):
        changes.update(changes_with_commit(snapshot, word))
    return changes


def _repositories_and_authors_called(snapshot: Snapshot, word: str) -> set[str]:
    """The repositories of this name or owner, and the accounts with this login."""
    things = snapshot.words.named(["Account"], [word]) + snapshot.words.names_of(snapshot.tallies.repositories())
    with_addresses = {thing.iri: folded(thing.label) for thing in things if iris.is_address(thing.iri)}
    return {iri for iri, name in with_addresses.items() if word in (name, *name.split("/"))}


def _match_descriptions(snapshot: Snapshot, words: list[str], leave_out: Collection[str]) -> Iterator[SearchMatch]:
    """Find the changes with all the words in their description, or in one label."""
    for change in snapshot.changes.rows([iri for iri in snapshot.words.described(words) if iri not in leave_out]):
        yield SearchMatch(change.iri, MatchQuality.DESCRIPTION, _class_of(change.is_commit), None, change.day)


def _named_in_a_question(snapshot: Snapshot, words: list[str]) -> Iterator[SearchMatch]:
    """Find the operators and repositories that some of the words name, as in "who knows layer norm in tvm?"."""
    kinds = {}
    for wanted in {*words, *map("".join, pairwise(words))}:
        for thing in snapshot.words.named(["Operator", "Repository"], [wanted]):
            if any(folded(name).rpartition("/")[2] == wanted for name in thing.names):
                kinds[thing.iri] = thing.kind
    return (SearchMatch(iri, MatchQuality.SOME_WORDS, kind) for iri, kind in kinds.items())


def _with_counts(snapshot: Snapshot, matches: list[SearchMatch]) -> list[SearchMatch]:
    """Give each thing the number of changes that name it. For an operator, how many `kg experts` rests on."""
    things = {match.iri: match.kind for match in matches if match.kind not in CHANGE_CLASSES and match.changes is None}
    counts = snapshot.tallies.changes_naming(things)
    for iri, kind in things.items():
        if kind == "Operator":
            counts[iri] = snapshot.count(f"SELECT DISTINCT ?pr {{ {changes_of_operator(snapshot, iri)} }}")
    return [match._replace(changes=counts[match.iri]) if match.iri in things else match for match in matches]
