"""The measures that several answers use."""

import math
from collections import Counter
from collections.abc import Iterable

FEWEST_CASES = 10
"""Cases below which a median or a share says little."""


def absence_factor(contributions: Iterable[int]) -> int:
    """CHAOSS's measure: the fewest people who make half the contributions."""
    counts = sorted(contributions, reverse=True)
    return next(size for size in range(len(counts) + 1) if 2 * sum(counts[:size]) >= sum(counts))


def core_of(people: Counter[str]) -> list[str]:
    """Those people, the busiest first."""
    return sorted(people, key=lambda who: (-people[who], who))[: absence_factor(people.values())]


def percentile(values: list[float], share: float) -> float:
    """The nearest rank, so that it is a value that occurred."""
    return sorted(values)[math.ceil(share * len(values)) - 1]
