from helpers import APPROVED, HEAD, pull, story, timeline, values
from invent import lined, shredded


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
