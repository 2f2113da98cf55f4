"""Load what a merge needs to know from the whole store, such as who is who."""

import sqlite3
from dataclasses import replace

from kg.merge.context import MergeContext, PullSet
from kg.store.index import deep_learning, who_is_who
from kg.store.index.lookups import StoredPulls


def load_context(db: sqlite3.Connection) -> MergeContext:
    return MergeContext(who_is_who.load_people(db), deep_learning.load(db), StoredPulls(db))


def load_context_for_workers(db: sqlite3.Connection) -> MergeContext:
    """The same, without anything that needs the store."""
    rows = db.execute("SELECT DISTINCT entity FROM records WHERE entity IS NOT NULL")
    return replace(load_context(db), pulls=PullSet(entity for (entity,) in rows))
