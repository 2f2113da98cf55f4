import pytest
from helpers import ROOT, story
from invent import lined
from repositories import two_importers


@pytest.fixture
def filled(store, tmp_path, write):
    clone = two_importers(tmp_path / "clone")
    clone.commit("Thanks to Grace Hopper", "docs/grace_hopper.md", author="Grace Hopper <grace@work.test>")
    own = write("own.txt", lined(story(repository="wilhelmina/toy", author="wilhelmina", title="=1+1 gather op")))
    store.ingest(ROOT / "data/samples", clone.path, own, commits=True)
    return store
