"""The table of which repositories are about deep learning. It belongs to the index, and is rebuilt with it."""

import sqlite3
from collections.abc import Iterable

from extractors.model.addresses import repository_url_of
from extractors.settings import Settings
from kg.merge.deep_learning import is_about_deep_learning


def reset(db: sqlite3.Connection) -> None:
    db.execute("DROP TABLE IF EXISTS domains")
    db.execute("CREATE TABLE domains (repository TEXT PRIMARY KEY, deep_learning INTEGER NOT NULL)")


def load(db: sqlite3.Connection) -> dict[str, bool]:
    """The verdicts by repository URL. For a repository that has none, each pull request's own text decides."""
    return {repository: bool(verdict) for repository, verdict in db.execute("SELECT * FROM domains")}


def update(db: sqlite3.Connection, entities: Iterable[str], settings: Settings) -> set[str]:
    """Judge the repositories of some entities again. Returns all entities of those whose verdict changed."""
    old = load(db)
    changed: set[str] = set()
    for repository in {repository_url_of(entity) for entity in entities} - {""}:
        query = "SELECT count(*), total(topical) FROM records WHERE home = ?"
        records, topical = db.execute(query, (repository,)).fetchone()
        verdict = is_about_deep_learning(repository, records, int(topical), settings)
        if verdict == old.get(repository):
            continue
        db.execute("DELETE FROM domains WHERE repository = ?", (repository,))
        if verdict is not None:
            db.execute("INSERT INTO domains VALUES (?, ?)", (repository, verdict))
        changed.update(entity for (entity,) in db.execute("SELECT entity FROM records WHERE home = ?", (repository,)))
    return changed
