import pytest

from extractors.enrich.title_verbs import clauses


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Add relu op and tests", "added"),
        ("Add unit tests for relu", "tested"),
        ("[BugFix] Wrong shapes in relu", "fixed"),
        ("fix(io): support long names, test=develop", "fixed"),
        ("Fix a typo", "documented"),
        ("[Docs] Add a guide", "documented"),
        ('Revert "Fix relu"', "reverted"),
        ("优化 softmax 性能", "optimised"),
        ("Refactor relu, remove gelu", "refactored removed"),
        ("Relu bug fix", "fixed"),
        ("Update relu", ""),
        ("Do not revert it yet", ""),
        ("Make the passes easier to move around", ""),
    ],
)
def test_kind_of_change(title, expected):
    assert [kind for kind, _ in clauses(title)] == expected.split()
