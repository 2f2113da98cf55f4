import pyoxigraph
from helpers import story
from invent import lined


def test_check_passes_a_sound_graph_and_names_what_is_wrong_in_another(cli, store, samples, write):
    assert "valid" in cli("check", "--store", samples.path).stdout
    store.ingest(write("a.txt", lined(story())))
    index = pyoxigraph.Store(next(store.path.glob("kg-index-*")) / "graph")
    index.update('INSERT DATA { <https://github.com/acme/engine/pull/12> <urn:pullgraph:vocab#state> "lost" }')
    index.flush()
    del index
    assert "acme/engine#12  kg:state" in cli("check", status=1).stdout
