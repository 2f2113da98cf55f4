"""Decide whether a search has one clear answer, which Enter may open without showing the others."""

from extractors.errors import KgError
from kg.query.lookup import find_thing
from kg.query.search import MatchQuality, SearchMatch
from kg.store.snapshot import Snapshot


def clear_match(snapshot: Snapshot, text: str, matches: list[SearchMatch]) -> str | None:
    """The IRI of the only exact match, or of the only match by name or title. None if the user has to choose."""
    exact = [match.iri for match in matches if match.quality is MatchQuality.EXACT]
    if len(exact) == 1:
        return exact[0]
    if exact:
        return _named_among(snapshot, text, exact)
    if len(matches) == 1 and matches[0].quality <= MatchQuality.TITLE:
        return matches[0].iri
    return None


def _named_among(snapshot: Snapshot, text: str, exact: list[str]) -> str | None:
    """The first match, if commands take the text for it too: "tvm" is the project, though its forks have that name."""
    try:
        return exact[0] if find_thing(snapshot, text) == exact[0] else None
    except KgError:
        return None
