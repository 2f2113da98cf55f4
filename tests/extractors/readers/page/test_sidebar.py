from helpers import APPROVED, HEAD, pull, story, timeline, values
from invent import lined


def test_sidebar_only_fills_gaps():
    sidebar = (
        "Reviewers\n@bo bo bo approved these changes\n@cy cy cy approved these changes\nAssignees\nNo one assigned"
    )
    page = pull(f"{HEAD}bo approved these changes Mar 3, 2022\n{sidebar}")
    assert timeline(page) == ["2022-03-03 bo approved", "cy approved"]


def test_headings_in_a_description_are_not_the_sidebar():
    page = pull(lined(story(description=f"Reviewers\neve {APPROVED}\nAssignees\neve\nLabels\nbug")))
    assert [values(page, field) for field in ("approvedBy", "assignee", "label")] == [["bo"], [], []]


def test_headings_above_an_event_are_not_the_sidebar_of_a_page_that_has_none():
    description = "ada commented Mar 1, 2022\nAssignees\neve\nLabels\nbug"
    page = pull(f"{HEAD}{description}\n@bo bo {APPROVED} Mar 3, 2022")
    assert [values(page, field) for field in ("approvedBy", "assignee", "label")] == [["bo"], [], []]


def test_assignees_are_replayed_unless_the_sidebar_or_hidden_items_say_otherwise():
    events = f"{HEAD}ada assigned bo and cy Mar 1, 2022\nada assigned di and unassigned bo Mar 2, 2022\n"
    assert values(pull(events), "assignee") == ["cy", "di"]
    assert values(pull(events + "Assignees\n@di di\nLabels\nNone yet"), "assignee") == ["di"]
    assert values(pull(events + "12 hidden items"), "assignee") == []
