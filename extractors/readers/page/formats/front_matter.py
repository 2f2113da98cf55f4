"""Read the YAML that web clippers put above a page.

Only the window title and the address are taken from it, since its summaries and dates mislead.
"""

import re

from extractors.model.addresses import match_pull
from extractors.readers.page.identity import Clue, window_titles
from extractors.readers.page.text import Page, Piece, clean_text, place

_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n(?=[\w-]+:)(?:[^\n]*\n){1,400}?---[ \t]*\n")
# A value goes on over indented lines.
_ENTRY = re.compile(r"(?m)^(?P<key>[\w-]+):(?P<value>[^\n]*(?:\n[ \t][^\n]*)*)")


def split_front_matter(text: str) -> tuple[list[Clue], str]:
    """The page's window title and address, and the text with blank lines in place of the front matter."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return [], text
    titles: list[Clue] = []
    addresses = []
    for entry in _ENTRY.finditer(found[0]):
        first = found[0].count("\n", 0, entry.start()) + 1
        last = first + entry[0].count("\n")
        value = _unquote(clean_text(entry["value"]))
        if entry["key"] == "title" and value:
            titles += window_titles(Page([Piece(value, first, last)]))
        elif link := match_pull(value):
            addresses.append(Clue.of_link(link, place(first, last)))
    return [*titles, *addresses], "\n" * found[0].count("\n") + text[found.end() :]


def _unquote(value: str) -> str:
    if len(value) < 2 or value[0] != value[-1]:
        return value
    if value[0] == "'":
        return value[1:-1].replace("''", "'")
    if value[0] == '"':
        return re.sub(r'\\(["\\])', r"\1", value[1:-1])
    return value
