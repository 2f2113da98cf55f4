"""Several values for one filter: any of them matches, and nothing counts twice."""

import json

import pytest
from helpers import node, pick
from repositories import Repository

import kg


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    """Three repositories, of which tvm has a release. Do not change it."""
    folder = tmp_path_factory.mktemp("three")
    nodes = [
        node(1, "[ARM][CUDA] Fix relu", "ada", 1, ["bo"], ["io/a.c", "net/b.c"]),
        node(2, "[ARM] Add relu", "ada", 2, ["bo"], ["net/b.c"], "Tencent/ncnn"),
        node(3, "[OpenCL] Optimize relu", "cy", 3, ["di"], ["gpu/c.c"], "acme/engine"),
        node(4, "Tidy", "ada", 4, ["cy"], ["io/a.c"]),
        node(5, "Tidy", "ada", 5, ["cy", "bo"], ["io/a.c"]) | {"author": None},
    ]
    (folder / "pulls.json").write_text(json.dumps(nodes))
    clone = Repository(folder / "clone", "https://github.com/apache/tvm")
    clone.commit("Start (#9)")
    clone.git("tag", "v1.0")
    store = kg.open(folder / ".kg")
    store.ingest(folder)
    return store


@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        ({"repo": ["tvm", "ncnn"]}, "12"),
        ({"repo": ("tvm", "apache/tvm")}, "1"),
        ({"backend": ["arm", "cuda"]}, "12"),
        ({"backend": ["opencl", "cuda"], "repo": ["engine", "ncnn"]}, "3"),
        ({"kind": ["fixed", "optimized"]}, "13"),
        ({"path": ["io", "gpu/c.c"]}, "13"),
    ],
)
def test_any_value_of_each_filter_matches(three, filters, numbers):
    assert "".join(row["pull request"][-1] for row in three.history("relu", **filters)) == numbers


def test_every_question_counts_the_repositories_together(three):
    both = ["tvm", "ncnn"]
    experts = three.experts("relu", repo=both, backend=["arm", "cuda"], path=["io", "net"])
    assert pick(experts, "person", "wrote", "reviewed") == [("ada", 2, 0), ("bo", 0, 2)]
    assert pick(three.people(repo=both, limit=1), "person", "wrote") == [("ada", 3)]
    assert pick(three.work("ada", by="repository", repo=both), "wrote") == [(2,), (1,)]
    report = three.report(section=["load", "pairs"], repo=both)
    assert list(report.sections) == ["Review load", "Who reviews whom"]
    assert pick(report.sections["Review load"], "reviewer", "reviewed") == [("bo", 3), ("cy", 2)]


def test_several_frameworks_give_each_of_their_meanings(store, write):
    titles = ["Fix gather", "Fix gather_elements", "Fix index_select"]
    store.ingest(write("a.json", json.dumps([node(n, title, "ada", n) for n, title in enumerate(titles, 1)])))

    def found(framework):
        return {row["title"] for row in store.history("gather", framework=framework)}

    assert found("pytorch") != found("onnx")
    assert found(["pytorch", "onnx"]) >= {"Fix gather_elements", "Fix index_select"}


def test_several_values_are_refused_where_one_is_meant(three):
    for call, message in (
        (lambda: three.history("relu", since=["2020", "2021"]), 'since takes one value, but was given "2020" and'),
        (lambda: three.history(["relu", "gelu"]), "operator takes one value"),
        (lambda: three.history("relu", repo=["tvm", "ncnn"], since="v1.0"), "For several repositories, give a day"),
        (lambda: three.reviewers("io/a.c", repo=["tvm", "ncnn"]), "one repository"),
        (lambda: three.owners(repo=["tvm", "ncnn"]), "repo takes one value"),
        (lambda: three.ingest("a.txt", repo=["a/b", "c/d"]), "repo takes one value"),
    ):
        with pytest.raises(kg.UsageError, match=message):
            call()


def test_author_of_a_pull_request_fills_a_gap_and_may_not_contradict(three):
    assert {row["person"] for row in three.reviewers("tvm#5")} == {"bo", "cy"}
    assert {row["person"] for row in three.reviewers("tvm#5", author="cy")} == {"bo"}
    assert three.reviewers("tvm#4", author="ada").rows == three.reviewers("tvm#4").rows
    with pytest.raises(kg.UsageError, match="is by ada, not cy"):
        three.reviewers("tvm#4", author="cy")
    with pytest.raises(kg.UsageError, match="Leave out --author"):
        three.reviewers(backtest=True, author="cy")


def test_backtest_keeps_to_the_limit_and_has_the_queries_of_each_repository(three):
    for limit, longest in ((10, 2), (1, 1)):
        backtest = three.reviewers(backtest=True, repo=["tvm", "ncnn"], limit=limit)
        assert max(len(each["ranking"]) for each in backtest.predictions) == longest
    assert {row["repository"] for row in backtest} == {"apache/tvm", "Tencent/ncnn"}
    assert all(name in "".join(backtest.queries) for name in ("apache/tvm", "tencent/ncnn"))
