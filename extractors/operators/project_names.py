"""What a project's own code says about the words of its titles."""

from collections.abc import Iterable
from typing import NamedTuple

from extractors.operators.catalogue import key
from extractors.operators.lexicon import Rule, Sense, Strength


class ProjectNames(NamedTuple):
    names: dict[str, str]
    """The project's operators, by their keys."""
    touched: frozenset[str]
    """The keys of those whose code the change edits."""

    @classmethod
    def of(cls, names: Iterable[str], touched: Iterable[str] = ()) -> "ProjectNames":
        edited = {key(name): name for name in touched}
        return cls({key(name): name for name in names} | edited, frozenset(edited))

    def sense_of(self, word: str) -> Sense | None:
        """For a word that the catalogue lacks. A name of one word may be English, as ncnn's `Bias` is."""
        name = self.names.get(key(word))
        if not name:
            return None
        return self.weigh(Sense(name, Strength.SURE if "_" in name else Strength.PLAIN, Rule.OWN))

    def weigh(self, sense: Sense) -> Sense | None:
        """An English word is more likely the operator where the change edits it. A guess must be in the code."""
        name = self.names.get(key(sense.name))
        if sense.guessed and sense.rule is not Rule.MISTYPED:
            return Sense(name, Strength.SURE if "_" in name else Strength.PLAIN, Rule.OWN) if name else None
        if key(sense.name) in self.touched:
            return sense._replace(strength=max(sense.strength, Strength.USUAL))
        return sense
