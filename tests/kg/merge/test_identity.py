import pytest
from helpers import column, story
from invent import lined, shredded

PULLS = "SELECT ?label { ?pr a kg:PullRequest ; rdfs:label ?label }"


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (shredded(story()), ["acme/engine#12"]),
        (shredded(story(forks=["zed"])), ["acme/engine#12"]),
        (lined(story(repository="ACME/Engine")), ["ACME/Engine#12"]),
        (shredded(story(title="Something else")), ["#12", "acme/engine#12"]),
        (shredded(story(title="Something else", forks=["zed"])), ["#12", "acme/engine#12"]),
        (shredded(story(repository="acme/wheel", forks=["zed"])), ["acme/engine#12", "acme/wheel#12"]),
        (lined(story(repository="acme/wheel")), ["acme/engine#12", "acme/wheel#12"]),
    ],
)
def test_records_join_on_more_than_the_number(store, write, other, expected):
    store.ingest(write("a.txt", lined(story())))
    store.ingest(write("b.txt", other))
    assert [label.lower() for label in column(store, PULLS)] == [label.lower() for label in expected]


def test_record_that_fits_two_pull_requests_joins_neither(store, write):
    store.ingest(write("a.txt", lined(story())), write("b.txt", shredded(story())))
    store.ingest(write("c.txt", lined(story(repository="acme/wheel"))))
    assert column(store, PULLS) == ["#12", "acme/engine#12", "acme/wheel#12"]
