"""Which repositories are about deep learning. Like the claims, the verdicts belong to the index."""

import sqlite3
from collections.abc import Iterable

from extractors.model.addresses import home_of
from extractors.settings import Settings
from kg.merge.deep_learning import is_about_deep_learning


def reset(db: sqlite3.Connection) -> None:
    db.execute("DROP TABLE IF EXISTS domains")
    db.execute("CREATE TABLE domains (repository TEXT PRIMARY KEY, deep_learning INTEGER NOT NULL)")


def load(db: sqlite3.Connection) -> dict[str, bool]:
    """A repository that is not here leaves it to each pull request's own text."""
    return {repository: bool(verdict) for repository, verdict in db.execute("SELECT * FROM domains")}


def update(db: sqlite3.Connection, entities: Iterable[str], settings: Settings) -> set[str]:
    """Judge the repositories of some entities again. Returns all those of a repository whose verdict changed."""
    old = load(db)
    changed: set[str] = set()
    for home in {home_of(entity) for entity in entities} - {""}:
        records, topical = db.execute("SELECT count(*), total(topical) FROM records WHERE home = ?", (home,)).fetchone()
        verdict = is_about_deep_learning(home, records, int(topical), settings)
        if verdict == old.get(home):
            continue
        db.execute("DELETE FROM domains WHERE repository = ?", (home,))
        if verdict is not None:
            db.execute("INSERT INTO domains VALUES (?, ?)", (home, verdict))
        changed.update(entity for (entity,) in db.execute("SELECT entity FROM records WHERE home = ?", (home,)))
    return changed
