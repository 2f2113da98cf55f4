import json

import pytest
from helpers import ROOT, pull, timeline, values

HTML = (ROOT / "tests/pages/invented.html").read_text(encoding="utf-8")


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
