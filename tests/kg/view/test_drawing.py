"""The offline file holds its answers, works anywhere, and keeps users' text as text."""

from browsing import HOSTILE, find, point_at
from helpers import story
from invent import lined
from playwright.sync_api import expect


def test_file_answers_about_its_operators_and_people(view, samples):
    page = view("--store", samples.path)
    find(page, "ScatterND")
    expect(page.locator("#panel h2")).to_have_text("scatter_nd")
    expect(page.locator("#panel .key-facts")).to_contain_text(f"@{samples.experts('scatter_nd')[0]['person']}")
    expect(page.locator("#panel .fact", has_text="loom#475")).to_contain_text("2024-")
    find(page, "@ada")
    expect(page.locator("#panel section", has_text="Operators that they know")).to_contain_text("gather")


def test_file_works_inside_another_sites_frame(view, store, write, tmp_path):
    store.ingest(write("a.txt", lined(story())))
    page = view()
    page.goto(write("outer/kg.html", '<iframe src="../kg.html" width=900 height=600></iframe>').as_uri())
    expect(page.frame_locator("iframe").locator("#kinds")).to_contain_text("Person")


def test_hostile_title_stays_text(view, store, write):
    store.ingest(write("a.txt", lined(story(title=HOSTILE, description=HOSTILE))))
    page = view()
    page.mouse.move(*point_at(page, "https://github.com/acme/engine/pull/12"), steps=3)
    expect(page.locator(".vis-tooltip")).to_contain_text(HOSTILE)
    find(page, "onerror")
    expect(page.locator("#panel h2")).to_have_text(HOSTILE)
    assert page.locator("img, b").count() == 0
