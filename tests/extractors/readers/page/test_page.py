import pytest
from helpers import APPROVED, HEAD, inferred, pull, read, story, timeline, values
from invent import FOOTER, lined, shredded

STORY = story(
    asked=["bo", "cy", "di"],
    reviews=[("cy", "requested changes"), ("di", "previously approved these changes"), ("bo", APPROVED)],
    labels=["good first issue"],
    description="Gathers things.",
    forks=["zed"],
)


@pytest.mark.parametrize("layout", [shredded, lined])
def test_both_layouts_give_the_same_facts(layout):
    page = pull(layout(STORY))
    expected = {
        "number": ["12"],
        "title": ["Add gather op"],
        "repository": ["acme/engine"],
        "state": ["merged"],
        "author": ["ada"],
        "mergedBy": ["bo"],
        "merged": ["2022-03-06"],
        "baseBranch": ["main"],
        "commitCount": ["2"],
        "requestedReviewer": ["bo", "cy", "di"],
        "reviewedBy": ["cy", "di", "bo"],
        "approvedBy": ["bo"],
        "label": ["good first issue"],
        "description": ["Gathers things."],
    }
    assert {field: values(page, field) for field in expected} == expected


def test_what_a_page_does_not_state_is_marked_as_inferred():
    assert inferred(pull(shredded(STORY))) == {"repository", "author", "headBranch", "label", "changeKind"}
    assert inferred(pull(lined(STORY))) == {"changeKind"}


def test_sidebar_only_fills_gaps():
    sidebar = (
        "Reviewers\n@bo bo bo approved these changes\n@cy cy cy approved these changes\nAssignees\nNo one assigned"
    )
    page = pull(f"{HEAD}bo approved these changes Mar 3, 2022\n{sidebar}")
    assert timeline(page) == ["2022-03-03 bo approved", "cy approved"]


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


def test_state_of_a_mentioned_item_is_not_the_pages():
    page = pull("Fix it #12\nConversation\nada mentioned this pull request Mar 1, 2022\nOther thing #99\nMerged")
    assert (values(page, "number"), values(page, "state")) == (["12"], [])


def test_tags_come_from_the_start_of_the_title_and_from_template_fields():
    description = "PR types\nBug fixes\nPR changes\nOPs\nDescribe\nWords."
    page = pull(lined(story(title="[GPU]【Sprint 2】Fix a[0]", description=description)))
    assert values(page, "tag") == ["GPU", "Sprint 2", "Bug fixes", "OPs"]


def test_comment_that_kept_only_its_avatar_has_a_commenter():
    page = pull(lined(story()).replace("bo\nbo approved", "@helper\nCopy link\n\nThank you!\n\nbo\nbo approved"))
    assert values(page, "commenter") == ["helper"]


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


def test_login_glued_to_the_number_does_not_change_the_number():
    merge_line = "7up merged 1 commit intoacme:mainfrom"
    [record], _ = read(f"Fix it#12\nMerged\n{merge_line}\nMerged\nFix it#12{merge_line}\nConversation\n")
    assert (record.text("number"), record.text("mergedBy")) == ("12", "7up")
