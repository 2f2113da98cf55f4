"""The route of each question."""

import pytest

pytestmark = pytest.mark.slow


def test_each_question_has_a_route_that_gives_the_rows_of_its_method(server, store):
    answer = server.get("/answers/experts", params={"subject": "gather", "limit": "2"}).json()
    assert [row["person"] for row in answer["rows"]] == [row["person"] for row in store.experts("gather", limit=2)]
    assert len(answer["rows"]) == 2
    for query, status, message in (
        ("experts", 400, 'needs the parameter "subject"'),
        ("experts?subject=gather&limit=many", 400, 'limit: cannot use "many"'),
        ("history?operator=gather&colour=red", 400, 'no parameter "colour"'),
        ("show?thing=nobody", 404, 'has no pull request, account, repository or operator "nobody"'),
    ):
        response = server.get(f"/answers/{query}")
        assert (response.status_code, message in response.text) == (status, True)
