import pytest

from kg.answers.parts.statistics import absence_factor


@pytest.mark.parametrize(
    ("contributions", "expected"), [([1000, 433, 343, 332, 202, 90, 42, 33], 2), ([2, 1, 1], 1), ([1, 1, 1], 2)]
)
def test_absence_factor_is_the_fewest_people_who_make_half(contributions, expected):
    assert absence_factor(contributions) == expected
