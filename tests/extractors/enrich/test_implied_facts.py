"""What is concluded from a page that does not state it, such as its repository or its author."""

import pytest
from helpers import APPROVED, HEAD, inferred, pull, story, values
from invent import FOOTER, lined, shredded

STORY = story(
    asked=["bo", "cy", "di"],
    reviews=[("cy", "requested changes"), ("di", "previously approved these changes"), ("bo", APPROVED)],
    labels=["good first issue"],
    description="Gathers things.",
    forks=["zed"],
)


def test_what_a_page_does_not_state_is_marked_as_inferred():
    assert inferred(pull(shredded(STORY))) == {"repository", "author", "headBranch", "label", "changeKind"}
    # The description may only quote the requests, and the reviews that the sidebar lacks.
    assert inferred(pull(lined(STORY))) == {"changeKind", "requestedReviewer", "reviewedBy"}


def test_tags_come_from_the_start_of_the_title_and_from_template_fields():
    description = "PR types\nBug fixes\nPR changes\nOPs\nDescribe\nWords."
    page = pull(lined(story(title="[GPU]【Sprint 2】Fix a[0]", description=description)))
    assert values(page, "tag") == ["GPU", "Sprint 2", "Bug fixes", "OPs"]


def reference(fork, message=""):
    return f"zed\npushed a commit\nto {fork}\nthat referenced\nthis pull request\nMar 9, 2022\n{message}\n"


NO_BADGE = HEAD.replace("Open\n", "")
MERGED_INTO = "ada merged commit 1a2b3c4 into {}:main Mar 3, 2022\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (MERGED_INTO.format("acme") + reference("zed/engine"), ["acme/engine"]),
        (reference("zed/engine", "Fix the frobnicator (acme#12)"), ["acme/engine"]),
        (reference("zed/notes", "See acme/engine#12"), ["acme/engine"]),
        (reference("zed/glow"), ["pytorch/glow"]),
        (reference("zed/engine"), []),
        (reference("zed/xla"), []),  # Two known projects have this name.
        (reference("zed/engine", "As in acme#99"), []),
        (MERGED_INTO.format("apache") + reference("zed/tvm-private"), []),
        (MERGED_INTO.format("acme") + reference("acme/website"), []),
        (MERGED_INTO.format("pytorch") + "|\nThis helps glow a lot. |\n", ["pytorch/glow"]),
        (MERGED_INTO.format("pytorch") + "|\nThis helps Glow, and glowing. |\n", []),
        (MERGED_INTO.format("pytorch") + "|\n[glow] is only a tag. |\n", []),
        (MERGED_INTO.format("pytorch") + "|\nBoth glow and executorch. |\n", []),
    ],
)
def test_repository_is_inferred_only_where_one_fits(text, expected):
    page = pull(NO_BADGE + text)
    assert values(page, "repository") == expected
    assert ("repository" in inferred(page)) == bool(expected)


def test_forks_copy_of_the_squash_shows_the_merge_and_the_co_authors():
    message = "…nicator (acme#12) * tidy Co-authored-by: Cy Young <cy@mail.test>"
    page = pull("Fix the frobnicator #12\nConversation\n" + reference("zed/engine", message) + FOOTER)
    assert (values(page, "state"), values(page, "coAuthor")) == (["merged"], ["Cy Young"])
    assert {"state", "coAuthor"} <= inferred(page)
    assert "cy@" not in repr(page)


def test_commit_of_another_pull_request_with_the_same_number_shows_no_merge():
    page = pull("Fix the frobnicator #12\nConversation\n" + reference("zed/engine", "Bump a version (#12)"))
    assert values(page, "state") == []


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ("", ["ada"]),
        ("bo force-pushed the topic branch Mar 2, 2022", []),
        ("ada approved these changes Mar 2, 2022", []),
        (MERGED_INTO.format("acme"), []),
    ],
)
def test_pusher_is_the_author_only_if_nothing_speaks_against_it(others, expected):
    assert values(pull(f"{NO_BADGE}ada force-pushed the topic branch Mar 1, 2022\n{others}"), "author") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ada closed this Mar 2, 2022", {"state": "closed", "closed": "2022-03-02"}),
        ("ada closed this Mar 2, 2022\nada reopened this Mar 3, 2022", {"state": "open", "closed": ""}),
        ("This pull request is still a work in progress", {"state": "open", "draft": "True"}),
        (
            "ada added this pull request to the merge queue Mar 2, 2022\n"
            "Merged via the queue into main with commit 1a2b3c4 Mar 3, 2022",
            {"state": "merged", "merged": "2022-03-03", "mergedBy": "", "mergeCommit": "1a2b3c4"},
        ),
    ],
)
def test_state_without_a_badge(text, expected):
    page = pull(f"Fix it #12\nConversation\n{text}")
    assert {field: page.text(field) for field in expected} == expected
