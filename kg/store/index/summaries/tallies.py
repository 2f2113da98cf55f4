"""How many changes have each fact, day, file or word, and how many name each thing."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from extractors.model.fields import FIELDS
from kg.store.index.summaries.changes import ChangeRow
from kg.store.index.summaries.description import Description
from kg.store.listed import LISTED, listed

PULL_REQUESTS, COMMITS = "PullRequest", "Commit"
COUNTED_PROPERTIES = ("author", "review", "createdOn", "file", "operator")
WORD = re.compile(r"\w+")

_NAMING_PROPERTIES = [name for name, field in FIELDS.items() if field.reverse]

Tally = tuple[str, str, str]
"""A topic, a subject, and a value where the topic needs one."""


def tallies_of(change: Description, row: ChangeRow) -> Iterator[Tally]:
    """What a change adds one to."""
    if row.is_commit:
        yield "fact", row.repository, COMMITS
    else:
        for fact in (PULL_REQUESTS, *filter(change.has, COUNTED_PROPERTIES)):
            yield "fact", row.repository, fact
    for moment in filter(None, (row.created, row.merged, row.closed)):
        yield "day", row.repository, moment[:10]
    if row.created and row.are_reviews_known:
        yield "opening with known reviews", row.repository, row.created[:10]
    for thing in {thing for name in _NAMING_PROPERTIES for thing in change.values(name)}:
        yield "named", thing, ""
    for file in change.values("file"):
        yield "file", file, ""
    for word in WORD.findall(row.title.lower()):
        yield "word", word, ""


class Tallies:
    """Reads the counts. A repository is an IRI, or "" for the changes that have none."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def facts_by_repository(self) -> dict[str, Counter[str]]:
        """How many `PULL_REQUESTS` and `COMMITS` each has, and how many pull requests have each counted property."""
        facts: dict[str, Counter[str]] = defaultdict(Counter)
        for repository, fact, uses in self._db.execute("SELECT subject, value, uses FROM tallies WHERE topic = 'fact'"):
            facts[repository][fact] = uses
        return dict(facts)

    def total(self, fact: str) -> int:
        return sum(facts[fact] for facts in self.facts_by_repository().values())

    def repositories(self) -> list[str]:
        """Those that have a change, sorted."""
        return sorted(self.facts_by_repository().keys() - {""})

    def has_changes(self, repository: str) -> bool:
        """A fork that only refers to other repositories' changes has none."""
        query = "SELECT 1 FROM tallies WHERE topic = 'fact' AND subject = ?"
        return self._db.execute(query, (repository,)).fetchone() is not None

    def span_of(self, repository: str) -> tuple[str | None, str | None]:
        """The first and the last day on which a change was opened, merged or closed."""
        days = "FROM tallies WHERE topic = 'day' AND subject = :repository"
        query = f"SELECT (SELECT min(value) {days}), (SELECT max(value) {days})"
        first, last = self._db.execute(query, {"repository": repository}).fetchone()
        return first, last

    def last_opening_with_known_reviews(self, repository: str) -> str | None:
        """The latest day on which a pull request was opened whose reviews a source lists."""
        query = "SELECT max(value) FROM tallies WHERE topic = 'opening with known reviews' AND subject = ?"
        day: str | None = self._db.execute(query, (repository,)).fetchone()[0]
        return day

    def changes_naming(self, things: Iterable[str]) -> Counter[str]:
        """How many changes name each thing, for example as their author or their operator."""
        query = f"SELECT subject, uses FROM tallies WHERE topic = 'named' AND subject IN {LISTED}"
        return Counter(dict(self._db.execute(query, (listed(things),))))

    def files(self) -> set[str]:
        """The paths that any change lists."""
        return {file for (file,) in self._db.execute("SELECT subject FROM tallies WHERE topic = 'file'")}

    def has_path(self, path: str) -> bool:
        """Whether a change lists this file, or one in this folder."""
        files = "SELECT 1 FROM tallies WHERE topic = 'file'"
        # "0" is the character after "/".
        query = f"{files} AND subject = ?1 UNION ALL {files} AND subject > ?1 || '/' AND subject < ?1 || '0' LIMIT 1"
        return self._db.execute(query, (path,)).fetchone() is not None

    def title_words(self) -> Counter[str]:
        """How often each word stands in a title, in lower case."""
        return Counter(dict(self._db.execute("SELECT subject, uses FROM tallies WHERE topic = 'word'")))
