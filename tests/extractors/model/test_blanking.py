import json
import shutil
import sqlite3
from contextlib import closing

from helpers import ROOT, column, node
from msgspec.structs import replace
from repositories import Repository

from extractors.model.record import Evidence, Fact
from kg.store.records.rows import checksum, compressed_json, decode
from kg.store.snapshot import reading


def everything_in(store):
    with reading(store.path) as snapshot:
        records = [decode(body) for _, body in snapshot.records.all_bodies()]
        return "\n".join(map(str, [*snapshot.graph, *records]))


def test_no_address_reaches_the_records_and_different_paths_stay_different(store, write, tmp_path):
    clone = Repository(tmp_path / "clone")
    clone.commit("Add keys (#1)", "keys/ada@quux.test.asc", "keys/bo@quux.test.asc", "icon@2x.png")
    clone.git("mv", "keys/bo@quux.test.asc", "keys/bö@quüx.test.asc")
    clone.commit("Move a key for 张三@quux.中国 (#2)")
    clone.git("tag", "ada@quux.test-v1.0.0")
    more = {"headRefName": "ada@quux.test/fix", "labels": [{"name": "for ada@quux.test"}]}
    export = write("a.json", json.dumps([node(7, "Tidy", "ada", "2024-01-02") | more]))
    assert not store.ingest(clone.path, export).failed
    assert "quux" not in everything_in(store).replace("ü", "u")
    files = column(store, "SELECT ?file { ?pr kg:number 1 ; kg:file ?file } ORDER BY ?file")
    assert [(file[:13], file[-5:]) for file in files[1:]] == [("keys/[e-mail-", "].asc")] * 2
    assert files[0] == "icon@2x.png"
    assert store.ask("ASK { ?first kg:number 1 ; kg:file ?file . ?second kg:rename/kg:oldPath ?file }")
    assert len(store.experts("keys/ada@quux.test.asc")) == 1


def test_records_of_an_old_store_lose_their_addresses(store):
    shutil.copytree(ROOT / "tests/stores/release-2e4c535", store.path)
    branch = Fact("headBranch", "ada@quux.test/fix", Evidence("line 1", "from ada@quüx.test", "export"))
    with closing(sqlite3.connect(store.path / "kg.sqlite")) as db, db:
        for row, identity, body in db.execute("SELECT id, identity, body FROM records").fetchall():
            record = decode(body)
            new = compressed_json(replace(record, facts=(branch, *record.facts)))
            db.execute("UPDATE records SET body = ?, checksum = ? WHERE id = ?", (new, checksum(identity, new), row))
    assert "quux" not in everything_in(store).replace("ü", "u")
    assert store.ask('ASK { ?pr kg:headBranch ?branch FILTER(STRSTARTS(?branch, "[e-mail-")) }')
