"""Say whose code a file or a definition is, also for names that only an older version of the file had."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from extractors.code.languages import ChangedName, Form
from extractors.code.map.backends import folder_and_ancestors
from extractors.code.map.helpers import MOST_SHARING, CodeName, HelperFinder
from extractors.code.map.names import KnownNames, code_words, is_telling, split_identifier, unqualified
from extractors.code.map.project_map import ProjectMap, is_registration
from extractors.code.map.registries import Entry, Registry
from extractors.code.map.scorer import is_helper_path, is_operator_place, is_own_code
from extractors.code.outline.model import Outline, Shape
from extractors.model.file_roles import folder_of, stem_of
from extractors.operators.equivalents import are_related
from extractors.operators.lexicon import Strength

_FEWEST_STRANGERS = 3
"""Other operators from which a file is no longer that of the one that it is named for."""
_KEY_FORMS = (Form.MACRO, Form.ENTRY, Form.BRANCH)


class Reason(StrEnum):
    """Why some code is an operator's, the surest first. The words are those of the evidence."""

    REGISTERED = "its entry in a registry"
    FAMILY = "named for it, among others that are named for operators in the same way"
    HELPER = "only its entry or its code uses this"
    INSIDE = "its name is part of the name, or is that of the folder"


class Owner(NamedTuple):
    operator: str
    reason: Reason

    @property
    def implements(self) -> bool:
        """Whether this code alone shows that the project has the operator."""
        return self.reason in (Reason.REGISTERED, Reason.FAMILY)


Owners = tuple[Owner, ...]
"""A few operators may share a handler or a file."""


class CodeOwnership:
    """Which operators each file, definition and key of a map belongs to."""

    def __init__(self, project_map: ProjectMap, known: KnownNames) -> None:
        self.project_map = project_map
        self._known = known.with_own(project_map.operators)
        self._keys: dict[str, dict[str, Owner]] = defaultdict(dict)
        self._definitions: dict[str, dict[str, Owners]] = defaultdict(dict)
        """Both are by path, and then by name."""
        self._named_in: dict[str, set[str]] = defaultdict(set)
        """By path, the operators that have an entry of any kind there, such as a stub."""
        self._registries_in: dict[str, dict[Registry, None]] = defaultdict(dict)
        self._anywhere: dict[str, set[Owner]] = defaultdict(set)
        """By the name of a class or a function, in whichever file."""
        self._macros: dict[str, Registry] = {}
        self._entries_in: dict[str, list[tuple[str, Entry]]] = defaultdict(list)
        entries = []
        for name, its_entries in sorted(project_map.inventory.entries.items()):
            for entry in its_entries:
                self._named_in[entry.path].add(name)
                if is_own_code(entry) and entry.key.shape not in (Shape.ITEM, Shape.MEMBER):
                    self._add(name, entry)
                    entries.append(entry if entry.name == name else entry._replace(name=name))
        self._files = {path: owners for path in self._entries_in if (owners := self._owners_by_entries(path))}
        self._operator_folders = {folder_of(entry.path) for entry in entries if entry.key.shape is Shape.FILE}
        self.of_file = lru_cache(maxsize=None)(self._of_file)
        self._defined_in = lru_cache(maxsize=None)(self._find_defined)
        self._add_helpers(entries)

    def _add(self, name: str, entry: Entry) -> None:
        owner = Owner(name, reason_for(entry))
        self._entries_in[entry.path].append((name, entry))
        self._registries_in[entry.path][entry.registry] = None
        if entry.key.holder:
            others = self._definitions[entry.path].get(entry.key.holder, ())
            if all(other.operator != name for other in others):
                self._definitions[entry.path][entry.key.holder] = (*others, owner)
        if entry.key.shape in (Shape.CLASS, Shape.FUNCTION):
            has_a_base = entry.key.shape is Shape.CLASS and entry.key.position
            if has_a_base or entry.registry.template.size or is_telling(name):
                self._anywhere[entry.key.text].add(owner)
        if not entry.key.shape.is_a_name:
            self._keys[entry.path].setdefault(unqualified(entry.key.text), owner)
        if is_registration(entry) and entry.key.position:
            self._macros[entry.key.position] = entry.registry

    def _owners_by_entries(self, path: str) -> Owners:
        """The operator that a file is named for, or the few that it registers, unless it holds many others too."""
        entries = self._entries_in[path]
        named = [name for name, entry in entries if entry.key.shape in (Shape.FILE, Shape.FOLDER)]
        held = {name for name, entry in entries if entry.key.shape is not Shape.CASE and not entry.key.inside}
        if named:
            strangers = [name for name in held if not are_related(name, named[0])]
            return (Owner(named[0], Reason.FAMILY),) if len(strangers) < _FEWEST_STRANGERS else ()
        registered = sorted({name for name, entry in entries if is_registration(entry) and not entry.key.inside})
        if len(self.operators_in(path)) <= MOST_SHARING:
            return tuple(Owner(name, Reason.HELPER) for name in registered)
        return ()

    def _add_helpers(self, entries: list[Entry]) -> None:
        owned = {
            CodeName(path, name): frozenset(owner.operator for owner in owners)
            for path, definitions in self._definitions.items()
            for name, owners in definitions.items()
        }
        files = {path: owners for path in self.project_map.outlines if (owners := self.of_file(path))}
        owned_files = {path: frozenset(owner.operator for owner in owners) for path, owners in files.items()}
        for code, operators in HelperFinder(self.project_map.outlines, entries, owned, owned_files).find().items():
            self._definitions[code.path][code.name] = tuple(Owner(name, Reason.HELPER) for name in sorted(operators))

    def view_of(self, path: str) -> object:
        """All that is known of one file. With the same view and the same `meanings`, every answer on it is the same."""
        registries = list(map(_use_of, self._registries_in.get(path, ())))
        names = self._keys.get(path, {}), self._definitions.get(path, {}), self._defined_in(path)
        entries = self.operators_in(path), self._named_in.get(path, set()), self.holds_operators(path)
        return registries, names, entries, self.project_map.parts_of(path), self.project_map.backends_of(path)

    def meanings(self) -> Iterator[tuple[str, object]]:
        """Each word that has a meaning in any file, with that meaning."""
        inventory = self.project_map.inventory
        yield from self._known.own.items()
        yield from ((name, sorted(owners)) for name, owners in self._anywhere.items())
        yield from ((macro, _use_of(registry)) for macro, registry in self._macros.items())
        yield from ((name, "candidate") for name in inventory.candidates.entries if is_telling(name))
        yield from ((name, other in inventory.entries) for name, other in inventory.joined.items())

    def operators_in(self, path: str) -> set[str]:
        return {name for name, _ in self._entries_in.get(path, [])}

    def has_code_of(self, operator: str, path: str) -> bool:
        """Whether a file may have some of an operator's code.

        An everyday name, such as `resize`, needs an entry there or the file's name. For one that only deep learning
        has, any file of operators will do.
        """
        if is_telling(operator) and self.holds_operators(path):
            return True
        named = [reading.name for reading in self._known.readings(split_identifier(stem_of(path)))]
        is_among_operators = self.holds_operators(path) or is_operator_place(path)  # Elsewhere it resizes a buffer.
        is_defined = is_among_operators and operator in self._defined_in(path)
        return operator in named or operator in self._named_in.get(path, ()) or is_defined

    def named_by(self, path: str) -> str:
        """The known name that a file is called by, or "" if there is none."""
        reading = self._known.bare_reading(split_identifier(stem_of(path)))
        return reading.name if reading else ""

    def holds_operators(self, path: str) -> bool:
        """Whether a file has entries, or stands among files that are named for operators."""
        return path in self._entries_in or (folder_of(path) in self._operator_folders and not is_helper_path(path))

    def _of_file(self, path: str) -> Owners:
        """By its entries, by a name inside its own, or by its folder's: `conv_3x3_int8.h`, `conv/winograd.cc`."""
        if path in self._files:
            return self._files[path]
        if len(self.operators_in(path)) > MOST_SHARING or is_helper_path(path):
            return ()
        for folder in folder_and_ancestors(folder_of(path)):
            if folder in self._files:
                return tuple(Owner(owner.operator, Reason.INSIDE) for owner in self._files[folder])
        if stem_of(path) in code_words("files_of_a_folder"):  # Rust's mod.rs is not the operator mod.
            return ()
        return self._by_name_inside(stem_of(path).replace("-", "_"), path)

    def of_name(self, path: str, changed: ChangedName) -> Owners:
        """The owners of a definition or a key that a diff names."""
        form, name, context = changed
        if form in _KEY_FORMS:
            if owner := self._keys[path].get(unqualified(name)):
                return (owner,)
            macro = self._macros.get(context.rpartition(".")[2].lstrip("@")) if form is Form.MACRO else None
            return self._by_template(name, [macro] if macro else self._registries_like(path, form))
        by_class = self.of_name(path, ChangedName(Form.CLASS, context)) if form is Form.METHOD else ()
        owners = by_class or self._definitions[path].get(name, ())
        if owners:
            return owners if len(owners) <= MOST_SHARING else ()
        if is_helper_path(path):
            return ()
        if len(moved := self._anywhere.get(name, ())) == 1 and name not in self._defined_in(path):
            return tuple(moved)  # It has moved to another file since.
        by_template = self._by_template(name, self._registries_like(path, form))
        return by_template or self._by_name_inside(name, path)

    def _find_defined(self, path: str) -> set[str]:
        """The names of a file's definitions, and of their classes."""
        outline = self.project_map.outlines.get(path, Outline())
        return {name for each in outline.definitions for name in (each.name, each.owner)}

    def _registries_like(self, path: str, form: Form) -> list[Registry]:
        shapes = _SHAPES_OF_FORM[form]
        return [registry for registry in self._registries_in.get(path, ()) if registry.shape in shapes]

    def _by_template(self, text: str, registries: list[Registry]) -> Owners:
        """A name that is gone from the file was an entry if it fits one of the file's registries."""
        words = split_identifier(text)
        for registry in registries:
            core = registry.template.core_of(words)
            name = self.project_map.inventory.joined_name(self._known.name_for(core)) if core else ""
            if name in self.project_map.operators or (
                is_telling(name) and name not in self.project_map.inventory.candidates.entries
            ):
                return (Owner(name, reason_for(registry.entries[0])),)
        return ()

    def _by_name_inside(self, identifier: str, path: str) -> Owners:
        """The operator whose name is inside an identifier. The further from operators, the clearer it has to be."""
        words = split_identifier(identifier)
        reading = self._known.bare_reading(words)
        is_clear = self._is_clear if self.holds_operators(path) else is_telling
        if not reading and (self.holds_operators(path) or is_operator_place(path)):
            clear = [each for each in self._known.readings(words) if is_clear(each.name)]
            reading = max(clear, key=lambda each: len(each.name), default=None)
        if reading and not self.holds_operators(path) and not is_telling(reading.name):
            return ()
        if not reading or not code_words("helpers").isdisjoint(reading.template.before + reading.template.after):
            return ()
        name = self.project_map.inventory.joined_name(reading.name)
        return (Owner(name, Reason.INSIDE),) if name in self.project_map.operators else ()

    def _is_clear(self, name: str) -> bool:
        """Whether a name means the operator among any other words. An everyday one does not."""
        strength = self._known.strength(name)
        return strength >= Strength.USUAL or (strength is Strength.UNKNOWN and "_" in name)


_SHAPES_OF_FORM = {
    Form.CLASS: (Shape.CLASS, Shape.TYPE_ARGUMENT),
    Form.FUNCTION: (Shape.FUNCTION,),
    Form.METHOD: (Shape.FUNCTION,),
    Form.BRANCH: (Shape.CASE,),
    Form.ENTRY: (Shape.ROW, Shape.FIELD, Shape.ARGUMENT, Shape.TYPE_ARGUMENT, Shape.CASE),
    Form.MACRO: (),
}


def reason_for(entry: Entry) -> Reason:
    return Reason.REGISTERED if is_registration(entry) else Reason.FAMILY


def _use_of(registry: Registry) -> object:
    """All that a registry says about a name that it does not have."""
    return registry.shape, registry.template, reason_for(registry.entries[0])
