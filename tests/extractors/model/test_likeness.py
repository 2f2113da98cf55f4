import pytest

from extractors.model.likeness import Likeness, likeness


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Ines Varga", "Varga, Inés", Likeness.ALIKE),
        ("Chris Lund", "Christopher J. Lund", Likeness.ALIKE),
        ("Ines Varga", "ivarga", Likeness.ALIKE),
        ("Ines Varga", "Ines Haddadi", Likeness.RELATED),
        ("Ines Varga", "Omar Haddadi", Likeness.DIFFERENT),
        ("Ines Varga", "quill-42", Likeness.UNKNOWN),
        ("Ines Varga", "李 小龙", Likeness.UNKNOWN),
    ],
)
def test_likeness_goes_by_the_words_of_both(one, other, expected):
    assert likeness(one, other) is likeness(other, one) is expected
