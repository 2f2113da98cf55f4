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


def test_repeated_field_gives_all_its_values(server):
    both = "repo=loom&repo=bobbin"
    rows = server.get(f"/answers/history?operator=layer_norm&{both}").json()["rows"]
    assert {row["pull request"].partition("#")[0] for row in rows} == {"example-ml/loom", "example-ml/bobbin"}
    assert server.get(f"/internal/table?query=pull-requests&{both}").json()["total"] == 20
    assert server.get("/answers/search?words=frobnicate&words=gather").json()["rows"][0]["kind"] == "operator"
    for path in (f"/report?{both}", f"/about?thing=layer_norm&{both}"):
        page = server.get(path).text
        assert ("<option selected>loom" in page, "<option selected>bobbin" in page) == (True, True)
        answers = page.partition('id="answers"')[2]
        assert [name for name in ("loom", "bobbin", "spindle") if f"example-ml/{name}" in answers] == ["loom", "bobbin"]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/answers/people?limit=1&limit=2", "limit takes one value"),
        ("/report?since=2020&since=2021", "since takes one value"),
        ("/about?thing=gather&thing=loom", "thing takes one value"),
        ("/editor?query=approvals&repo=loom&repo=bobbin", "repo takes one value"),
        ("/report?repository=loom", 'no parameter "repository"'),
        ("/about?thing=@ada&backend=arm", 'no parameter "backend"'),
        ("/?repo=loom", 'no parameter "repo"'),
    ],
)
def test_field_that_cannot_count_is_refused(server, path, message):
    response = server.get(path)
    assert (response.status_code, message in response.text) == (400, True)
