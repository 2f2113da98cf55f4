import pytest
from helpers import APPROVED, HEAD, pull, read, story, values
from invent import FOOTER, lined, shredded

STORY = story(
    asked=["bo", "cy", "di"],
    reviews=[("cy", "requested changes"), ("di", "previously approved these changes"), ("bo", APPROVED)],
    labels=["good first issue"],
    description="Gathers things.",
    forks=["zed"],
)
URL = "https://github.com/acme/engine/pull/12"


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


@pytest.mark.parametrize(
    ("text", "kind", "reason"),
    [
        ("Crash #5\nOpen\nada opened this issue Mar 1, 2022\n@bo bo commented Mar 2, 2022", "skipped", "an issue"),
        ("Fix it\n#12 opened Mar 1, 2022 by ada\nAdd that\n#11 by bo was merged Mar 2, 2022", "skipped", "a list"),
        (f"# Engine\n\nSee [#12]({URL}/files), [docs](/docs) and [more](#more).\n", "skipped", "not the page"),
        (f"See {URL}\nand {URL}3\n", "skipped", "not the page"),
        (f"Conversation\nbo {APPROVED} Mar 3, 2022\n{FOOTER}", "failed", "on the first line"),
    ],
)
def test_other_pages_are_turned_down_with_the_reason(text, kind, reason):
    records, [note] = read(text)
    assert (records, note.kind) == ([], kind)
    assert reason in note.reason


def test_event_in_unknown_words_is_reported_with_its_line():
    _, [note] = read(f"{HEAD}@ada ada teleported this to the moon Mar 2, 2022\n")
    assert (note.kind, note.place, note.reason) == (
        "unread",
        "line 4",
        "@ada ada teleported this to the moon Mar 2, 2022",
    )
