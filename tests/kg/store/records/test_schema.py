import sqlite3
from contextlib import closing

import pytest
from helpers import story
from invent import lined

import kg


def test_another_programs_database_is_left_alone(store, write):
    store.path.mkdir()
    with closing(sqlite3.connect(store.path / "kg.sqlite")) as db:
        db.execute("CREATE TABLE mine (a)")
    before = (store.path / "kg.sqlite").read_bytes()
    with pytest.raises(kg.StoreError, match="another program"):
        store.ingest(write("a.txt", lined(story())))
    assert (store.path / "kg.sqlite").read_bytes() == before


def test_store_of_a_newer_format_is_refused(store, write):
    store.ingest(page := write("a.txt", lined(story())))
    with closing(sqlite3.connect(store.path / "kg.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    for use in (store.to_rdflib, lambda: store.ingest(page)):
        with pytest.raises(kg.StoreError, match="newer kg"):
            use()
