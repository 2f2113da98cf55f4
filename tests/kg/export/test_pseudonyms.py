import re
import shutil

import pandas as pd
import rdflib
from helpers import ROOT, column, story
from invent import lined
from repositories import Repository

import kg
from kg.export.tables import FLAT_TABLES


def test_pseudonymised_export_holds_no_login_name_or_path_and_gives_the_same_counts(filled, shared, cli, tmp_path):
    filled.ingest(shared / "seeds")
    names = column(filled, "SELECT ?name { ?who a kg:Account ; kg:login|kg:name ?name }")
    telling = [name.lower() for name in names if len(name) > 3]
    telling += ["grace_hopper", str(tmp_path), "own.txt", "negative indices"]
    for form in ("nt", "turtle", "jsonld", "graphml", "csv", "parquet"):
        cli("export", "--pseudonymise", "--format", form, "-o", f"out-{form}")
    texts = [(tmp_path / f"out-{form}").read_text(encoding="utf-8") for form in ("nt", "turtle", "jsonld", "graphml")]
    texts += [file.read_text(encoding="utf-8") for file in (tmp_path / "out-csv").iterdir()]
    texts += [pd.read_parquet(file).to_csv() for file in (tmp_path / "out-parquet").iterdir()]
    everything = "\n".join(texts).lower()
    assert [word for word in telling if re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", everything)] == []

    cli("export", "--format", "csv", "-o", "plain")
    for name in FLAT_TABLES:
        plain, hidden = (pd.read_csv(tmp_path / folder / f"{name}.csv") for folder in ("plain", "out-csv"))
        for heading in set(plain) - {"title", "login", "name"}:
            assert sorted(plain[heading].value_counts()) == sorted(hidden[heading].value_counts()), (name, heading)
    classes = "SELECT ?class (COUNT(*) AS ?n) { ?x a ?class } GROUP BY ?class"
    hidden = rdflib.Graph().parse(data=texts[0], format="nt")
    assert set(hidden.query(classes)) == set(filled.to_rdflib().query(classes))


def test_names_in_the_paths_of_files_are_replaced_and_ordinary_words_stay(store, cli, tmp_path):
    clone = Repository(tmp_path / "clone")
    paths = {
        "王小明 <wang@work.test>": "文档/王小明的笔记.md",
        "José Núñez <jose@work.test>": "people/jose_nunez.txt",
        "Zelda Quuxworth <3+zquux@users.noreply.github.com>": "quuxworth_notes/zquux2024.md",
        "ubuntu <build@work.test>": "docker/ubuntu_install.sh",
    }
    for number, (author, path) in enumerate(paths.items(), 1):
        clone.commit(f"Notes (#{number})", path, author=author)
    store.ingest(clone.path)
    rows = cli("export", "--pseudonymise", "--table", "files").stdout.splitlines()[1:]
    shown = [re.sub("[0-9a-f]{16}", "X", row.partition(",")[2]) for row in rows]
    assert shown == ["文档/X.md", "people/X.txt", "X/X.md", "docker/ubuntu_install.sh"]


def test_pseudonyms_stay_within_a_store_and_differ_between_stores(filled, cli, write, tmp_path):
    def people(*options):
        return set(cli("export", "--pseudonymise", "--table", "people", *options).stdout.splitlines()[1:])

    before = people()
    assert before
    filled.ingest(write("new.txt", lined(story(number=99, author="newcomer"))))
    assert before < people("--store", shutil.copytree(filled.path, tmp_path / "copy"))
    kg.open(tmp_path / "other").ingest(ROOT / "data/samples")
    assert not before & people("--store", tmp_path / "other")
