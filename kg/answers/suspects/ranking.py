"""Score the changes of a range: a weighted sum of what each shares with the report, its size and its place."""

from collections import Counter
from math import log, log1p, sqrt
from typing import NamedTuple

from extractors.model.file_roles import FileRole, role_of
from kg.answers.suspects.matches import Match, Spot

WEIGHTS = {
    Spot.TITLE: 1.0,
    Spot.PATHS: 0.7,
    Spot.DEFINITIONS: 0.5,
    Spot.CODE: 0.7,
    Spot.OTHER_LINES: 0.3,
    Spot.DESCRIPTION: 0.3,
    "named files": 3.0,
    "named definitions": 1.5,
    "helpers": 1.5,
    "size": 0.2,
    "age": -0.6,
}


class Suspect(NamedTuple):
    match: Match
    score: float
    later_changes: int
    """How many changes of the range came after it."""


class Ranking:
    """Rarity is counted within the range, so nothing outside it bears on a score."""

    def __init__(self, matches: list[Match]) -> None:
        self._matches = matches
        counts = Counter(term for match in matches for term in set().union(*match.terms.values()))
        self.rarity = {term: log((len(matches) + 1) / (count + 0.5)) for term, count in counts.items()}
        self._length = sqrt(sum(self.rarity.values())) or 1

    def suspects(self) -> list[Suspect]:
        """The likeliest first."""
        scored = []
        for position, match in enumerate(self._matches):
            score = sum(WEIGHTS[name] * value for name, value in self.features(match, position).items())
            scored.append(Suspect(match, round(score, 6), position))
        return sorted(scored, key=lambda suspect: (-suspect.score, suspect.later_changes))

    def features(self, match: Match, position: int) -> dict[str, float]:
        features: dict[str, float] = {
            spot: sum(self.rarity[term] for term in terms) / self._length for spot, terms in match.terms.items()
        }
        features["named files"] = bool(match.named_files)
        features["named definitions"] = bool(match.named_definitions)
        features["helpers"] = bool(match.helpers)
        features["size"] = log1p(lines_of_code(match))
        features["age"] = log(position + 2)
        return features


def lines_of_code(match: Match) -> int:
    return sum(file.lines for file in match.candidate.files if role_of(file.path) is FileRole.PRODUCT)
