"""Sum a map up, and work out what each part of the project surely lacks.

"No" needs proof that kg has looked where the thing would be. So a part lacks an operator only if one registry holds
nearly all that the part has, that registry speaks the same vocabulary, and the part's code nowhere names the operator.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from extractors.code.map.backends import folder_and_ancestors
from extractors.code.map.names import code_words
from extractors.code.map.project_map import (
    CORE,
    EntriesByOperator,
    Part,
    ProjectMap,
    Role,
    main_registry,
    registry_groups,
)
from extractors.code.map.registries import Entry
from extractors.code.map.summary import MappedPart, MapSummary, RegistrySummary, UnreadCode
from extractors.code.outline.model import Shape
from extractors.model.file_roles import folder_of
from extractors.operators.catalogue import Catalogue, key, parts
from extractors.operators.equivalents import meanings

_FEWEST_ENTRIES = 4
_LEAST_SHARE_IN_MAIN = 0.7
"""Of a part's operators, the share that its main registry must hold to be the list of what it has."""
_LEAST_SHARED_VOCABULARY = 0.6
"""Of a registry's names, the share that another list must have for the two to spell operators alike."""
_LEAST_SHARE_OF_PROJECT = 0.05
_MOST_UNREAD_SHARE = 0.25
_REGISTRIES_SHOWN = 3
_SHORTEST_STEM = 4
"""A shorter name, such as `or`, lies inside too many others to show that two operators are related."""


def summarise(project_map: ProjectMap, unread: Mapping[str, str], catalogue: Catalogue) -> MapSummary:
    """`unread` says of each source file that could not be read why not."""
    inspector = _Inspector(project_map, unread, catalogue)
    described = [CORE, *(part for part in project_map.parts if part != CORE)]
    return MapSummary([inspector.describe(part) for part in described], list(_unread_code(unread)))


class _Inspector:
    def __init__(self, project_map: ProjectMap, unread: Mapping[str, str], catalogue: Catalogue) -> None:
        self._map, self._unread, self._catalogue = project_map, unread, catalogue
        self._paths: dict[Part, list[str]] = defaultdict(list)
        for path in [*project_map.outlines, *unread]:
            for part in project_map.parts_of(path):
                self._paths[part].append(path)
        self._mains = {part: main_registry(operators) for part, operators in project_map.parts.items()}

    def describe(self, part: Part) -> MappedPart:
        operators = self._map.parts.get(part, {})
        doubt = self._doubt(part)
        refusals = self._map.refusals.get(part, {})
        return MappedPart(
            role=part.role.value,
            name=part.name,
            operators=len(operators),
            registries=_largest_registries(operators),
            place=_usual_place([entry.path for entry in self._main_of(part).values()]),
            hardware=self._map.hardware.get(part.name, "") if part.role is Role.KERNEL else "",
            doubt=doubt,
            lacks=[] if doubt else sorted(self._lacking(part)),
            refuses={name: f"{stub.path}:{stub.key.line}" for name, stub in refusals.items() if name not in operators},
        )

    def _main_of(self, part: Part) -> dict[str, Entry]:
        """A part's main registry. What the project as a whole has is shown by its largest, in whichever part."""
        return max(self._mains.values(), key=len, default={}) if part is CORE else self._mains[part]

    def _doubt(self, part: Part) -> str:
        """Why a part's main registry may not be the list of all that it has. Empty if it is."""
        if part is CORE:
            has, paths = self._map.operators, self._paths_near_operators()
            least_share = _LEAST_SHARE_IN_MAIN / 2  # The names of its importers are operators too.
        else:
            has, paths = self._map.parts[part].keys() - self._inside_other_kernels(part), self._paths[part]
            least_share = _LEAST_SHARE_IN_MAIN
        main = self._main_of(part)
        unread = [path for path in paths if path in self._unread]
        if len(unread) > _MOST_UNREAD_SHARE * len(paths):
            return f"{len(unread):,} of its {len(paths):,} files were not read, such as {unread[0]}"
        if part.role is Role.KERNEL and len(has) < _LEAST_SHARE_OF_PROJECT * len(self._map.operators):
            return "it has so few kernels that it may run the other operators in another way"
        if outer := self._backends_around(part):
            return f"it lies inside the back end {min(outer)}, whose code may serve it"
        is_a_list = any(entry.key.shape is not Shape.FUNCTION for entry in main.values())
        if len(main) < max(_FEWEST_ENTRIES, least_share * len(has)) or not is_a_list:
            return "no single registry lists what it has"
        return ""

    def _backends_around(self, part: Part) -> set[str]:
        folders = self._map.backend_folders
        own = [folder for folder, name in folders.items() if Part(Role.KERNEL, name) == part]
        above = {folders.get(ancestor, "") for folder in own for ancestor in folder_and_ancestors(folder)}
        return above - {"", part.name}

    def _inside_other_kernels(self, part: Part) -> set[str]:
        """The operators that lie in a file of the main registry without being in it, as `sin` does in `unary.cc`."""
        main = self._mains[part]
        files = {entry.path for entry in main.values() if entry.key.shape is Shape.FILE}
        inside = {name for name, entries in self._map.parts[part].items() if any(e.path in files for e in entries)}
        return inside - main.keys()

    def _paths_near_operators(self) -> list[str]:
        folders = {folder_of(entry.path) for entries in self._map.inventory.entries.values() for entry in entries}
        return [path for path in [*self._map.outlines, *self._unread] if folder_of(path) in folders]

    @cached_property
    def _lacking_in_project(self) -> set[str]:
        return set(self._lacking(CORE))

    def _lacking(self, part: Part) -> Iterator[str]:
        if part is CORE:
            has, paths = self._map.operators, self._paths_near_operators()
            expected = self._names_of_its_frameworks(self._main_of(part))
        elif part.role is Role.IMPORTER:
            has, paths = set(self._map.parts[part]), self._paths[part]
            expected = self._names_of_its_frameworks(self._mains[part], only=part.name)
            # The project may take others apart before its importer sees them.
            expected &= self._map.operators | self._lacking_in_project
        else:
            has, paths = set(self._map.parts[part]), self._paths[part]
            expected = self._names_of_its_peers(part) - self._in_shared_code(part)
        text = self._all_words(paths)
        keys = set(map(key, has))
        for name in expected - has:
            if not keys.isdisjoint(_stems_in(key(name))):  # It may be a variant of one that is there.
                continue
            others = [key(other) for meaning in meanings(name) for other in meaning.names]
            if not any(spelling in text for spelling in {key(name), *others, *_other_spellings(name)}):
                yield name

    def _names_of_its_frameworks(self, main: Mapping[str, Entry], only: str = "") -> set[str]:
        """The operators of each framework whose names a registry uses."""
        by_framework = defaultdict(set)
        for operator in self._catalogue.entries.values():
            for framework in operator.frameworks:
                by_framework[framework].add(operator.name)
        return {
            name
            for framework, names in by_framework.items()
            if only in ("", framework) and _shares_vocabulary(main, names)
            for name in names
        }

    def _names_of_its_peers(self, part: Part) -> set[str]:
        """The operators in the main registries of other back ends, where they spell alike.

        One that no back end has may need no kernel: it may be built from other operators, and so run everywhere.
        """
        own = self._mains[part]
        peers = [main for other, main in self._mains.items() if other.role is Role.KERNEL and other != part]
        return {name for main in peers if _shares_vocabulary(own, main) for name in main}

    def _in_shared_code(self, part: Part) -> set[str]:
        """The operators in folders such as `common/` or `gpu/` beside a back end, which may serve it too."""
        parents = {folder_of(folder) for folder, name in self._map.backend_folders.items() if name == part.name}
        shared = {f"{parent}/{name}" for parent in parents for name in code_words("shared_by_backends")}
        shared -= {folder for folder, name in self._map.backend_folders.items() if name == part.name}
        starts = tuple(f"{folder}/" for folder in shared)
        return {
            name
            for name, entries in self._map.inventory.entries.items()
            if any(f"{entry.path}/".startswith(starts) for entry in entries)
        }

    def _all_words(self, paths: list[str]) -> str:
        """The words of some files and of their paths, as one text without case and underscores."""
        words = set(paths)
        for path in paths:
            if outline := self._map.outlines.get(path):
                words.update(outline.words.split())
        return key(" ".join(words)).replace("-", "")


def _stems_in(name: str) -> Iterator[str]:
    for start in range(len(name)):
        yield from (name[start:stop] for stop in range(start + _SHORTEST_STEM, len(name) + 1))


def _shares_vocabulary(own: Mapping[str, Entry], others: Iterable[str]) -> bool:
    return len(own.keys() & others) >= _LEAST_SHARED_VOCABULARY * len(own)


def _other_spellings(name: str) -> list[str]:
    """A name without its last word, and with its words turned: `conv3d` may be `conv`, `shuffle_channel` reversed."""
    words = parts(name)
    if len(words) == 1:
        return []
    shortened = ["".join(words[:-1])] if len(words[-1]) <= _SHORTEST_STEM else []
    return ["".join(reversed(words)), *shortened]


def _largest_registries(operators: EntriesByOperator) -> list[RegistrySummary]:
    main = main_registry(operators)
    others = sorted((group for group in registry_groups(operators) if group != main), key=len, reverse=True)
    return [_describe_registry(group) for group in [main, *others][:_REGISTRIES_SHOWN] if group]


def _describe_registry(entries: Mapping[str, Entry]) -> RegistrySummary:
    registry = next(iter(entries.values())).registry
    shape = registry.shape.value
    if registry.position:
        shape += f" {'under' if registry.shape is Shape.CLASS else 'of'} {registry.position}"
    if registry.template.size:
        shape += f", as {registry.template}"
    paths = [entry.path for entry in entries.values()]
    return RegistrySummary(shape, _usual_place(paths), len(entries))


def _usual_place(paths: list[str]) -> str:
    """The deepest file or folder that holds most of the paths."""
    counts = Counter(place for path in paths for place in folder_and_ancestors(path))
    holding = [place for place, count in counts.items() if 4 * count > 3 * len(paths)]
    return max(holding, key=len, default=".")


def _unread_code(unread: Mapping[str, str]) -> Iterator[UnreadCode]:
    by_reason = defaultdict(list)
    for path, why in unread.items():
        by_reason[why].append(path)
    for why, paths in sorted(by_reason.items(), key=lambda item: -len(item[1])):
        yield UnreadCode(why, _usual_place(paths), len(paths))
