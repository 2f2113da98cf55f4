import pytest
from helpers import APPROVED, pull, story, timeline, values
from invent import lined


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_page_saved_while_open_and_again_when_merged_ends_as_merged(order):
    savings = [lined(story(state="open", title="WIP", labels=["wip"], reviews=[])), lined(story())]
    merged = pull(*(savings[at] for at in order))
    assert [values(merged, field) for field in ("state", "title", "label")] == [["merged"], ["Add gather op"], []]
    assert {(lost.field, lost.value) for lost in merged.conflicts} >= {("state", "open"), ("label", "wip")}


def test_authors_own_review_is_a_review_but_no_approval():
    merged = pull(lined(story(reviews=[("ada", APPROVED)])))
    assert "2022-03-02 ada approved" in timeline(merged)
    assert values(merged, "approvedBy") == values(merged, "reviewedBy") == []
