from extractors.operators import equivalents


def test_equivalents_are_symmetric_and_never_chained():
    for one, other in (("lookup_table", "embedding"), ("elementwise_max", "maximum"), ("conv", "convolution")):
        assert other in equivalents.close_matches(one)
        assert one in equivalents.close_matches(other)
    assert [len(equivalents.meanings(name)) for name in ("reduce_sum", "sum")] == [1, 2]  # "sum" could be the link.
    assert {"sum", "add_n"}.isdisjoint(equivalents.close_matches("reduce_sum"))
    assert equivalents.close_matches("gather") == []
