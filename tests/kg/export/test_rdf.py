import io
import json

import pyoxigraph as ox
import pytest
import rdflib
from rdflib.compare import isomorphic

from kg.export.rdf import write_graph, write_triples
from kg.rdf.iris import PREFIXES
from kg.rdf.source_names import shareable_triples
from kg.store.snapshot import reading

FORMATS = [("nt", "nt"), ("turtle", "turtle"), ("jsonld", "json-ld")]
PULL = "https://github.com/acme/engine/pull/12"


def parsed(turtle):
    prefixes = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in PREFIXES.items())
    return [quad.triple for quad in ox.parse(prefixes + turtle, ox.RdfFormat.TURTLE)]


def written(triples, form):
    output = io.BytesIO()
    write_triples(triples, form, output)
    return output.getvalue().decode()


@pytest.mark.parametrize(("form", "parser"), FORMATS)
def test_export_is_the_same_graph_and_the_same_bytes_as_its_triples_in_another_order(samples, form, parser):
    output = io.BytesIO()
    with reading(samples.path) as snapshot:
        write_graph(snapshot.graph, form, output)
        backwards = sorted(shareable_triples(snapshot.graph, snapshot.graph), key=str, reverse=True)
    assert set(rdflib.Graph().parse(data=output.getvalue(), format=parser)) == set(samples.to_rdflib())
    assert output.getvalue().decode() == written(backwards * 2, form)


@pytest.mark.parametrize(("form", "parser"), FORMATS)
@pytest.mark.parametrize(
    "turtle",
    [
        "",
        r'gh:ada kg:x "a \"b\"\n\\ 中文", "chat"@fr, 7, -7, 12345678901234567890123, 1.5, 1.0e0, true, false .',
        "_:a a _:b, kg:Account, 'text' ; kg:x _:b . _:b kg:x _:a, <https://github.com/>, <https://github.com///x> .",
    ],
)
def test_every_kind_of_term_is_read_back(form, parser, turtle):
    triples = parsed(turtle)
    expected = rdflib.Graph().parse(data="".join(f"{triple} .\n" for triple in triples), format="nt")
    assert isomorphic(rdflib.Graph().parse(data=written(triples, form), format=parser), expected)


def test_turtle_has_prefixes_whole_addresses_and_each_subject_once():
    turtle = written(parsed(f"<{PULL}> kg:operator op:relu . gh:ada a kg:Account . <{PULL}> kg:number 12 ."), "turtle")
    assert f"<{PULL}> kg:number 12 ; kg:operator op:relu ." in " ".join(turtle.split())


def test_json_ld_reads_as_plain_json():
    account = parsed('gh:ada a kg:Account ; kg:login "ada" .')
    pull = parsed(f"""<{PULL}> kg:number 12 ; kg:mechanical false ; kg:author gh:ada ; kg:label "b", "a" ;
                      kg:mergedOn "2022-03-04"^^xsd:date .""")
    account_node = {"@id": "gh:ada", "@type": "kg:Account", "kg:login": "ada"}
    pull_node = {
        "@id": PULL,
        "kg:number": 12,
        "kg:mechanical": False,
        "kg:author": {"@id": "gh:ada"},
        "kg:label": ["a", "b"],
        "kg:mergedOn": {"@type": "xsd:date", "@value": "2022-03-04"},
    }
    assert json.loads(written(account + pull, "jsonld")) == {"@context": PREFIXES, "@graph": [pull_node, account_node]}
    assert json.loads(written(account, "jsonld")) == {"@context": PREFIXES, **account_node}
