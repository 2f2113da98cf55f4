"""A lost or damaged index is rebuilt from the records."""

import shutil

import pytest
from helpers import story, triples
from invent import lined


@pytest.fixture
def rotten(samples, store):
    """A block in the middle of each table is overwritten, which opening the index does not notice."""
    shutil.copytree(samples.path, store.path)
    for table in store.path.glob("kg-index-*/graph/*.sst"):
        if (size := table.stat().st_size) > 20_000:
            with table.open("r+b") as file:
                file.seek(size // 3)
                file.write(b"rot!" * (size // 40))
    return store


@pytest.mark.slow
def test_rot_that_a_query_meets_is_reported_and_mended(rotten, samples, cli):
    assert "damaged. Nothing is lost" in cli("export", status=1).stderr
    assert triples(rotten) == triples(samples)


@pytest.mark.slow
def test_rot_that_an_ingest_meets_is_mended(rotten, samples, write):
    rotten.ingest(page := write("a.txt", lined(story(author="ada-x"))))
    rotten.forget(page)
    assert triples(rotten) == triples(samples)


@pytest.mark.parametrize("damage", [shutil.rmtree, lambda index: (index / "graph/CURRENT").write_text("nonsense")])
def test_lost_index_is_rebuilt_from_the_records(store, write, damage):
    store.ingest(page := write("a.txt", lined(story())))
    before = triples(store)
    page.unlink()
    damage(next(store.path.glob("kg-index-*")))
    assert triples(store) == before
