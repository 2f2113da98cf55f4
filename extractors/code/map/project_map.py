"""A project's map: its operators, and where each is defined, has a kernel or is imported."""

import re
from collections import defaultdict
from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from extractors.code.map.backends import find_backends, folder_and_ancestors, frontend_of, hardware_kinds, is_hardware
from extractors.code.map.inventory import Inventory
from extractors.code.map.names import KnownNames, split_identifier
from extractors.code.map.registries import Entry, Site
from extractors.code.map.scorer import Features, Judgement, is_accepted, is_own_code
from extractors.code.outline.model import Outline, Shape
from extractors.corrections import Corrections
from extractors.enrich.targets import Axis, targets_in_path
from extractors.operators.catalogue import key

_MOST_STUBS_PER_KERNEL = 10
_LEADING_WORDS = 5
"""Of a registration, the words among which its back end may be, as `kARM` is in `REGISTER(relu, kARM, ...)`."""
_PREFIX_OF_CONSTANT = re.compile(r"^(?:k|[A-Z]{1,3}_)")


class Role(StrEnum):
    """What some code does for an operator."""

    DEFINITION = "definition"
    KERNEL = "kernel"
    IMPORTER = "importer"


class Part(NamedTuple):
    """A part of a project: one back end's kernels, one front end's importer, or the rest, which defines operators."""

    role: Role
    name: str = ""


CORE = Part(Role.DEFINITION)

EntriesByOperator = dict[str, list[Entry]]
"""The entries of each operator."""


class ProjectMap:
    def __init__(
        self, outlines: Mapping[str, Outline], known: KnownNames, project: str, corrections: Corrections
    ) -> None:
        """`project` is the repository's name without its owner."""
        self.outlines, self.project = outlines, project
        self.inventory = Inventory(outlines, known, corrections)
        own = [entry for entries in self.inventory.entries.values() for entry in entries if is_own_code(entry)]
        found = find_backends(own)
        self.found_backends = set(found.values())
        self.backend_folders = _corrected(found, corrections)
        self._backends_by_key = {key(name): name for name in self.backend_folders.values()}
        self.parts_of = lru_cache(maxsize=None)(self._parts_of)

        self.candidates_by_part: dict[Part, EntriesByOperator] = defaultdict(lambda: defaultdict(list))
        self.refusals: dict[Part, dict[str, Entry | Site]] = defaultdict(dict)
        """The stubs that only say that an operator is not implemented."""
        for name, entries in self.inventory.entries.items():
            for entry in entries:
                for part in self._parts_of_entry(entry):
                    if entry.key.refuses:
                        self.refusals[part].setdefault(name, entry)
                    elif is_own_code(entry) and not (part.role is Role.IMPORTER and _is_a_use(entry)):
                        self.candidates_by_part[part][name].append(entry)
        for site in self.inventory.sites.stubs():
            refused = known.known(split_identifier(site.key.text))
            if refused and refused in self.inventory.entries:
                for part in self.parts_of(site.path):
                    if part.role is Role.KERNEL:
                        self.refusals[part].setdefault(refused, site)
        accepted = {part: self._accepted(part, operators) for part, operators in self.candidates_by_part.items()}
        self.parts = {part: operators for part, operators in sorted(accepted.items()) if self._is_real(part, operators)}
        self.operators = set(self.inventory.entries)
        backends = [part.name for part in self.parts if part.role is Role.KERNEL]
        self.hardware = hardware_kinds(backends, self.backend_folders, outlines)
        """The kind of hardware of each back end whose kind is known, and is not its name."""

    def _parts_of(self, path: str) -> tuple[Part, ...]:
        """A file may be in two back ends, one inside the other. Outside any, its own name may show its hardware."""
        backends = [self.backend_folders[each] for each in folder_and_ancestors(path) if each in self.backend_folders]
        if backends:
            return tuple(Part(Role.KERNEL, name) for name in dict.fromkeys(backends) if name)
        if frontend := frontend_of(path, self.project):
            return (Part(Role.IMPORTER, frontend),)
        return tuple(Part(Role.KERNEL, name) for name in targets_in_path(path, Axis.BACKEND)) or (CORE,)

    def backends_of(self, path: str) -> list[str]:
        """The back ends whose folders hold a file, and their kinds of hardware."""
        parts = [part for part in self.parts_of(path) if part.role is Role.KERNEL and part in self.parts]
        names = [part.name for part in parts if part.name in self.backend_folders.values()]
        return names + [self.hardware[name] for name in names if name in self.hardware]

    def _parts_of_entry(self, entry: Entry) -> tuple[Part, ...]:
        """A registration may state its back end. Outside the back ends' folders, that may be one with no folder."""
        by_path = self.parts_of(entry.path) or (CORE,)
        if entry.key.shape is not Shape.ARGUMENT or not is_registration(entry):
            return by_path
        others = [word for word in entry.key.refers_to.split()[:_LEADING_WORDS] if word != entry.key.text]
        for word in others:
            constant = _PREFIX_OF_CONSTANT.sub("", word)
            if backend := self._backends_by_key.get(key(constant)):
                return (Part(Role.KERNEL, backend),)
            if by_path == (CORE,) and constant.isupper() and is_hardware(constant.lower()):
                return (Part(Role.KERNEL, constant.lower()),)
        return by_path

    def _accepted(self, part: Part, operators: EntriesByOperator) -> EntriesByOperator:
        """The operators that a part really has. A back end also names some that it only fuses, or leaves to others."""
        if part.role is not Role.KERNEL or self.inventory.is_small:
            return dict(operators)
        features = self.kernel_features(part)
        return {name: entries for name, entries in operators.items() if is_accepted(Judgement.KERNEL, features[name])}

    def _is_real(self, part: Part, operators: EntriesByOperator) -> bool:
        """A folder with far more stubs than kernels stands in for a back end that is not built."""
        return len(self.refusals[part]) < _MOST_STUBS_PER_KERNEL * len(operators)

    def kernel_features(self, part: Part) -> dict[str, Features]:
        """What the scorer wants to know of each operator that a back end names."""
        operators, candidates = self.candidates_by_part[part], self.inventory.candidates
        main = main_registry(operators)
        return {name: candidates.kernel_features(each, name in main, len(main)) for name, each in operators.items()}


def main_registry(operators: EntriesByOperator) -> dict[str, Entry]:
    """The entries of the registry that best lists these operators."""
    return max(registry_groups(operators), key=_merit_as_a_list, default={})


def _merit_as_a_list(group: dict[str, Entry]) -> float:
    """Its size, raised if it states its names, and lowered if they are only those of functions."""
    if any(map(is_registration, group.values())):
        return 1.25 * len(group)
    are_functions = any(entry.key.shape is Shape.FUNCTION for entry in group.values())
    return 0.9 * len(group) if are_functions else len(group)


def registry_groups(operators: EntriesByOperator) -> list[dict[str, Entry]]:
    """The entries by registry, with one for each operator. Alike registries in several files or folders are one."""
    groups: dict[object, dict[str, Entry]] = defaultdict(dict)
    for name, entries in sorted(operators.items()):
        for entry in entries:
            registry = entry.registry
            groups[registry.shape, registry.position, registry.template].setdefault(name, entry)
    return list(groups.values())


def is_registration(entry: Entry) -> bool:
    """Whether the code states that this is an operator's entry. Otherwise that is inferred from a name."""
    if entry.key.shape is Shape.ARGUMENT and entry.key.inside:
        return entry.registry.is_registering
    return entry.key.shape in (Shape.ARGUMENT, Shape.DECORATOR, Shape.FIELD, Shape.ROW)


def _is_a_use(entry: Entry) -> bool:
    """Whether a function only calls for an operator, as an importer does for those that it builds others from."""
    return entry.key.shape is Shape.ARGUMENT and not is_registration(entry)


def _corrected(backend_folders: dict[str, str], corrections: Corrections) -> dict[str, str]:
    """The folders with the user's back ends in place of those of the same name, and of any that lie inside them."""
    named = {folder.strip("/"): name for name, folders in corrections.backends.items() for folder in folders}
    kept = {}
    for folder, name in backend_folders.items():
        if named.keys().isdisjoint(folder_and_ancestors(folder)):
            kept[folder] = "" if name in corrections.backends else name
    return kept | named
