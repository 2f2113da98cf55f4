"""What the whole store says that bears on each entity in it."""

import sqlite3

from kg.merge.context import MergeContext
from kg.store.index import deep_learning, who_is_who


def load_context(db: sqlite3.Connection) -> MergeContext:
    return MergeContext(who_is_who.load_people(db), deep_learning.load(db))
