"""What is kept of a source file: its definitions, and the names that stand where a registry would have its keys."""

import re
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

_IDENTIFIER = re.compile(r"[A-Za-z_]\w+", re.ASCII)
NOT_IMPLEMENTED = re.compile(
    r"not[ _]?(?:yet )?(?:been )?(?:implemented|supported)|un(?:implemented|supported)|\bnyi\b|todo!"
)
"""The words with which a stub refuses, in lower case."""
_REFUSAL = re.compile(
    NOT_IMPLEMENTED.pattern + r"|\bno \w* ?implementation|(?:^|[{:])[\s\\]*(?:throw|raise) |:\s*return false;"
)
_CONDITION = re.compile(r"\b(?:if|switch|match|for|while)\b|=>|\?")
_GENERATED = re.compile(r"@generated|do not edit|(?:auto-?|automatically |file (?:is |was ))generated")
_LONGEST_STUB = 500


class Shape(StrEnum):
    """The syntactic position in which a name stands. The values are shown to users."""

    ARGUMENT = "argument"
    """Of a macro or a call: `REGISTER(relu, Relu)`."""
    DECORATOR = "decorator"
    FIELD = "field"
    """The value of a field of a class or an object: `target = "relu"`."""
    ROW = "row"
    """The key of a table's row: `{"relu": convert_relu}`."""
    ITEM = "item"
    """An item of a plain list."""
    MEMBER = "member"
    """Of an enum."""
    CASE = "case"
    """Of a switch, or of a chain of conditions."""
    TYPE_ARGUMENT = "type argument"
    CLASS = "class"
    FUNCTION = "function"
    FILE = "file"
    FOLDER = "folder"

    @cached_property
    def is_a_name(self) -> bool:
        """Whether the key is only what some code is called. Otherwise the code states it."""
        return self in (Shape.CLASS, Shape.FUNCTION, Shape.FILE, Shape.FOLDER)


class Definition(Struct, frozen=True, array_like=True, gc=False):
    """A function, a method, a class or a macro."""

    name: str
    owner: str
    """The class of a method."""
    first_line: int
    last_line: int
    refers_to: str
    """The words in it, those of its strings too, separated by spaces."""
    refuses: bool
    """Whether all that it does is to say that it is not implemented."""


class Key(Struct, frozen=True, array_like=True, gc=False):
    """A name that may be an entry of a registry."""

    shape: Shape
    position: str
    """What the keys of one registry share, such as the macro's name or the base class."""
    text: str
    line: int = 1
    refers_to: str = ""
    """The other words of its entry, among which its handler is."""
    holder: str = ""
    """The definition that it labels, as a decorator or a class's field does."""
    inside: str = ""
    """The function in whose body it stands."""
    refuses: bool = False


class Outline(Struct, frozen=True, array_like=True):
    definitions: list[Definition] = []
    keys: list[Key] = []
    words: str = ""
    """Every word of the file once, separated by spaces."""
    is_generated: bool = False


def words_in(text: str) -> str:
    return " ".join(dict.fromkeys(_IDENTIFIER.findall(text)))


def is_refusal(body: str) -> bool:
    """Whether a body does nothing but throw, or say that something is not implemented."""
    if len(body) > _LONGEST_STUB:
        return False
    return bool(_REFUSAL.search(body.lower())) and not _CONDITION.search(re.sub(r'"[^"]*"', "", body))


def says_it_is_generated(text: str) -> bool:
    return bool(_GENERATED.search(text[:1500].lower()))
