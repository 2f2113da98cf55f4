import shutil

import pytest
from backends import three_backends
from helpers import ROOT, pick
from repositories import Repository

import kg


@pytest.fixture
def engine(store, tmp_path):
    clone = three_backends(tmp_path / "clone")
    clone.write("Bind to Kotlin (#7)", {"ops/Relu.kt": "fun relu() {}\n"})
    store.ingest(clone.path)
    return store


def test_project_shows_each_part_with_its_registry_and_what_was_not_read(engine):
    answer = engine.project()
    first_rows = {}
    for row in answer:
        first_rows.setdefault((row["part"], row["name"]), row)
    assert pick(first_rows.values(), "part", "name", "operators", "place", "note") == [
        ("definitions", "", 10, "core/ops/registry.cc", ""),
        ("back end", "cpu", 9, "backends/cpu/kernels", ""),
        ("back end", "qualcomm", 8, "backends/qualcomm/kernels", "its hardware is npu"),
        ("back end", "xnnpack", 7, "backends/xnnpack/kernels", ""),
        ("importer", "onnx", 7, "frontend/onnx/importer.py", ""),
        ("not read", "", None, "ops/Relu.kt", "1 file, written in Kotlin"),
        ("tags", "v*", None, "", "v0.1.0 to v0.2.0: releases"),
    ]
    assert answer.notes[0] == "It has 2 releases, from v0.1.0 to v0.2.0."
    assert "projects/acme+engine.toml" in answer.notes[1]


def test_terminal_has_one_row_for_each_part(engine, cli):
    _, *rows = cli("project", "engine").stdout.partition("\n\n")[0].splitlines()
    assert len(rows) == 7
    assert rows[2].endswith("; npu")
    assert max(map(len, rows)) < 120
    assert "9 in backends/cpu/kernels (argument of REGISTER_KERNEL)" in rows[1]
    assert rows[-2].endswith("1 file, written in Kotlin, in ops/Relu.kt")


def test_project_says_why_it_has_nothing_to_show(engine, tmp_path):
    blog = Repository(tmp_path / "blog", remote="git@github.com:acme/blog.git")
    blog.commit("Write a post (#1)", "post.md")
    engine.ingest(blog.path, ROOT / "data/samples")
    with pytest.raises(kg.UsageError, match="Name one of the repositories: acme/blog, acme/engine"):
        engine.project()
    assert "no operators were found in it" in engine.project("blog").notes[0]
    with pytest.raises(kg.KgError, match="no clone of example-ml/loom"):
        engine.project("loom")


def test_store_of_an_older_version_asks_for_a_new_ingest(store):
    shutil.copytree(ROOT / "tests/stores/release-2e4c535", store.path)
    assert "an older kg read it. Ingest it again" in store.project().notes[0]
