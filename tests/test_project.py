"""What holds for the project as a whole."""

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig

import invent
import pytest
from helpers import ROOT, without_progress


def test_extractors_know_nothing_of_rdf_stores_or_the_network():
    forbidden = {"kg", "rdflib", "pyoxigraph", "sqlite3", "httpx", "socket", "requests"}
    for path in (ROOT / "extractors").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) else []
            assert not forbidden & {name.partition(".")[0] for name in names}, path


def test_starting_the_command_loads_no_slow_library():
    code = "import sys, kg.cli; print(*sorted({'spacy', 'rdflib', 'networkx', 'pyvis', 'numpy'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_samples_are_what_their_script_writes():
    assert {
        path.name: path.read_text(encoding="utf-8") for path in (ROOT / "data/samples").iterdir()
    } == invent.samples()


def test_python_examples_in_the_docs_run(tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    pages = (path.read_text(encoding="utf-8") for path in sorted((ROOT / "docs").glob("*.md")))
    examples = [example for page in pages for example in re.findall(r"(?s)```python\n(.*?)```", page)]
    assert examples
    for example in examples:
        subprocess.run([sys.executable, "-c", example], cwd=tmp_path, check=True, capture_output=True)


def test_wheel_works_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, source], check=True, capture_output=True)
    shutil.rmtree(source)
    # -S leaves out the hook through which an editable install finds the checkout.
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}
    for command in (f"ingest {site}/pullgraph_data/samples", "query approvals", "show loom#475 --why", "view", "check"):
        done = subprocess.run(
            [sys.executable, "-S", "-m", "kg", *command.split()], cwd=tmp_path, env=env, capture_output=True
        )
        assert (done.returncode, without_progress(done.stderr.decode())) == (0, "")
    assert "Add scatter_nd op" in (tmp_path / "kg.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "arguments",
    [
        "score-pages pages/seeds --precision 1 --recall 1",
        "score-pages pages --precision 0.99 --recall 0.96",
        "score-exports",
        "score-operators operators/titles.jsonl --precision 0.95 --recall 0.94",
    ],
)
def test_accuracy_holds_its_floor(shared, arguments):
    tool, *rest = arguments.split()
    env = {**os.environ, "KG": shlex.join([sys.executable, "-m", "kg"])}
    done = subprocess.run([sys.executable, f"tools/{tool}", *rest], cwd=shared, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
