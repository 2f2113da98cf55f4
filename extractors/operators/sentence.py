"""Decide from its neighbours whether a word that could be an operator is one."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from extractors.operators.catalogue import words
from extractors.operators.lexicon import Rule, Sense, Strength

_QUOTES = {"`", "'", '"', "“", "”"}
_CLAUSE_STARTS = {"", "]", "】", ":", ")", "*", "-", ",", ";", ".", "and"}
_ADJECTIVE = re.compile(r".*(?:ed|ing|al|ive|able|ible|ful|ous|ary|ic|wise|less|y|ize|s)")


class Candidate(NamedTuple):
    """The tokens from `first` up to `stop`, and the operator that they may name."""

    first: int
    stop: int
    sense: Sense


class Sentence:
    """A title, or a line of prose. In prose an English word needs a cue, since titles are terser."""

    def __init__(self, tokens: list[str], *, prose: bool) -> None:
        self.tokens, self.prose = tokens, prose
        self.lower = list(map(str.lower, tokens))
        tags = {word for before, word in pairwise(self.lower) if before == "["} if "[" in tokens else set()
        self._about_compiler = bool(tags & words("compiler_tags")) and not tags & words("frameworks")

    def accept(self, candidates: list[Candidate]) -> list[Candidate]:
        """The candidates that are operators: by themselves, by a cue such as "op", or as members of a list."""
        accepted = []
        for group in self._lists([candidate for candidate in candidates if not self.is_ruled_out(candidate)]):
            cued = self._is_cued(group)
            alone = [self._stands_alone(candidate) for candidate in group]
            for candidate, sure in zip(group, alone, strict=True):
                by_cue = cued and self._takes_cue(candidate, group)
                if sure or by_cue or self._joins_list(candidate, group, any(alone)):
                    accepted.append(candidate)
        return accepted

    def before(self, at: int, step: int = 1) -> str:
        """The lower-case token `step` places before position `at`, or "". Quotation marks are skipped."""
        return _nth_word(reversed(self.lower[max(0, at - 8) : at]), step)

    def after(self, at: int, step: int = 1) -> str:
        """The lower-case token at position `at`, or a later one for a larger `step`. Quotation marks are skipped."""
        return _nth_word(self.lower[at : at + 8], step)

    def is_ruled_out(self, candidate: Candidate) -> bool:
        """Whether the context shows that a candidate is no operator, whatever else speaks for it."""
        first, stop, sense = candidate
        word, after = self.lower[first], self.after(stop)
        scalar = sense.strength < Strength.USUAL or sense.name in words("general")
        if self._about_compiler and scalar:
            return True
        if stop > first + 1 and after in words("spoiled") - {"mode", "size"}:
            return True
        if self.prose and sense.guessed and sense.rule is not Rule.MISTYPED and after not in words("cues"):
            return True  # Prose is full of the names of tests and helpers, which look like new operators.
        if sense.guessed and after in ("pass", "passes"):
            return True
        if self.before(first) == "." and self.before(first, 2) in words("scalar_namespaces"):
            return True
        if self.prose and word in words("small") and not self._namespace(first) and not self._is_quoted(first, stop):
            return True
        if self._namespace(first):
            return word in words("namespaces") and after == "."
        if (after, self.after(stop, 2)) == (":", ":") or (after == "=" and self.after(stop, 2) != ">"):
            return True  # "std::vector", or an attribute: "pad=0".
        if word in words("joins"):
            return not self._is_marked(first, stop)
        return stop == first + 1 and word in words("verbs") and self._is_verb(first, stop)

    def _is_verb(self, first: int, stop: int) -> bool:
        before, after = self.before(first), self.after(stop)
        if after in words("objects") or before in words("auxiliaries"):
            return not self._is_quoted(first, stop)
        # "Add op" and "split kernels" start with a verb, unlike "Split op fix" and "support add op".
        cued = after in words("cues") and self.lower[first] != "add"
        sure = self.lower[first] not in words("usual") | words("likely") | words("plain")
        return (
            before in _CLAUSE_STARTS
            and after[:1].isalnum()
            and after not in words("joins")
            and not (cued or sure or self._closes_list(first, stop))
        )

    def _closes_list(self, first: int, stop: int) -> bool:
        """Whether a possible verb ends a list, as "add" does in "mul and add ops" but not in "mul and add tests"."""
        after = self.after(stop)
        if self.before(first) in (",", "and") and after in words("cues") and not self.after(stop, 2).isalnum():
            return True
        if self.lower[first] == "add" or self.before(first) == "":
            return False
        return after in words("followers") | words("soft_cues")

    def _lists(self, candidates: list[Candidate]) -> list[list[Candidate]]:
        """Group candidates into lists such as "abs, neg and relu", whose members vouch for each other.

        Some people leave the commas out.
        """
        groups: list[list[Candidate]] = []
        for candidate in candidates:
            last = groups[-1][-1] if groups else None
            between = set(self.lower[last.stop : candidate.first]) - _QUOTES if last else {""}
            strong = last and min(last.sense.strength, candidate.sense.strength) >= Strength.USUAL
            if between <= words("joins") and (between or strong):
                groups[-1].append(candidate)
            else:
                groups.append([candidate])
        return groups

    def _is_cued(self, group: list[Candidate]) -> bool:
        """Whether a cue such as "op" stands at either end of a list."""
        first, stop = group[0].first, group[-1].stop
        if self.after(stop) in words("cues") or (self.before(first), self.after(stop)) == ("新增", "api"):
            return True
        if len(group) > 1 and self._has_soft_cue(stop) and not self.prose:
            return any(member.sense.strength >= Strength.LIKELY for member in group)
        before = self.before(first, 2) if self.before(first) in (":", "：", "for") else self.before(first)
        closed = self._ends_phrase(stop) or len(group) > 1
        taken = self.before(first, 2) not in words("introducers") | words("no_names") | _CLAUSE_STARTS  # "mul op foo"
        if taken and group[0].sense.strength == Strength.UNKNOWN:
            return False
        return (
            before in words("cues")
            and closed
            and (self.before(first) != "for" or group[0].sense.strength > Strength.PLAIN)
        )

    def _ends_phrase(self, stop: int) -> bool:
        """Whether a name ends its phrase: punctuation, Chinese, a word such as "bug" or nothing follows it."""
        after = self.after(stop)
        return after in words("followers") or not (after.isalnum() and after.isascii())

    def _stands_alone(self, candidate: Candidate) -> bool:
        """Whether a candidate is an operator without the help of "op" or of a list."""
        first, stop, (_, strength, _, _) = candidate
        before, after = self.before(first), self.after(stop)
        if strength == Strength.SURE:
            return True
        if namespace := self._namespace(first):
            return strength > Strength.UNKNOWN or namespace in ("aten", "prims")
        if (
            strength == Strength.UNKNOWN
            or before in (".", "-")
            or (after == "-" and not self.after(stop, 2).isdecimal())  # "Resize-13" is a version.
            or before in words("spoilers")
            or after in words("spoiled")
        ):
            return False
        if strength == Strength.PLAIN:
            return not self.prose and self._has_strong_context(candidate)
        return self._has_soft_cue(stop) or (not self.prose and self._is_noun(candidate))

    def _has_soft_cue(self, stop: int) -> bool:
        return self.after(stop, 2 if self.after(stop) in words("backends") else 1) in words("soft_cues")

    def _has_strong_context(self, candidate: Candidate) -> bool:
        """Whether a title gives enough context for a plain word, or for a new name with a known one inside."""
        first, stop, sense = candidate
        before, after = self.before(first), self.after(stop)
        closed, cued = self._ends_phrase(stop), self._has_soft_cue(stop)
        if before in words("frameworks") and closed and after not in words("small"):
            return True  # "support onnx range"
        if sense.guessed or stop > first + 1:
            led = before in words("leaders") and before not in words("weak_leaders")
            return cued or (led and closed)
        if self._is_vague(first):
            return cued and self._is_marked(first, stop)
        if after == "shape" and self.after(stop, 2).startswith("infer"):
            return True
        if self._is_marked_object(first, stop) or (before in words("introducers") and after == "support"):
            return True
        has_capital = self.tokens[first].istitle()
        if has_capital and self._is_quoted(first, stop):
            return True
        if self.lower[first] in words("keywords"):
            return cued and has_capital
        return cued

    def _is_vague(self, at: int) -> bool:
        word, before = self.lower[at], self.before(at)
        if word == "add":  # It is the verb, unless another one leads up to it.
            return before not in words("introducers") and before not in ("fix", "for")
        return word in words("vague") or (word in words("small") and word not in words("keywords"))

    def _is_marked_object(self, first: int, stop: int) -> bool:
        """Whether a verb's object has a capital or quotes, as in "fix Range" or "support `range` inputs"."""
        before = self.before(first)
        if before not in words("leaders") or not self._is_marked(first, stop):
            return False
        return self._ends_phrase(stop) or before in words("introducers")

    def _is_noun(self, candidate: Candidate) -> bool:
        """Whether a usual or likely name stands in a title as a noun, as in "fix slice"."""
        first, stop, sense = candidate
        before, after = self.before(first), self.after(stop)
        if self._is_marked(first, stop) or (before, after) == ("[", "]"):
            return True
        led = before in words("leaders") | words("frameworks") or not before.isascii()
        opens = before in _CLAUSE_STARTS and after in words("followers") - words("small")
        if sense.strength == Strength.USUAL:
            return led or opens or self._ends_phrase(stop)
        return opens or (led and self._ends_phrase(stop))

    def _takes_cue(self, candidate: Candidate, group: list[Candidate]) -> bool:
        """Whether the cue beside a list makes this member an operator."""
        first, stop, sense = candidate
        word, before = self.lower[first], self.before(first)
        if self.after(stop) == "-":
            return False
        if sense.strength > Strength.UNKNOWN:
            return word not in words("small") or len(group) > 1 or self._is_marked(first, stop)
        introduced = self._is_introduced(group)
        if sense.name != word or not word.isalpha():  # It has the shape of an identifier.
            cue_follows = self.after(group[-1].stop) in words("cues")
            lone_name_before_plural = len(group) == 1 and self.after(stop) in ("ops", "operators")
            return introduced or (cue_follows and not lone_name_before_plural)
        return introduced and not (self.prose or _ADJECTIVE.fullmatch(word) or len(word) < 3 or before == "-")

    def _joins_list(self, candidate: Candidate, group: list[Candidate], vouched: bool) -> bool:
        """Whether a candidate is an operator because of its list. `vouched` says that some member stands alone."""
        first, stop, sense = candidate
        if len(group) == 1 or "-" in (self.before(first), self.after(stop)):
            return False
        inner = candidate is not group[0] and candidate is not group[-1]
        if sense.strength == Strength.UNKNOWN:
            return vouched and "_" in self.lower[first] and inner
        likely = sum(member.sense.strength >= Strength.LIKELY for member in group)
        if not vouched and (self.prose or likely < 2):
            return False
        # In "fix relu and shape inference", the list ends before the last word.
        if self.lower[first] in words("vague") and not inner and len(group) < 3:
            return False
        return (
            inner
            or sense.strength == Strength.USUAL
            or candidate is group[0]
            or not self._is_followed_by_other_words(candidate)
        )

    def _is_followed_by_other_words(self, candidate: Candidate) -> bool:
        after = self.after(candidate.stop)
        if candidate.sense.strength == Strength.PLAIN:
            return after.isalnum() and after not in words("small") | words("soft_cues") | {"support"}
        return not self._ends_phrase(candidate.stop) and after not in words("soft_cues")

    def _namespace(self, at: int) -> str:
        """The known namespace before a token, such as "aten" in `aten::cat`, or ""."""
        if self.before(at) == ".":
            name = self.before(at, 2)
        elif self.before(at) == ":" and self.before(at, 2) == ":":
            name = self.before(at, 3)
        else:
            return ""
        return name if name in words("namespaces") else ""

    def _is_introduced(self, group: list[Candidate]) -> bool:
        """Whether a verb introduces a list, as in "add foo op", "add op foo" and "add support for foo op"."""
        first = group[0].first
        steps = (1, 2, 3) if self.before(first) in ("for", "op", "the") else (1,)
        return any(self.before(first, step) in words("introducers") for step in steps)

    def _is_marked(self, first: int, stop: int) -> bool:
        """Whether a name is set off by quotes, or by a capital in a sentence whose other words have none."""
        if self._is_quoted(first, stop):
            return True
        capital = self.tokens[first][0].isupper() and self.before(first) not in _CLAUSE_STARTS - {",", "and"}
        return capital and any((token.islower() and len(token) > 4) or not token.isascii() for token in self.tokens)

    def _is_quoted(self, first: int, stop: int) -> bool:
        return 0 < first < stop < len(self.lower) and {self.lower[first - 1], self.lower[stop]} <= _QUOTES


def _nth_word(tokens: Iterable[str], step: int) -> str:
    """The `step`-th of the tokens that are not quotation marks, or "" if there are too few."""
    for token in tokens:
        if token not in _QUOTES:
            step -= 1
            if step == 0:
                return token
    return ""
