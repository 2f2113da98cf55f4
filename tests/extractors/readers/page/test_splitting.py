from helpers import ROOT, pull, read, story, values
from invent import lined, shredded

MARKDOWN = (ROOT / "tests/pages/invented.md").read_text(encoding="utf-8")
HTML = (ROOT / "tests/pages/invented.html").read_text(encoding="utf-8")


def test_comment_that_looks_like_a_heading_starts_no_page():
    page = pull(lined(story(comments=[("cy", "Other fix #30\nConversation\nis locked")])))
    assert values(page, "approvedBy") == ["bo"]


def test_file_of_several_pages_gives_each_its_own_facts():
    stories = [story(number=n, author=f"user{n}", description=f"Text {n}.", forks=["zed"]) for n in (1, 2, 2, 3, 4)]
    pages = [layout(each) for layout, each in zip([lined, shredded, lined, lined, shredded], stories, strict=True)]
    for texts in (pages, [HTML, HTML.replace("#12", "#13")], [MARKDOWN, MARKDOWN.replace("12", "13")]):
        together, apart = read("\n".join(texts))[0], [read(text)[0][0] for text in texts]
        assert [[(f.field, f.value) for f in r.facts] for r in together] == [
            [(f.field, f.value) for f in r.facts] for r in apart
        ]
