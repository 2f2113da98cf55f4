import pytest
from helpers import pick
from repositories import Repository

import kg


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("CINN 1500", ["PaddlePaddle/CINN#1500"]),
        ("1500 cinn", ["PaddlePaddle/CINN#1500"]),
        ("tvm#1500", ["apache/tvm#1500", "apache/tvm#3"]),
        ("https://github.com/PaddlePaddle/CINN/pull/1500/files#diff-1", ["PaddlePaddle/CINN#1500"]),
        ("github.com/apache/tvm", ["apache/tvm"]),
        ("@ada", ["ada", "adam", "adams", "Ada L"]),
        ("@da", ["adam", "ada", "adams", "Ada L"]),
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
def test_words_find_the_exact_and_the_busiest_first(varied_store, words, expected):
    assert [row["match"] for row in varied_store.search(words)] == expected


def test_command_gives_counts_and_says_when_there_are_more(varied_store, cli):
    printed = cli("search", "nd", "scatter", "--limit", "1", "--store", varied_store.path).stdout
    assert printed.splitlines()[1].split() == ["scatter_nd", "operator", "2"]
    assert "It found 2 operators, 3 pull requests." in printed
    assert "the first 1 of 5" in printed


def test_dead_ends_point_to_the_search(varied_store, cli):
    def said(*arguments, status):
        done = cli(*arguments, "--store", varied_store.path, status=status)
        return done.stdout + done.stderr

    assert "kg search gelu" in said("history", "gelu", status=1)
    assert "kg search scatter_nd" in said("experts", "scatter_nd", "--since", "2030", status=0)
    assert "kg search 'who knows gelu?'" in said("query", "who knows gelu?", status=2)
    assert "kg search 'who knows gelu'" in said("query", "who", "knows", "gelu", status=2)


@pytest.fixture(scope="module")
def with_paths(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paths")
    engine = Repository(folder / "engine")
    engine.commit("One (#1)", "src/layer/arm/pool_arm.cpp", "src/layer/arm/neon.h")
    engine.commit("Two (#2)", "src/layer/arm/neon.h", "src/layer/armv9/sme.h", "tools/src/layer/arm/gen.py")
    wheel = Repository(folder / "wheel", remote="git@github.com:acme/wheel.git")
    wheel.commit("Three (#3)", "src/layer/arm/spin.h")
    store = kg.open(folder / "store")
    store.ingest(engine.path, wheel.path)
    return store


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("wheel ./src/layer/arm/", [("src/layer/arm", "folder", 1, "in acme/wheel")]),
        ("NEON.h", [("src/layer/arm/neon.h", "file", 2, "in acme/engine")]),
        ("pool_arm", [("src/layer/arm/pool_arm.cpp", "file", 1, "in acme/engine")]),
        (
            "src/layer/arm",
            [
                ("src/layer/arm", "folder", 2, "in acme/engine"),
                ("src/layer/arm", "folder", 1, "in acme/wheel"),
                ("src/layer/armv9", "folder", 1, "in acme/engine"),
                ("tools/src/layer/arm", "folder", 1, "in acme/engine"),
            ],
        ),
    ],
)
def test_path_is_found_in_each_repository_with_its_changes(with_paths, words, expected):
    assert pick(with_paths.search(words), "match", "kind", "changes", "text") == expected


def test_misspelling_gets_suggestions_and_a_match_gets_none(varied_store, with_paths):
    assert varied_store.search("scater_nd").suggestions[0] == "scatter_nd"
    assert "Did you mean raise limit?" in varied_store.search("raise limmit").notes
    assert with_paths.search("src/layr/arm").suggestions[0] == "src/layer/arm"
    assert varied_store.search("scatter").suggestions == varied_store.search("qqqqq").suggestions == []
