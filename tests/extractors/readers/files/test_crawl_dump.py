import json

from helpers import ROOT, read, story
from invent import lined

MARKDOWN = (ROOT / "tests/pages/invented.md").read_text(encoding="utf-8")


def test_crawl_dump_goes_on_past_other_and_broken_rows():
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
