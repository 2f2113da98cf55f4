"""What each change of the range has in common with the report."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from extractors.model.file_roles import FileRole, role_of
from extractors.operators.catalogue import key
from kg.answers.suspects.candidates import Candidate
from kg.answers.suspects.clues import Clues
from kg.answers.suspects.named_code import Lead
from kg.answers.suspects.terms import TermFinder, names_in


class Spot(StrEnum):
    """Where a change may have a term of the report. The values are shown to users."""

    TITLE = "title"
    PATHS = "paths"
    DEFINITIONS = "edited definitions"
    CODE = "changed code"
    OTHER_LINES = "other changed lines"
    DESCRIPTION = "description"


class EditedHelper(NamedTuple):
    """A definition that a change edits, and that the code which the report names calls."""

    name: str
    path: str
    lead: Lead


@dataclass
class Match:
    candidate: Candidate
    terms: dict[Spot, set[str]]
    sizes: dict[Spot, int]
    """How many different names each spot has. A large one has many terms by chance."""
    named_files: list[str]
    """Its files that the report names."""
    named_definitions: dict[str, str]
    """Its edited definitions that the report names, each with its file."""
    helpers: list[EditedHelper]
    lead_files: dict[str, Lead]
    """Its files in which something is defined that the report names."""


def match_all(candidates: list[Candidate], clues: Clues, leads: list[Lead]) -> list[Match]:
    finder = TermFinder(clues.terms)
    paths = {file.path for candidate in candidates for file in candidate.files}
    named_paths = _named_paths(paths, clues)
    homes = defaultdict(set)
    for candidate in candidates:
        for file in candidate.files:
            for name in file.definitions:
                homes[name].add(file.path)
    matches = []
    for candidate in candidates:
        names = _names_by_spot(candidate)
        terms = {spot: finder.among(its) for spot, its in names.items()}
        terms[Spot.TITLE] = finder.in_prose(candidate.title)
        terms[Spot.DESCRIPTION] = finder.in_prose(candidate.description)
        own_paths = {file.path for file in candidate.files}
        matches.append(
            Match(
                candidate,
                terms,
                sizes={spot: len(its) for spot, its in names.items()},
                named_files=sorted(own_paths & named_paths),
                named_definitions=_named_definitions(candidate, clues, leads),
                helpers=_edited_helpers(candidate, leads, homes),
                lead_files={lead.path: lead for lead in reversed(leads) if lead.path in own_paths},
            )
        )
    return matches


def _named_paths(paths: set[str], clues: Clues) -> set[str]:
    """For each place of the report, the changed files that fit it best."""
    named = set()
    for place in clues.places:
        last_name = place.path.rpartition("/")[2]
        shared = {path: place.shared_ending(path) for path in paths if last_name in path and place.holds(path)}
        most = max(shared.values(), default=0)
        named |= {path for path, count in shared.items() if count == most}
    return named


def _names_by_spot(candidate: Candidate) -> dict[Spot, frozenset[str]]:
    nothing: frozenset[str] = frozenset()
    product = [file for file in candidate.files if role_of(file.path) is FileRole.PRODUCT]
    others = [file for file in candidate.files if role_of(file.path) is not FileRole.PRODUCT]
    return {
        Spot.TITLE: names_in(candidate.title),
        Spot.DESCRIPTION: names_in(candidate.description),
        Spot.PATHS: names_in(" ".join(file.path for file in candidate.files)),
        Spot.DEFINITIONS: nothing.union(*(file.definitions for file in product)),
        Spot.CODE: nothing.union(*(file.names for file in product)),
        Spot.OTHER_LINES: nothing.union(*(file.names for file in others)),
    }


def _named_definitions(candidate: Candidate, clues: Clues, leads: list[Lead]) -> dict[str, str]:
    of_frames = {(lead.name, lead.path) for lead in leads}
    return {
        name: file.path
        for file in candidate.files
        for name in sorted(file.definitions)
        if key(name) in clues.names or (name, file.path) in of_frames
    }


def _edited_helpers(candidate: Candidate, leads: list[Lead], homes: dict[str, set[str]]) -> list[EditedHelper]:
    """Calls are matched by name alone. So in another file, only a name counts that seems to mean one thing."""
    helpers: dict[str, EditedHelper] = {}
    for file in candidate.files:
        for lead in leads:
            for name in sorted(file.definitions & lead.calls.keys()):
                is_distinct = len(homes[name]) <= 2 and not (name.isalpha() and name[1:].islower())
                if key(name) != key(lead.name) and (file.path == lead.path or is_distinct):
                    helpers.setdefault(name, EditedHelper(name, file.path, lead))
    return sorted(helpers.values(), key=lambda helper: (bool(helper.lead.calls[helper.name]), helper.name))
