"""Markdown as reader services, converters and clippers write it. The pages are invented."""

import pytest
from helpers import APPROVED, HEAD, ROOT, inferred, pull, timeline, values

PULL = "https://github.com/acme/engine/pull/12"
TOP = "# Fix it #12\n\n## Conversation\n\n"
ASKED = "review requested due to automatic review settings"
URL = "https://github.com/acme/engine/pull/12"
MARKDOWN = (ROOT / "tests/pages/invented.md").read_text(encoding="utf-8")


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


COMMIT = "[`1a2b3c4`](https://github.com/acme/engine/commit/1a2b3c4d)"
MERGE = f"{name('bo')} merged commit {COMMIT} into main [Mar 3, 2022]({PULL}#event-3)\n\n"


def avatar(alt, size):
    return f"[![{alt}](https://avatars.githubusercontent.com/u/1?s={size}&v=4)](https://github.com/someone)\n\n"


def merge_of(page):
    return [values(page, field) for field in ("state", "mergedBy", "mergeCommit", "baseBranch")]


MERGED = [["merged"], ["bo"], ["1a2b3c4"], ["main"]]


@pytest.mark.parametrize("row", ["| [a](/a/b) | [b](/a/c) |", "| See [a](/a/b) | Ready | [b](/a/c) |", "| Cut short"])
def test_table_in_a_comment_hides_no_later_events(row):
    table = f"| One | Two |\n| --- | --- |\n{row}\n\n"
    later = head("di", "issuecomment-4") + "|  |\n| --- |\n| Thanks. |"
    page = pull(OPENED + head("cy", "issuecomment-2") + table + MERGE + later)
    assert values(page, "commenter") == ["cy", "di"]
    assert merge_of(page) == MERGED


@pytest.mark.parametrize("buttons", ["Hide details View details ", "Hide detailsView details"])
def test_buttons_before_the_merger_are_passed_over(buttons):
    assert merge_of(pull(f"{TOP}{buttons}bo merged commit `1a2b3c4` into main Mar 3, 2022")) == MERGED


@pytest.mark.parametrize(("above", "merger"), [("", []), ("Thanks\n\n", []), (avatar("@bo", 40), ["bo"])])
def test_merge_that_lost_its_name_and_date_is_known_by_its_commit(above, merger):
    page = pull(f"{TOP}{above}merged commit {COMMIT} into main\n")
    assert merge_of(page) == [["merged"], merger, ["1a2b3c4"], ["main"]]


def test_comment_that_links_a_commit_is_no_merge():
    assert values(pull(f"{OPENED}merged commit {COMMIT} into main\n"), "state") == []


def test_day_in_utc_counts_where_two_days_are_glued():
    page = pull(OPENED + MERGE.replace("Mar 3, 2022", "on Mar 2, 2022Mar 3, 2022"))
    assert values(page, "merged") == ["2022-03-03"]


def test_bot_comments_on_behalf_of_its_owner():
    comment = f"**[tidy](/apps/tidy) bot** commented on behalf of {name('acme')} [Mar 2, 2022](#issuecomment-2)"
    assert values(pull(OPENED + comment), "commenter") == ["tidy"]


def test_backslashes_at_the_ends_of_lines_hide_nothing():
    merge = f"{name('bo')}\n\nmerged commit {COMMIT}\ninto\n\nmain[Mar 3, 2022]({PULL}#event-3)\n"
    assert merge_of(pull(OPENED + merge.replace("\n", "\\\n"))) == MERGED


def test_escaped_anchor_still_gives_the_repository():
    assert values(pull(OPENED.replace("12#issue", "12\\#issue")), "repository") == ["acme/engine"]


@pytest.mark.parametrize("alt", ["tidy[bot]", "tidy\\[bot\\]", "Image 3: tidy[bot]"])
def test_avatar_names_the_bot_that_reviewed(alt):
    page = pull(f"{TOP}{avatar(alt, 60)}**bot** reviewed\n\n[View reviewed changes]({PULL}/files)")
    assert values(page, "reviewedBy") == ["tidy"]


def test_numbered_image_without_its_address_is_an_avatar():
    assert values(pull(f"{TOP}### Image 4: @bo bo closed this Mar 3, 2022"), "state") == ["closed"]


LONG = "topic-with-a-long-name-that-goes-on-and-on"


@pytest.mark.parametrize(
    "line",
    [
        f"[Bo Young (bo)](/bo) merged 2 commits into [main](/acme/engine) from [{LONG}](/acme/engine)",
        "[bo](/bo) merged 2 commits into main from topic-with-a-long-name-that-\ngoes-on-and-on",
        "[bo](/bo) merged 2 commits into main from [topic-\nwith-a-long-name-that-goes-on-and-on](/acme/engine)",
        f"[bo][1] merged 2 commits into [main][2] from [{LONG}][2]",
    ],
    ids=["full name", "wrapped", "wrapped link", "references"],
)
def test_header_gives_the_merger_and_the_branches(line):
    page = pull(f"# Fix it #12\n\nMerged\n\n{line}\n\n## Conversation\n\n   [1]: /bo\n   [2]: {{ some href }}\n")
    assert [values(page, field) for field in ("mergedBy", "baseBranch", "headBranch")] == [["bo"], ["main"], [LONG]]


def test_menu_of_base_branches_does_not_cut_the_header():
    page = pull("# Fix it #12\n\n[ada](/ada) wants to merge 1 commit into main\n\n_base:_ main\n\nfrom topic\n")
    assert [values(page, field) for field in ("author", "baseBranch", "headBranch")] == [["ada"], ["main"], ["topic"]]


def test_tags_that_a_clipper_keeps_are_passed_over():
    tabs = f'[Commits <a id="count"></a>4]({PULL}/commits) [Checks]({PULL}/checks)'
    image = '<img src="bo.jpg"/>](https://github.com/bo)'
    page = pull(f"# Fix it #12\n\nMerged\n\n[Conversation]({PULL}) {tabs}\n\n{image}{MERGE}")
    assert (values(page, "commitCount"), merge_of(page)) == (["4"], MERGED)


@pytest.mark.parametrize(
    "top", ["# Fix it#12Edit title\n\n## Conversation", "<!-- Fix it by ada · Pull Request #12 · acme/engine -->"]
)
def test_markup_beside_the_title_is_no_part_of_it(top):
    assert values(pull(f"{top}\n\n{MERGE}"), "title") == ["Fix it"]


def test_markdown_that_kept_the_doctype_is_not_html():
    assert merge_of(pull(f"<!DOCTYPE html>\n\n{OPENED}{MERGE}")) == MERGED


@pytest.mark.parametrize("numbered", ["", "Image 2: "])
@pytest.mark.parametrize("heading", ["## Conversation", "Conversation\n------------"])
def test_large_avatar_names_a_commenter_where_heads_are_lost(heading, numbered):
    comments = [("ada", 80, "Words."), ("cy", 80, "Looks fine."), ("di", 40, "Tidy up"), ("eve", 80, "Add a comment")]
    body = "".join(f"{avatar(f'{numbered}@{login}', size)}{words}\n\n" for login, size, words in comments)
    page = pull(f"# Fix it #12\n\n{heading}\n\n{body}")
    assert (values(page, "author"), values(page, "commenter")) == (["ada"], ["cy"])


def test_first_avatar_of_a_page_without_header_is_no_commenter():
    page = pull(f"{PULL}\n\n{avatar('@ada', 80)}Words.\n\n{avatar('@cy', 80)}Looks fine.\n\n{MERGE}")
    assert values(page, "commenter") == ["cy"]


def test_first_large_avatar_below_a_smaller_one_is_a_commenter():
    page = pull(f"{TOP}{avatar('ada', 60)}Words.\n\n{avatar('@cy', 80)}Looks fine.")
    assert values(page, "commenter") == ["cy"]


def test_wrapped_notice_does_not_make_the_description_a_comment():
    notice = "This file contains hidden text that may be\nread differently.\n\n[Show hidden characters](/x/y)\n\n"
    page = pull(f"{TOP}{notice}**{name('ada')}** commented Mar 1, 2022\n\nWords.")
    assert (values(page, "author"), values(page, "commenter")) == (["ada"], [])


def test_badge_glued_to_the_verb_is_set_apart():
    merge = MERGE.replace(f"{name('bo')} ", "[bo](/apps/bo) Bot")
    page = pull(f"{OPENED}[Copilot](/apps/reviewer) AI{ASKED}\n\n{merge}")
    assert (values(page, "requestedReviewer"), merge_of(page)) == (["Copilot"], MERGED)


def test_escapes_go_from_a_title_and_backslashes_stay_in_code():
    title = "Fix `is\\_set` by ada · Pull Request #12 · acme/engine"
    page = pull(f"{title}\n\n## Conversation\n\n{head('ada', 'issue-1')}```\nmake \\\nall\n```\n")
    assert values(page, "title") == ["Fix is_set"]
    assert values(page, "description")[0].split() == ["make", "\\", "all"]


def test_markdown_takes_the_repository_and_labels_from_links():
    page = pull(MARKDOWN)
    fields = ("title", "repository", "author", "baseBranch", "headBranch", "label", "approvedBy")
    expected = ["Support **kwargs in [x]", "acme/engine", "ada", "main", "topic", "needs work", "bo"]
    assert [values(page, field) for field in fields] == [[value] for value in expected]


def test_last_word_of_a_comment_is_not_a_reviewer_whose_name_was_lost():
    page = pull(f"## Conversation\nLGTM\n{APPROVED} [Mar 3, 2022]({URL}#pullrequestreview-5)")
    assert timeline(page) == ["2022-03-03 approved"]
