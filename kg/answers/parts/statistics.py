"""The measures that several answers use."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate

MIN_CASES_TO_CONCLUDE = 10
"""With fewer cases than this, a median or a share says little."""


def absence_factor(contributions: Iterable[int]) -> int:
    """CHAOSS's contributor absence factor: the fewest people who make half the contributions."""
    totals = [0, *accumulate(sorted(contributions, reverse=True))]
    return bisect_left(totals, totals[-1] / 2)


def core_contributors(people: Counter[str]) -> list[str]:
    """The fewest people who together make half the contributions, the busiest first."""
    return commonest_first(people)[: absence_factor(people.values())]


def commonest_first(counts: Counter[str]) -> list[str]:
    """Ties are in the order of the alphabet."""
    return sorted(sorted(counts), key=counts.__getitem__, reverse=True)


def percentile(values: Sequence[float], share: float) -> float:
    """The value that `share` of the values do not exceed. It goes by nearest rank, so it is one that occurred."""
    return sorted(values)[math.ceil(share * len(values)) - 1]


@lru_cache(maxsize=2**13)
def quarter_of(day: str) -> str:
    """The quarter of an ISO day or instant: "2022-05-17" is in "2022 Q2"."""
    year, month = day[:4], int(day[5:7])
    return f"{year} Q{(month + 2) // 3}"
