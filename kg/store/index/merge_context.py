"""Load what a merge needs to know from the whole store: who is who, and which repositories are deep learning."""

import sqlite3

from kg.merge.context import MergeContext
from kg.store.index import deep_learning, who_is_who


def load_context(db: sqlite3.Connection) -> MergeContext:
    return MergeContext(who_is_who.load_people(db), deep_learning.load(db))
