import json

import pytest
from helpers import column

OPERATORS = "SELECT ?name { ?pr kg:operator/kg:name ?name }"


def export(repository, *titles, **more):
    url = f"https://github.com/{repository}/pull/"
    return json.dumps([{"url": f"{url}{n}", "number": n, "title": title} | more for n, title in enumerate(titles, 1)])


def links(store):
    rows = store.query("SELECT ?link ?name { ?pr a kg:PullRequest ; ?link [ a kg:Operator ; kg:name ?name ] }")
    return sorted((row["link"].partition("#")[2], row["name"]) for row in rows)


def test_three_strengths(store, write):
    files = [{"path": "kernels/tile_op.cc"}, {"path": "util/split.cc"}]
    store.ingest(write("a.json", export("acme/net", "Fix softmax", body="This fixes relu too.", files=files)))
    assert links(store) == [("mentionsOperator", "relu"), ("operator", "softmax"), ("touchesOperator", "tile")]


def test_description_gives_the_subject_only_where_the_title_does_not_and_large_changes_touch_nothing(store, write):
    files = [{"path": f"ops/{name}.cc"} for name in ("relu", "gelu", "tanh", "sigmoid", "softmax", "matmul")]
    store.ingest(write("a.json", export("acme/net", "More", body="Adds relu and gelu. Unlike tanh.", files=files)))
    assert links(store) == [("mentionsOperator", "tanh"), ("operator", "gelu"), ("operator", "relu")]


def test_repository_decides_whether_there_are_operators_and_the_user_overrules(store, write):
    doubtful = ["Fix split in the parser", "Add sort operator", "Support concat in queries"]
    store.ingest(write("web.json", export("acme/shop", *doubtful)))
    assert column(store, OPERATORS) == []
    write("store/projects.txt", "acme/shop\n")
    assert column(store, OPERATORS) == ["concat", "sort", "split"]

    write("store/projects.txt", "")
    store.ingest(write("net.json", export("acme/unheard-of", *doubtful)))
    store.ingest(more := write("more.json", export("acme/unheard-of", "", "", "", "Add conv2d")))
    assert column(store, OPERATORS) == ["concat", "conv2d", "sort", "split"]
    store.forget(more)
    assert column(store, OPERATORS) == []

    store.ingest(more)
    write("store/projects.txt", "!acme/unheard-of\n")
    assert column(store, OPERATORS) == []


def test_stray_words_in_a_long_history_of_something_else_are_no_operators(store, write):
    store.ingest(write("a.json", export("acme/algebra", "Unsqueeze the proofs on tensor products, fix unsqueeze")))
    assert column(store, OPERATORS) == ["unsqueeze"]
    store.ingest(write("b.json", export("acme/algebra", "", *["Prove a lemma"] * 200)))
    assert column(store, OPERATORS) == []


def test_links_say_in_which_frameworks_they_hold(store, write):
    store.ingest(write("a.json", export("apache/tvm", "[ONNX] Fix Gather", "Fix gather", "Add lookup_table")))
    assert store.ask('ASK { op:lookup_table skos:closeMatch/kg:name "embedding" ; a skos:Concept }')
    assert not store.ask("ASK { op:gather skos:closeMatch ?other }")
    same_as_gather_elements = """SELECT ?number { op:gather_elements kg:meaning/kg:computation ?computation .
        ?pr kg:number ?number ; kg:operatorFramework ?framework ;
            kg:operator/kg:meaning [ kg:computation ?computation ; kg:holdsIn ?framework ] }"""
    assert column(store, same_as_gather_elements) == [2]


@pytest.mark.parametrize(
    "files",
    [
        {"names.txt": "# Ours\nquux_blend\nns::Zorp\n"},
        {
            "net/a.cc": "#define M(x) \\\n REGISTER_LITE_OP(x, X)\nREGISTER_LITE_OP(\n  quux_blend, Q);",
            "net/ops.yaml": "- op : zorp\n- op : zorp_grad\n",
            "net/third_party/b.cc": "REGISTER_OPERATOR(theirs, T);",
        },
    ],
)
def test_learning_finds_operators_in_what_is_already_stored(cli, store, write, files):
    store.ingest(source := write("a.json", export("apache/tvm", "Speed up quux_blend", "Fix zorp")))
    source.unlink()
    assert column(store, OPERATORS) == []
    for name, text in files.items():
        write(name, text)
    assert (
        "2 operators of ours, 2 of them new"
        in cli("operators", "learn", name.split("/")[0], "--framework", "ours").stdout
    )
    assert column(store, 'SELECT ?name { ?pr kg:operator [ kg:name ?name ; kg:framework "ours" ] }') == [
        "quux_blend",
        "zorp",
    ]


def test_catalogue_is_listed_and_explained_without_a_store(cli, store):
    assert "gather_elements (onnx)" in cli("operators", "Gather").stdout
    assert "Did you mean softmax" in cli("operators", "sofmax", status=1).stderr
    rows = json.loads(cli("operators", "--framework", "onnx", "--format", "json").stdout)
    assert "convolution" in next(row for row in rows if row["operator"] == "conv")["same as"]
    assert not store.path.exists()
