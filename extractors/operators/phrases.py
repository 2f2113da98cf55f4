"""Find operators' names of several words, such as "instance norm" or "one-hot", with spaCy's PhraseMatcher."""

from functools import cached_property
from itertools import pairwise

from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc
from spacy.vocab import Vocab

from extractors.operators.catalogue import Catalogue, Operator, parts, words
from extractors.operators.lexicon import Rule, Sense, Strength, lexicon_of
from extractors.operators.sentence import Candidate


class PhraseFinder:
    """The names of several words in the catalogue's main lists, on the vocabulary of one pipeline."""

    def __init__(self, vocab: Vocab, catalogue: Catalogue) -> None:
        self._vocab = vocab
        self._catalogue = catalogue
        self._phrases = {each.name: _phrases_for(each) for each in catalogue.entries.values() if each.main}
        self._first_pairs = {(phrase[0], phrase[1]) for phrases in self._phrases.values() for phrase in phrases}

    @cached_property
    def _matcher(self) -> PhraseMatcher:
        matcher = PhraseMatcher(self._vocab)
        for name, phrases in self._phrases.items():
            matcher.add(name, [Doc(self._vocab, words=list(phrase)) for phrase in phrases])
        return matcher

    def find(self, lower: list[str]) -> dict[int, Candidate]:
        """The longest phrase that starts at each of these lower-case tokens, by that token's position."""
        # The matcher cannot skip a token, so it is given a Doc without the hyphens.
        unhyphenated = [word for word in lower if word != "-"]
        if self._first_pairs.isdisjoint(pairwise(unhyphenated)):
            return {}
        positions = [at for at, word in enumerate(lower) if word != "-"]
        matches = self._matcher(Doc(self._vocab, words=unhyphenated))
        found = {}
        for name_id, first, stop in sorted(matches, key=lambda match: match[2]):
            is_sure = any(map(self._is_technical, unhyphenated[first:stop]))
            sense = Sense(self._vocab.strings[name_id], Strength.SURE if is_sure else Strength.PLAIN, Rule.PHRASE)
            found[positions[first]] = Candidate(positions[first], positions[stop - 1] + 1, sense)
        return found

    def _is_technical(self, word: str) -> bool:
        if word in words("technical"):
            return True
        sense = lexicon_of(self._catalogue).listed(word)
        return sense is not None and sense.strength == Strength.SURE


def _phrases_for(operator: Operator) -> list[tuple[str, ...]]:
    """The spellings of an operator as several words: ("batch", "norm") for `batch_norm` and `BatchNorm`."""
    spellings = {tuple(parts(spelling)) for spelling in (operator.name, *operator.spellings)}
    spellings.add(tuple(filter(None, operator.name.split("_"))))
    return [
        phrase
        for phrase in spellings
        if len(phrase) > 1 and phrase[0] not in words("never_first") and phrase[-1] not in words("never_last")
    ]
