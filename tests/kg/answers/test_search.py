import json

import pytest
from helpers import node
from repositories import Repository

import kg


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    renamed = {"__typename": "RenamedTitleEvent", "createdAt": "2022-03-02T10:30:00Z"}
    renamed |= {"previousTitle": "WIP frobnicate", "currentTitle": "新增 scatter_nd 算子"}
    nodes = [
        node(1500, "Add scatter_nd op", "ada", 1, repository="PaddlePaddle/CINN"),
        node(1500, "Fix scatter op", "adam", 1) | {"mergeCommit": {"oid": "abcdef1234" * 4}},
        node(2, "新增 scatter_nd 算子", "adam", 2) | {"timelineItems": [renamed]},
        node(3, "Raise the limit to 1500", "adam", 3) | {"body": "It was a half_baked idea."},
        node(4, "Fix scatter_nd_add op", "adams", 4),
    ]
    (folder / "pulls.json").write_text(json.dumps(nodes))
    clone = Repository(folder / "clone")
    for number, name in enumerate(["Cy Twombly", "Cy Twombly", "Cyrus T. Other"], 1):
        clone.commit(f"Tidy (#{number})", author=f"{name} <8+cy@users.noreply.github.com>")
    store = kg.open(folder / ".kg")
    store.ingest(folder)
    return store


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("CINN 1500", ["PaddlePaddle/CINN#1500"]),
        ("1500 cinn", ["PaddlePaddle/CINN#1500"]),
        ("tvm#1500", ["apache/tvm#1500", "apache/tvm#3"]),
        ("https://github.com/PaddlePaddle/CINN/pull/1500/files#diff-1", ["PaddlePaddle/CINN#1500"]),
        ("github.com/apache/tvm", ["apache/tvm"]),
        ("@ada", ["ada", "adam", "adams"]),
        ("@da", ["adam", "ada", "adams"]),
        ("twombly cy", ["cy"]),
        ("Cyrus Other", ["cy"]),
        ("ScatterND", ["scatter_nd", "scatter_nd_add", "apache/tvm#4", "apache/tvm#2", "PaddlePaddle/CINN#1500"]),
        ("算子", ["apache/tvm#2"]),
        ("frobnicate", ["apache/tvm#2"]),
        ("abcdef1", ["apache/tvm#1500"]),
        ("adam scatter fix", ["apache/tvm#1500"]),
        ("halfbaked", ["apache/tvm#3"]),
        ("who knows scatter_nd?", ["scatter_nd"]),
        ('") } \\ (', []),
    ],
)
def test_words_find_the_exact_and_the_busiest_first(store, words, expected):
    assert [row["match"] for row in store.search(words)] == expected


def test_command_gives_counts_and_says_when_there_are_more(store, cli):
    printed = cli("search", "nd", "scatter", "--limit", "1", "--store", store.path).stdout
    assert printed.splitlines()[1].split() == ["scatter_nd", "operator", "2"]
    assert "It found 2 operators, 3 pull requests." in printed
    assert "the first 1 of 5" in printed


def test_dead_ends_point_to_the_search(store, cli):
    def said(*arguments, status):
        done = cli(*arguments, "--store", store.path, status=status)
        return done.stdout + done.stderr

    assert "kg search gelu" in said("history", "gelu", status=1)
    assert "kg search scatter_nd" in said("experts", "scatter_nd", "--since", "2030", status=0)
    assert "kg search 'who knows gelu?'" in said("query", "who knows gelu?", status=2)
    assert "kg search 'who knows gelu'" in said("query", "who", "knows", "gelu", status=2)


def test_work_counts_a_persons_changes(store):
    assert [(row["operator"], row["wrote"]) for row in store.work("adam")] == [("scatter", 1), ("scatter_nd", 1)]
    assert [list(row.values())[:3] for row in store.work("adam", by="quarter")] == [["2022 Q1", 3, 0]]
    assert store.work("cy", by="repository")[0]["reviewed"] is None
