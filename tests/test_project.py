"""What holds for the project as a whole."""

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib

import invent
import pytest
from accuracy import load_checks
from helpers import ROOT, without_progress


def test_only_one_module_spells_the_addresses_of_forges():
    sources = [path for package in ("kg", "extractors") for path in (ROOT / package).rglob("*.py")]
    spelling = [path.name for path in sources if re.search(r"github\\?\.com|/pull/", path.read_text(encoding="utf-8"))]
    assert spelling == ["addresses.py"]


@pytest.mark.parametrize("script", sorted((ROOT / "benchmarks").glob("*.py")), ids=lambda path: path.name)
def test_benchmark_imports_only_what_the_product_has(script):
    """They take too long to run here."""
    imports = [node for node in ast.parse(script.read_text(encoding="utf-8")).body if isinstance(node, ast.ImportFrom)]
    for node in imports:
        if node.module.startswith(("kg", "extractors")):
            module = __import__(node.module, fromlist=[alias.name for alias in node.names])
            assert [alias.name for alias in node.names if not hasattr(module, alias.name)] == []


@pytest.mark.slow
@pytest.mark.parametrize("changed", ["extractors/model/dates.py", "kg/rdf/iris.py", "pullgraph_data/bots.txt"])
def test_change_to_whatever_shapes_the_triples_makes_the_index_stale(tmp_path, changed):
    for package, folder in (("kg", "kg"), ("extractors", "extractors"), ("pullgraph_data", "data")):
        shutil.copytree(ROOT / folder, tmp_path / package)
    code = "import pathlib, kg.versions; print(kg.versions.index_version(pathlib.Path('store')))"
    before = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)
    with (tmp_path / changed).open("a") as file:
        file.write("# Changed.\n")
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path) != before


def test_starting_the_command_loads_no_slow_library():
    slow = {"spacy", "rdflib", "networkx", "pyvis", "numpy"}
    code = f"import sys, kg.cli; kg.cli.make_app(); print(*{slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_every_folder_is_packaged():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    tops = ("kg", "extractors", "data")
    folders = {path for top in tops for path in (ROOT / top).glob("**/") if path.name != "__pycache__"}
    names = {".".join(folder.relative_to(ROOT).parts) for folder in folders}
    assert names == {name.replace("pullgraph_data", "data") for name in listed}


def test_samples_are_what_their_script_writes():
    assert {
        path.name: path.read_text(encoding="utf-8") for path in (ROOT / "data/samples").iterdir()
    } == invent.samples()


@pytest.mark.slow
def test_python_examples_in_the_docs_run(tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    pages = (path.read_text(encoding="utf-8") for path in sorted((ROOT / "docs").glob("*.md")))
    examples = [example for page in pages for example in re.findall(r"(?s)```python\n(.*?)```", page)]
    assert examples
    for example in examples:
        subprocess.run([sys.executable, "-c", example], cwd=tmp_path, check=True, capture_output=True)


@pytest.mark.slow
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
    "check", [check for check in load_checks() if not check.needs_clones], ids=lambda check: check.scorer
)
def test_accuracy_holds_its_floor(shared, check):
    done = check.run()
    assert done.returncode == 0, done.stdout + done.stderr


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.+)$", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_in_the_manual_leads_somewhere():
    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
