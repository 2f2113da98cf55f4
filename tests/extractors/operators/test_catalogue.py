from extractors.operators.catalogue import Catalogue


def test_names_of_operators_do_not_drift():
    """An operator's name is its IRI, on which users' queries rely."""
    names = ["argmax", "batch_norm", "conv2d", "gather_nd", "hard_swish", "leaky_relu", "log_softmax", "matmul", "topk"]
    assert [Catalogue().get(name.replace("_", "").upper()).name for name in names] == names
