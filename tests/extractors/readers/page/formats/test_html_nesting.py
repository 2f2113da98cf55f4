import pytest
from helpers import APPROVED, ROOT, pull, timeline
from selectolax.lexbor import LexborHTMLParser

from extractors.readers.page.formats.html_nesting import MAX_DEPTH, with_limited_depth

HTML = (ROOT / "tests/pages/invented.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "unit",
    ["<div>", "<div/>", "<ul><li>", "<li><dd>", "<b>", "<span><div></span>", "<div><object></div></object>", "<svg>"],
)
def test_parser_gets_no_deeper_tree_than_the_limit(unit):
    element = LexborHTMLParser(with_limited_depth(f"{unit * 2000}<a id=end>End</a>")).css_first("#end")
    assert element.text() == "End"
    depth = 0
    while element := element.parent:
        depth += 1
    assert depth <= MAX_DEPTH + 3


def test_formatting_that_is_left_open_is_not_copied_into_every_paragraph():
    html = "<p>" + "".join(f"<b id={n}>" for n in range(100)) + "<p>x" * 100
    assert len(LexborHTMLParser(with_limited_depth(html)).css("[id]")) == 100


def test_tag_keeps_only_its_first_attributes():
    html = "<div " + " ".join(f'a{n}="x > y"' for n in range(1000)) + ">Text"
    element = LexborHTMLParser(with_limited_depth(html)).css_first("div")
    assert (len(element.attributes), element.text()) == (256, "Text")


def test_deep_page_gives_the_same_events_and_its_comments_stay_comments():
    quote = f"{'<div>' * 2000}<a href=/eve>eve</a> {APPROVED} Mar 2, 2022{'</div>' * 2000}eve closed this Mar 3, 2022"
    assert timeline(pull(HTML.replace("BODY", quote))) == timeline(pull(HTML))
    assert timeline(pull(HTML.replace("<body>", "<body>" + "<div>" * 2000))) == timeline(pull(HTML))
