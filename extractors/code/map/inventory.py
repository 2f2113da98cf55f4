"""Decide which of the registries' entries name the project's operators."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from extractors.code.map.names import KnownNames, is_telling, split_identifier
from extractors.code.map.registries import Entry, Registry, Sites, find_registries
from extractors.code.map.scorer import Candidates, Judgement, is_accepted, is_operator_place, is_own_code
from extractors.code.outline.model import Outline, Shape
from extractors.corrections import Corrections
from extractors.model.file_roles import folder_of
from extractors.operators.catalogue import key
from extractors.operators.lexicon import Strength

_FEWEST_TO_SCORE = 30
"""The scorer was fitted to grown projects. With fewer candidates than this, plain structure decides."""
_LEAST_KNOWN_SHARE = 0.7
_FEWEST_TELLING = 2


class Inventory:
    """The operators of one tree, each with the entries that name it."""

    def __init__(self, outlines: Mapping[str, Outline], known: KnownNames, corrections: Corrections) -> None:
        self.sites = sites = Sites(outlines)
        registries = _about_tensors(find_registries(sites, known))
        self.is_small = len({name for registry in registries for name in registry.names}) < _FEWEST_TO_SCORE
        if self.is_small:
            registries += _lone_names(sites, known, registries)
        self.candidates = Candidates(registries, outlines, known)
        ignored = set(map(key, corrections.ignore))
        self.joined = {key(name): known.name_for(split_identifier(other)) for name, other in corrections.join.items()}
        self.entries: dict[str, list[Entry]] = defaultdict(list)
        for name, entries in self.candidates.entries.items():
            if key(name) not in ignored and (key(name) in self.joined or self._is_operator(name, known)):
                self.entries[self.joined_name(name)] += entries

    def joined_name(self, name: str) -> str:
        """The name that the user has joined this one to, or else itself."""
        return self.joined.get(key(name), name)

    def _is_operator(self, name: str, known: KnownNames) -> bool:
        own = list(filter(is_own_code, self.candidates.entries[name]))
        if not own:
            return False
        if known.is_learned(name):
            return True
        if not self.is_small:
            return is_accepted(Judgement.OPERATOR, self.candidates.operator_features(name))
        own = [entry for entry in own if entry.key.shape not in (Shape.ITEM, Shape.MEMBER)]
        if known.strength(name) > Strength.UNKNOWN:
            return bool(own)
        sure = [entry for entry in own if entry.registry.known_share >= _LEAST_KNOWN_SHARE]
        return any(not entry.key.shape.is_a_name for entry in sure) or len({entry.key.shape for entry in sure}) > 1


def _about_tensors(registries: list[Registry]) -> list[Registry]:
    """The registries near names that only deep learning has. Elsewhere, `exp` and `floor` are a compiler's scalars."""
    telling = defaultdict(set)
    for registry in registries:
        for entry in registry.entries:
            if is_telling(entry.name):
                telling[folder_of(entry.path)].add(entry.name)

    def is_near(entry: Entry) -> bool:
        folder = folder_of(entry.path)
        return len(telling[folder] | telling[folder_of(folder)]) >= _FEWEST_TELLING

    return [registry for registry in registries if registry.telling_share or any(map(is_near, registry.entries))]


def _lone_names(sites: Sites, known: KnownNames, registries: list[Registry]) -> Iterator[Registry]:
    """A young project has too few operators to form a registry, so each file or definition named for one counts."""
    taken = {(entry.path, entry.key) for registry in registries for entry in registry.entries}
    for path, site_key in sites.named:
        reading = known.bare_reading(split_identifier(site_key.text))
        if not reading or (path, site_key) in taken:
            continue
        if is_telling(reading.name) or (is_operator_place(path) and known.strength(reading.name) >= Strength.LIKELY):
            registry = Registry(site_key.shape, site_key.position, reading.template, known_share=1)
            core = reading.template.core_of(split_identifier(site_key.text))
            registry.entries.append(Entry(path, site_key, reading.name, core, registry))
            yield registry
