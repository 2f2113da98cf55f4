"""What each change of the range has in common with the report."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from extractors.code.languages import ChangedName, Form
from extractors.model.file_roles import FileRole, role_of
from extractors.operators.catalogue import key, parts
from kg.answers.suspects.candidates import Candidate
from kg.answers.suspects.clues import Clues
from kg.answers.suspects.named_code import Lead
from kg.answers.suspects.terms import TermFinder, names_in

_CALLABLE = (Form.FUNCTION, Form.METHOD, Form.CLASS)
_MOST_HOMES = 2
"""In how many files a helper may be defined: a header and its source."""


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

    @property
    def distance(self) -> tuple[bool, bool, bool]:
        return not self.lead.is_frame, self.path != self.lead.path, bool(self.lead.calls[self.name])


@dataclass
class Match:
    candidate: Candidate
    terms: dict[Spot, set[str]]
    name_count: int
    """How many different names and words it has."""
    named_files: dict[str, str]
    """Its files that the report names, each with the report's path for it or for its folder."""
    edited_frames: dict[str, str]
    """The functions at the report's lines that it edits, each with its file."""
    named_definitions: dict[str, str]
    """Its edited definitions that the report names, each with its file."""
    helpers: list[EditedHelper]
    lead_files: dict[str, Lead]
    """Its files in which something is defined that the report names."""

    @property
    def all_terms(self) -> set[str]:
        return set().union(*self.terms.values())

    @property
    def shares_anything(self) -> bool:
        return any([self.all_terms, self.named_files, self.named_definitions, self.helpers, self.lead_files])


def match_all(candidates: list[Candidate], clues: Clues, leads: list[Lead]) -> list[Match]:
    finder = TermFinder(clues.terms)
    paths = {file.path for candidate in candidates for file in candidate.files}
    named_paths = _named_paths(paths, clues)
    homes = defaultdict(set)
    for candidate in candidates:
        for file in candidate.files:
            for edited in file.definitions:
                homes[edited.name].add(file.path)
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
                name_count=sum(map(len, names.values())),
                named_files={path: named_paths[path] for path in sorted(own_paths & named_paths.keys())},
                edited_frames=_edited_frames(candidate, leads),
                named_definitions=_named_definitions(candidate, clues),
                helpers=_edited_helpers(candidate, leads, homes),
                lead_files={lead.path: lead for lead in reversed(leads) if lead.path in own_paths},
            )
        )
    return matches


def _named_paths(paths: set[str], clues: Clues) -> dict[str, str]:
    """The changed files that fit each place of the report best. A file's own name outranks its folder's."""
    named: dict[str, str] = {}
    for place in sorted(clues.places, key=lambda each: len(each.path)):
        last_name = place.path.rpartition("/")[2]
        shared = {path: place.shared_ending(path) for path in paths if last_name in path and place.holds(path)}
        most = max(shared.values(), default=0)
        named |= {path: place.path for path, count in shared.items() if count == most}
    return named


def _names_by_spot(candidate: Candidate) -> dict[Spot, frozenset[str]]:
    nothing: frozenset[str] = frozenset()
    product = [file for file in candidate.files if role_of(file.path) is FileRole.PRODUCT]
    others = [file for file in candidate.files if role_of(file.path) is not FileRole.PRODUCT]
    edited = [each for file in product for each in file.definitions]
    return {
        Spot.TITLE: names_in(candidate.title),
        Spot.DESCRIPTION: names_in(candidate.description),
        Spot.PATHS: names_in(" ".join(file.path for file in candidate.files)),
        Spot.DEFINITIONS: names_in(" ".join(f"{each.context} {each.name}" for each in edited)),
        Spot.CODE: nothing.union(*(file.names for file in product)),
        Spot.OTHER_LINES: nothing.union(*(file.names for file in others)),
    }


def _named_definitions(candidate: Candidate, clues: Clues) -> dict[str, str]:
    named: dict[str, str] = {}
    for file in candidate.files:
        for edited in file.definitions:
            for name in (edited.name, edited.context):
                if key(name) in clues.names:
                    named.setdefault(name, file.path)
    return named


def _edited_frames(candidate: Candidate, leads: list[Lead]) -> dict[str, str]:
    edited = {(each.name, file.path) for file in candidate.files for each in file.definitions}
    return {lead.name: lead.path for lead in leads if lead.is_frame and (lead.name, lead.path) in edited}


def _edited_helpers(candidate: Candidate, leads: list[Lead], homes: dict[str, set[str]]) -> list[EditedHelper]:
    """The closest first."""
    helpers = []
    for file in candidate.files:
        for edited in file.definitions:
            users = [lead for lead in leads if _uses(lead, edited, file.path, homes)]
            helpers += [EditedHelper(edited.name, file.path, lead) for lead in users]
    return sorted(helpers, key=lambda helper: helper.distance)


def _uses(lead: Lead, edited: ChangedName, path: str, homes: dict[str, set[str]]) -> bool:
    """Calls are matched by name alone. So in another file, only a name counts that seems to mean one thing."""
    if edited.form not in _CALLABLE or edited.name not in lead.calls:
        return False
    if key(lead.name) in (key(edited.name), key(edited.context)):  # That is the named code itself.
        return False
    if edited.context and edited.context not in lead.calls:  # Another class has a method of the same name.
        return False
    if path == lead.path:
        return edited.name in lead.neighbours
    is_distinct = len(parts(edited.name)) > 1 and len(homes[edited.name]) <= _MOST_HOMES
    return is_distinct and edited.name not in lead.neighbours
