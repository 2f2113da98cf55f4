import json
import re
import shutil

import pandas as pd
import pyoxigraph as ox
import rdflib
from backends import EVERYWHERE, definitions, kernels, three_backends
from helpers import ROOT, column, node, story
from invent import lined
from repositories import Repository

import kg
from kg.export.pseudonyms import pseudonymised
from kg.export.tables import FLAT_TABLES
from kg.rdf.iris import KG
from kg.store.snapshot import Snapshot, reading


def test_pseudonymised_export_holds_no_login_name_or_path_and_gives_the_same_counts(filled, shared, cli, tmp_path):
    filled.ingest(shared / "seeds")
    names = column(filled, "SELECT ?name { ?who a kg:Account ; kg:login|kg:name ?name }")
    telling = [name.lower() for name in names if len(name) > 3]
    telling += ["grace_hopper", str(tmp_path), "own.txt", "negative indices"]
    for form in ("nt", "turtle", "jsonld", "graphml", "csv", "parquet"):
        cli("export", "--pseudonymise", "--format", form, "-o", f"out-{form}")
    texts = [(tmp_path / f"out-{form}").read_text(encoding="utf-8") for form in ("nt", "turtle", "jsonld", "graphml")]
    texts += [file.read_text(encoding="utf-8") for file in (tmp_path / "out-csv").iterdir()]
    texts += [pd.read_parquet(file).to_csv() for file in (tmp_path / "out-parquet").iterdir()]
    everything = "\n".join(texts).lower()
    assert [word for word in telling if re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", everything)] == []

    cli("export", "--format", "csv", "-o", "plain")
    for name in FLAT_TABLES:
        plain, hidden = (pd.read_csv(tmp_path / folder / f"{name}.csv") for folder in ("plain", "out-csv"))
        for heading in set(plain) - {"title", "login", "name"}:
            assert sorted(plain[heading].value_counts()) == sorted(hidden[heading].value_counts()), (name, heading)
    classes = "SELECT ?class (COUNT(*) AS ?n) { ?x a ?class } GROUP BY ?class"
    hidden = rdflib.Graph().parse(data=texts[0], format="nt")
    assert set(hidden.query(classes)) == set(filled.to_rdflib().query(classes))


def hidden_graph(store, *more_quads):
    """The pseudonymised graph as N-Triples, with X for each pseudonym."""
    with reading(store.path) as snapshot:
        graph = ox.Store()
        graph.extend([*snapshot.graph, *more_quads])
        with pseudonymised(Snapshot(snapshot.folder, snapshot.records, graph)) as copy:
            return re.sub(r"\bx?[0-9a-f]{16}\b", "X", "\n".join(map(str, copy.graph)))


def texts_of(name, graph):
    return sorted(re.findall(rf'#{name}> "(.*)"', graph))


def test_only_harmless_words_stay_in_paths_tags_and_repositories(store, tmp_path):
    clone = Repository(tmp_path / "clone", remote="git@github.com:wilhelmina/tensor-kit.git")
    paths = {
        "文档/王小明的笔记.md": "文档/X.md",
        "people/Max Quuxworth.md": "people/X.md",  # Who never commits.
        "people/Max Power.txt": "people/X.txt",
        "people/max.quuxworth.rst": "people/X.rst",
        "myzquuxnotes/10203040.py": "X/X.py",
        "tools/deep_graph_test.py": "tools/X.py",  # Harmless words that spell a login.
        "keys/zelda@quux.test.asc": "X/X.asc",
        "docker/ubuntu_install.sh": "docker/ubuntu_install.sh",
        "src/ops/arm/conv2d_3x3_test.cc": "src/ops/arm/conv2d_3x3_test.cc",
    }
    clone.commit("Notes (#1)", *paths, author="Wilhelmina <w@work.test>")
    clone.git("tag", "tensor-kit-v1.2.0")
    clone.commit("More (#2)", author="Dee <3+deep-graph@users.noreply.github.com>")
    clone.commit("More (#3)", author="ubuntu <build@work.test>")
    clone.git("tag", "v1.3.0")
    store.ingest(clone.path)
    graph = hidden_graph(store)
    assert texts_of("file", graph) == sorted(paths.values())
    assert texts_of("version", graph) == ["X-v1.2.0", "v1.3.0"]
    assert "<urn:pullgraph:repository:X/pull/1> <urn:pullgraph:vocab#firstRelease>" in graph
    assert not re.search("(?i)wilhelmina|tensor.kit|quux", graph)


def test_own_operators_back_ends_and_new_properties_do_not_leak(store, write):
    (store.path / "operators").mkdir(parents=True)
    (store.path / "operators/quuxlib.txt").write_text("quux_norm\n")
    store.ingest(write("a.json", json.dumps([node(1, "Add quux_norm and gather ops", "ada", "2024-01-02")])))
    assert store.ask("ASK { ?pr kg:operator op:quux_norm }")
    pull = "https://github.com/apache/tvm/pull/1"
    port = "https://github.com/apache/tvm#operator/quux_norm/quux_chip"
    more = [
        (pull, "backend", ox.Literal("cuda")),
        (pull, "backend", ox.Literal("quux_chip")),
        (port, "portedTo", ox.Literal("quux_chip")),
        (pull, "nickname", ox.Literal("quux", language="en")),
        (pull, "accountNumber", ox.Literal(7654321)),
        (pull, "homepage", ox.NamedNode("https://quux.test/")),
        (pull, "closes", ox.NamedNode("https://github.com/quux/toy/issues/1")),
    ]
    graph = hidden_graph(store, *(ox.Quad(ox.NamedNode(s), ox.NamedNode(KG + p), o) for s, p, o in more))
    assert not re.search("quux|7654321", graph)
    assert texts_of("backend", graph) == ["X", "cuda"]
    assert texts_of("name", graph)[:2] == ["X", "gather"]
    assert f'<{pull}> <http://www.w3.org/2000/01/rdf-schema#label> "apache/tvm#1"' in graph


def test_pseudonyms_stay_within_a_store_and_differ_between_stores(filled, cli, write, tmp_path):
    def people(*options):
        return set(cli("export", "--pseudonymise", "--table", "people", *options).stdout.splitlines()[1:])

    before = people()
    assert before
    filled.ingest(write("new.txt", lined(story(number=99, author="newcomer"))))
    assert before < people("--store", shutil.copytree(filled.path, tmp_path / "copy"))
    kg.open(tmp_path / "other").ingest(ROOT / "data/samples")
    assert not before & people("--store", tmp_path / "other")


def test_early_and_late_reviews_keep_their_marks(store, write):
    pull = node(1, "Work", "ada", 5, ["bo", "cy"])
    pull["timelineItems"] = [{"__typename": "ReadyForReviewEvent", "createdAt": "2022-03-05T11:30:00Z"}]
    pull["reviews"][1]["submittedAt"] = "2022-03-09T10:00:00Z"
    store.ingest(write("pulls.json", json.dumps(pull)))
    graph = hidden_graph(store)
    assert (texts_of("beforeReady", graph), texts_of("afterClose", graph)) == (["true"], ["true"])


def test_own_names_of_operators_and_back_ends_are_hidden_wherever_they_stand(store, tmp_path):
    clone = three_backends(tmp_path / "clone")
    clone.write("Add an op (#7)", definitions("Quuxworth") | kernels("cpu", "Quuxworth"))
    clone.write("Add a back end (#8)", kernels("zorblax", *EVERYWHERE))
    store.ingest(clone.path)
    assert store.ask('ASK { [] kg:spelling "Quuxworth" ; kg:notOnBackend "zorblax" . [] kg:editOf op:quuxworth }')
    graph = hidden_graph(store)
    assert re.findall("(?i)quuxworth|zorblax", graph) == []
    assert set(texts_of("importedFrom", graph)) == {"onnx"}
    assert set(texts_of("codeRole", graph)) == {"definition", "importer"}
