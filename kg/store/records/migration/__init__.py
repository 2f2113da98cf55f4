"""Convert a store of an older format. Its sources may be gone, so the records themselves are converted."""

import sqlite3

from kg.progress import Progress
from kg.store.records import schema
from kg.store.records.migration import from_format_1, from_format_2

_STEPS = {1: from_format_1.convert, 2: from_format_2.convert}


def migrate(db: sqlite3.Connection, old_format: int, progress: Progress) -> None:
    """Take all the steps to today's format, in one commit."""
    with db:
        db.execute("BEGIN")
        for number in range(old_format, schema.STORE_FORMAT):
            _STEPS[number](db, progress)
        db.execute("DELETE FROM meta WHERE key = 'index_version'")
        db.execute(f"PRAGMA user_version = {schema.STORE_FORMAT}")
