"""Score the changes of a range: a weighted sum of what each shares with the report, its size and its place."""

from collections import Counter
from collections.abc import Iterable
from math import exp, log, log1p, sqrt
from statistics import fmean
from typing import NamedTuple

from extractors.model.file_roles import FileRole, role_of
from kg.answers.suspects.matches import Match, Spot

# docs/accuracy.md says how these were chosen. One point makes a change about e times as likely.
_SPOT_WEIGHTS = {
    Spot.TITLE: 0.3,
    Spot.PATHS: 1.3,
    Spot.DEFINITIONS: 1.0,
    Spot.CODE: 0.8,
    Spot.OTHER_LINES: 0.5,
    Spot.DESCRIPTION: 0.3,
}
_ANY_SPOT = 0.7
_RAREST_TERM = 0.25
_NAMED_FILE = 1.0
_EDITED_FRAME = 1.5
_HELPER_IN_SAME_FILE = 0.6
_HELPER_ELSEWHERE = 0.15
_HELPER_OF_A_FRAME = 0.6
_FILE_OF_NAMED_CODE = 0.1
_SIZE = 0.2
_ONLY_DOCS = -0.7
_AGE = -0.8


class Suspect(NamedTuple):
    match: Match
    score: float
    later_changes: int
    """How many changes of the range came after it."""


class Ranking:
    """Whatever few changes have counts for more. That is counted within the range, so nothing outside bears on it."""

    def __init__(self, matches: list[Match]) -> None:
        self._matches = matches
        self.rarity = self._rarities(match.all_terms for match in matches)
        """Of each term."""
        self._code_rarity = self._rarities(_code_signs(match) for match in matches)
        self._report_length = sqrt(sum(sorted(self.rarity.values()))) or 1
        self._usual_breadth = fmean(map(_breadth, matches)) if matches else 1

    def _rarities(self, groups: Iterable[Iterable[str]]) -> dict[str, float]:
        counts = Counter(each for group in groups for each in group)
        return {each: log((len(self._matches) + 1) / (count + 0.5)) for each, count in counts.items()}

    def suspects(self) -> list[Suspect]:
        """The likeliest first."""
        scored = []
        for later, match in enumerate(self._matches):
            score = self._word_score(match) + self._code_score(match) + self._prior(match, later)
            scored.append(Suspect(match, round(score, 6), later))  # A sum over a set may differ in its last digit.
        return sorted(scored, key=lambda suspect: (-suspect.score, suspect.later_changes))

    def _word_score(self, match: Match) -> float:
        # A broad change gets more draws at each term, so it is less of a surprise that it has one.
        draws = _breadth(match) / self._usual_breadth
        surprise = {term: -log(1 - (1 - exp(-self.rarity[term])) ** draws) for term in match.all_terms}
        total = _ANY_SPOT * sum(surprise.values())
        for spot, terms in match.terms.items():
            total += _SPOT_WEIGHTS[spot] * sum(surprise[term] for term in terms)
        return total / self._report_length + _RAREST_TERM * max(surprise.values(), default=0)

    def _code_score(self, match: Match) -> float:
        """Only the best sign counts, or a sweep over all the files would always win."""
        return max((weight * self._code_rarity[sign] for sign, weight in _code_signs(match).items()), default=0)

    def _prior(self, match: Match, later: int) -> float:
        files = match.candidate.files
        score = _SIZE * log1p(sum(file.lines for file in files))
        if files and all(role_of(file.path) is FileRole.DOCS for file in files):
            score += _ONLY_DOCS
        # In a long range, such as a release's, the very last changes are hardly likelier than those before them.
        return score + _AGE * log(later + 2 + len(self._matches) / 100)


def _breadth(match: Match) -> float:
    return sqrt(1 + match.name_count)


def _code_signs(match: Match) -> dict[str, float]:
    """Each way in which a change reaches the code that the report names, with its weight."""
    signs = {f"file of {lead.name}": _FILE_OF_NAMED_CODE for lead in match.lead_files.values()}
    signs |= {f"place {place}": _NAMED_FILE for place in match.named_files.values()}
    signs |= {f"frame {name}": _EDITED_FRAME for name in match.edited_frames}
    for helper in match.helpers:
        if helper.lead.is_frame:
            signs[f"helper of the frame {helper.lead.name}"] = _HELPER_OF_A_FRAME
        elif helper.path == helper.lead.path:
            signs[f"helper beside {helper.lead.name}"] = _HELPER_IN_SAME_FILE
        else:
            signs[f"helper of {helper.lead.name}"] = _HELPER_ELSEWHERE
    return signs
