"""A section of a page: one answer under its heading, with what the page's filters did to it."""

import re
from enum import Enum, auto
from typing import NamedTuple

from kg.answers.parts.answer import Answer

FILTER_LABELS = {
    "repo": "Repository",
    "frontend": "Front end",
    "backend": "Back end",
    "dtype": "Data type",
    "path": "Path",
    "kind": "Kind",
    "framework": "Meaning in",
    "lacks": "Lacking on",
    "not_in": "Not in",
    "section": "Section",
    "since": "Since",
    "until": "Until",
    "good": "Works in",
    "bad": "Broken in",
}


class SectionStyle(Enum):
    """How a section shows its answer."""

    TABLE = auto()
    BARS = auto()
    """A table whose second column is also drawn as bars."""
    FOLDED = auto()
    """A table that has all its rows, and unfolds the later ones on a click."""
    TIMELINE = auto()
    ACTIVITY = auto()
    CARD = auto()
    """One row, turned on its side."""


class AnswerFromCode(Answer):
    """An answer that rests on a project's tree or tags, and on no pull requests."""

    @property
    def explanation(self) -> list[str]:
        return [self.rule, *self.notes]


class Section(NamedTuple):
    heading: str
    answer: Answer | None
    style: SectionStyle = SectionStyle.TABLE
    error: str = ""
    """Why there is no answer."""
    unapplied: tuple[str, ...] = ()
    """The filters that are set, and that its question cannot apply."""
    is_filtered_out: bool = False
    """Whether the filters are why it has no rows, and not a gap in the store."""
    whole_url: str = ""
    """Where to see the rows that a limit has cut off."""
    is_explained: bool = True
    """False where several sections are parts of one answer, whose rule the page gives once."""

    @property
    def anchor(self) -> str:
        return anchor_for(self.heading)

    @property
    def unapplied_words(self) -> str:
        labels = " and ".join(f"“{FILTER_LABELS[name]}”" for name in self.unapplied)
        return f"{labels} {'does' if len(self.unapplied) == 1 else 'do'} not apply to this section."


def anchor_for(heading: str) -> str:
    """A section's name in an address: "who-knows-it"."""
    return re.sub(r"\W+", "-", heading.lower())
