"""Find a project's own back ends and importers from the folders that hold its registries."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import takewhile

from extractors.code.map.names import code_words
from extractors.code.map.registries import Entry
from extractors.code.outline.model import Outline, Shape
from extractors.enrich.targets import (
    Axis,
    WordPlace,
    hardware_words,
    output_formats,
    targets_in_path,
    targets_named_in,
    values_of,
)
from extractors.model.file_roles import folder_of
from extractors.operators.catalogue import Catalogue, parts

_FEWEST_OPERATORS = 3
_LEAST_REPEATED_SHARE = 0.7
"""A folder whose operators are this much the same as its parent's own computes them in another way."""
_LEAST_HARDWARE_SHARE = 0.4
"""Where this share of some sibling folders is named for hardware, the others are back ends too."""
_LEAST_CALLING_SHARE = 0.15
_SEPARATOR = re.compile(r"[-_.]+")
_FILLER_WORDS = ("backend", "backends", "kernels", "provider", "delegate")


def find_backends(entries: Iterable[Entry]) -> dict[str, str]:
    """The name of each back end, by its folder. One back end may have several folders."""
    direct: dict[str, set[str]] = defaultdict(set)
    by_file: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        direct[folder_of(entry.path)].add(entry.name)
        if entry.key.shape is Shape.FILE:
            by_file[folder_of(entry.path)].add(entry.name)
    below: dict[str, set[str]] = defaultdict(set)
    for folder, operators in direct.items():
        for ancestor in folder_and_ancestors(folder):
            below[ancestor] |= operators
    children = defaultdict(list)
    for folder in sorted(below):
        children[folder_of(folder)].append(folder)
    backends: dict[str, str] = {}
    for parent, siblings in sorted(children.items()):
        is_inside_one = any(folder in backends for folder in folder_and_ancestors(parent))
        names = _own_names(siblings)
        hardware = [folder for folder in siblings if is_hardware(names[folder]) or _says_backend(folder)]
        large = [
            folder
            for folder in siblings
            if len(below[folder]) >= _FEWEST_OPERATORS
            and _may_be_one(names[folder])
            and not Catalogue().get(names[folder])
        ]
        are_all = parent.rpartition("/")[2].lower() in code_words("backend_parents")
        are_all |= len(hardware) >= max(2, _LEAST_HARDWARE_SHARE * len(large))
        layouts = Counter(_main_subfolder(folder, direct) for folder in hardware)
        for folder in siblings:
            if folder in hardware:
                is_backend = _may_be_one(names[folder])
            elif folder not in large:
                is_backend = False
            elif are_all:
                is_backend = not is_inside_one or (
                    len(large) > 1 and parent.rpartition("/")[2] in code_words("backend_parents")
                )
            else:
                layout = _main_subfolder(folder, direct)
                repeated = len(below[folder] & by_file[parent]) / len(below[folder])
                is_like_one = "/" in layout and layouts[layout] >= 2
                is_backend = not is_inside_one and (is_like_one or _repeats_parent(repeated, parent))
            if is_backend:
                backends[folder] = names[folder]
    return backends


def folder_and_ancestors(folder: str) -> Iterable[str]:
    while folder:
        yield folder
        folder = folder_of(folder)


def _own_names(siblings: list[str]) -> dict[str, str]:
    """Each folder's name without what it shares with the others: `cuda` for `ggml-cuda`, beside `ggml-metal`."""
    spelled = {folder: folder.rpartition("/")[2].lower().strip("_") for folder in siblings}
    first_words = Counter(_SEPARATOR.split(name)[0] for name in spelled.values() if _SEPARATOR.search(name))
    names = {}
    for folder, name in spelled.items():
        first, *rest = _SEPARATOR.split(name, 1)
        if rest and first_words[first] >= 2 and 2 * first_words[first] > len(siblings):
            name = rest[0]
        for filler in _FILLER_WORDS:
            name = re.sub(rf"^{filler}[-_]|[-_]{filler}$", "", name)
        names[folder] = name
    return names


def is_hardware(name: str) -> bool:
    if name in code_words("general_hardware"):
        return True
    return len(name) > 2 and _SEPARATOR.sub("", name) in hardware_words()


def hardware_kind(name: str) -> str | None:
    """The kind of hardware that a back end's name shows, such as npu for `qualcomm`."""
    return next(iter(targets_named_in(name, Axis.BACKEND, WordPlace.PATH)), None)


def hardware_kinds(backends: list[str], folders: Mapping[str, str], outlines: Mapping[str, Outline]) -> dict[str, str]:
    """The kind of hardware of each back end that is not named for its kind.

    A kind that is another back end's own name means that one alone, so `tensorrt` is not `cuda` where both exist.
    """
    kinds = {name: hardware_kind(name) for name in backends}
    if "gpu" in kinds:
        inside = tuple(f"{folder}/" for folder, name in folders.items() if name == "gpu")
        kinds["gpu"] = _hardware_of_code([outline for path, outline in outlines.items() if path.startswith(inside)])
    return {name: kind for name, kind in kinds.items() if kind and kind not in backends}


def _hardware_of_code(outlines: list[Outline]) -> str | None:
    """The kind of hardware whose libraries these files call, as `hipMalloc` shows rocm, if there is one alone."""
    files: Counter[str] = Counter()
    for outline in outlines:
        first_words = {word for identifier in outline.words.split() for word in parts(identifier)[:1]}
        files.update({kind for word in first_words if (kind := hardware_kind(word)) and len(word) > 2})
    (kind, most), (_, second) = [*files.most_common(2), (None, 0), (None, 0)][:2]
    return kind if most >= _LEAST_CALLING_SHARE * len(outlines) and most > 3 * second else None


def _says_backend(folder: str) -> bool:
    words = _SEPARATOR.split(folder.rpartition("/")[2].lower())
    return len(words) > 1 and "backend" in words


def _may_be_one(name: str) -> bool:
    words = _SEPARATOR.split(name)
    general = code_words("shared_folders") | code_words("operator_places") | code_words("backend_parents")
    return not general.issuperset(words) and code_words("helpers").isdisjoint(words)


def _repeats_parent(share: float, parent: str) -> bool:
    return share >= _LEAST_REPEATED_SHARE and parent.rpartition("/")[2].lower() in code_words("operator_places")


def _main_subfolder(folder: str, direct: Mapping[str, set[str]]) -> str:
    """Where a folder keeps most of its operators, such as `src/kernels`."""
    inside = [each for each in direct if f"{each}/".startswith(f"{folder}/")]
    return max(inside, key=lambda each: (len(direct[each]), each)).removeprefix(folder).lstrip("/")


@lru_cache(maxsize=2**16)
def frontend_of(path: str, project: str) -> str | None:
    """The framework whose models this file reads. A project does not import from itself, nor from what it writes."""
    if not code_words("exporting").isdisjoint(parts(path)):
        return None
    found = targets_in_path(path, Axis.FRONTEND)
    if not found:  # A folder that is called after a framework, as in `src/import/onnx/` or `tensorflow/ops/`.
        own = targets_named_in(project, Axis.FRONTEND, WordPlace.PATH)
        outer = takewhile(lambda name: name not in code_words("operator_places"), path.lower().split("/")[:-1])
        found = tuple(name for name in outer if name in values_of(Axis.FRONTEND) and name not in own)
    return found[-1] if found and found[-1] not in (project.lower(), *output_formats(project)) else None
