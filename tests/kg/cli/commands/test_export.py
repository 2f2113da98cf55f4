import random

import rdflib
from helpers import ROOT, story
from invent import lined


def test_exports_are_the_same_graph_and_the_same_bytes_in_any_order(cli, store, samples, tmp_path):
    pages = random.Random(2).sample(sorted((ROOT / "data/samples").iterdir()), 30)
    store.ingest(*pages[:29])
    store.ingest(pages[29])
    assert cli("export", "--format", "nt").stdout == cli("export", "--format", "nt", "--store", samples.path).stdout
    for name in ("all.ttl", "all.nt", "all.jsonld"):
        cli("export", "-o", name)
        assert set(rdflib.Graph().parse(tmp_path / name)) == set(samples.to_rdflib())


def test_output_never_replaces_a_source_or_the_store(cli, store, write):
    store.ingest(page := write("a.txt", lined(story())))
    for target in (page, store.path / "kg.sqlite"):
        cli("export", "-o", target, status=2)
    assert page.read_text() == lined(story())
    assert "Cannot write" in cli("view", "-o", "absent/kg.html", status=1).stderr
