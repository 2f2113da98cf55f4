"""What a report says: its terms, the paths and lines in it, and the names that may lead to code."""

import re
from itertools import pairwise
from typing import NamedTuple

from extractors.data_files import word_list
from extractors.operators import equivalents
from extractors.operators.catalogue import Catalogue, key, parts
from kg.answers.suspects.terms import terms_in_prose

_LONGEST_REPORT = 50_000
"""Characters. Of a longer log, the start and the end are read, since that is where it names the failure."""
_TOKEN = re.compile(r"""(?P<path>[\w.+/-]+)(?:(?::|", line |\()(?P<line>[0-9]{1,7}))?""")
_FILE_NAME = re.compile(r".*\w\.[A-Za-z]\w{0,7}")
_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,79}")


class Place(NamedTuple):
    """A file or a folder as a report spells it, which may be where the package is installed."""

    path: str
    line: int | None = None

    def holds(self, file: str) -> bool:
        """Whether a file of the repository may be this place, or lie in it."""
        if f"/{self.path}/" in f"/{file}/":
            return True
        return self.shared_ending(file) >= min(2, file.count("/") + 1)

    def shared_ending(self, file: str) -> int:
        """How many of their last folders and names the two paths share."""
        shared = 0
        for ours, theirs in zip(reversed(self.path.split("/")), reversed(file.split("/")), strict=False):
            if ours != theirs:
                break
            shared += 1
        return shared


class Clues(NamedTuple):
    terms: dict[str, str]
    """Each term, with the report's words for it."""
    places: list[Place]
    names: dict[str, str]
    """The operators and identifiers, by their `key`, each as the report spells it."""
    notes: list[str]


def read_clues(report: str, catalogue: Catalogue) -> Clues:
    notes = []
    if len(report) > _LONGEST_REPORT:
        half = _LONGEST_REPORT // 2
        report = f"{report[:half]}\n{report[-half:]}"
        notes.append(f"Only the first and the last {half:,} characters of the report were read.")
    report = report.removeprefix("op:")
    if operator := catalogue.get("_".join(report.split())):
        if others := equivalents.close_matches(operator.name):
            notes.append(f"The code of its equivalents counts too: {', '.join(others)}.")
        names = {key("".join(each.split())): each for each in (operator.name, *others, report)}
        return Clues(dict(terms_in_prose(report)), [], names, notes)
    return Clues(_terms(report), _places(report), _names(report, catalogue), notes)


def _terms(report: str) -> dict[str, str]:
    empty = word_list("english.toml", "in_a_sentence") | word_list("english.toml", "before_a_number")
    terms: dict[str, str] = {}
    for term, words in terms_in_prose(report):
        if empty.isdisjoint(words.lower().split()):
            terms.setdefault(term, words)
    return terms


def _places(report: str) -> list[Place]:
    places = []
    for found in _TOKEN.finditer(report.replace("\\", "/")):
        if "/" in found["path"] or _FILE_NAME.fullmatch(found["path"].rstrip(".")):
            path = "/".join(part for part in found["path"].rstrip(".").split("/") if part.strip("."))
            if path:
                places.append(Place(path, int(found["line"]) if found["line"] else None))
    return list(dict.fromkeys(places))


def _names(report: str, catalogue: Catalogue) -> dict[str, str]:
    words = _WORD.findall(report)
    names = [word for word in words if len(parts(word)) > 1 or catalogue.get(word)]
    names += [f"{first} {second}" for first, second in pairwise(words) if catalogue.get(first + second)]
    return {key(name.replace(" ", "")): name for name in reversed(names)}
