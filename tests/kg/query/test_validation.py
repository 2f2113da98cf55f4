"""pySHACL is the oracle of `kg check`."""

import random

import pyoxigraph as ox
import pyshacl
import pytest
import rdflib
from helpers import ROOT
from repositories import two_importers

from kg.export.rdflib_graph import to_rdflib
from kg.query import validation
from kg.rdf.iris import PREFIXES, shorten
from kg.store.snapshot import Snapshot, reading

RULES = rdflib.Graph().parse(ROOT / "data/shapes.ttl")
DATE, MOMENT, DECIMAL = (ox.NamedNode(PREFIXES["xsd"] + name) for name in ("date", "dateTime", "decimal"))
ODD = [
    ox.Literal("Soon @ last"),
    ox.Literal("7"),
    ox.Literal(-1),
    ox.Literal(0),
    ox.Literal(True),
    ox.Literal(False),
    ox.Literal("0.5", datatype=DECIMAL),
    ox.Literal("soon", datatype=DATE),
    ox.Literal("2024-03-01", datatype=DATE),
    ox.Literal("2024-03-01T10:00:00Z", datatype=MOMENT),
    ox.NamedNode("https://github.com/acme/engine"),
]


def compare_with_pyshacl(snapshot):
    """Gives the kinds of constraint that were broken."""
    _, report, _ = pyshacl.validate(to_rdflib(snapshot.graph), shacl_graph=RULES)
    results = list(report.subjects(rdflib.RDF.type, rdflib.SH.ValidationResult))
    expected = [
        (
            snapshot.label(str(report.value(each, rdflib.SH.focusNode))),
            shorten(str(report.value(each, rdflib.SH.resultPath))),
        )
        for each in results
    ]
    assert [violation[:2] for violation in validation.check(snapshot)] == sorted(expected)
    return {report.value(each, rdflib.SH.sourceConstraintComponent) for each in results}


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
    # Few triples can break a lower limit or a list of values, so chance alone may miss those.
    graph.update('INSERT DATA { <urn:invented> a kg:PullRequest ; kg:number -1 ; kg:state "soon" }', prefixes=PREFIXES)
    assert len(compare_with_pyshacl(Snapshot(store.path, snapshot.records, graph))) >= 7


@pytest.mark.parametrize("value", ODD, ids=str)
def test_check_agrees_with_pyshacl_on_each_kind_of_value_in_every_property(samples, value):
    graph = ox.Store()
    for kind in RULES.objects(None, rdflib.SH.targetClass):
        thing = ox.NamedNode(f"{kind}-example")
        graph.add(ox.Quad(thing, ox.NamedNode(str(rdflib.RDF.type)), ox.NamedNode(str(kind))))
        for path in RULES.objects(None, rdflib.SH.path):
            graph.add(ox.Quad(thing, ox.NamedNode(str(path)), value))
    with reading(samples.path) as snapshot:
        assert compare_with_pyshacl(Snapshot(samples.path, snapshot.records, graph))
