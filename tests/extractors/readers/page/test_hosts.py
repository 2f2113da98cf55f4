"""Pull requests on a host other than github.com."""

import json

import pytest
from helpers import column, story
from invent import lined

PULLS = "SELECT ?pr { ?pr a kg:PullRequest }"
URL = "https://git.corp.test/acme/engine/pull/12"
MARKDOWN = f"""# Fix it #12
Open
## Conversation
[ada](https://git.corp.test/ada) commented [Mar 1, 2022]({URL}#issue-1)
[bo](https://git.corp.test/bo) approved these changes [Mar 2, 2022]({URL}#pullrequestreview-2)
"""
HTML = f"""<!doctype html><html><head><meta property="og:url" content="{URL}"></head><body>
<h1>Fix it #12</h1><p>Open</p><p>Conversation</p><p>bo approved these changes Mar 2, 2022</p></body></html>"""


@pytest.mark.parametrize(
    "content",
    [
        f"{URL}\n{lined(story())}",
        f"---\nsource: {URL}\n---\n{lined(story())}",
        json.dumps({"url": URL, "text": lined(story())}),
        MARKDOWN,
        HTML,
    ],
    ids=["first line", "front matter", "crawl", "markdown", "html"],
)
def test_page_keeps_its_host(store, write, content):
    store.ingest(write("page", content))
    assert column(store, PULLS) == [URL]
    assert column(store, "SELECT ?who { ?pr kg:approvedBy ?who }") == ["https://git.corp.test/bo"]
    assert store.show(f"{URL}/files").iri == store.show("acme/engine#12").iri == URL


def test_repo_option_names_the_host_of_a_page_that_does_not_show_it(store, write):
    store.ingest(write("page", lined(story())), repo="git.corp.test/acme/engine")
    assert column(store, PULLS) == [URL]


@pytest.mark.parametrize(("repo", "captured"), [("apache-labs/x", False), ("Apache/x", True)])
def test_repo_option_of_a_folder_takes_only_the_pages_of_its_owner(store, write, repo, captured):
    page = write(
        "pages/a", "Fix it #12\nOpen\nada wants to merge 1 commit into apache:main from ada:fix\nConversation\n"
    )
    store.ingest(page.parent, repo=repo)
    assert store.ask("ASK { ?pr kg:repository [] }") is captured
