"""Suggest other words for a search that found nothing by name or title."""

import difflib
import re

from kg.query.paths import ChangedPaths
from kg.store.index.summaries.tallies import WORD
from kg.store.snapshot import Snapshot

MAX_SUGGESTIONS = 3

_LEAST_LIKENESS = 0.75
_SHORTEST_WORD = 3


def suggest_spellings(snapshot: Snapshot, text: str) -> list[str]:
    """Names and paths that are spelled almost like the text, or else the text with its unknown words corrected."""
    typed = text.strip().removeprefix("op:").lstrip("@")
    things = snapshot.words.named(["Operator", "Account", "Repository"], [])
    names = list({name for thing in things for name in (thing.label, thing.name) if name})
    names += [name.rpartition("/")[2] for name in names if "/" in name]
    if "/" in typed or "." in typed:
        paths = ChangedPaths.of(snapshot)
        depth = typed.strip("/").count("/") + 1
        names += {"/".join(path.split("/")[-depth:]) for path in paths.files | paths.folders}
    by_lower_case = {name.lower(): name for name in sorted(names)}
    close = difflib.get_close_matches(typed.lower(), by_lower_case, MAX_SUGGESTIONS, _LEAST_LIKENESS)
    suggestions = [by_lower_case[name] for name in close if name != typed.lower()]
    if suggestions and " " not in typed:
        return suggestions
    corrected = _with_known_words(snapshot, typed, names)
    if corrected != typed and corrected.lower() not in close:
        suggestions.insert(0, corrected)
    return suggestions[:MAX_SUGGESTIONS]


def _with_known_words(snapshot: Snapshot, typed: str, names: list[str]) -> str:
    """Replace each word that no name or title has by the most usual of those that come near."""
    uses = snapshot.tallies.title_words()
    uses.update(WORD.findall(" ".join(names).lower()))

    def corrected(found: re.Match[str]) -> str:
        word = found[0].lower()
        if word in uses or len(word) < _SHORTEST_WORD or word.isdecimal():
            return found[0]
        close = difflib.get_close_matches(word, uses, MAX_SUGGESTIONS, _LEAST_LIKENESS)
        return max(close, key=uses.__getitem__, default=found[0])

    return WORD.sub(corrected, typed)
