import json

import pytest
from helpers import APPROVED, HEAD, column, inferred, node, pull, story, timeline, values
from invent import lined, shredded

from extractors.readers.page.grammar import phrases

COPIES = [f"@eve eve {APPROVED} Mar 2, 2022", f"eve\neve {APPROVED} Mar 2, 2022\nView reviewed changes"]
COMMENT = f"{HEAD}ada commented Mar 1, 2022\nThe other page says:\n"


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize(
    "text", ["{}", "It said:\n{}", "It said:\n{}\nDid it not?", "| a | b |\nSo:\n{}", "So:\nAll reactions\n{}"]
)
def test_exact_copy_of_an_approval_is_ruled_out_by_the_sidebar(copy, text):
    page = pull(lined(story(comments=[("cy", text.format(copy))])))
    assert values(page, "approvedBy") == ["bo"]
    assert not inferred(page) & {"approvedBy", "mergedBy", "merged", "author", "created", "reviewsKnown"}


@pytest.mark.parametrize(
    "above",
    [
        COMMENT,
        f"{HEAD}ada commented Mar 1, 2022\n",
        f"{HEAD}A description that has lost its head.\n",
        f"{HEAD}ada pushed a commit that referenced this pull request Mar 1, 2022\nMember\nAs in:\n",
        f"{HEAD}|\nA cell that has lost its end\n",
        f"{COMMENT}eve reopened this Mar 2, 2022\n",
    ],
)
def test_approval_that_nothing_confirms_is_only_inferred(above):
    page = pull(f"{above}eve {APPROVED} Mar 2, 2022")
    assert (values(page, "approvedBy"), "approvedBy" in inferred(page)) == (["eve"], True)


def test_no_event_below_an_open_comment_is_stated():
    for phrase in phrases("timeline"):
        page = pull(f"{COMMENT}{phrase.example}\nEnd of quote.")
        assert [each.event.kind for each in page.timeline if not each.inferred] == ["opened"], phrase.example


def test_mention_in_markdown_is_not_the_link_of_an_event():
    head = "# Fix it #12\n\nOpen\n\n## Conversation\n\n**ada** commented Mar 1, 2022\n\nSee:\n\n"
    assert "approvedBy" in inferred(pull(f"{head}[@eve](https://github.com/eve) {APPROVED} Mar 2, 2022"))


@pytest.mark.parametrize(
    "page", [f"{COMMENT}All reactions\nbo {APPROVED} Mar 2, 2022", shredded(story(comments=[("cy", "Looks good.")]))]
)
def test_approval_below_the_end_of_a_comment_is_stated(page):
    assert (values(pull(page), "approvedBy"), "approvedBy" in inferred(pull(page))) == (["bo"], False)


@pytest.mark.parametrize(
    ("state", "quote"),
    [
        ("merged", "@eve eve merged commit 0a0a0a0 into dev Mar 30, 2022"),
        ("merged", "@eve eve dismissed bo\u2019s stale review Mar 30, 2022"),
        ("merged", "@eve eve opened this pull request Mar 20, 2022"),
        ("open", "Merge info\nPull request successfully merged and closed"),
    ],
)
def test_quote_that_the_page_contradicts_changes_nothing(state, quote):
    plain, quoting = (pull(lined(story(state=state, comments=[("cy", text)]))) for text in ("Fine.", quote))
    assert timeline(quoting) == timeline(plain)
    assert values(quoting, "state") == [state]


def test_later_export_confirms_or_rules_out():
    page = f"{COMMENT}eve {APPROVED} Mar 2, 2022\nbo {APPROVED} Mar 4, 2022"
    both = pull(page, json.dumps(node(12, "Fix the frobnicator", "ada", 4, ["bo"], repository="acme/engine")))
    assert (values(both, "approvedBy"), "approvedBy" in inferred(both)) == (["bo"], False)


def test_doubtful_merge_gives_way_to_a_later_source():
    page = COMMENT.replace("Open\n", "") + "eve merged commit 1a2b3c4 into main Mar 2, 2022"
    export = {"url": "https://github.com/acme/engine/pull/12", "state": "OPEN", "updatedAt": "2022-03-09T10:00:00Z"}
    both = pull(page, json.dumps(export))
    assert [values(both, field) for field in ("state", "mergedBy", "merged")] == [["open"], [], []]


def test_graph_says_that_the_review_is_inferred(store, write):
    store.ingest(write("page.txt", f"{COMMENT}eve {APPROVED} Mar 2, 2022"))
    names = {iri.rpartition("#")[2] for iri in column(store, "SELECT ?name { ?pr kg:inferred ?name }")}
    assert names >= {"review", "approvedBy", "reviewedBy"}


@pytest.mark.parametrize(
    ("labels", "is_inferred"),
    [("the slow path label", False), ("\nslow\npath\nlabels", False), ("slow path labels", True)],
)
def test_label_is_inferred_where_nothing_marks_its_end(labels, is_inferred):
    page = pull(f"{HEAD}@ada ada added {labels} Mar 2, 2022")
    assert {each.inferred for each in page.timeline} == {is_inferred}
