"""Fixtures for the tests that open the file of `kg view` in a browser."""

from dataclasses import replace
from datetime import date, timedelta

import pytest
from browsing import visit
from helpers import story
from invent import lined


@pytest.fixture
def view(tab, cli, tmp_path):
    """Draw a view, and open it."""

    def view(*arguments):
        cli("view", *arguments)
        return visit(tab, (tmp_path / "kg.html").as_uri())

    return view


@pytest.fixture
def large(store, write):
    """Of 90 pull requests, one a day, ada wrote the 30 on softmax. Each of the others has an author of its own."""
    stories = [
        story(number=n, opened=date(2022, 1, 1) + timedelta(n), title=f"Tidy part {n}", author=f"user{n}")
        for n in range(1, 91)
    ]
    stories[:30] = [replace(each, title="Fix softmax", author="ada", asked=["cy"]) for each in stories[:30]]
    store.ingest(*(write(f"{each.number}.txt", lined(each)) for each in stories))
