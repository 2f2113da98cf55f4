import pytest


@pytest.fixture(autouse=True)
def no_tokens(monkeypatch, tmp_path):
    """Hide this user's tokens, and their gh."""
    for name in ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_HOST"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
