import pytest

import kg
from kg.ingest.github.hosts import endpoint_of, repository_to_sync, token_for


@pytest.mark.parametrize(
    ("name", "endpoint", "token"),
    [
        ("acme/engine", "https://api.github.com/graphql", "cloud"),
        ("https://corp.ghe.com/acme/engine.git", "https://api.corp.ghe.com/graphql", "cloud"),
        ("git.corp.test/acme/engine", "https://git.corp.test/api/graphql", "server"),
    ],
)
def test_endpoint_and_token_follow_the_host(monkeypatch, name, endpoint, token):
    monkeypatch.setenv("GITHUB_TOKEN", "cloud")
    monkeypatch.setenv("GITHUB_ENTERPRISE_TOKEN", "server")
    found = repository_to_sync(name)
    assert (found.name, endpoint_of(found.host), token_for(found.host)) == ("acme/engine", endpoint, token)


def test_token_comes_from_ghs_login_last(write, monkeypatch):
    with pytest.raises(kg.KgError, match="No token"):
        token_for("github.com")
    write("gh", '#!/bin/sh\necho "stored-for-$4"\n').chmod(0o755)
    assert token_for("github.com") == "stored-for-github.com"
    for name in ("GITHUB_TOKEN", "GH_TOKEN"):
        monkeypatch.setenv(name, f"from-{name}")
        assert token_for("github.com") == f"from-{name}"
