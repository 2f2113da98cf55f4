import pytest
from helpers import node


@pytest.fixture
def unreviewed_pulls():
    """Ada fixes softmax three times, each merged in two hours. Over a year later, Bo waits ten days for a merge."""
    late = node(4, "Tidy", "bo", 4) | {"createdAt": "2023-06-01T00:00:00Z", "mergedAt": "2023-06-11T00:00:00Z"}
    return [*(node(number, "Fix softmax", "ada", number) for number in (1, 2, 3)), late]
