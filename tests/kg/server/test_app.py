"""Who may use the server, and how it starts."""

import pytest

pytestmark = pytest.mark.slow


def test_it_listens_on_loopback_alone(server):
    listening = [each.laddr.ip for each in server.process.net_connections() if each.status == "LISTEN"]
    assert listening == ["127.0.0.1"]


def test_page_of_an_allowed_origin_can_query_and_no_other(server, browser, other_site):
    ask = """(url) => fetch(url, {
               method: "POST", body: "ASK {}", headers: { "Content-Type": "application/sparql-query" } })
             .then((answer) => answer.json(), () => "refused")"""
    page = browser.new_page()
    page.goto(other_site)
    assert page.evaluate(ask, f"{server.base_url}sparql")["boolean"] is True
    assert page.evaluate(ask, f"{server.base_url}internal/table") == "refused"
    page.goto(other_site.replace("127.0.0.1", "localhost"))
    assert page.evaluate(ask, f"{server.base_url}sparql") == "refused"
    page.close()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_allowed_origin_may_link_to_a_page_but_not_fetch_it(server, other_site, headers, status):
    """A browser hides the reply from another site either way, so only the status shows the refusal."""
    assert server.get("/editor", headers={"Origin": other_site, **headers}).status_code == status


def test_wrong_calls_are_explained(cli, server, store):
    assert "is empty" in cli("serve", status=1).stderr
    assert "not an origin" in cli("serve", "--allow-origin", "*", status=2).stderr
    assert "--port" in cli("serve", "--store", store.path, "--port", server.base_url.port, status=1).stderr
