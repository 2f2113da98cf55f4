from helpers import node, pick


def test_history_gives_each_operator_its_own_change_and_respects_frameworks(ask):
    nodes = [
        node(4, "Tests for relu, remove scatter_nd", "ada", 9),
        node(7, "Add scatter_nd", "ada", 1, repository="PaddlePaddle/CINN"),
        node(5, "Fix scatter_nd_add", "ada", 5),
        node(8, "Fix gather", "ada", 2),
        node(9, "[ONNX] Fix Gather", "ada", 3),
    ]
    rows, _ = ask(nodes, "history", "scatter_nd")
    assert pick(rows, "pull request", "change") == [("PaddlePaddle/CINN#7", "added"), ("apache/tvm#4", "removed")]
    assert pick(ask(nodes, "history", "gather_elements")[0], "pull request") == [("apache/tvm#8",)]
    assert pick(ask(nodes, "history", "gather", "--framework", "onnx")[0], "pull request") == [("apache/tvm#9",)]
    assert "means different things" in ask(nodes, "history", "gather")[1]
