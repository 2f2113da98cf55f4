"""The files that a diff changes."""

import re

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from kg.errors import UsageError

_DIFF = re.compile(r"(?m)^diff --git |^--- .*\n\+\+\+ ")
_PREFIXES = re.compile(r'diff --git "?([a-z12])/.* "?(?!\1)[a-z12]/')


def is_diff(text: str) -> bool:
    return bool(_DIFF.search(text))


def files_in(text: str) -> list[str]:
    """The paths of the files that a diff changes. A text that is no diff is read as one path a line."""
    text = text.replace("\r\n", "\n")
    if not is_diff(text):
        lines = [line.strip() for line in text.split("\n")]
        return list(dict.fromkeys(line for line in lines if line))
    try:
        sections = re.split(r"(?m)^(?=diff --git )", text)
        return list(dict.fromkeys(path for section in sections for path in _paths(section)))
    except UnidiffParseError as error:
        raise UsageError(f"The diff is cut off or damaged: {str(error).strip()}") from error


def _paths(section: str) -> list[str]:
    """The old and new paths in one section of a diff, without their prefixes.

    Git puts `a/` and `b/` before them, or other letters with `diff.mnemonicPrefix`, or nothing.
    """
    # The library misreads git's own first line if a name is quoted, so it only gets that where there are no hunks.
    hunks = re.search(r"(?m)^--- .*\n\+\+\+ ", section)
    files = PatchSet(section[hunks.start() :] if hunks else section, metadata_only=True)
    paths = [_unquoted(path) for file in files for path in (file.source_file, file.target_file) if path != "/dev/null"]
    if section.startswith("diff --git "):
        has_prefixes = bool(_PREFIXES.match(section))
    else:
        has_prefixes = all(path.startswith(("a/", "b/")) for path in paths)
    return [path.partition("/")[2] if has_prefixes else path for path in paths]


def _unquoted(path: str) -> str:
    """A path without git's quoting. Git writes a path with unusual characters as a C string."""
    if not path.startswith('"'):
        return path
    # Each escape stands for one byte of UTF-8, and Latin-1 turns the unescaped characters back into those bytes.
    unescaped = path.strip('"').encode().decode("unicode_escape")
    return unescaped.encode("latin-1").decode(errors="replace")
