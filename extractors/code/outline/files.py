"""Outline one file, in whichever way its language calls for."""

from codecs import BOM_UTF8

from extractors.code.languages import Language
from extractors.code.outline.lists import listed_keys
from extractors.code.outline.macros import macro_keys
from extractors.code.outline.model import Outline, Shape, says_it_is_generated, words_in
from extractors.code.outline.parser import ParsedSource


def outline_of(content: bytes, language: Language) -> Outline:
    content = content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
    text = content.decode(errors="replace")
    words = words_in(text)
    if says_it_is_generated(text):
        return Outline(words=words, is_generated=True)
    if not language.grammar:
        return Outline(keys=list(listed_keys(text, language)), words=words)
    parsed = ParsedSource(content, language)
    keys = parsed.keys
    if language.has_macros:
        macros = list(macro_keys(content, parsed))
        # The parser has taken some of the same macros for calls.
        names = {key.position for key in macros}
        keys = [key for key in keys if key.shape is not Shape.ARGUMENT or key.position.partition(",")[0] not in names]
        keys += macros
    return Outline(parsed.definitions, keys, words)
