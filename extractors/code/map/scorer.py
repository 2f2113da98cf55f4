"""Weigh the evidence that a candidate is an operator, and that a back end has a kernel for it.

Both are logistic regressions on the shape of the evidence. They know no project's words, and
`benchmarks/train_map.py` fits them and judges them by leaving out one project at a time.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import cache, lru_cache
from math import exp, log1p

from extractors.code.map.names import KnownNames, code_words, is_telling
from extractors.code.map.registries import Entry, Registry
from extractors.code.outline.model import Outline, Shape
from extractors.data_files import data_path, load_list
from extractors.enrich.targets import target_words
from extractors.model.file_roles import folder_of
from extractors.operators.catalogue import key, parts
from extractors.operators.lexicon import Strength

Features = dict[str, float]

MAP_WEIGHTS_FILE = "code/weights.tsv"
_THRESHOLD = 0.6
"""It is above a half, because a wrong operator is worse than a missing one."""
_THRESHOLD_IF_TELLING = 0.38
"""Code that is named `gelu` computes it, even where the project's main list of operators leaves it out."""
_LARGE_REGISTRY = 10
_NEARLY_ALL = 0.7
_FEWEST_IN_A_GROUP = 4
_CORE_OPERATORS = 60
"""The most widespread names, which show in how many folders a project usually has an operator."""


class Judgement(StrEnum):
    """What is being decided. Each has weights of its own."""

    OPERATOR = "operator"
    KERNEL = "kernel"


def likelihood(features: Features, weights: dict[str, float]) -> float:
    total = sum(weights.get(name, 0) * value for name, value in features.items())
    return 1 / (1 + exp(-total))


def is_accepted(judgement: Judgement, features: Features) -> bool:
    return is_likely_enough(features, _weights()[judgement])


def is_likely_enough(features: Features, weights: dict[str, float]) -> bool:
    return likelihood(features, weights) >= (_THRESHOLD_IF_TELLING if features.get("telling") else _THRESHOLD)


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = defaultdict(dict)
    for line in load_list(data_path(MAP_WEIGHTS_FILE)):
        judgement, feature, weight = line.split("\t")
        weights[judgement][feature] = float(weight)
    return weights


@lru_cache(maxsize=2**16)
def is_helper_path(path: str) -> bool:
    """Whether a file holds helpers or passes. The nearest telling folder decides, and the file's name if none does.

    So `transform/legalize_ops/nn.py` and `op/transform.cc` hold operators, and `ops/passes/fuse.cc` does not.
    """
    *folders, name = path.split("/")
    for folder in reversed(folders):
        if not code_words("helpers").isdisjoint(parts(folder)):
            return True
        if not code_words("operator_places").isdisjoint(parts(folder)):
            return False
    return not code_words("helpers").isdisjoint(parts(name))


@lru_cache(maxsize=2**16)
def is_operator_place(path: str) -> bool:
    return not code_words("operator_places").isdisjoint(parts(path))


def is_helper(entry: Entry) -> bool:
    """Whether the words around an entry, or its path, say that it only handles an operator."""
    registry = entry.registry
    if registry.has_helper_words:
        return True
    if not is_helper_path(entry.path):
        return False
    is_one_of_many_files = registry.shape is Shape.FILE and len(registry.names) >= 2 * _LARGE_REGISTRY
    return not (is_one_of_many_files and registry.known_share > _NEARLY_ALL)


class Candidates:
    """All entries of a project's registries by their names, and what the scorer wants to know of each name."""

    def __init__(self, registries: list[Registry], outlines: Mapping[str, Outline], known: KnownNames) -> None:
        self._outlines, self._known = outlines, known
        self.entries: dict[str, list[Entry]] = defaultdict(list)
        for registry in registries:
            for entry in registry.entries:
                self.entries[entry.name].append(entry)
        self._own = {name: list(filter(is_own_code, entries)) for name, entries in self.entries.items()}
        self._names_in: dict[str, set[str]] = defaultdict(set)
        for name, own in self._own.items():
            for entry in own:
                self._names_in[entry.path].add(name)
        self._areas = {name: len({_area(entry) for entry in own}) for name, own in self._own.items()}
        self._shapes = {name: len({entry.key.shape for entry in own}) for name, own in self._own.items()}
        self._trust = {registry: self._trust_in(registry) for registry in registries}
        self._widespread = known.with_own(name for name, areas in self._areas.items() if areas > 2)
        widest = sorted(self._areas.values(), reverse=True)[:_CORE_OPERATORS]
        self._usual_areas = widest[len(widest) // 2] if widest else 0
        self._largest = max((len(registry.names) * trust for registry, trust in self._trust.items()), default=0)

    @property
    def names_with_code(self) -> list[str]:
        """The names that are more than a stub, or a word in a pass."""
        return [name for name, own in self._own.items() if own]

    @property
    def registered_names(self) -> set[str]:
        """The names that a registry ties to some code, whether or not they are taken for operators."""
        return {name for name, own in self._own.items() if any(map(_is_stated, own))}

    def _trust_in(self, registry: Registry) -> float:
        """The share of its names that a list or another part of the project confirms."""
        confirmed = sum(
            self._known.strength(name) > Strength.UNKNOWN or self._areas[name] + self._shapes[name] > 3
            for name in registry.names
        )
        return confirmed / (len(registry.names) + 1)

    def operator_features(self, name: str) -> Features:
        own = self._own[name]
        features = dict(self._evidence(own))
        features["areas, beside the usual"] = min(1, self._areas[name] / max(1, self._usual_areas))
        sizes = (len(entry.registry.names) * self._trust[entry.registry] for entry in own if holds_code(entry))
        features["size, beside the largest"] = max(sizes, default=0) / max(1, self._largest)
        if self._known.strength(name) is Strength.UNKNOWN:
            features = {f"unlisted: {feature}": value for feature, value in features.items()}
            return features | dict(self._spelling(self.entries[name][0]))
        return features | {self._known.strength(name).name.lower(): 1, "telling": is_telling(name)}

    def kernel_features(self, entries: list[Entry], is_in_main: bool, size_of_main: int) -> Features:
        """The features of an operator's entries in one back end, beside that back end's main registry."""
        name = entries[0].name
        features = dict(self._evidence(list(filter(is_own_code, entries))))
        features["in the main registry"] = is_in_main
        features["missing from the main registry"] = 0 if is_in_main else log1p(size_of_main) / 5
        features["areas, beside the usual"] = min(1, self._areas[name] / max(1, self._usual_areas))
        return features

    def _evidence(self, own: list[Entry]) -> Iterator[tuple[str, float]]:
        yield "always", 1
        registries = {entry.registry for entry in own}
        yield "registries", log1p(len(registries))
        yield "areas", log1p(len({_area(entry) for entry in own}))
        yield "shapes", len({registry.shape for registry in registries}) / 3
        yield "in a place for operators", any(is_operator_place(entry.path) for entry in own)
        yield "registered", any(registry.is_registering for registry in registries)
        yield "stated outside functions", any(_is_stated(entry) and not entry.key.inside for entry in own)
        yield "only named in lists and cases", bool(own) and not any(map(holds_code, own))
        yield "no code goes with it", bool(own) and all(map(_is_only_a_word, own))
        files = {entry.path for entry in own if entry.key.shape is Shape.FILE}
        yield "its file has its code", any(entry.path in files and entry.key.shape is not Shape.FILE for entry in own)
        yield "its file defines its name", any(map(self._has_namesake, own))
        groups = sum(len(self._names_in[path]) > _FEWEST_IN_A_GROUP for path in files)
        yield "its files hold many others", groups / max(1, len(files))
        yield "best trust", max((self._trust[registry] for registry in registries), default=0)
        yield "best quality", max(map(self._quality, registries), default=0)
        yield "best telling share", max((self._quality(each) * each.telling_share for each in registries), default=0)
        yield "best stated", max((self._quality(entry.registry) for entry in own if _is_stated(entry)), default=0)
        for group, shapes in _SHAPE_GROUPS.items():
            yield group, max((self._quality(each) for each in registries if each.shape in shapes), default=0)

    def _has_namesake(self, entry: Entry) -> bool:
        """Whether this is a file among operators, with a class or a function that has just the same name."""
        if entry.key.shape is not Shape.FILE or not is_operator_place(entry.path):
            return False
        return any(key(each.name) == "".join(entry.core) for each in self._outlines[entry.path].definitions)

    def _quality(self, registry: Registry) -> float:
        """Its trust, lowered for a small registry."""
        size = len(registry.names)
        return self._trust[registry] * size / (size + _LARGE_REGISTRY)

    def _spelling(self, entry: Entry) -> Iterator[tuple[str, float]]:
        core = entry.core
        yield "unlisted: words", min(len(core), 5) / 3
        yield "unlisted: a modified name", self._known.is_familiar(core)
        yield "unlisted: extends another", len(core) > 1 and self._widespread.known(core[:-1]) is not None
        yield "unlisted: a helper's word", not code_words("helpers").isdisjoint(core)
        general = code_words("operator_places") | code_words("parts_of_an_operator") | code_words("shared_folders")
        yield "unlisted: a general word", not general.isdisjoint(core)
        yield "unlisted: a target's word", not (target_words() | code_words("general_hardware")).isdisjoint(core)


_SHAPE_GROUPS = {
    "best list": (Shape.ITEM, Shape.MEMBER),
    "best switch": (Shape.CASE,),
    "best files": (Shape.FILE, Shape.FOLDER),
}


def is_own_code(entry: Entry) -> bool:
    return not entry.key.refuses and not is_helper(entry)


def _is_stated(entry: Entry) -> bool:
    """Whether an entry ties its name to some code, as a registration, a table's row or a subclass does."""
    if entry.key.shape is Shape.CLASS:
        return bool(entry.key.position)
    return holds_code(entry) and not entry.key.shape.is_a_name


def holds_code(entry: Entry) -> bool:
    return entry.key.shape is not Shape.CASE and not _is_only_a_word(entry)


def _is_only_a_word(entry: Entry) -> bool:
    """Whether no code goes with the name: in a list, in an enum, or in a function's bare `CASE(Relu)`."""
    site = entry.key
    if site.shape is Shape.ARGUMENT and site.inside and not entry.registry.is_registering:
        return site.refers_to == site.text
    return site.shape in (Shape.ITEM, Shape.MEMBER)


def _area(entry: Entry) -> str:
    """Evidence from one folder hangs together, so it counts once."""
    return folder_of(entry.path)
