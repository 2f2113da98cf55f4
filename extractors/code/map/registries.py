"""Find registries: places where many operators' names stand in the same syntactic position.

The calls `REGISTER(relu, ...)`, `REGISTER(softmax, ...)` and so on are a registry, and so are the files `relu_op.cc`
and `softmax_op.cc` of one folder. The known names show what it is, and then its other entries are candidates too.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from extractors.code.map.names import KnownNames, Parts, Template, code_words, is_telling, split_identifier
from extractors.code.outline.model import Definition, Key, Outline, Shape
from extractors.model.file_roles import folder_of, stem_of
from extractors.operators.catalogue import parts
from extractors.operators.lexicon import Strength

_REFUSING_MACRO = re.compile(r"(?:NO|NOT|NYI|UNSUPPORTED|UNIMPLEMENTED)_")
_REGISTERING = ("regist", "define", "declare", "schema")
_FEWEST_KNOWN = 3
"""Known names that make a registry. They must be more than everyday words, such as `add` or `shape`."""
_LEAST_KNOWN_SHARE = 0.25
_TEACHING_SHARE = 0.5
"""The share of known names from which a registry that states its names makes its other ones known too."""
_MOST_FILES_PER_NAME = 1.6
"""Inside functions, names that stand in more files than this on average are being used, and not registered."""


class Site(NamedTuple):
    """A key in a file. A file's own name is a key too, and a folder's."""

    path: str
    key: Key


class Entry(NamedTuple):
    """A key of a registry, and the operator that it would name."""

    path: str
    key: Key
    name: str
    core: Parts
    """The words of the key that are the name."""
    registry: "Registry"


@dataclass(eq=False)
class Registry:
    shape: Shape
    position: str
    template: Template
    known_share: float = 0
    entries: list[Entry] = field(default_factory=list)

    @cached_property
    def names(self) -> set[str]:
        return {entry.name for entry in self.entries}

    @cached_property
    def has_helper_words(self) -> bool:
        """Whether the words around its names say that its entries only handle operators."""
        return not code_words("helpers").isdisjoint(
            [*self.template.before, *self.template.after, *parts(self.position)]
        )

    @cached_property
    def is_registering(self) -> bool:
        """Whether its macro, call or decorator says that it registers or defines something."""
        is_a_call = self.shape in (Shape.ARGUMENT, Shape.DECORATOR, Shape.TYPE_ARGUMENT)
        return is_a_call and any(word in self.position.lower() for word in _REGISTERING)

    @cached_property
    def telling_share(self) -> float:
        """The share of its names that only deep learning has."""
        return sum(map(is_telling, self.names)) / len(self.names)


class Sites:
    """All the keys of a tree."""

    def __init__(self, outlines: Mapping[str, Outline]) -> None:
        self.stating = list(_stating_sites(outlines))
        self.named = list(_named_sites(outlines))

    def stubs(self) -> Iterator[Site]:
        """The macros and methods that only refuse. One is enough: it needs no registry around it."""
        for site in chain(self.stating, self.named):
            if site.key.refuses and not site.key.inside and site.key.shape in (Shape.ARGUMENT, Shape.CLASS):
                yield site


def find_registries(sites: Sites, known: KnownNames) -> list[Registry]:
    """Those that state their names are found first, since they show how to read the names of files and functions."""
    stated = _best_argument_of_each_call(list(_find(sites.stating, known)))
    taught = {name for registry in stated if _teaches(registry) for name in registry.names}
    named = _find(sites.named, known.with_own(taught))
    return [*stated, *named]


def _teaches(registry: Registry) -> bool:
    return registry.known_share >= _TEACHING_SHARE and registry.telling_share > 0


def _stating_sites(outlines: Mapping[str, Outline]) -> Iterator[Site]:
    """The keys that the code states. One is a stub if its macro or its handler only refuses."""
    stubs = _refusing_names([definition for outline in outlines.values() for definition in outline.definitions])
    for path, outline in outlines.items():
        own_stubs = _refusing_names(outline.definitions)
        for key in outline.keys:
            if key.shape.is_a_name:
                continue
            is_a_stubs_call = key.position in stubs or _REFUSING_MACRO.match(key.position)
            leads_to_a_stub = _handler(key) in stubs or key.holder in own_stubs
            yield Site(path, replace(key, refuses=True) if is_a_stubs_call or leads_to_a_stub else key)


def _refusing_names(definitions: list[Definition]) -> set[str]:
    """The names all of whose definitions only refuse."""
    working = {each.name for each in definitions if not each.refuses}
    return {each.name for each in definitions} - working


def _handler(key: Key) -> str:
    """The one other word of an entry such as `REGISTER(relu, ComputeRelu)`. Empty if there are more, or none."""
    if key.refers_to.count(" ") != 1 or key.shape not in (Shape.ARGUMENT, Shape.ROW):
        return ""
    return key.refers_to.partition(" ")[2]


def _named_sites(outlines: Mapping[str, Outline]) -> Iterator[Site]:
    """The names of all definitions, files and folders."""
    for path, outline in outlines.items():
        yield from (Site(path, key) for key in outline.keys if key.shape.is_a_name)
    paths = [path for path, outline in outlines.items() if not outline.is_generated]
    for path in paths:
        if stem_of(path) not in code_words("files_of_a_folder"):
            yield Site(path, Key(Shape.FILE, "", stem_of(path).replace("-", "_")))
    for folder in sorted(set(map(folder_of, paths)) - {""}):
        yield Site(folder, Key(Shape.FOLDER, "", folder.rpartition("/")[2].replace("-", "_")))


def _find(sites: Iterable[Site], known: KnownNames) -> Iterator[Registry]:
    by_position = defaultdict(list)
    for site in sites:
        by_position[site.key.shape, site.key.position].append(site)
    for (shape, position), alike in by_position.items():
        if len(alike) >= _FEWEST_KNOWN:
            yield from _in_widening_scopes(shape, position, alike, known)


def _in_widening_scopes(shape: Shape, position: str, sites: list[Site], known: KnownNames) -> Iterator[Registry]:
    """Look in each function, then in each file, and so on. A key belongs to the first registry that takes it."""
    taken: set[Site] = set()
    for level in _levels(shape, position):
        scopes = defaultdict(list)
        for site in sites:
            scopes[_scope(site, level)].append(site)
        for in_scope in scopes.values():
            if len(in_scope) < _FEWEST_KNOWN or taken.issuperset(in_scope):
                continue
            for registry in _in_scope(shape, position, in_scope, known):
                registry.entries = [entry for entry in registry.entries if entry[:2] not in taken]
                if registry.entries:
                    taken.update(Site(entry.path, entry.key) for entry in registry.entries)
                    yield registry


def _levels(shape: Shape, position: str) -> tuple[str, ...]:
    """The scopes in which keys of a shape are compared. A named position means the same all over a project."""
    if shape in (Shape.FILE, Shape.FOLDER):
        return ("folder", "parent")
    if shape is Shape.FUNCTION or (shape is Shape.CLASS and not position):
        return ("file", "folder")
    if shape is Shape.ROW:
        return ("method", "function")
    if shape in (Shape.CASE, Shape.ITEM, Shape.MEMBER):
        return ("function",)
    return ("project", "folder", "function")


def _scope(site: Site, level: str) -> tuple[str, str]:
    if level == "function":
        return site.path, site.key.inside
    if level == "method":  # Each class of a folder may state its own few rows, in a method that they all have.
        return (folder_of(site.path) if site.key.inside else site.path), site.key.inside
    if level == "file":
        return site.path, ""
    if level == "folder":
        return folder_of(site.path), ""
    return (folder_of(folder_of(site.path)), "") if level == "parent" else ("", "")


def _in_scope(shape: Shape, position: str, sites: list[Site], known: KnownNames) -> Iterator[Registry]:
    """A registry for each template that enough known names have in these keys."""
    words_of = {text: split_identifier(text) for text in {site.key.text for site in sites}}
    templates = _templates(set(words_of.values()), known, keep_words=not shape.is_a_name)
    if not templates:
        return
    registries = {template: Registry(shape, position, template) for template in templates}
    meanings = {}
    for text, words in words_of.items():
        template = _best_template(words, templates, known)
        if template is not None:
            core = template.core_of(words)
            meanings[text] = known.name_for(core), core, registries[template]
    for path, key in sites:
        if key.text in meanings:
            name, core, registry = meanings[key.text]
            registry.entries.append(Entry(path, key, name, core, registry))
    for registry in registries.values():
        cores = {entry.core for entry in registry.entries}
        registry.known_share = sum(map(known.is_familiar, cores)) / max(1, len(cores))
        if registry.known_share >= _LEAST_KNOWN_SHARE and not _is_usage(registry.entries):
            yield registry


def _templates(identifiers: set[Parts], known: KnownNames, keep_words: bool) -> list[Template]:
    """The templates that stand around enough known names, the longest first.

    With `keep_words`, a template that only adds words to another is left out: a registry that states `relu` and
    `quantized_relu` has two operators.
    """
    names = defaultdict(set)
    for words in identifiers:
        for reading in known.readings(words):
            names[reading.template].add(reading.name)
    templates = [
        template
        for template, its_names in names.items()
        if len(its_names) >= _FEWEST_KNOWN
        and sum(known.strength(name) > Strength.PLAIN for name in its_names) >= _FEWEST_KNOWN
    ]
    if keep_words:
        templates = [
            template
            for template in templates
            if not any(_extends(template, other) and len(names[other]) >= len(names[template]) for other in templates)
        ]
    return sorted(templates, key=lambda template: (-template.size, template))


def _extends(template: Template, other: Template) -> bool:
    starts_alike = template.before[: len(other.before)] == other.before
    ends_alike = template.after[len(template.after) - len(other.after) :] == other.after
    return template.size > other.size and starts_alike and ends_alike


def _best_template(words: Parts, templates: list[Template], known: KnownNames) -> Template | None:
    """The template that leaves the longest known name, or else the one that explains the most words."""
    fitting = [template for template in templates if template.core_of(words)]
    for template in reversed(fitting):
        if known.is_familiar(template.core_of(words)):
            return template
    return fitting[0] if fitting else None


def _is_usage(entries: list[Entry]) -> bool:
    """Whether these are calls such as `make_node("Reshape")`, with which many functions build on a few operators."""
    nested = {(entry.name, entry.path) for entry in entries if entry.key.inside}
    if 2 * len(nested) <= len({(entry.name, entry.path) for entry in entries}):
        return False
    files = Counter((name, folder_of(path)) for name, path in nested)
    return len(nested) / len(files) > _MOST_FILES_PER_NAME


def _best_argument_of_each_call(registries: list[Registry]) -> list[Registry]:
    """In `REGISTER(ReluCreator, "Relu")`, both arguments look like keys. The one with more known names is the key."""
    known_counts: Counter[str] = Counter()
    for registry in registries:
        if registry.shape is Shape.ARGUMENT:
            weight = registry.known_share * (1 if registry.template.size else 1.1)
            known_counts[registry.position] += round(10 * weight * len(registry.entries))
    best: dict[str, str] = {}
    for position, _ in known_counts.most_common():
        best.setdefault(position.partition(",")[0], position)
    return [each for each in registries if each.shape is not Shape.ARGUMENT or each.position in best.values()]
