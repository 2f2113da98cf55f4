import pytest
from repositories import Repository


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "clone", "https://github.com/acme/engine")


@pytest.fixture
def shipped(store, repo):
    """Read the clone, and give each pull request's releases as `kg show` words them."""

    def shipped():
        assert not store.ingest(repo.path).failed
        numbers = [row["n"] for row in store.query("SELECT ?n { ?pr kg:number ?n }")]
        lines = {number: store.show(f"engine#{number}").lines for number in numbers}
        return {n: next((line.value for line in lines[n] if line.name == "releases"), None) for n in numbers}

    return shipped
