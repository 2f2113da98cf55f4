"""Weigh the words that the rules leave undecided, with weights learned from which operators real diffs changed."""

from functools import cache
from math import exp

from extractors.data_files import data_path, load_list
from extractors.operators.catalogue import words
from extractors.operators.lexicon import Rule, Strength
from extractors.operators.sentence import Candidate, Sentence

WEIGHTS_FILE = "operators/weights.tsv"
_MIN_LIKELIHOOD = 0.58
"""Diffs miss some operators that titles name, so about five in six of the words above this are right."""

_WORD_CLASSES = ("cues", "soft_cues", "introducers", "leaders", "followers", "frameworks", "backends", "joins")


def undecided(sentence: Sentence, candidates: list[Candidate], accepted: list[Candidate]) -> list[Candidate]:
    """Listed names that the rules neither accept nor rule out."""
    return [
        candidate
        for candidate in candidates
        if candidate not in accepted
        and not candidate.sense.guessed
        and candidate.sense.strength > Strength.UNKNOWN
        and candidate.sense.name not in words("vague") | words("small")
        and not sentence.is_ruled_out(candidate)
    ]


def features(sentence: Sentence, candidate: Candidate, accepted: list[Candidate]) -> list[str]:
    """The names of the features that a candidate has, such as `before:fix` and `strength:LIKELY`."""
    first, stop, sense = candidate
    before, after = sentence.before(first), sentence.after(stop)
    neighbours = {
        "before": before,
        "after": after,
        "before2": sentence.before(first, 2),
        "after2": sentence.after(stop, 2),
    }
    found = ["always", f"name:{sense.name}", f"strength:{sense.strength.name}", f"rule:{sense.rule.name}"]
    for side, word in neighbours.items():
        found.append(f"{side}:{_escaped(word)}")
        found += [f"{side} in:{name}" for name in _WORD_CLASSES if word in words(name)]
    is_capital = sentence.tokens[first][0].isupper()
    found.append(f"capital:{is_capital}, opens:{before in ('', ']', ':')}")
    found.append(f"words:{min(sum(word.isalpha() for word in sentence.lower) // 2, 6)}")
    if any(other.stop in range(first - 2, first + 1) or other.first in range(stop, stop + 3) for other in accepted):
        found.append("beside an operator")
    others = set(sentence.lower[:first] + sentence.lower[stop:])
    found += [f"with:{name}" for name in _WORD_CLASSES if others & words(name)]
    found += [f"with:{name}" for name in ("compiler_tags", "topics") if others & words(name)]
    return found


def _escaped(word: str) -> str:
    """A word as it can stand in the file of weights, where `#` starts a comment."""
    return "hash sign" if word == "#" else word


def likelihood(candidate_features: list[str], weights: dict[str, float]) -> float:
    """The probability that a logistic regression gives for these features."""
    return 1 / (1 + exp(-sum(weights.get(feature, 0) for feature in candidate_features)))


def accept_undecided(sentence: Sentence, candidates: list[Candidate], accepted: list[Candidate]) -> list[Candidate]:
    """The undecided candidates that the learned weights take for operators."""
    return [
        candidate._replace(sense=candidate.sense._replace(rule=Rule.LEARNED))
        for candidate in undecided(sentence, candidates, accepted)
        if likelihood(features(sentence, candidate, accepted), _weights()) >= _MIN_LIKELIHOOD
    ]


@cache
def _weights() -> dict[str, float]:
    rows = (line.partition("\t") for line in load_list(data_path(WEIGHTS_FILE)))
    return {feature: float(weight) for weight, _, feature in rows}
