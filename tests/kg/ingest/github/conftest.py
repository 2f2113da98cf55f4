import os
import shutil

import pytest
from fake_github import TOKEN, FakeGitHub, load_schema

from kg.ingest.github import connection


@pytest.fixture(autouse=True)
def no_tokens(monkeypatch, tmp_path):
    """Hide this user's tokens, and their gh."""
    for name in ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_HOST"):
        monkeypatch.delenv(name, raising=False)
    programs = tmp_path / "programs"
    programs.mkdir()
    for name in ("actionlint", "bash", "date", "git", "openssl", "shellcheck"):
        if path := shutil.which(name):
            (programs / name).symlink_to(path)
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path), str(programs)]))


@pytest.fixture
def schema(shared):
    return load_schema(shared / "github/schema/github-schema.graphql.gz")


@pytest.fixture
def empty_github(schema, monkeypatch):
    fake = FakeGitHub(schema)
    monkeypatch.setenv("GH_HOST", fake.host)
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", TOKEN)
    yield fake
    fake.close()


@pytest.fixture
def github(empty_github):
    """It has 60 open pull requests."""
    for number in range(1, 61):
        empty_github.put(number, updated=number)
    return empty_github


@pytest.fixture
def waits(monkeypatch):
    """The seconds that kg would have waited. Real waits last from seconds to many minutes."""
    waits = []
    monkeypatch.setattr(connection, "_wait", lambda progress, seconds, reason: waits.append(seconds))
    return waits
