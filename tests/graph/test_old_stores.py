"""Each folder in tests/stores was written by a version of its format, and must never be written again.

Their pull requests are invented. Their sources are gone, and their indexes are left out: any upgrade rebuilds those.
"""

import shutil

import pytest
from helpers import ROOT, story
from invent import lined

from kg.store.records import FORMAT
from kg.store.snapshot import reading


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_store_of_each_format_opens_whole_and_takes_more(version, store, cli, write):
    old = ROOT / f"tests/stores/format-{version}"
    shutil.copytree(old, store.path)
    with reading(store.path) as snapshot:
        triples = {f"{triple} ." for triple in snapshot.graph}
    assert set(old.with_suffix(".nt").read_text(encoding="utf-8").splitlines()) <= triples
    assert not store.ask("ASK { ?pr kg:number 99 }")  # An interrupted ingest had staged it.
    assert "zoe-x pushed a commit to zoe-x/loom" in cli("show", "loom#475", "--why").stdout
    status = cli("status").stdout
    assert ("Last sync of" in status, "has staged 1 source" in status) == (True, True)
    assert not store.ingest(write("a.txt", lined(story(number=13, state="open")))).failed
    assert store.ask('ASK { ?pr kg:number 13 ; kg:file "gather.cc" ; kg:approvedBy gh:robert }')
