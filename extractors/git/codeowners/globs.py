"""Match paths against the wildcard patterns of CODEOWNERS, one folder at a time.

A regular expression for a whole path can take exponential time, and would try every rule on every file. Here a
pattern drops out at the first folder that it cannot match.
"""

import glob
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

Glob = tuple[str, ...]
"""A pattern for a file's path: an `fnmatch` pattern for each name in it. The last is never `ANY_FOLDERS`."""

ANY_FOLDERS = "**"
EVERYTHING: Glob = (ANY_FOLDERS, "*")

_TOKEN = re.compile(r"\\(?P<escaped>.)|\[(?P<negated>[!^])?(?P<range>(?:\\.|[^\\\]])+)\]|.", re.DOTALL)


class PatternError(ValueError):
    """A pattern is invalid. The message says why, and does not quote it."""


def split_pattern(pattern: str) -> Glob:
    """Split a pattern at its slashes, and translate its backslashes and ranges for `fnmatch`."""
    translated = "".join(map(_translate, _TOKEN.finditer(pattern)))
    return tuple(translated.removeprefix("/").removesuffix("/").split("/"))


def _translate(token: re.Match[str]) -> str:
    if token["escaped"]:
        return glob.escape(token["escaped"])
    if token["range"]:
        negation = "!" if token["negated"] else ""
        characters = re.sub(r"\\(.)", r"\1", token["range"])
        return f"[{negation}{characters}]"
    if token[0] == "\\":
        raise PatternError("the pattern ends in a backslash")
    if token[0] == "[":
        raise PatternError("the pattern has a [ that is not closed")
    return token[0]


def inside(pattern: Glob, folder: str) -> Iterator[Glob]:
    """What is left of a pattern for the paths inside the folder with this name. Nothing, if none can match."""
    while pattern[0] == ANY_FOLDERS:
        yield pattern
        pattern = pattern[1:]
    if len(pattern) > 1 and fnmatchcase(folder, pattern[0]):
        yield pattern[1:]


def file_name_pattern(pattern: Glob) -> str | None:
    """The `fnmatch` pattern for the files that match without entering a folder. None if there can be none."""
    *folders, name = pattern
    return name if all(folder == ANY_FOLDERS for folder in folders) else None
