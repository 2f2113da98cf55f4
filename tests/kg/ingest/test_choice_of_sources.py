"""Which sources an ingest reads, and which repository it gives them."""

import json
import shutil

from helpers import ROOT, column, node, story
from invent import lined, shredded
from repositories import Repository

PULLS = "SELECT ?label { ?pr a kg:PullRequest ; rdfs:label ?label }"
NUMBERS = "SELECT ?number { ?pr kg:number ?number }"


def test_links_in_a_circle_end(store, write):
    page = write("pages/deep/a.txt", lined(story()))
    (page.parent / "up").symlink_to(page.parent.parent)
    (page.parent / "same.txt").symlink_to(page)
    assert store.ingest(page.parent.parent).read == 1


def test_work_tree_gives_its_saved_pages_and_names_its_exports(store, tmp_path, write):
    clone = Repository(tmp_path / "clone")
    write("clone/kept/1.txt", lined(story(number=1)))
    write("clone/README.md", "# Engine\n\nOpen a pull request.\n")
    clone.commit("From git (#3)")
    write("clone/new/2.txt", lined(story(number=2)))
    export = write("clone/tests/bot.json", json.dumps(node(4, "Made up", "ada", 1)))
    table = write("clone/table.csv", "number,title\n5,Made up\n")
    summary = store.ingest(clone.path)
    assert column(store, NUMBERS) == [1, 2, 3]
    assert [problem.source for problem in summary.skipped] == [str(table), str(export)]
    assert store.ingest(clone.path, export.parent).added == 1


def test_newer_kg_reads_unchanged_files_again(store, write, cli, tmp_path):
    page = write("a.txt", lined(story()))
    store.ingest(page)
    # The command runs in this folder, so Python finds the copy first.
    for package, folder in (("kg", "kg"), ("extractors", "extractors"), ("pullgraph_data", "data")):
        shutil.copytree(ROOT / folder, tmp_path / package)
    assert "1 unchanged" in cli("ingest", page).stdout
    with (tmp_path / "extractors/model/dates.py").open("a") as file:
        file.write("# Changed.\n")
    assert "Read 1 source" in cli("ingest", page).stdout


def test_repo_fills_a_gap_is_remembered_and_never_overrules_a_page(store, write):
    bare, stated = write("a.txt", shredded(story())), write("b.txt", lined(story(number=13)))
    store.ingest(bare, stated, repo="other/place")
    assert store.ingest(bare, stated).read == 0
    assert column(store, PULLS) == ["acme/engine#13", "other/place#12"]


def test_repo_for_a_folder_leaves_pages_that_point_elsewhere(store, write):
    write("pages/a.txt", shredded(story(forks=["zed"])))
    folder = write("pages/b.txt", "Fix it #7\nOpen\nConversation").parent
    store.ingest(folder, repo="other/place")
    store.ingest(folder / "a.txt")
    assert column(store, PULLS) == ["acme/engine#12", "other/place#7"]
