"""Make the summaries of entities, which a worker does, and write them to their tables."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

import msgspec

from kg.rdf.terms import TYPE, Triple
from kg.store.index.summaries.changes import change_row, link_rows
from kg.store.index.summaries.description import Description
from kg.store.index.summaries.tallies import tallies_of
from kg.store.index.summaries.words import description_words, name_row, title_row
from kg.store.index.summaries.work_days import work_days_of
from kg.store.listed import LISTED, listed

MAX_COUNTS_IN_MEMORY = 100_000
"""A table's counts are written whenever memory holds more than so many."""

_COLUMNS = {
    "changes": "(change TEXT PRIMARY KEY, repository TEXT, row BLOB)",
    "change_links": "(change TEXT, property TEXT, other TEXT, PRIMARY KEY (change, property, other)) WITHOUT ROWID",
    "operator_changes": "(change TEXT, operator TEXT, PRIMARY KEY (change, operator)) WITHOUT ROWID",
    "titles": """(words TEXT, change TEXT PRIMARY KEY, is_commit INTEGER, day TEXT, was_renamed INTEGER,
                  repository TEXT, author TEXT)""",
    "descriptions": "(change TEXT PRIMARY KEY, words TEXT)",
    "names": "(words TEXT, thing TEXT PRIMARY KEY, kind TEXT, label TEXT, name TEXT, spellings TEXT)",
    "tallies": """(topic TEXT, subject TEXT, value TEXT, uses INTEGER,
                   PRIMARY KEY (topic, subject, value)) WITHOUT ROWID""",
    "work_days": """(person TEXT, repository TEXT, day TEXT, uses INTEGER,
                     PRIMARY KEY (person, repository, day)) WITHOUT ROWID""",
}
SUMMARY_TABLES = tuple(_COLUMNS)

_TABLES_BY_CHANGE = ("changes", "change_links", "operator_changes", "titles", "descriptions")
_KEYS_OF_COUNTS = {"tallies": "(topic, subject, value)", "work_days": "(person, repository, day)"}
_INDEXES = (
    "changes_of_repository ON changes (repository)",
    "change_links_to ON change_links (other)",
    "change_links_that_revert ON change_links (change, other) WHERE property = 'reverts'",
    "changes_of_operator ON operator_changes (operator)",
    "work_days_of_repository ON work_days (repository, day)",
)


class Summaries:
    """What some entities and things add to each table, by its name. It needs no store."""

    def __init__(self) -> None:
        self.rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)
        self.counts: dict[str, Counter[tuple[str, str, str]]] = defaultdict(Counter)

    def add(self, iri: str, triples: Iterable[Triple]) -> None:
        """Sum up all the triples of one entity, or of one shared thing."""
        described = Description.of(iri, triples)
        if described.says(TYPE, "PullRequest") or described.says(TYPE, "Commit"):
            self._add_change(described)
        elif names := name_row(described):
            self.rows["names"].append(names)

    def _add_change(self, change: Description) -> None:
        row = change_row(change)
        self.rows["changes"].append((row.iri, row.repository, msgspec.json.encode(row)))
        self.rows["change_links"] += map(tuple, link_rows(change))
        self.rows["operator_changes"] += [(row.iri, name) for name in row.operators]
        self.rows["titles"].append(title_row(row))
        if words := description_words(change):
            self.rows["descriptions"].append((row.iri, words))
        self.counts["tallies"].update(tallies_of(change, row))
        self.counts["work_days"].update(work_days_of(change, row))


def summaries_of(triples_by_iri: Mapping[str, Iterable[Triple]]) -> Summaries:
    summaries = Summaries()
    for iri, triples in triples_by_iri.items():
        summaries.add(iri, triples)
    return summaries


class SummaryWriter:
    """The tables during one write, which ends with `finish`. With `rebuilding`, they start from nothing."""

    def __init__(self, db: sqlite3.Connection, *, rebuilding: bool) -> None:
        self._db = db
        self._pending: dict[str, Counter[tuple[str, str, str]]] = {table: Counter() for table in _KEYS_OF_COUNTS}
        if rebuilding:
            for table, columns in _COLUMNS.items():
                db.execute(f"DROP TABLE IF EXISTS {table}")
                db.execute(f"CREATE TABLE {table} {columns}")

    def delete_rows(self, iris: Collection[str]) -> None:
        """Delete the rows of some entities or things. Their counts stay until they are subtracted."""
        for table in _TABLES_BY_CHANGE:
            self._db.execute(f"DELETE FROM {table} WHERE change IN {LISTED}", (listed(iris),))
        self._db.execute(f"DELETE FROM names WHERE thing IN {LISTED}", (listed(iris),))

    def add(self, summaries: Summaries) -> None:
        for table, rows in summaries.rows.items():
            if rows:
                self._db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        for table, counts in summaries.counts.items():
            self._pending[table].update(counts)
            if len(self._pending[table]) > MAX_COUNTS_IN_MEMORY:
                self._write_counts(table)

    def subtract_counts(self, outdated: Summaries) -> None:
        for table, counts in outdated.counts.items():
            self._pending[table].subtract(counts)

    def finish(self) -> None:
        for table in _KEYS_OF_COUNTS:
            self._write_counts(table)
        for index in _INDEXES:  # Last, since sorting once is quicker than inserting row by row.
            self._db.execute(f"CREATE INDEX IF NOT EXISTS {index}")

    def _write_counts(self, table: str) -> None:
        changes = [(*key, change) for key, change in self._pending[table].items() if change]
        self._pending[table] = Counter()
        add = f"INSERT INTO {table} VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses"
        self._db.executemany(add, changes)
        drop = f"DELETE FROM {table} WHERE {_KEYS_OF_COUNTS[table]} = (?, ?, ?) AND uses = 0"
        self._db.executemany(drop, [row[:3] for row in changes if row[3] < 0])
