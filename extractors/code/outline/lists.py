"""Outline the files that declare things line by line: TableGen, YAML, CMake and schemas. No parser is needed there."""

import re
from collections.abc import Iterator

from extractors.code.languages import Language
from extractors.code.outline.model import Key, Shape


def listed_keys(text: str, language: Language) -> Iterator[Key]:
    """The keys that the language's `key` patterns find, each at the start of a line."""
    for shape, pattern in language.key_patterns:
        line, counted = 1, 0
        for found in re.finditer(pattern, text, re.MULTILINE):
            line += text.count("\n", counted, found.start())
            counted = found.start()
            holder = found["name"] if shape == Shape.CLASS else ""
            yield Key(Shape(shape), found.groupdict().get("position") or "", found["name"], line, holder=holder)
