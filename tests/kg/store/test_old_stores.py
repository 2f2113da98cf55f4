"""Each folder in tests/stores was written by an earlier version of kg, and must never be written again.

Their pull requests are invented. Their sources are gone, and their indexes are left out: any upgrade rebuilds those.
"""

import shutil
import sqlite3
from contextlib import closing

import pytest
from helpers import ROOT, story
from invent import lined

from extractors.model.fields import FIELDS
from extractors.model.record import Origin
from kg.store.records.schema import STORE_FORMAT
from kg.store.snapshot import reading

OLD_STORES = [*(f"format-{version}" for version in range(1, STORE_FORMAT)), "release-2e4c535"]


@pytest.mark.parametrize("name", OLD_STORES)
def test_old_store_opens_whole_and_takes_more(name, store, cli, write):
    old = ROOT / "tests/stores" / name
    shutil.copytree(old, store.path)
    with reading(store.path) as snapshot:
        triples = {f"{triple} ." for triple in snapshot.graph}
    assert set(old.with_suffix(".nt").read_text(encoding="utf-8").splitlines()) <= triples
    assert not store.ask("ASK { ?pr kg:number 99 }")  # An interrupted ingest had staged it.
    assert "zoe-x pushed a commit to zoe-x/loom" in cli("show", "loom#475", "--why").stdout
    status = cli("status").stdout
    assert ("Last sync of" in status, "has staged 1 source" in status) == (True, True)
    assert not store.ingest(write("a.txt", lined(story(number=13, state="open")))).failed
    assert store.ask('ASK { ?pr kg:number 13 ; kg:file "gather.cc" ; kg:review/kg:reviewer gh:robert }')


def test_migration_converts_the_records_and_leaves_no_old_field(store):
    shutil.copytree(ROOT / "tests/stores/format-1", store.path)
    with reading(store.path) as snapshot:
        assert snapshot.records.db.execute("PRAGMA user_version").fetchone() == (STORE_FORMAT,)
        records = [record for iri in snapshot.records.entities() for record in snapshot.records.stored(iri).records()]
    assert {fact.field for record in records for fact in record.facts} <= FIELDS.keys()
    commits = [record for record in records if record.origin is Origin.GIT]
    assert commits
    assert all(record.fact("mergeCommit") and record.fact("onFirstParentLine") for record in commits)


def test_interrupted_migration_leaves_the_old_store_as_it_was(store):
    shutil.copytree(ROOT / "tests/stores/format-1", store.path)

    def interrupt(task, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), reading(store.path, interrupt):
        pass
    assert dump(store.path) == dump(shutil.copytree(ROOT / "tests/stores/format-1", store.path.with_name("copy")))


def dump(folder):
    with closing(sqlite3.connect(folder / "kg.sqlite")) as db:
        return [*db.execute("PRAGMA user_version"), *db.iterdump()]


def test_releases_of_an_old_store_still_bound_an_answer(store):
    shutil.copytree(ROOT / "tests/stores/release-2e4c535", store.path)
    shipped = store.query("""SELECT ?version ?repo { ?pr kg:firstRelease ?r ; kg:author [] ; kg:repository ?repo .
        ?r kg:version ?version ; kg:releasedAt ?at } ORDER BY ?at""")
    last, repo = shipped[-1]["version"], shipped[-1]["repo"]
    assert shipped[0]["version"] != last
    assert store.people(repo=repo, until=last).basis == len(shipped)
    assert store.people(repo=repo, since=shipped[0]["version"], until=last).basis < len(shipped)
