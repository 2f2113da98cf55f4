"""Find the calls of C macros. They are text to the preprocessor, and often no valid syntax to a parser."""

import re
from collections.abc import Iterator

from extractors.code.outline.model import Key, Shape, words_in
from extractors.code.outline.parser import ParsedSource

_CALL = re.compile(rb"^[ \t]*+((?:[A-Z][A-Z0-9]*+_[A-Za-z0-9_]++|[A-Z]++))[ \t]*+\((?=([^;{]{0,300}))", re.MULTILINE)
_ARGUMENT = re.compile(r"""\s*"?([A-Za-z_][\w.:]*)"?\s*\)?$""", re.ASCII)
_END_OF_ENTRY = re.compile(rb"\n\s*\n(?=\S)|\n\}|;[ \t]*\n(?=\S)")
_DEFINE = re.compile(rb"#[ \t]*define[ \t]+\w+(\([^)]*\))?(?:.*\\\n)++.*")
_LEADING_ARGUMENTS = 3
_LONGEST_ENTRY = 1500


def macro_keys(content: bytes, parsed: ParsedSource) -> Iterator[Key]:
    """A key for each of the first arguments of a macro that starts a line."""
    defines = list(_DEFINE.finditer(content)) if b"\\\n" in content else []
    calls = list(_CALL.finditer(content))
    line, counted = 1, 0
    for call, following in zip(calls, [*calls[1:], None], strict=False):
        start = call.start(1)
        if parsed.is_in_comment(start):
            continue
        line += content.count(b"\n", counted, start)
        counted = start
        limit = min(start + _LONGEST_ENTRY, following.start() if following else len(content))
        end = _END_OF_ENTRY.search(content, start, limit)
        refers_to = words_in(content[call.start(2) : end.start() if end else limit].decode(errors="replace"))
        parameters = _parameters_at(start, defines)
        arguments = call[2].decode(errors="replace").partition(")")[0].partition("(")[0].split(",")
        for number, argument in enumerate(arguments[:_LEADING_ARGUMENTS], 1):
            found = _ARGUMENT.match(argument)
            if found and found[1] not in parameters:
                position = call[1].decode() + ("" if number == 1 else f", argument {number}")
                yield Key(Shape.ARGUMENT, position, found[1], line, refers_to, inside=parsed.function_at(start))


def _parameters_at(offset: int, defines: list[re.Match[bytes]]) -> list[str]:
    """The parameters of the macro in whose definition an offset lies. They are placeholders, and no keys."""
    for define in defines:
        if define.start() < offset < define.end():
            return words_in((define[1] or b"").decode(errors="replace")).split()
    return []
