"""What the whole store says that bears on each entity in it."""

import sqlite3

from kg.merge.context import Context
from kg.store import domains, links


def load_context(db: sqlite3.Connection) -> Context:
    return Context(links.load_people(db), domains.load(db))
