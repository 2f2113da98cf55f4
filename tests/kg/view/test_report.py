"""What the report's page says, wide and on a phone."""

import json

import pytest
from helpers import node
from playwright.sync_api import expect

import kg
from kg.view.pages import render_report


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Softmax rests on one person in each project. Of 2021, there are only three pull requests that took a year."""
    folder = tmp_path_factory.mktemp("report")
    nodes = [node(n, "Fix softmax", "ada", n, ["bo"][: n % 2]) for n in range(1, 11)]
    nodes += [node(n, "Fix softmax", "cy", n, repository="Tencent/ncnn") for n in range(1, 4)]
    nodes += [node(n, "Tidy", "di", 1) | {"createdAt": "2021-02-01T10:00:00Z"} for n in range(11, 14)]
    for number, label in ((20, "awaiting-author"), (21, "<b>docs</b>")):
        nodes.append(node(number, "Tidy", "di", 2) | {"mergedAt": None, "state": "OPEN", "labels": [{"name": label}]})
    (folder / "pulls.json").write_text(json.dumps(nodes))
    store = kg.open(folder / ".kg")
    store.ingest(folder / "pulls.json")
    whole = store.report()
    return render_report(whole.title, whole.sections)


@pytest.mark.parametrize("width", [1280, 390])
def test_report_names_repositories_labels_and_what_its_medians_rest_on(tab, report, width):
    def cells(heading, column):
        section = tab.locator("section", has=tab.get_by_role("heading", name=heading))
        return section.locator(f"td[data-column='{column}']")

    tab.set_viewport_size({"width": width, "height": 800})
    tab.set_content(report)
    expect(cells("depend on one person", "repository")).to_have_text(["Tencent/ncnn", "apache/tvm"])
    expect(tab.get_by_text("In all: 1 in Tencent/ncnn, 1 in apache/tvm.")).to_be_visible()
    expect(cells("Still waiting", "labels")).to_have_text(["<b>docs</b>"])
    expect(cells("Waiting for the author", "because")).to_have_text(["awaiting-author"])
    expect(cells("By quarter", "days to the merge")).to_have_text(["0.08", "unknown"])
    expect(cells("By quarter", "merges timed")).to_have_text(["13", "0"])
    expect(cells("By quarter", "sample").last).to_be_visible()
    tab.get_by_role("link", name="By quarter").click()
    expect(tab.get_by_role("heading", name="By quarter")).to_be_in_viewport()
    assert cells("By quarter", "opened").locator(".bar").count() == 0
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
