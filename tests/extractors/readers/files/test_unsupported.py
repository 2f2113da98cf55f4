import pytest

from extractors.data_files import load_table


@pytest.mark.parametrize("row", load_table("refusals.toml")["refusal"], ids=lambda row: row["reason"][:12])
def test_other_kinds_are_refused_as_what_they_are(store, write, row):
    file = write("in/file", row["example"].replace("\n", "\r\n"))
    assert [problem.reason for problem in store.ingest(file).failed] == [row["reason"]]
    assert store.ingest(file.parent).failed == []


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (f"From {'a' * 40} Mon Sep 17 00:00:00 2001\nFrom: Ada <ada@example.org>\nSubject: [PATCH] Add\n", "a patch"),
        ("1a2b3c4 Add relu (#12)\n5d6e7f8 Fix relu (#13)\n", "git log"),
    ],
    ids=["format-patch", "oneline"],
)
def test_refusal_knows_the_other_forms(store, write, content, word):
    assert word in store.ingest(write("file", content)).failed[0].reason
