"""Tell GitHub's own text on a page, such as buttons and notices, from what people wrote."""

import re
from functools import cache, lru_cache

from extractors.data_files import load_table


@cache
def wording(name: str) -> tuple[str, ...]:
    """One list of `data/boilerplate.toml`, with both kinds of apostrophe."""
    entries = load_table("boilerplate.toml")[name]
    return tuple(dict.fromkeys([*entries, *(entry.replace("’", "'") for entry in entries)]))


@cache
def _run_of(*names: str) -> re.Pattern[str]:
    """A pattern for any sequence of entries from the named lists."""
    words = sorted((word for name in names for word in wording(name)), key=len, reverse=True)
    return re.compile(f"(?:(?>{'|'.join(map(re.escape, words))}) ?)++")


def is_badge(line: str) -> bool:
    """Whether a line holds only the badges beside a commenter's name, such as "Member" or "Author"."""
    return bool(_run_of("badges").fullmatch(line)) or _is_old_badge(line)


def _is_old_badge(line: str) -> bool:
    """Whether a line is a badge from before 2017, which named the organisation: "acme member"."""
    return line.endswith(" member") and line.count(" ") == 1


@lru_cache(maxsize=256)  # Each line is asked about several times.
def is_boilerplate(line: str) -> bool:
    """Whether a line is GitHub's own text, such as a button, a notice or a badge."""
    if line.startswith(wording("openings")) or _run_of("words", "badges").fullmatch(line):
        return True
    return _is_old_badge(line)


def has_any(text: str, name: str) -> bool:
    """Whether the text holds an entry of the named list, however its words are wrapped."""
    return bool(_any_of(name).search(text))


@cache
def _any_of(name: str) -> re.Pattern[str]:
    return re.compile("|".join(r"\s".join(map(re.escape, entry.split())) for entry in wording(name)))
