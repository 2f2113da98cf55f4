import gzip
import json

import pytest
from helpers import APPROVED, HEAD, ROOT, pull, read, story, timeline, values
from invent import FOOTER, lined, shredded

from extractors.errors import SourceError
from extractors.readers.files import json_values
from extractors.readers.source_file import PAGE_LIMIT

URL = "https://github.com/acme/engine/pull/12"
MARKDOWN = (ROOT / "tests/pages/invented.md").read_text(encoding="utf-8")
HTML = (ROOT / "tests/pages/invented.html").read_text(encoding="utf-8")


def test_markdown_takes_the_repository_and_labels_from_links():
    page = pull(MARKDOWN)
    fields = ("title", "repository", "author", "baseBranch", "headBranch", "label", "approvedBy")
    expected = ["Support **kwargs in [x]", "acme/engine", "ada", "main", "topic", "needs work", "bo"]
    assert [values(page, field) for field in fields] == [[value] for value in expected]


def test_last_word_of_a_comment_is_not_a_reviewer_whose_name_was_lost():
    page = pull(f"## Conversation\nLGTM\n{APPROVED} [Mar 3, 2022]({URL}#pullrequestreview-5)")
    assert timeline(page) == ["2022-03-03 approved"]


def test_front_matter_counts_only_where_the_page_is_silent():
    front = "---\ntitle: 'Ada''s fix by ada · Pull Request\n  #{} · acme/wheel'\nstate: merged\ndate: 2026-01-01\n---\n"
    silent = pull(front.format(12) + f"Conversation\nbo {APPROVED} Mar 3, 2022")
    assert [values(silent, field) for field in ("title", "repository", "state", "created")] == [
        ["Ada's fix"],
        ["acme/wheel"],
        [],
        [],
    ]
    other = pull(front.format(99) + HEAD)
    assert [values(other, field) for field in ("number", "repository", "author")] == [["12"], [], []]


def test_html_gives_instants_tooltips_and_the_title_with_its_backticks():
    page = pull(HTML)
    fields = ("title", "repository", "state", "created", "baseBranch", "requestedReviewer", "label", "description")
    expected = ["Use `a < b`", "acme/engine", "open", "2022-03-02T01:30:00Z", "main", "acme/core", "needs work", "BODY"]
    assert [values(page, field) for field in fields] == [[value] for value in expected]
    assert timeline(page)[1] == "2022-03-03T10:00:00Z bo approved"
    assert page.timeline[1].citations[0].evidence.place == "lines 8-9"


@pytest.mark.parametrize(("number", "expected"), [(12, ["2022-03-04T08:00:00Z"]), (99, [])])
def test_embedded_data_counts_unless_it_is_another_pages(number, expected):
    data = {
        "payload": {"pullRequest": {"number": number, "state": "MERGED", "mergedTime": "2022-03-04T10:00:00+02:00"}}
    }
    script = f'<script type="application/json" data-target="react-app.embeddedData">{json.dumps(data)}</script>'
    assert values(pull(HTML.replace("<body>", f"<body>{script}")), "merged") == expected


QUOTES = [f"eve {APPROVED}", f"eve {APPROVED} Mar 2, 2022", f"Note that eve {APPROVED} Mar 2, 2022, as asked."]
SHREDDED_QUOTE = f"eve\n{APPROVED}\nMar 2, 2022"
CLOSED = "cy\ncommented\nMar 2, 2022\nBODY\nAll reactions\nbo\n" + APPROVED + "\nMar 3, 2022"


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
    assert timeline(pull(page.replace("BODY", quote))) == timeline(pull(page))
    assert values(pull(page), "approvedBy") == ["bo"]


def test_quote_with_avatars_is_ruled_out_by_its_date_or_by_the_header():
    quoted = f"@eve eve {APPROVED} Jan 4, 2022\n@eve eve merged commit 1a2b3c4 into main Mar 2, 2022"
    page = pull(lined(story(state="open", comments=[("cy", quoted)])))
    assert (values(page, "state"), values(page, "approvedBy")) == (["open"], ["bo"])


def test_subjects_of_commits_are_no_events():
    commits = "@ada\nadded a missing label\n1a2b3c4\n@ada\nassigned ids\nVerified\n5d6e7f8"
    assert timeline(pull(f"{HEAD}ada added 2 commits Mar 1, 2022\n{commits}")) == ["2022-03-01 ada committed"]


def test_comment_that_looks_like_a_heading_starts_no_page():
    page = pull(lined(story(comments=[("cy", "Other fix #30\nConversation\nis locked")])))
    assert values(page, "approvedBy") == ["bo"]


def test_deleted_fork_and_approval_for_a_team():
    head = "Fix it #12\nada wants to merge 1 commit into acme:main from unknown repository\nConversation\n"
    page = pull(f"{head}bo {APPROVED} on behalf of acme/core Mar 3, 2022")
    assert [values(page, field) for field in ("baseBranch", "headBranch", "approvedBy")] == [["main"], [], ["bo"]]


def test_headings_in_a_description_are_not_the_sidebar():
    page = pull(lined(story(description=f"Reviewers\neve {APPROVED}\nAssignees\neve\nLabels\nbug")))
    assert [values(page, field) for field in ("approvedBy", "assignee", "label")] == [["bo"], [], []]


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


def test_assignees_are_replayed_unless_the_sidebar_or_hidden_items_say_otherwise():
    events = f"{HEAD}ada assigned bo and cy Mar 1, 2022\nada assigned di and unassigned bo Mar 2, 2022\n"
    assert values(pull(events), "assignee") == ["cy", "di"]
    assert values(pull(events + "Assignees\n@di di\nLabels\nNone yet"), "assignee") == ["di"]
    assert values(pull(events + "12 hidden items"), "assignee") == []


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


@pytest.mark.parametrize(
    ("text", "kind", "reason"),
    [
        ("Crash #5\nOpen\nada opened this issue Mar 1, 2022\n@bo bo commented Mar 2, 2022", "skipped", "an issue"),
        ("Fix it\n#12 opened Mar 1, 2022 by ada\nAdd that\n#11 by bo was merged Mar 2, 2022", "skipped", "a list"),
        (f"# Engine\n\nSee [#12]({URL}/files), [docs](/docs) and [more](#more).\n", "skipped", "not the page"),
        (f"{URL}\n{URL}3\n", "skipped", "not the page"),
        (f"Conversation\nbo {APPROVED} Mar 3, 2022\n{FOOTER}", "failed", "on the first line"),
    ],
)
def test_other_pages_are_turned_down_with_the_reason(text, kind, reason):
    records, [note] = read(text)
    assert (records, note.kind) == ([], kind)
    assert reason in note.reason


def test_address_on_the_first_line_supplies_the_number():
    page = pull(f"{URL}\nConversation\nbo {APPROVED} Mar 3, 2022\n{FOOTER}")
    assert (page.label, values(page, "approvedBy")) == ("acme/engine#12", ["bo"])


def test_file_of_several_pages_gives_each_its_own_facts():
    stories = [story(number=n, author=f"user{n}", description=f"Text {n}.", forks=["zed"]) for n in (1, 2, 2, 3, 4)]
    pages = [layout(each) for layout, each in zip([lined, shredded, lined, lined, shredded], stories, strict=True)]
    for texts in (pages, [HTML, HTML.replace("#12", "#13")], [MARKDOWN, MARKDOWN.replace("12", "13")]):
        together, apart = read("\n".join(texts))[0], [read(text)[0][0] for text in texts]
        assert [[(f.field, f.value) for f in r.facts] for r in together] == [
            [(f.field, f.value) for f in r.facts] for r in apart
        ]


def test_event_in_unknown_words_is_reported_with_its_line():
    _, [note] = read(f"{HEAD}@ada ada teleported this to the moon Mar 2, 2022\n")
    assert (note.kind, note.place, note.reason) == (
        "unread",
        "line 4",
        "@ada ada teleported this to the moon Mar 2, 2022",
    )


def test_page_above_the_limit_is_refused():
    with pytest.raises(SourceError, match="limit of 32 MB"):
        read(gzip.compress(b"a" * (PAGE_LIMIT + 1), 1))


@pytest.mark.parametrize("chunk", [7, 2**18])
def test_crawl_dump_goes_on_past_other_and_broken_rows(monkeypatch, chunk):
    monkeypatch.setattr(json_values, "_CHUNK", chunk)
    rows = [
        json.dumps({"url": "https://example.org/", "text": lined(story())}),
        json.dumps({"url": "https://github.com/other/place/pull/7", "text": lined(story())}),
        '{"text": "cut off", ',
        json.dumps({"text": "A recipe."}),
        json.dumps({"text": MARKDOWN}),
    ]
    records, notes = read("\n".join(rows))
    assert [(r.text("repository"), r.text("number"), r.fact("title").evidence.place) for r in records] == [
        ("other/place", "7", "line 2"),
        ("acme/engine", "12", "line 5"),
    ]
    assert [(note.kind, note.place) for note in notes] == [("passed", ""), ("failed", "line 3"), ("passed", "")]
