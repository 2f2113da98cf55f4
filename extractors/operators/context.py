"""Decide from its neighbours whether a word that could be an operator is one."""

import re
from dataclasses import dataclass

from extractors.operators.catalogue import words
from extractors.operators.lexicon import Reading, Strength

_JOINS = {",", "/", "&", "+", "、", "，", "and", "or", "和", "与", "及"}
_QUOTES = {"`", "'", '"', "“", "”"}
_INTRODUCES = {
    "add",
    "added",
    "adds",
    "adding",
    "support",
    "supports",
    "implement",
    "register",
    "新增",
    "添加",
    "增加",
    "支持",
}
_ADJECTIVE = re.compile(r".*(?:ed|ing|al|ive|able|ible|ful|ous|ary|ic|wise|less|ly|s)")


@dataclass
class Candidate:
    first: int
    stop: int
    reading: Reading


class Sentence:
    """Tokens without quotation marks, which only matter to the word inside them."""

    def __init__(self, tokens: list[str], *, prose: bool) -> None:
        self.tokens, self.prose = tokens, prose
        self.lower = [token.lower() for token in tokens]

    def accept(self, candidates: list[Candidate]) -> list[Candidate]:
        accepted = []
        for group in self._lists(candidates):
            cued = self._is_cued(group)
            sure = [self._stands_alone(candidate) for candidate in group]
            for candidate, alone in zip(group, sure, strict=True):
                if alone or self._joins(candidate, group, cued, any(sure)):
                    accepted.append(candidate)
        return accepted

    def before(self, at: int, step: int = 1) -> str:
        at -= 1
        while at >= 0 and self.lower[at] in _QUOTES:
            at -= 1
        return "" if at < 0 else self.lower[at] if step == 1 else self.before(at, step - 1)

    def after(self, at: int, step: int = 1) -> str:
        while at < len(self.lower) and self.lower[at] in _QUOTES:
            at += 1
        return "" if at >= len(self.lower) else self.lower[at] if step == 1 else self.after(at + 1, step - 1)

    def _lists(self, candidates: list[Candidate]) -> list[list[Candidate]]:
        """Runs such as "abs, neg and relu", whose members vouch for each other."""
        groups: list[list[Candidate]] = []
        for candidate in candidates:
            if (
                self.lower[candidate.first] in _JOINS
                and not self._is_quoted(candidate)
                and not self.tokens[candidate.first].istitle()
            ):
                continue
            between = set(self.lower[groups[-1][-1].stop : candidate.first]) - _QUOTES if groups else set()
            if between and between <= _JOINS:
                groups[-1].append(candidate)
            else:
                groups.append([candidate])
        return groups

    def _is_cued(self, group: list[Candidate]) -> bool:
        """Whether "op" stands at either end."""
        first, last = group[0], group[-1]
        if self.after(last.stop) in words("cues"):
            return True
        before = self.before(first.first, 2) if self.before(first.first) in (":", "：") else self.before(first.first)
        closed = not self.after(last.stop).isalnum() or self.after(last.stop) in words("followers") or len(group) > 1
        return before in words("cues") and closed

    def _stands_alone(self, candidate: Candidate) -> bool:
        strength, first, stop = candidate.reading.strength, candidate.first, candidate.stop
        before, after = self.before(first), self.after(stop)
        if after == "=" and self.after(stop, 2) != ">":  # An attribute: "pad=0".
            return False
        if strength == Strength.SURE:
            return True
        if namespace := self._namespace(first):
            return after != "." and (strength > Strength.UNKNOWN or namespace in ("aten", "prims"))
        if strength == Strength.UNKNOWN or before in ("-", ".", "_") or after == "-":
            return False
        if strength == Strength.PLAIN:
            return False
        if after in words("soft_cues") and not self._is_verb(candidate):
            return before not in words("spoilers") - {"the", "a", "an", "to"}
        if self.prose or before in words("spoilers"):
            return False
        if self._is_quoted(candidate) or self._is_capitalised(first):
            return True
        led = before in words("leaders") or not before.isascii()
        closed = after in words("followers") or not after.isalnum() or not after.isascii()
        opens = before in ("", "]", "】", ":", ")") and after in words("followers") - {
            "in",
            "on",
            "to",
            "by",
            "and",
            "or",
        }
        return (led and closed) or (opens and not self._is_verb(candidate)) or (before == "[" and after == "]")

    def _joins(self, candidate: Candidate, group: list[Candidate], cued: bool, vouched: bool) -> bool:
        strength, word = candidate.reading.strength, self.lower[candidate.first]
        before, after = self.before(candidate.first), self.after(candidate.stop)
        if after == "=" or ("-" in (before, after) and not self.prose and len(group) == 1 and not cued):
            return False
        if strength == Strength.UNKNOWN:
            shaped = candidate.reading.name != word or "_" in word or not word.isalpha()
            if shaped:
                return cued and (self.after(group[-1].stop) in words("cues") or self._is_introduced(group))
            introduced = cued and self._is_introduced(group) and not _ADJECTIVE.fullmatch(word)
            return introduced and not self.prose and len(word) > 2 and before != "-"
        # In "fix relu and add tests", the list ends before the verb.
        runs_on = (
            after.isalnum() and after.isascii() and after not in words("followers") | words("cues") | words("soft_cues")
        )
        if (self._is_verb(candidate) and len(group) == 1) or (
            candidate is group[-1] and word == "add" and after.isalnum() and after not in words("cues")
        ):
            return False
        if cued:
            return (
                word not in ("all", "any", "to", "if", "not", "while", "t")
                or len(group) > 1
                or self._is_marked(candidate)
            )
        if len(group) > 1:
            others = sum(member.reading.strength >= Strength.LIKELY for member in group if member is not candidate)
            listed = vouched or (others and not self.prose and strength == Strength.LIKELY)
            return bool(listed) and not (runs_on and (strength == Strength.PLAIN or candidate is not group[0]))
        return after in words("soft_cues") and self._is_marked(candidate)

    def _namespace(self, at: int) -> str:
        step = 2 if self.before(at) == "." else 3 if (self.before(at), self.before(at, 2)) == (":", ":") else 0
        return self.before(at, step) if step and self.before(at, step) in words("namespaces") else ""

    def _is_verb(self, candidate: Candidate) -> bool:
        """ "Add op" and "split kernels" start with a verb, unlike "support add op"."""
        before = self.before(candidate.first)
        starts = before in ("", "]", "】", ":", ")", "*", "-", ",", ";", ".", "to", "and", "\n")
        verbs = (
            "add",
            "split",
            "expand",
            "sort",
            "set",
            "copy",
            "load",
            "save",
            "print",
            "reduce",
            "fold",
            "select",
            "clone",
            "normalize",
            "quantize",
            "take",
        )
        return starts and self.lower[candidate.first] in verbs and not self._is_quoted(candidate)

    def _is_introduced(self, group: list[Candidate]) -> bool:
        return any(
            self.before(group[0].first, step) in _INTRODUCES
            for step in (1, 2, 3)
            if step == 1 or self.before(group[0].first) in ("for", "op", "the")
        )

    def _is_marked(self, candidate: Candidate) -> bool:
        return self._is_quoted(candidate) or self._is_capitalised(candidate.first)

    def _is_quoted(self, candidate: Candidate) -> bool:
        return (
            candidate.first > 0
            and {self.lower[candidate.first - 1], *self.lower[candidate.stop : candidate.stop + 1]} <= _QUOTES
        )

    def _is_capitalised(self, at: int) -> bool:
        """A capital in the middle of a sentence whose other words have none."""
        if not self.tokens[at][0].isupper() or not self.before(at).isalnum():
            return False
        return any(
            token.islower() and len(token) > 3 and token not in ("with", "from", "into") for token in self.tokens
        )
