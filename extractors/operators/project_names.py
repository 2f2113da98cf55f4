"""Use the operators in a project's own code to find and weigh the names in its texts."""

from collections.abc import Iterable
from typing import NamedTuple

from extractors.operators.catalogue import key
from extractors.operators.lexicon import Rule, Sense, Strength


class ProjectNames(NamedTuple):
    """The operators of one project, and which of them one change edits."""

    names: dict[str, str]
    """The project's operators, by their keys."""
    touched: frozenset[str]
    """The keys of the operators whose code the change edits."""

    @classmethod
    def of(cls, names: Iterable[str], touched: Iterable[str] = ()) -> "ProjectNames":
        edited = {key(name): name for name in touched}
        return cls({key(name): name for name in names} | edited, frozenset(edited))

    def sense_of(self, word: str) -> Sense | None:
        """The project's operator that a word names, if any. It is asked for words that the catalogue lacks."""
        name = self.names.get(key(word))
        if not name:
            return None
        return self.weigh(_sense_of_project_name(name))

    def weigh(self, sense: Sense) -> Sense | None:
        """The sense as the project's code corrects it, or None for a guessed name that the code does not have.

        An English word is more likely to be the operator if the change edits that operator.
        """
        name = self.names.get(key(sense.name))
        if sense.guessed and sense.rule is not Rule.MISTYPED:
            return _sense_of_project_name(name) if name else None
        if key(sense.name) in self.touched:
            return sense._replace(strength=max(sense.strength, Strength.USUAL))
        return sense


def _sense_of_project_name(name: str) -> Sense:
    # A name of one word may be English, as ncnn's `Bias` is.
    return Sense(name, Strength.SURE if "_" in name else Strength.PLAIN, Rule.OWN)
