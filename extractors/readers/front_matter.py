"""The YAML that clippers put above a page. Its summaries and dates mislead, so only two things are taken from it."""

import re

from extractors.clean import quote
from extractors.model import Evidence
from extractors.names import PULL_URL
from extractors.page.identity import Sighting, window_titles
from extractors.page.text import Page, Piece, place, tidy

_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n(?=[\w-]+:)(?:[^\n]*\n){1,400}?---[ \t]*\n")
# A value goes on over indented lines.
_ENTRY = re.compile(r"(?m)^(?P<key>[\w-]+):(?P<value>[^\n]*(?:\n[ \t][^\n]*)*)")


def split_front_matter(text: str) -> tuple[list[Sighting], str]:
    """The page's window title and address, and the text with blank lines in place of the front matter."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return [], text
    titles: list[Sighting] = []
    addresses = []
    for entry in _ENTRY.finditer(found[0]):
        first = found[0].count("\n", 0, entry.start()) + 1
        last = first + entry[0].count("\n")
        value = _unquote(tidy(entry["value"]))
        if entry["key"] == "title" and value:
            titles += window_titles(Page([Piece(value, first, last)]))
        elif address := PULL_URL.match(value):
            evidence = Evidence(place(first, last), quote(address[0]), "address")
            addresses.append(Sighting(int(address["number"]), evidence, repository=address["repository"]))
    return [*titles, *addresses], "\n" * found[0].count("\n") + text[found.end() :]


def _unquote(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] == "'":
        return value[1:-1].replace("''", "'")
    return re.sub(r'\\(["\\])', r"\1", value[1:-1]) if len(value) > 1 and value[0] == value[-1] == '"' else value
