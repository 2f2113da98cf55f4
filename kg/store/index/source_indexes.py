"""SQLite's indexes of the few sources that are clones or syncs. Like the index, they are no part of the format.

Every answer asks for the clones, and a crawl has a source for each page.
"""

import sqlite3

from kg.store.records.source_table import SourceState


def create(db: sqlite3.Connection) -> None:
    db.execute("CREATE INDEX IF NOT EXISTS sources_cloned ON sources (path) WHERE coverage IS NOT NULL")
    db.execute(f"CREATE INDEX IF NOT EXISTS sources_synced ON sources (staged) WHERE state = '{SourceState.SYNCED}'")
