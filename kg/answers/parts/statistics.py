"""The measures that several answers use."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

MIN_CASES_TO_CONCLUDE = 10
"""With fewer cases than this, a median or a share says little."""


def absence_factor(contributions: Iterable[int]) -> int:
    """CHAOSS's contributor absence factor: the fewest people who make half the contributions."""
    counts = sorted(contributions, reverse=True)
    return next(size for size in range(len(counts) + 1) if 2 * sum(counts[:size]) >= sum(counts))


def core_contributors(people: Counter[str]) -> list[str]:
    """The fewest people who together make half the contributions, the busiest first."""
    busiest_first = sorted(people, key=lambda who: (-people[who], who))
    return busiest_first[: absence_factor(people.values())]


def percentile(values: Sequence[float], share: float) -> float:
    """The value that `share` of the values do not exceed. It goes by nearest rank, so it is one that occurred."""
    return sorted(values)[math.ceil(share * len(values)) - 1]


def quarter_of(day: str) -> str:
    """The quarter of an ISO day or instant: "2022-05-17" is in "2022 Q2"."""
    year, month = day[:4], int(day[5:7])
    return f"{year} Q{(month + 2) // 3}"
