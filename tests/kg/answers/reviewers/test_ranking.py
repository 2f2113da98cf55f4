import random

import pytest

from kg.answers.reviewers.ranking import REMEMBERED_PULLS, PastChange, ReviewHistory
from kg.answers.reviewers.similarity import terms_of


def change(day, file, *reviewers, author="ada"):
    return PastChange(0, day, day, author, terms_of("", (file,)), dict.fromkeys(reviewers, day))


def each_reviewed(file):
    return [change(1, file, "bo"), change(1, file, "zo")]


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param([change(1, "io/b.c", "bo"), change(1, "io/a.c", "zo")], id="reviewed the file, not its folder"),
        pytest.param(
            [change(1, "io/a.c", "bo"), change(1, "x", "zo"), change(9, "x", "bo"), change(9, "io/a.c", "zo")],
            id="reviewed the file more recently",
        ),
        pytest.param([*each_reviewed("io/a.c"), *[change(-900, "net/x.h", "bo")] * 9], id="specialises"),
        pytest.param(
            [*each_reviewed("io/a.c"), change(1, "io/a.c", author="zo"), change(1, "x", author="bo")], id="wrote"
        ),
        pytest.param([change(1, "x", "bo"), change(1, "x", "zo", author="me")], id="reviewed the author"),
        pytest.param([change(1, "x", "bo"), change(9, "x", "zo")], id="reviewed just now"),
        pytest.param(
            [*each_reviewed("x"), change(1, "x", author="bo"), change(9, "x", author="zo")], id="wrote just now"
        ),
        pytest.param([change(1, "io/a.c", "bo", "cy"), change(1, "io/a.c", "zo")], id="reviewed alone"),
    ],
)
def test_each_signal_breaks_a_tie_that_the_alphabet_would_break_the_other_way(changes):
    assert list(ReviewHistory(changes).rank("me", terms_of("", ("io/a.c",)), now=10, limit=1)) == ["zo"]


def test_only_the_latest_changes_count():
    history = ReviewHistory([change(0, "a.c", "bo"), *[change(1, "b.c", "cy")] * REMEMBERED_PULLS])
    assert [list(history.rank("", terms_of("", ("a.c",)), now)) for now in (1, 2)] == [["bo"], ["cy"]]


def test_later_changes_and_reviews_move_no_score():
    dice, people = random.Random(3), "abcdefgh"
    changes = [
        change(day, f"{dice.randrange(4)}/{dice.randrange(day)}", author=dice.choice(people))._replace(
            reviews={who: day + dice.randrange(30) for who in dice.sample(people, 2)}
        )
        for day in range(1, 200)
    ]
    whole = ReviewHistory(changes)
    for ours in changes:
        past = ReviewHistory([each.as_of(ours.known) for each in changes if each.known < ours.known])
        question = (ours.author, ours.terms, ours.known)
        assert whole.rank(*question) == pytest.approx(past.rank(*question), rel=1e-9)
