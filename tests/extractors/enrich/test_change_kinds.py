import pytest

from extractors.enrich.change_kinds import change_kinds
from extractors.model.record import Evidence, Fact, Record

EDITS_CONV = {"changedOperator": "conv2d"}
PORTS_CONV = EDITS_CONV | {"newFiles": 1, "newDefinitions": 2, "linesRemoved": 0}
ADDS_CONV = PORTS_CONV | {"addsOperator": "conv2d"}


def kind_facts(title, fields):
    """The kinds of a change that adds 40 lines of the product and removes 25, unless `fields` say otherwise."""
    fields = {"title": title, "file": "src/conv.cc", "filesRead": 1, "linesAdded": 40, "linesRemoved": 25} | fields
    facts = tuple(Fact(field, value, Evidence(field, str(value), "test")) for field, value in fields.items())
    return list(change_kinds(Record("test", facts)))


@pytest.mark.parametrize(
    ("title", "fields", "expected"),
    [
        ("Add a fast path for small inputs", {}, "optimised"),
        ("Add a NEON conv2d", EDITS_CONV, "optimised"),
        ("Add a NEON conv2d", PORTS_CONV, "added"),
        ("Add a NEON conv2d", PORTS_CONV | {"description": "It is faster than the plain one."}, "optimised"),
        ("Add an optimized conv2d", ADDS_CONV, "added"),
        ("Add a 1x1 conv2d kernel", EDITS_CONV | {"description": "This gives a speed-up."}, "optimised"),
        ("Add a 1x1 conv2d kernel", EDITS_CONV | {"description": "- [ ] Performance improvement"}, "added"),
        ("Add a 1x1 conv2d kernel", EDITS_CONV | {"label": "performance"}, "optimised"),
        ("Add dilation to conv2d", EDITS_CONV, "added"),
        ("Add a performance report", {}, "added"),
        ("Improve conv2d", EDITS_CONV, "optimised"),
        ("Improve the accuracy of conv2d", EDITS_CONV, ""),
        ("Split the winograd conv2d", EDITS_CONV, "refactored"),
        ("Fix the fast path of conv2d", EDITS_CONV, "fixed"),
        ("Add relu, optimize conv2d", EDITS_CONV, "added optimised"),
        ("Remove the fast path", {"linesAdded": 0, "newDefinitions": -1}, "removed"),
    ],
)
def test_signs_of_speed_are_weighed(title, fields, expected):
    assert [fact.value for fact in kind_facts(title, fields)] == expected.split()


@pytest.mark.parametrize(
    ("title", "fields", "expected"),
    [
        ("Switch to fp32 sums", {"description": "Half precision gave wrong results."}, "fixed"),
        ("Switch to fp32 sums", {"description": "* first try\n* fix a bug"}, "refactored"),
        ("Arm backend: Enable int16", {}, "added"),
        ("Quantized conv2d", {"newDefinitions": 4}, "added"),
        ("Quantized conv2d", {}, ""),
    ],
)
def test_title_without_a_plain_verb_is_judged_by_the_rest(title, fields, expected):
    assert [fact.value for fact in kind_facts(title, fields)] == expected.split()


def test_evidence_quotes_the_claim_and_gives_every_reason():
    (fact,) = kind_facts("Add a 1x1 kernel", EDITS_CONV | {"description": "A long story. It is faster now."})
    assert (fact.evidence.place, fact.evidence.quote, fact.evidence.inferred) == ("description", "faster", True)
    assert fact.evidence.rule == "the description claims a gain in speed, and it edits an operator's existing code"
