"""Markdown as reader services, converters and clippers write it. The pages are invented."""

import pytest
from helpers import HEAD, inferred, pull, timeline, values

PULL = "https://github.com/acme/engine/pull/12"
TOP = "# Fix it #12\n\n## Conversation\n\n"
ASKED = "review requested due to automatic review settings"


def name(login):
    return f"[{login}](https://github.com/{login})"


def head(login, anchor):
    return f"### **{name(login)}** commented [Mar 1, 2022]({PULL}#{anchor})\n\n"


OPENED = TOP + head("ada", "issue-1") + "Words.\n\n"


@pytest.mark.parametrize(
    "page",
    [
        f"{HEAD}@Copilot Copilot AI {ASKED} 3 hours ago",
        f"{HEAD}Copilot AI {ASKED}",
        f"{HEAD}@ada\nada commented Mar 1, 2022\nWords.\nCopilot AI {ASKED} March 1, 2022 10:00",
        f"{OPENED}[](/apps/reviewer)[Copilot](/apps/reviewer) AI {ASKED} [Mar 1, 2022](#event-2)",
        f'<html><h1>Fix it #12</h1><h2>Conversation</h2><a href="/apps/reviewer">Copilot</a> <b>AI</b> {ASKED}</html>',
    ],
)
def test_automatic_review_is_a_request_for_copilot(page):
    found = pull(page)
    assert (values(found, "requestedReviewer"), values(found, "reviewedBy")) == (["Copilot"], [])


@pytest.mark.parametrize("assignee", ["bo", "Copilot"])
def test_request_that_lost_its_login_is_inferred_to_be_for_copilot(assignee):
    page = pull(f"{TOP}assigned {name(assignee)}\n\nAI {ASKED}\n")
    assert (values(page, "requestedReviewer"), values(page, "assignee")) == (["Copilot"], [assignee])
    assert "requestedReviewer" in inferred(page)


@pytest.mark.parametrize("words", [f"I saw Copilot AI {ASKED}", f"Copilot AI {ASKED}\nAll reactions"])
def test_comment_about_the_automatic_review_is_no_request(words):
    assert values(pull(f"{HEAD}bo commented Mar 1, 2022\n{words}"), "requestedReviewer") == []


def test_mention_that_ends_a_comment_did_not_write_the_next():
    page = pull(f"{OPENED}Thanks [@bo](/bo)\n###\ncommented [Mar 2, 2022]({PULL}#issuecomment-2)\nMore words.")
    assert values(page, "commenter") == []
    assert len(timeline(page)) == 2
