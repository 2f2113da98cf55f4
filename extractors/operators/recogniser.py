"""Find the operators that a text names."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from extractors.operators.catalogue import Catalogue, Operator, parts, words
from extractors.operators.learned_scorer import rescue
from extractors.operators.lexicon import Lexicon, Rule, Sense, Strength
from extractors.operators.project_names import ProjectNames
from extractors.operators.sentence import Candidate, Sentence

# The stock tokenizer keeps Chinese glued to Latin, and splits identifiers in the wrong places.
TOKEN = re.compile(r"[A-Za-z0-9_]+|算子|新增|添加|增加|支持|反向|单测|\S")
_WORD = re.compile(r"[A-Za-z0-9_]+|算子")
_LINE = re.compile(r"[^\n]{1,2000}")
_ADDRESS = re.compile(r"https?://\S+|(?<!\S)@[\w-]+")


class Mention(NamedTuple):
    start: int
    end: int
    name: str
    rule: Rule
    guessed: bool


class _Memo(dict[str, int]):
    """It is asked for every word of every text, and answers in a third of the time of `lru_cache`."""

    def __init__(self, function: Callable[[str], int]) -> None:
        self.function = function

    def __missing__(self, key: str) -> int:
        if len(self) > 200_000:
            self.clear()
        return self.setdefault(key, self.function(key)) if len(key) < 100 else self.function(key)


class Recogniser:
    def __init__(self, catalogue: Catalogue) -> None:
        self.lexicon = Lexicon(catalogue)
        self._promises = _Memo(self._promise)
        self._names = {each.name: _phrases_for(each) for each in catalogue.entries.values() if each.main}
        self._openings = {(phrase[0], phrase[1]) for phrases in self._names.values() for phrase in phrases}

    @cached_property
    def _match(self) -> Callable[[list[str]], list[tuple[str, int, int]]]:
        """spaCy takes a second to load, so it waits for a text in which a name of several words may start."""
        from spacy.matcher import PhraseMatcher
        from spacy.tokens import Doc
        from spacy.vocab import Vocab

        matcher = PhraseMatcher(vocab := Vocab())
        for name, phrases in self._names.items():
            matcher.add(name, [Doc(vocab, words=list(phrase)) for phrase in phrases])
        return lambda said: [(vocab.strings[key], first, stop) for key, first, stop in matcher(Doc(vocab, words=said))]

    def find(self, text: str, *, prose: bool = False, own: ProjectNames | None = None) -> Iterator[Mention]:
        """In `prose`, such as a description, an English word needs a cue: titles are terser."""
        if "@" in text or "://" in text:
            text = _ADDRESS.sub(lambda address: "\n" * len(address[0]), text)
        needed = Strength.SURE if prose else Strength.PLAIN
        has_own_names = bool(own and own.names and not prose)
        for line in _LINE.finditer(text):
            if has_own_names or max(map(self._promises.__getitem__, line[0].split()), default=0) >= needed:
                yield from self._find_in_line(line, prose, own)

    def _promise(self, chunk: str) -> int:
        """Most lines have no word that could lead to an operator, and need no closer look."""
        found = _WORD.findall(chunk)
        if not _promising_words().isdisjoint(map(str.lower, found)):
            return Strength.SURE
        return max((sense.strength for word in found for sense in self.lexicon.senses(word)), default=0)

    def _find_in_line(self, line: re.Match[str], prose: bool, own: ProjectNames | None) -> Iterator[Mention]:
        places = list(TOKEN.finditer(line[0]))
        sentence = Sentence(list(map(re.Match.group, places)), prose=prose)
        candidates = self.candidates(sentence)
        if own is not None:
            candidates = _with_own_names(candidates, sentence, own)
        accepted = sentence.accept(candidates)
        if not prose:
            accepted = sorted([*accepted, *rescue(sentence, candidates, accepted)], key=lambda each: each.first)
        for found in accepted:
            start, end = places[found.first].start(), places[found.stop - 1].end()
            name, _, rule, guessed = found.sense
            yield Mention(line.start() + start, line.start() + end, name, rule, guessed or rule is Rule.LEARNED)

    def candidates(self, sentence: Sentence) -> list[Candidate]:
        phrases = self._phrases(sentence.lower)
        candidates: list[Candidate] = []
        cued = not words("cues").isdisjoint(sentence.lower) or "aten" in sentence.lower or "," in sentence.lower
        taken = 0
        for at, token in enumerate(sentence.tokens):
            if at < taken:
                continue
            if at in phrases:
                candidates.append(phrases[at])
                taken = phrases[at].stop
                # A modifier makes a variant of the name after it, and work on the variant is about both.
                plain = phrases.get(at + 1)
                if plain and plain.stop == taken and sentence.lower[at] in words("modifiers"):
                    candidates.append(phrases[at]._replace(sense=plain.sense))
            elif sentence.lower[at - 1] == "/" and (shorthand := self._shorthand(sentence, at, candidates)):
                candidates.append(Candidate(at, at + 1, shorthand))
            elif cued or self._promises[token]:
                senses = self.lexicon.senses(token)
                candidates += [Candidate(at, at + 1, sense) for sense in senses if sense.strength or cued]
        return candidates

    def _phrases(self, lower: list[str]) -> dict[int, Candidate]:
        """Names of several words, such as "instance norm" or "one-hot": the longest at each place."""
        if self._openings.isdisjoint(pairwise([word for word in lower if word != "-"])):
            return {}
        kept = [at for at, word in enumerate(lower) if word != "-"]
        phrases = {}
        for name, first, stop in sorted(self._match([lower[at] for at in kept]), key=lambda match: match[2]):
            said = [lower[at] for at in kept[first:stop]]
            sure = any(
                word in words("technical") or ((known := self.lexicon.listed(word)) and known.strength == Strength.SURE)
                for word in said
            )
            sense = Sense(name, Strength.SURE if sure else Strength.PLAIN, Rule.PHRASE)
            phrases[kept[first]] = Candidate(kept[first], kept[stop - 1] + 1, sense)
        return phrases

    def _shorthand(self, sentence: Sentence, at: int, earlier: list[Candidate]) -> Sense | None:
        """The "min" of "reduce_max/min", or the "3d" of "conv2d/3d"."""
        if not earlier or earlier[-1].stop != at - 1:
            return None
        whole = earlier[-1].sense
        if whole.strength < Strength.SURE:
            return None
        stem = parts(whole.name)
        if len(stem) == 1:  # Some framework may spell "argmax" with its parts.
            operator = self.lexicon.catalogue.get(whole.name)
            stem = max(map(parts, operator.spellings), key=len, default=stem) if operator else stem
        for size in range(len(stem) - 1, 0, -1):
            if sense := self.lexicon.listed("".join(stem[:size]) + sentence.lower[at], Rule.SHORTHAND):
                return sense
        return None


def _with_own_names(candidates: list[Candidate], sentence: Sentence, own: ProjectNames) -> list[Candidate]:
    weighed = [(candidate, own.weigh(candidate.sense)) for candidate in candidates]
    kept = [candidate._replace(sense=sense) for candidate, sense in weighed if sense]
    taken = {at for candidate in kept for at in range(candidate.first, candidate.stop)}
    for at, token in enumerate(sentence.tokens):
        if at not in taken and token.lower() not in words("never") and (sense := own.sense_of(token)):
            kept.append(Candidate(at, at + 1, sense))
    return sorted(kept, key=lambda candidate: candidate.first)


def _phrases_for(operator: Operator) -> list[tuple[str, ...]]:
    spellings = {tuple(parts(spelling)) for spelling in (operator.name, *operator.spellings)}
    spellings.add(tuple(filter(None, operator.name.split("_"))))
    return [
        said
        for said in spellings
        if len(said) > 1 and said[0] not in words("never_first") and said[-1] not in words("never_last")
    ]


@cache
def _promising_words() -> frozenset[str]:
    namespaces = words("namespaces") - words("common_namespaces")
    return words("cues") | words("technical") | words("soft_cues") | namespaces


@lru_cache(maxsize=2)
def recogniser(catalogue: Catalogue) -> Recogniser:
    return Recogniser(catalogue)
