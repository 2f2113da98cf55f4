import shutil

import pytest
from helpers import column, story
from invent import lined
from repositories import Repository

import kg

NUMBERS = "SELECT ?number { ?pr kg:number ?number }"


def counts(summary):
    return summary.added, summary.changed, summary.removed


@pytest.fixture
def project(tmp_path, write):
    for number in (1, 2):
        write(f"before/pages/{number}.txt", lined(story(number=number)))
    clone = Repository(tmp_path / "before/clone")
    clone.commit("From git (#3)")
    outside = write("elsewhere/4.txt", lined(story(number=4)))
    kg.open(tmp_path / "before/.kg").ingest(tmp_path / "before/pages", clone.path, outside)
    return tmp_path / "before"


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_sources_follow_a_project_that_moved_or_was_copied(project, tmp_path, write, carry):
    after = tmp_path / "deeper/after"
    after.parent.mkdir()
    carry(project, after)
    store = kg.open(after / ".kg")
    paths = ["deeper/after/clone", "deeper/after/pages/1.txt", "deeper/after/pages/2.txt", "elsewhere/4.txt"]
    assert column(store, "SELECT ?path { ?source kg:path ?path }") == [str(tmp_path / path) for path in paths]
    write("deeper/after/pages/1.txt", lined(story(number=5)))
    assert counts(store.ingest(after / "pages", after / "clone")) == (1, 0, 1)
    store.forget(after / "pages/2.txt")
    assert column(store, NUMBERS) == [3, 4, 5]


def test_store_that_moved_alone_leaves_its_sources_where_they_are(project, tmp_path, write):
    write("other/pages/1.txt", lined(story(number=9)))
    store = kg.open(shutil.move(project / ".kg", tmp_path / "other/.kg"))
    assert store.ingest(project / "pages").unchanged == 2
