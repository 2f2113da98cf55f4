"""The words of titles, descriptions and names, ready to be searched.

A search finds any part of a word, also in Chinese, which has no spaces. So these tables are scanned, and kept narrow
for that. An index of trigrams would cost an ingest far more than it saves a search: see docs/speed.md.
"""

import sqlite3
import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

from kg.rdf.iris import PREFIXES
from kg.rdf.terms import LABEL, TYPE
from kg.store.index.summaries.changes import ChangeRow
from kg.store.index.summaries.description import Description
from kg.store.listed import LISTED, listed

NAMED_CLASSES = ("Account", "Operator", "Release", "Repository")

_OTHER_SPELLING = f"<{PREFIXES['skos']}altLabel>"


def folded(text: str) -> str:
    """The text without case, "_" and "-", so that ScatterND, scatter_nd and scatter-nd are equal."""
    return unicodedata.normalize("NFKC", text).lower().replace("_", "").replace("-", "")


def folded_words(text: str) -> list[str]:
    """The folded text, cut at white space, "#", "!" and "@"."""
    return folded(text).replace("#", " ").replace("!", " ").replace("@", " ").split()


def _searchable(texts: Iterable[str]) -> str:
    """A line for each text, with each of its words once."""
    return "\n".join(" ".join(dict.fromkeys(folded_words(text))) for text in texts)


class TitledChange(NamedTuple):
    """As much of a change as a list of matches needs."""

    iri: str
    is_commit: bool
    day: str
    was_renamed: bool


class NamedThing(NamedTuple):
    iri: str
    kind: str
    """One of the `NAMED_CLASSES`."""
    label: str
    name: str
    spellings: str
    """An operator's other spellings, one a line."""

    @property
    def names(self) -> set[str]:
        return {self.label, self.name, *self.spellings.split("\n")} - {""}


class SoughtWord(NamedTuple):
    """A word, with what makes a change match it though no title has it."""

    word: str
    changes: Collection[str]
    repositories_and_authors: Collection[str]


def title_row(row: ChangeRow) -> tuple[object, ...]:
    words = _searchable([row.title, *row.old_titles])
    return words, row.iri, row.is_commit, row.day, bool(row.old_titles), row.repository, row.author


def description_words(change: Description) -> str:
    return _searchable([*change.values("description"), *change.values("label")])


def name_row(thing: Description) -> tuple[str, ...] | None:
    """None for a thing that is not found by its name, such as a source."""
    for kind in NAMED_CLASSES:
        if thing.says(TYPE, kind):
            [label] = thing.objects(LABEL)
            named = NamedThing(thing.iri, kind, label, thing.value("name"), "\n".join(thing.objects(_OTHER_SPELLING)))
            return _searchable(sorted(named.names)), *named
    return None


class WordTables:
    """Searches those tables. The words must be `folded_words`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def titled(self, sought: list[SoughtWord]) -> list[TitledChange]:
        """The changes that match every word. An old title counts like the present one."""
        conditions, values = [], []
        for word, changes, things in sought:
            either = ["instr(words, ?)"]
            values.append(word)
            if changes:
                either.append(f"change IN {LISTED}")
                values.append(listed(changes))
            if things:
                either += [f"repository IN {LISTED}", f"author IN {LISTED}"]
                values += [listed(things), listed(things)]
            conditions.append(f"({' OR '.join(either)})")
        query = f"SELECT change, is_commit, day, was_renamed FROM titles WHERE {' AND '.join(conditions)}"
        return list(map(TitledChange._make, self._db.execute(query, values)))

    def described(self, words: list[str]) -> list[str]:
        """The changes with all the words in their description, or in one label."""
        rows = self._db.execute(f"SELECT change, words FROM descriptions WHERE {_having_all(words)}", words)
        return [change for change, texts in rows if any(_has_all(text, words) for text in texts.split("\n"))]

    def named(self, kinds: Collection[str], words: list[str]) -> list[NamedThing]:
        """The things of some classes whose names together hold all the words."""
        return self._named(f"{_having_all(words)} AND kind IN {LISTED}", *words, listed(kinds))

    def names_of(self, things: Iterable[str]) -> list[NamedThing]:
        return self._named(f"thing IN {LISTED}", listed(things))

    def _named(self, condition: str, *values: str) -> list[NamedThing]:
        query = f"SELECT thing, kind, label, name, spellings FROM names WHERE {condition}"
        return list(map(NamedThing._make, self._db.execute(query, values)))


def _having_all(words: list[str]) -> str:
    return " AND ".join("instr(words, ?)" for _ in words) or "true"


def _has_all(text: str, words: list[str]) -> bool:
    return all(word in text for word in words)
