import pytest
from helpers import APPROVED, HEAD, ROOT, pull, story, timeline, values
from invent import lined, shredded

MARKDOWN = (ROOT / "tests/pages/invented.md").read_text(encoding="utf-8")
HTML = (ROOT / "tests/pages/invented.html").read_text(encoding="utf-8")
QUOTES = [f"eve {APPROVED}", f"eve {APPROVED} Mar 2, 2022", f"Note that eve {APPROVED} Mar 2, 2022, as asked."]
SHREDDED_QUOTE = f"eve\n{APPROVED}\nMar 2, 2022"
CLOSED = "cy\ncommented\nMar 2, 2022\nBODY\nAll reactions\nbo\n" + APPROVED + "\nMar 3, 2022"


def test_comment_that_kept_only_its_avatar_has_a_commenter():
    page = pull(lined(story()).replace("bo\nbo approved", "@helper\nCopy link\n\nThank you!\n\nbo\nbo approved"))
    assert values(page, "commenter") == ["helper"]


@pytest.mark.parametrize("quote", [*QUOTES, SHREDDED_QUOTE, "eve merged commit 1a2b3c4 into dev Mar 2, 2022"])
@pytest.mark.parametrize(
    "page",
    [
        lined(story(description="BODY")),
        lined(story(comments=[("cy", "BODY")])),
        shredded(story(description="BODY")),
        shredded(story(comments=[("cy", "BODY")])),
        HEAD + CLOSED,
        MARKDOWN,
        MARKDOWN.replace("BODY", "```\nBODY\n```"),
        HTML,
    ],
    ids=["lined", "lined comment", "shredded", "shredded comment", "node a line", "markdown", "fence", "html"],
)
def test_comment_that_quotes_an_event_is_not_one(page, quote):
    assert "BODY" in page
    quoting = pull(page.replace("BODY", quote))
    assert timeline(quoting) == timeline(pull(page))
    assert values(quoting, "approvedBy") == ["bo"]


def test_quote_with_avatars_is_ruled_out_by_its_date_or_by_the_header():
    quoted = f"@eve eve {APPROVED} Jan 4, 2022\n@eve eve merged commit 1a2b3c4 into main Mar 2, 2022"
    page = pull(lined(story(state="open", comments=[("cy", quoted)])))
    assert (values(page, "state"), values(page, "approvedBy")) == (["open"], ["bo"])


def test_subjects_of_commits_are_no_events():
    commits = "@ada\nadded a missing label\n1a2b3c4\n@ada\nassigned ids\nVerified\n5d6e7f8"
    assert timeline(pull(f"{HEAD}ada added 2 commits Mar 1, 2022\n{commits}")) == ["2022-03-01 ada committed"]
