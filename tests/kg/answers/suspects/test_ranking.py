"""Which suspect comes first, why, and whom to ask."""

import json

import pytest
from helpers import pick
from repositories import BO, Repository

import kg

CY = "Cy <8+cy@users.noreply.github.com>"
BINDINGS = """\
Dtype scalar_to_dtype(Scalar s) {{
  return is_whole(s) ? {whole} : float32;
}}

Shape to_shape(Object given) {{
  return Shape(given, {rank});
}}

void init_ops(Module m) {{
  m.def("arange", [](Scalar stop) {{ return fill(stop, scalar_to_dtype(stop)); }});
  m.def("zeros", [](Object shape) {{ return fill(0, to_shape(shape)); }});
}}
"""
LOADER = "def load(path):\n    return read_header(path)\n\n\ndef save(path):\n    return {saved}\n"
HEADER = "def read_header(path):\n    return open(path).read({size})\n"
TRACE = """Traceback (most recent call last):
  File "/home/me/try.py", line 9, in <module>
  File "C:\\venv\\site-packages\\engine\\loader.py", line 2
ValueError: too short
"""


def make_engine(path):
    """Each cause is followed by a change to the same file that is later and as large."""
    repo = Repository(path)
    files = {"bind/ops.cpp": BINDINGS.format(whole="int32", rank=1), "python/engine/loader.py": LOADER.format(saved=1)}
    repo.write("Begin (#1)", files | {"python/engine/formats.py": HEADER.format(size=8)}, author=BO)
    repo.git("tag", "v1.0.0")
    repo.write("Accept large integers (#2)", {"bind/ops.cpp": BINDINGS.format(whole="int64", rank=1)}, author=CY)
    repo.write("Allow more axes (#3)", {"bind/ops.cpp": BINDINGS.format(whole="int64", rank=2)}, author=BO)
    repo.write("Read less (#4)", {"python/engine/formats.py": HEADER.format(size=4)}, author=BO)
    repo.write("Write more (#5)", {"python/engine/loader.py": LOADER.format(saved=2)}, author=BO)
    repo.write("加快启动速度 (#6)", {"src/start.cc": "int warmUpQuantizer = 1;\n"}, author=BO)
    repo.write("Tidy (#7)", {"src/other.cc": "int other = 1;\n"}, author=BO)
    repo.git("tag", "v1.1.0")
    return repo


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    """Tests must not change it."""
    folder = tmp_path_factory.mktemp("engine")
    store = kg.open(folder / "store")
    store.ingest(make_engine(folder / "clone").path)
    return store


def suspects(store, *words):
    return store.suspects(*words, good="v1.0.0", bad="v1.1.0")


def test_operator_leads_to_the_shared_helper_that_it_uses(engine):
    first = suspects(engine, "arange")[0]
    assert (first["change"], first["ask"], first["role"], first["login"]) == ("acme/engine#2", "cy", "author", "cy")
    assert first["reason"].startswith("edits scalar_to_dtype in bind/ops.cpp, which arange uses")
    assert suspects(engine, "zeros")[0]["change"] == "acme/engine#3"


def test_plain_word_is_a_helper_only_where_it_is_called(store, tmp_path):
    repo = Repository(tmp_path / "clone")
    source = "Array std(Array x) {{\n  return {};\n}}\n\nArray mean(Array x) {{\n  return {};\n}}\n\n"
    source += "Array layer_norm(std::vector<Array> x) {{\n  return mean(x);\n}}\n"
    for title, values in (("Begin (#1)", (1, 1)), ("Round less (#2)", (1, 2)), ("Round more (#3)", (2, 2))):
        repo.write(title, {"src/ops.cc": source.format(*values)})
    store.ingest(repo.path)
    reasons = [row["reason"].partition(";")[0] for row in store.suspects("LayerNorm", good="#1", bad="#3")]
    assert reasons == ["edits mean in src/ops.cc, which LayerNorm uses", "changes src/ops.cc, which has LayerNorm"]


def test_frame_of_an_installed_package_leads_to_its_function_and_what_that_calls(engine):
    reasons = {row["change"]: row["reason"] for row in suspects(engine, TRACE)[:2]}
    assert reasons["acme/engine#4"].startswith("edits read_header in python/engine/formats.py, which load uses")
    assert reasons["acme/engine#5"].startswith("changes python/engine/loader.py")


@pytest.mark.parametrize("path", ["python/engine/formats.py", "formats.py", "/opt/lib/engine/formats.py:1"])
def test_path_leads_to_the_change_of_that_file(engine, path):
    first = suspects(engine, path)[0]
    assert (first["change"], "python/engine/formats.py" in first["reason"]) == ("acme/engine#4", True)


def test_words_meet_identifiers_in_other_forms(engine):
    first = suspects(engine, "Quantization", "hangs")[0]
    assert first["change"] == "acme/engine#6"
    assert first["reason"].startswith('has "Quantization" in its changed code')
    assert suspects(engine, "无法启动")[0]["reason"].startswith('has "启动" in its title')


def test_report_that_matches_nothing_is_said_to(engine):
    answer = suspects(engine, '--output=x "} UNION { ?pr ?p ?o')
    assert all(row["reason"].startswith("shares nothing with the report") for row in answer)
    assert any(note.startswith("No change shares anything with the report") for note in answer.notes)


def test_answer_stays_the_same_when_later_work_is_added(store, tmp_path, write):
    repo = make_engine(tmp_path / "clone")
    store.ingest(repo.path)
    before = [suspects(store, words) for words in ("arange", TRACE, "large integers")]
    repo.clock += 400 * 86400
    repo.write("Fix arange for large integers (#8)\n\nThe bug was introduced in #3.", {"bind/ops.cpp": "int arange;\n"})
    repo.write('Revert "Read less" (#9)', {"python/engine/formats.py": HEADER.format(size=8)})
    repo.write("Move the loader (#10)", {"python/engine/loader.py": None})
    renamed = {"url": "https://github.com/acme/engine/pull/7", "title": "Tidy arange for large integers"}
    store.ingest(repo.path, write("pulls.json", json.dumps([renamed])))
    assert store.query("SELECT ?title { [] kg:number 7 ; kg:title ?title }")[0]["title"] == renamed["title"]
    assert [suspects(store, words) for words in ("arange", TRACE, "large integers")] == before


def test_somebody_who_works_on_its_files_is_asked_when_the_author_has_gone_quiet(store, tmp_path):
    repo = Repository(tmp_path / "clone")
    repo.git("tag", "v1.0.0")
    repo.commit("Add a pool (#1)", "src/pool.cc", author=CY)
    repo.commit("Add a heap (#2)", "src/heap.cc", author=CY)
    repo.clock += 400 * 86400
    repo.commit("Tidy (#3)", "src/pool.cc", author=BO)
    repo.git("tag", "v1.1.0")
    store.ingest(repo.path)
    answer = suspects(store, "pool")
    assert sorted(pick(answer, "change", "ask", "role", "status")) == [
        ("acme/engine#1", "bo", "works on its files", "active"),
        ("acme/engine#2", "cy", "author", "gone quiet"),
        ("acme/engine#3", "bo", "author", "active"),
    ]
    assert any(note.startswith('"Gone quiet" is inferred') for note in answer.notes)


def test_command_reads_the_report_from_words_a_file_or_standard_input(cli, engine, tmp_path):
    (tmp_path / "report.txt").write_text("arange", encoding="utf-16")
    command = ["suspects", "--store", engine.path, "--good", "v1.0.0", "--bad", "v1.1.0", "--limit=1", "--format=tsv"]
    for given, stdin in ((["arange"], ""), (["--file", "report.txt"], ""), ([], "arange\n")):
        assert cli(*command, *given, stdin=stdin).stdout.splitlines()[1].startswith("acme/engine#2\t")
    assert "Cannot read absent.txt" in cli(*command, "--file", "absent.txt", status=2).stderr
