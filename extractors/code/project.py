"""Decide which of a project's files and definitions are the code of which operator."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from extractors.code.edits import FileEdits
from extractors.code.families import Site, find_members, new_names
from extractors.code.languages import Definition, Form, is_registering, language_of
from extractors.code.names import Names, is_telling, listed_name, split_identifier, unqualified
from extractors.code.places import is_a_stand_in, is_among_operators, is_helper_path, words
from extractors.enrich.targets import Axis, targets_in_path
from extractors.model.file_roles import folder_of, stem_of
from extractors.operators.catalogue import key
from extractors.operators.equivalents import are_related
from extractors.operators.lexicon import Strength

MIXED = 3
"""Other operators from which a file is no longer that of the one that it is named for."""

_INTERNAL = re.compile(r"^(?:_+(?:backward|contrib|np|npi|npx|xpu)(?=_))+")
"""Of a registered name, as in `_backward_npi_where`."""
_ONLY_IN_FAMILIES = (Form.MACRO, Form.ENTRY, Form.BRANCH)


class Reason(StrEnum):
    """Why some code is an operator's, the surest first. The words are those of the evidence."""

    REGISTERED = "its registration"
    FAMILY = "named for it, among others that are named for operators in the same way"
    NAMED = "named for it"
    INSIDE = "its name is part of the name, or is that of the folder"


class Owner(NamedTuple):
    operator: str
    sign: Reason

    @property
    def implements(self) -> bool:
        """Whether this code alone shows that the project has the operator."""
        return self.sign is not Reason.INSIDE


@lru_cache(maxsize=2**16)
def file_site(path: str) -> Site:
    return Site(path, Definition(Form.FILE, stem_of(path)))


class Project:
    def __init__(self, files: Iterable[FileEdits]) -> None:
        """From the files of its whole history, since what it once had is no longer in its tree."""
        definitions: dict[str, set[tuple[Form, str, str]]] = defaultdict(set)
        self._generated: set[str] = set()
        for file in files:
            definitions[file.path].update([(edit.form, edit.name, edit.context) for edit in file.edits])
            if file.is_generated:
                self._generated.add(file.path)
        sites = {Site(path, Definition(*each)) for path, its_own in definitions.items() for each in its_own}
        sites = set(filter(self._may_count, sites | set(map(file_site, definitions))))

        registered = {listed_name(name) for name in _registered(sites)}
        known = Names(sorted(registered))
        self._members = find_members(sites, known)
        self._names = Names(sorted(registered | new_names(self._members, sites, known)))
        self._implementing = {site: owner for site in sites if (owner := self._implemented(site))}
        self.operators = {owner.operator for owner in self._implementing.values()}
        self._by_key = {key(name): name for name in sorted(self.operators)}
        self._openings = {name[:size] for name in self._by_key for size in (1, 2)}
        self._classes = {owner.operator for site, owner in self._implementing.items() if _is_own_class(site)}
        self._held: dict[str, set[str]] = defaultdict(set)
        for site, owner in self._implementing.items():
            self._held[site.path].add(owner.operator)
        self._mixed_files = _mixed_files(self._implementing)
        self._operator_folders = {folder_of(site.path) for site in self._members if site.definition.form is Form.FILE}
        folders = set(map(folder_of, definitions))
        self._folder_owners = {folder: owner for folder in folders if (owner := self._owner_of_folder(folder))}
        self._operator_folders |= self._folder_owners.keys()
        self.owner = lru_cache(maxsize=None)(self._owner)

    def _may_count(self, site: Site) -> bool:
        language = language_of(site.path)
        form, _, context = site.definition
        if site.path in self._generated or not language or is_a_stand_in(site.path):
            return False
        if form is Form.FILE and site.path.endswith("/mod.rs"):  # Rust's name for a folder's own file.
            return False
        if form is Form.MACRO:
            return (words("handling") | words("stand_ins")).isdisjoint(split_identifier(context))
        if form is Form.ENTRY:
            return not is_helper_path(site.path)
        if form is Form.BRANCH:
            return _may_branch_for_operators(site.path)
        return language.is_code or form is Form.REGISTRATION

    def _implemented(self, site: Site) -> Owner | None:
        form, identifier, context = site.definition
        if form is Form.REGISTRATION:
            registered = registered_name(identifier)
            return Owner(listed_name(registered), Reason.REGISTERED) if registered else None
        member = self._members.get(site)
        reading = self._names.read(identifier)
        if is_helper_path(site.path) and not (reading and reading.is_bare):
            return None
        if reading and reading.is_bare and reading.name in words("only_if_registered"):
            return None
        if member and (name := self._names.name_of(member.core)) and not _is_group(name, form):
            is_whole = member.core == split_identifier(identifier)
            is_registered = form is Form.MACRO and is_registering(context) and is_whole
            return Owner(name, Reason.REGISTERED if is_registered else Reason.FAMILY)
        if form in _ONLY_IN_FAMILIES or not reading or not reading.is_bare:
            return None
        if is_helper_path(site.path) or _is_group(reading.name, form):
            return None
        if is_telling(reading.name) or (is_among_operators(site.path) and reading.strength >= Strength.LIKELY):
            return Owner(reading.name, Reason.NAMED)
        return None

    def _owner(self, site: Site) -> Owner | None:
        form, identifier, _ = site.definition
        if of_class := self.owner_of_class(site):
            is_a_check = not words("handling").isdisjoint(split_identifier(identifier))
            return of_class._replace(sign=Reason.INSIDE) if is_a_check else of_class
        if not self._may_count(site):
            return None
        if owner := self._implementing.get(site) or self._implemented(site):
            return owner if owner.operator in self.operators else None
        if form in _ONLY_IN_FAMILIES or not self.holds_operators(site.path):
            return None
        reading = self._names.read(identifier)
        if not reading or reading.name not in self.operators:
            return None
        is_clear = reading.strength >= Strength.USUAL or reading.is_bare
        if _is_group(reading.name, form):
            is_clear = reading.is_bare and reading.name in self._classes
        if is_clear and words("handling").isdisjoint(reading.template.before + reading.template.after):
            return Owner(reading.name, Reason.INSIDE)
        return None

    def owner_of_class(self, site: Site) -> Owner | None:
        """None for anything but a method."""
        if site.definition.form is not Form.METHOD:
            return None
        return self.owner(Site(site.path, Definition(Form.CLASS, site.definition.context)))

    def owner_of_file(self, path: str) -> Owner | None:
        """By its own name, or by that of its folder: `kernels/conv/winograd.cc`."""
        if path in self._mixed_files:
            return None
        return self.owner(file_site(path)) or self._folder_owners.get(folder_of(path))

    def _owner_of_folder(self, folder: str) -> Owner | None:
        above, _, name = folder.rpartition("/")
        reading = self._names.read(name)
        if not reading or not reading.is_bare or reading.name in words("groups") or reading.name not in self.operators:
            return None
        is_among = is_among_operators(above) and not is_helper_path(f"{folder}/")
        return Owner(reading.name, Reason.INSIDE) if is_among else None

    def concerns(self, path: str) -> bool:
        """Most files have nothing of any operator."""
        return path in self._held or folder_of(path) in self._operator_folders

    def operators_in(self, path: str) -> set[str]:
        """Those that the file has ever implemented."""
        return self._held.get(path, set())

    def holds_operators(self, path: str) -> bool:
        return self.concerns(path) and not is_helper_path(path)

    @property
    def has_operators(self) -> bool:
        """Any program may have a function `split` in a folder `ops`."""
        is_registered = (site.definition.form is Form.REGISTRATION for site in self._implementing)
        return any(map(is_telling, self.operators)) or any(is_registered)

    def named_in(self, title: str) -> set[str]:
        """Its operators whose names are among the words, whether or not they are meant."""
        split = [part for word in re.findall(r"\w+", title) for part in split_identifier(word)]
        named = set()
        free = 0
        for first, word in enumerate(split):
            if first < free or word[:2] not in self._openings:
                continue
            for stop in range(min(first + 6, len(split)), first, -1):
                if name := self._by_key.get("".join(split[first:stop])):
                    named.add(name)
                    free = stop
                    break
        return named


def _mixed_files(implementing: dict[Site, Owner]) -> set[str]:
    """`select.cpp` may hold `gather`, `scatter` and more beside `select`. Then only its definitions have owners."""
    held = defaultdict(set)
    for site, owner in implementing.items():
        if site.definition.form not in (Form.FILE, Form.BRANCH, Form.ENTRY):
            held[site.path].add(owner.operator)
    mixed = set()
    for path, operators in held.items():
        of_file = implementing.get(file_site(path))
        if of_file and of_file.operator in operators:
            others = [other for other in operators if not are_related(other, of_file.operator)]
            if len(others) >= MIXED:
                mixed.add(path)
    return mixed


def _registered(sites: set[Site]) -> Iterator[str]:
    for site in sites:
        if site.definition.form is Form.REGISTRATION and (name := registered_name(site.definition.name)):
            yield name


def registered_name(identifier: str) -> str:
    """A gradient is a part of its operator. Empty for a macro's own parameter."""
    name = _INTERNAL.sub("", unqualified(identifier)).strip("_")
    for ending in ("_grad", "_backward"):
        if name != f"no{ending}":
            name = name.removesuffix(ending)
    return "" if identifier.endswith("__") or name.lower() in words("placeholders") else name


def _may_branch_for_operators(path: str) -> bool:
    """Passes and printers ask which operator they have before them too, and implement none."""
    return not is_helper_path(path) and (
        is_among_operators(path) or bool(targets_in_path(path, Axis.FRONTEND) or targets_in_path(path, Axis.BACKEND))
    )


def _is_own_class(site: Site) -> bool:
    """Then `reduce.cpp` is one operator's file, and not that of a group."""
    return site.definition.form is Form.CLASS and not targets_in_path(site.path, Axis.FRONTEND)


def _is_group(name: str, form: Form) -> bool:
    return form is Form.FILE and name in words("groups")
