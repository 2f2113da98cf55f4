"""List the tokens of a sentence that could be operators, before their neighbours are considered."""

from extractors.operators.catalogue import parts, words
from extractors.operators.lexicon import Lexicon, Rule, Sense, Strength
from extractors.operators.project_names import ProjectNames
from extractors.operators.sentence import Candidate, Sentence


def find_candidates(sentence: Sentence, phrases: dict[int, Candidate], lexicon: Lexicon) -> list[Candidate]:
    """The given phrases, and each sense of the other tokens, in their order. An unknown word needs a cue."""
    lower = sentence.lower
    has_cue = not words("cues").isdisjoint(lower) or "aten" in lower or "," in lower
    candidates: list[Candidate] = []
    phrase_stop = 0
    for at, token in enumerate(sentence.tokens):
        if at < phrase_stop:
            continue
        if at in phrases:
            candidates.append(phrases[at])
            phrase_stop = phrases[at].stop
            # A modifier makes a variant of the name after it, and work on the variant is about both.
            unmodified = phrases.get(at + 1)
            if unmodified and unmodified.stop == phrase_stop and lower[at] in words("modifiers"):
                candidates.append(phrases[at]._replace(sense=unmodified.sense))
        elif lower[at - 1] == "/" and (shorthand := _shorthand(sentence, at, candidates, lexicon)):
            candidates.append(Candidate(at, at + 1, shorthand))
        else:
            for sense in lexicon.senses(token):
                if has_cue or sense.strength > Strength.UNKNOWN:
                    candidates.append(Candidate(at, at + 1, sense))
    return candidates


def _shorthand(sentence: Sentence, at: int, earlier: list[Candidate], lexicon: Lexicon) -> Sense | None:
    """The operator that a token after a slash stands for: `reduce_min` for the "min" of "reduce_max/min"."""
    if not earlier or earlier[-1].stop != at - 1:
        return None
    whole = earlier[-1].sense
    if whole.strength < Strength.SURE:
        return None
    stem = parts(whole.name)
    if len(stem) == 1 and (operator := lexicon.catalogue.get(whole.name)):
        stem = max(map(parts, operator.spellings), key=len, default=stem)  # Some framework spells "argmax" in parts.
    for size in range(len(stem) - 1, 0, -1):
        if sense := lexicon.listed("".join(stem[:size]) + sentence.lower[at], Rule.SHORTHAND):
            return sense
    return None


def with_project_names(candidates: list[Candidate], sentence: Sentence, project: ProjectNames) -> list[Candidate]:
    """The candidates as the project's code weighs them, and the project's own names among the other tokens."""
    kept = []
    for candidate in candidates:
        if sense := project.weigh(candidate.sense):
            kept.append(candidate._replace(sense=sense))
    taken = {at for candidate in kept for at in range(candidate.first, candidate.stop)}
    for at, token in enumerate(sentence.tokens):
        if at not in taken and token.lower() not in words("never") and (sense := project.sense_of(token)):
            kept.append(Candidate(at, at + 1, sense))
    return sorted(kept, key=lambda candidate: candidate.first)
