from backends import kernels, three_backends
from helpers import node, pick


def test_experts_count_equivalents_and_leave_bots_out(ask):
    nodes = [
        node(1, "Add lookup_table", "ada", 1, ["bo", "tidy[bot]"]),
        node(2, "Fix embedding op", "cy", 2, ["bo"]),
        node(3, "Fix relu", "di", 3, ["bo"]),
    ]
    rows, said = ask(nodes, "experts", "lookup_table")
    assert pick(rows, "person", "wrote", "reviewed", "last active") == [
        ("bo", 0, 2, "2022-03-02"),
        ("cy", 1, 0, "2022-03-02"),
        ("ada", 1, 0, "2022-03-01"),
    ]
    assert "rests on 2 pull requests" in said
    assert "Equivalents included: embedding" in said
    assert pick(ask(nodes, "experts", "lookup_table", "--until", "2022-03-01")[0], "person") == [("ada",), ("bo",)]


def test_missing_reviews_are_unknown_and_a_path_is_whole_names(ask, cli, store, tmp_path):
    nodes = [node(1, "A", "ada", 1, files=["src/io/a.c"]), node(2, "Fix softmax", "bo", 2, files=["src/iota.c"])]
    assert pick(ask(nodes, "experts", "src/io")[0], "person", "reviewed") == [("ada", 0)]
    store.forget(tmp_path / "pulls.json")
    del nodes[0]["reviews"]
    assert pick(ask(nodes, "experts", "src/io")[0], "person", "reviewed") == [("ada", None)]
    first_row = cli("experts", "src/io").stdout.splitlines()[1]
    assert first_row.split()[:3] == ["@ada", "1", "unknown"]
    assert "Did you mean softmax" in cli("experts", "sofmax", status=1).stderr
    assert "Did you mean src/io/a.c" in cli("experts", "a.c", status=1).stderr
    assert "apache/tvm#1" in cli("query", cli("experts", "src/io", "--sparql").stdout).stdout


def test_one_large_change_to_an_operator_counts_for_more_than_two_small_ones(store, tmp_path):
    clone = three_backends(tmp_path / "clone")
    [(path, code)] = kernels("cpu", "Softmax").items()
    code = code.replace("  run(x);\n", "".join(f"  step(x, {n});\n" for n in range(120)))
    clone.write("Rewrite softmax (#7)", {path: code}, author="Cy <8+cy@users.noreply.github.com>")
    for number in (8, 9):
        code = code.replace(f"step(x, {number})", f"step(x, -{number})")
        clone.write(f"Fix softmax (#{number})", {path: code}, author="Di <9+di@users.noreply.github.com>")
    store.ingest(clone.path)

    def ranking(subject):
        return [each for each in pick(store.experts(subject), "login", "wrote") if each[0]]

    assert ranking("softmax") == [("cy", 1), ("di", 2)]
    assert ranking(path) == [("di", 2), ("cy", 1)]  # For a file, every change counts alike.
