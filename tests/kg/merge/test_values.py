import pytest
from helpers import APPROVED, HEAD, pull, story, timeline, values
from invent import lined, shredded


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_page_saved_while_open_and_again_when_merged_ends_as_merged(order):
    savings = [lined(story(state="open", title="WIP", labels=["wip"], reviews=[])), lined(story())]
    merged = pull(*(savings[at] for at in order))
    assert [values(merged, field) for field in ("state", "title", "label")] == [["merged"], ["Add gather op"], []]
    assert {(lost.field, lost.value) for lost in merged.conflicts} >= {("state", "open"), ("label", "wip")}


def test_two_savings_count_nothing_twice():
    told = story(asked=["bo"], reviews=[("bo", "reviewed"), ("bo", APPROVED)], labels=["bug"])
    assert timeline(pull(lined(told), lined(told))) == timeline(pull(lined(told)))
    assert sorted(timeline(pull(lined(told), shredded(told)))) == sorted(
        [*timeline(pull(lined(told))), "ada force-pushed"]
    )


def test_displayed_day_folds_into_an_instant_a_day_away():
    merged = pull(f"{HEAD}bo {APPROVED} Mar 2, 2022", f"{HEAD}bo {APPROVED} 2022-03-03T02:00:00Z")
    assert timeline(merged) == ["2022-03-03T02:00:00Z bo approved"]
    assert len(pull(f"{HEAD}bo {APPROVED} Mar 1, 2022", f"{HEAD}bo {APPROVED} Mar 3, 2022").timeline) == 2


def test_approval_that_a_later_saving_shows_as_dismissed_is_one_dismissed_review():
    merged = pull(f"{HEAD}bo {APPROVED} Mar 2, 2022", f"{HEAD}bo previously {APPROVED} Mar 2, 2022")
    assert (timeline(merged), values(merged, "approvedBy")) == (["2022-03-02 bo reviewed (dismissed)"], [])


def test_dismissal_undoes_the_approval_before_it_only():
    dismissed = f"{HEAD}bo {APPROVED} Mar 2, 2022\nada dismissed bo’s stale review via 1a2b3c4 Mar 3, 2022\n"
    assert values(pull(dismissed), "approvedBy") == []
    assert values(pull(f"{dismissed}bo {APPROVED} Mar 4, 2022"), "approvedBy") == ["bo"]


def test_authors_own_review_is_a_review_but_no_approval():
    merged = pull(lined(story(reviews=[("ada", APPROVED)])))
    assert "2022-03-02 ada approved" in timeline(merged)
    assert values(merged, "approvedBy") == values(merged, "reviewedBy") == []
