import subprocess
import sys

import pytest

from extractors.enrich.links.from_text import with_links
from extractors.enrich.links.wordings import wordings
from extractors.model.record import Evidence, Fact, Passage, Record

EVIDENCE = Evidence("line 1", "", "test")


def links(text="", title="Fix relu", **facts):
    """The links of pull request 20 of acme/engine, as relation and target."""
    facts = {"number": 20, "repository": "acme/engine", "title": title} | facts
    record = Record(
        "a", tuple(Fact(*fact, EVIDENCE) for fact in facts.items()), (), (Passage("description", text, EVIDENCE),)
    )
    found = with_links(record).links
    return sorted((link.relation.value, f"{link.target.repository}#{link.target.key}") for link in found)


@pytest.mark.parametrize(("wording", "example"), [(each, example) for each in wordings() for example in each.examples])
def test_each_example_gives_its_relation(wording, example):
    assert (links(title=example) if wording.in_a_title else links(example)) == [(wording.relation.value, "#12")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fixes #11, #12", [("closes", "#11"), ("mentions", "#12")]),
        ("Resolves #11, resolves acme/wheel#12", [("closes", "#11"), ("closes", "acme/wheel#12")]),
        ("fix#12", [("closes", "#12")]),
        ("Closes GH-12", [("closes", "#12")]),
        ("**Fixes** [the crash](https://github.com/acme/engine/issues/12).", [("closes", "#12")]),
        ("- [x] Fixes #12", [("closes", "#12")]),
        ("It was not checked\nFixes #12", [("closes", "#12")]),
        ("A bug that was\nintroduced in #11 and #12.", [("causedBy", "#11"), ("causedBy", "#12")]),
        ("It uses the helper introduced in #12.", [("mentions", "#12")]),
        ("It rewords the error message introduced in #12.", [("mentions", "#12")]),
        ("#12 introduced error handling.", [("mentions", "#12")]),
        ("We should revert #12 one day.", [("mentions", "#12")]),
        ("This partially reverts #12.", [("mentions", "#12")]),
        ("The prefixes #12 uses", [("mentions", "#12")]),
    ],
)
def test_wording_decides_the_relation(text, expected):
    assert links(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "<!-- Fixes #12 -->",
        "Link an issue, e.g. Fixes #12",
        "- [ ] Fixes #12",
        "> Fixes #12",
        "```\nFixes #12\n```",
        "A log:\n\n    fixes #12",
        "Write `Fixes #12` there",
        'Revert "Fix #12"',
        "<details>Fixes #12</details>",
        "This does not fix #12.",
        "This doesn't fully resolve #12",
        "Partially fixes #12",
        "The bug was not introduced in #12.",
        "Was the bug introduced in #12?",
        "#12 0x00007f in main",
        "See step #12, pytorch#12, upstream PR #12 and https://example.test/a#12.",
        "Fixes #20",
    ],
)
def test_templates_quotes_code_and_negations_state_nothing(text):
    assert links(text) == []


def test_introduced_alone_blames_only_in_a_fix():
    assert links("This was introduced in #12.", title="Remove the helper") == [("mentions", "#12")]


def test_bare_number_of_a_copied_commit_is_another_repositorys():
    assert links("Fixes #12 and fixes acme/engine#13", hasForeignNumbers=True) == [("closes", "#13")]


def test_spacy_loads_only_for_a_text_that_needs_it():
    script = """
import sys
from extractors.enrich.links.from_text import with_links
from extractors.model.record import Evidence, Fact, Record
for title in ("Follow up on #12", "Fix #12"):
    assert with_links(Record("a", (Fact("title", title, Evidence("", "", "")),))).links
    print("spacy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "True"]
