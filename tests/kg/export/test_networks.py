def test_networkx_projection_has_typed_nodes_and_keyed_edges(samples):
    network, pull = samples.to_networkx(), "https://github.com/example-ml/loom/pull/475"
    assert (network.nodes[pull]["kind"], network.nodes[pull]["number"]) == ("PullRequest", 475)
    assert network.edges[pull, "https://github.com/ada-x", "author"]["inferred"] is True
