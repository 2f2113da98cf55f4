"""The report as a file."""

from browsing import HOSTILE
from helpers import story
from invent import lined
from playwright.sync_api import expect

from kg.answers.parts.answer import Answer
from kg.view.pages import render_report


def test_report_has_charts_and_keeps_names_as_text(browser, cli, store, write, tmp_path):
    pages = [write(f"{n}.txt", lined(story(number=n, reviews=[("bo", "reviewed")]))) for n in range(1, 11)]
    store.ingest(*pages[:3])
    cli("report", "-o", "few.html")
    assert 'class="bar"' not in (tmp_path / "few.html").read_text()
    store.ingest(*pages)
    cli("report", "-o", "report.html")
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    load = page.locator("section", has_text="Review load")
    expect(load.locator("td").first).to_have_text("@bo")
    assert load.locator(".bar").bounding_box()["width"] > 50
    page.set_content(render_report(HOSTILE, {"Names": Answer(["a", "b"], [[HOSTILE, 1]], "", 1, [])}))
    expect(page.locator("td").first).to_have_text(HOSTILE)
    assert page.locator("img, b, script").count() == 0
