import pytest
from helpers import HEAD, pull, values


def test_repeats_within_a_timeline_stay():
    assert len(pull(HEAD + "bo reviewed Mar 3, 2022\n" * 2).timeline) == 2


def test_title_changes_are_split_from_the_last_to_the_first():
    page = pull(
        f"{HEAD}ada changed the title Frob Fix frob Mar 1, 2022\n"
        "ada changed the title Fix frob Fix the frobnicator Mar 2, 2022"
    )
    assert [tuple(each.event.details.values()) for each in page.timeline] == [
        ("Frob", "Fix frob"),
        ("Fix frob", "Fix the frobnicator"),
    ]


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        (["added the good first issue label"], ["good first issue"]),
        (["added the bug Something isn't working label"], ["bug"]),
        (["added bug docs labels"], ["bug", "docs"]),
        (["added area: io size/L labels", "removed the size/L label"], ["area: io"]),
        (["added the wip label", "added done and removed wip labels"], ["done"]),
        (["added needs work Waits for the author. p-1 Fix it this week. labels"], ["needs work", "p-1"]),
        (["added\ncore\nTouches the core library\nhas tests\nlabels\n"], ["core", "has tests"]),
        (["added the bug label — with Sorter App"], ["bug"]),
    ],
)
def test_labels_are_replayed_without_their_descriptions(events, expected):
    assert values(pull(HEAD + "".join(f"ada {event} Mar 2, 2022\n" for event in events)), "label") == expected
