"""pySHACL is the oracle of `kg check`."""

import random

import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
from helpers import ROOT
from repositories import two_importers

from kg.query import shapes
from kg.query.rdf import to_rdflib
from kg.rdf.iris import PREFIXES, shorten
from kg.store.snapshot import Snapshot, reading

ODD = [ox.Literal("Soon @ last"), ox.Literal(-1), ox.Literal("soon", datatype=ox.NamedNode(f"{PREFIXES['xsd']}date"))]


@pytest.mark.parametrize("seed", range(3))
def test_check_finds_what_pyshacl_finds_in_a_spoiled_graph(store, tmp_path, seed):
    store.ingest(ROOT / "data/samples", two_importers(tmp_path / "clone").path, commits=True)
    dice, graph = random.Random(seed), ox.Store()
    with reading(store.path) as snapshot:
        quads = sorted(snapshot.graph, key=str)
    graph.extend(quads)
    for quad in dice.sample(quads, 400):
        if dice.random() < 0.5:
            graph.remove(quad)
        graph.add(ox.Quad(quad.subject, quad.predicate, dice.choice([*ODD, dice.choice(quads).object, quad.object])))
    graph.update(f"INSERT {{ ?pr <{PREFIXES['kg']}reviewedBy> ?who }} WHERE {{ ?pr <{PREFIXES['kg']}author> ?who }}")
    spoiled = Snapshot(store.path, snapshot.records, graph)

    rules = rdflib.Graph().parse(ROOT / "data/shapes.ttl")
    _, report, _ = pyshacl.validate(to_rdflib(graph), shacl_graph=rules)
    results = list(report.subjects(rdflib.RDF.type, rdflib.SH.ValidationResult))
    expected = [
        (
            spoiled.label(str(report.value(each, rdflib.SH.focusNode))),
            shorten(str(report.value(each, rdflib.SH.resultPath))),
        )
        for each in results
    ]
    assert len({report.value(each, rdflib.SH.sourceConstraintComponent) for each in results}) >= 7
    assert [violation[:2] for violation in shapes.check(spoiled)] == sorted(expected)
