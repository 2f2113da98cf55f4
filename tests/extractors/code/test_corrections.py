"""The file in which a user corrects a project's map. The project is invented."""

import pytest
from helpers import pick, triples
from kernels import GROWN, KNOWN, operators, registered_kernels, touched
from repositories import Repository

import kg
from extractors.corrections import EXAMPLE

FILE = "store/projects/acme+engine.toml"


def build(path, names):
    repo = Repository(path)
    files = registered_kernels("src/ops", [*names, "abs", "log2_ceil", "magnitude"])
    files |= registered_kernels("src/ops/cuda", [*names, "log2_ceil", "magnitude"])
    repo.write("Kernels (#1)", files | registered_kernels("src/vendor_dsp", KNOWN[:2]))
    repo.write("A corner (#2)", registered_kernels("src/ops", ["log2_ceil"], lines=4))
    repo.write("A corner (#3)", registered_kernels("src/ops/cuda", ["magnitude"], lines=4))
    return repo


@pytest.fixture
def repo(store, tmp_path):
    """A clone that the store has read."""
    repo = build(tmp_path / "engine", KNOWN)
    store.ingest(repo.path)
    return repo


@pytest.mark.parametrize("names", [KNOWN, GROWN], ids=["young", "grown"])
def test_example_is_obeyed_by_the_next_ingest_of_an_unchanged_clone_until_it_goes(store, tmp_path, write, names):
    repo = build(tmp_path / "engine", names)
    store.ingest(repo.path)
    before = triples(store)
    assert operators(store) == sorted([*names, "abs", "magnitude", "log2_ceil"])

    file = write(FILE, EXAMPLE)
    assert not store.ingest(repo.path).failed
    assert operators(store) == sorted([*names, "abs"])
    assert (touched(store, 2), touched(store, 3)) == ([], ["abs"])
    assert pick(store.support("abs", backend="cuda"), "code") == [("src/ops/cuda/magnitude.cc",)]
    assert operators(store, backend="dsp") == ["relu", "softmax"]

    write(FILE.replace("store", "fresh"), EXAMPLE)
    fresh = kg.open(tmp_path / "fresh")
    fresh.ingest(repo.path)
    assert triples(store) == triples(fresh)

    file.unlink()
    store.ingest(repo.path)
    assert triples(store) == before


def test_ignored_operator_is_not_touched_by_a_title_nor_called_removed(store, repo, write):
    repo.write("Fix softmax (#4)", registered_kernels("src/ops", ["softmax"], lines=4))
    repo.write("Tidy (#5)", dict.fromkeys(["src/ops/conv2d.cc", "src/ops/cuda/conv2d.cc"]))
    write(FILE, 'ignore = ["softmax", "conv2d"]')
    assert not store.ingest(repo.path).failed
    assert not store.ask("ASK { [] kg:implements ?op FILTER (?op IN (op:softmax, op:conv2d)) }")
    assert (touched(store, 4), touched(store, 5)) == ([], [])


def test_back_end_without_folders_is_none(store, repo, write):
    assert ("back end", "cuda") in pick(store.project(), "part", "name")
    write(FILE, "[backends]\ncuda = []")
    assert not store.ingest(repo.path).failed
    assert ("back end", "cuda") not in pick(store.project(), "part", "name")


def test_spelling_byte_order_mark_and_slashes_do_not_matter(store, repo, write):
    text = '\ufeffignore = ["Log2Ceil"]\r\njoin = {Magnitude = "Abs"}\r\nbackends = {dsp = ["./src/vendor_dsp/"]}\r\n'
    write("store/projects/Acme+Engine.toml", text)
    assert not store.ingest(repo.path).failed
    assert operators(store) == sorted([*KNOWN, "abs"])
    assert operators(store, backend="dsp") == ["relu", "softmax"]


def test_other_projects_file_and_an_editors_lock_change_nothing(store, repo, write):
    before = triples(store)
    other = write("store/projects/acme+wheel.toml", 'ignore = ["relu"]')
    other.with_name(".#acme+engine.toml").symlink_to("nowhere")
    assert not store.ingest(repo.path).failed
    assert triples(store) == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ignore = [relu]", "line 1"),
        ('ignored = ["relu"]', "unknown field `ignored`"),
        ('ignore = "relu"', "Expected `array`"),
        ('ignore = ["é"]'.encode("cp1252"), "Save it as UTF-8"),
        ('backends = {"My DSP" = ["src"]}', "cannot be a back end's name"),
        ('backends = {dsp = ["src/ops"], npu = ["src/ops/"]}', "is a folder of both dsp and npu"),
        ('join = {magnitude = ""}', "cannot be an operator's name"),
        ('join = {magnitude = "abs", abs = "Magnitude"}', "itself joined or ignored"),
        ('ignore = ["Abs"]\njoin = {magnitude = "abs"}', "itself joined or ignored"),
        ('ignore = ["magnitude"]\njoin = {magnitude = "abs"}', "both ignored and joined"),
    ],
)
def test_faulty_file_stops_the_ingest_and_loses_nothing(store, repo, write, content, message):
    before = triples(store)
    write(FILE, content)
    with pytest.raises(kg.KgError, match=rf"acme\+engine\.toml: .*{message}"):
        store.ingest(repo.path)
    assert triples(store) == before


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("engine.toml", "name it after its repository"),
        ("acme/engine.toml", "name it after its repository"),
        ("acme+wheel.toml/notes", "cannot be read"),
    ],
)
def test_misplaced_file_is_reported(store, repo, write, path, message):
    write(f"store/projects/{path}", EXAMPLE)
    with pytest.raises(kg.KgError, match=message):
        store.ingest(repo.path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('ignore = ["log2_cell"]', 'Did you mean "log2_ceil"?'),
        ('join = {magnitud = "abs"}', 'Did you mean "magnitude"?'),
        ('join = {magnitude = "abss"}', 'Did you mean "abs"?'),
        ('backends = {dsp = ["src/vendor_dps"]}', 'Did you mean "src/vendor_dsp"?'),
        ("backends = {cudda = []}", 'Did you mean "cuda"?'),
    ],
)
def test_name_that_the_project_lacks_fails_the_clone_until_it_is_mended(store, repo, write, content, message):
    before = triples(store)
    write(FILE, content)
    for _ in range(2):
        failures = str(store.ingest(repo.path).failed)
        assert "projects/acme+engine.toml" in failures
        assert message in failures
    assert triples(store) == before
    write(FILE, EXAMPLE)
    assert not store.ingest(repo.path).failed
    assert operators(store) == sorted([*KNOWN, "abs"])


def test_project_names_a_file_that_matches_no_clone(store, repo, write):
    write(FILE, EXAMPLE)
    write("store/projects/acme+engnie.toml", EXAMPLE)
    stray = [note for note in store.project().notes if "corrects nothing" in note]
    assert stray == ["projects/acme+engnie.toml corrects nothing: no clone in the store has that name."]
