"""Decide which repositories are about deep learning. In the others, `reduce` and `split` are no operators."""

import sqlite3
from collections.abc import Iterable

from extractors.settings import Settings
from kg.rdf import iris

SHARE = 0.03
"""Of a repository's records, how many must show the subject in their own words."""
STRAY_SHARE, MANY = 0.01, 200
"""Below this share of so many records, such words mean something else: algebra has tensors and kernels too."""


def reset(db: sqlite3.Connection) -> None:
    db.execute("DROP TABLE IF EXISTS domains")
    db.execute("CREATE TABLE domains (repository TEXT PRIMARY KEY, deep_learning INTEGER NOT NULL)")


def load(db: sqlite3.Connection) -> dict[str, bool]:
    """A repository that is not here leaves it to each pull request's own text."""
    return {repository: bool(verdict) for repository, verdict in db.execute("SELECT * FROM domains")}


def update(db: sqlite3.Connection, pulls: Iterable[str], settings: Settings) -> set[str]:
    """Judge the repositories of some pull requests again. Returns all those of a repository whose verdict changed."""
    old = load(db)
    changed: set[str] = set()
    within = "FROM records WHERE pull > :repository || '/pull/' AND pull < :repository || '/pull0'"
    for repository in {iris.repository_of(pull) for pull in pulls} - {""}:
        count, telling = db.execute(f"SELECT count(*), total(topical) {within}", {"repository": repository}).fetchone()
        verdict = judge(repository, count, telling, settings)
        if verdict != old.get(repository):
            db.execute("DELETE FROM domains WHERE repository = ?", (repository,))
            db.executemany("INSERT INTO domains VALUES (?, ?)", [(repository, verdict)] * (verdict is not None))
            changed.update(row[0] for row in db.execute(f"SELECT pull {within}", {"repository": repository}))
    return changed


def judge(repository: str, count: int, telling: float, settings: Settings) -> bool | None:
    """From the lists, or else from how many of its records show the subject."""
    if (declared := settings.subjects.get(repository.split("/", 3)[3])) is not None:
        return declared
    if telling and telling >= SHARE * count:
        return True
    return False if count >= MANY and telling < STRAY_SHARE * count else None
