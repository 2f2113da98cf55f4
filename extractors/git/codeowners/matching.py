"""Find the rules of a CODEOWNERS file that decide who owns each file of a project."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from extractors.git.codeowners.globs import Glob, file_name_pattern, inside
from extractors.git.codeowners.rules import OwnerRule

_Candidates = set[tuple[int, Glob]]
"""The rules that may match below a folder: each one's position in the file, and what is left of its pattern."""


def deciding_rules(rules: list[OwnerRule], files: Iterable[str]) -> Iterator[tuple[str, list[OwnerRule]]]:
    """Yield each file's path with the last rule of each section that matches it, unless the section excludes it."""
    paths_by_folder = defaultdict(list)
    for path in files:
        paths_by_folder[path.rpartition("/")[0]].append(path)
    known = {"": {(position, glob) for position, rule in enumerate(rules) for glob in rule.globs}}
    for folder, paths in paths_by_folder.items():
        in_order = sorted(_candidates(folder, known))
        here = [(rules[position], name) for position, glob in in_order if (name := file_name_pattern(glob))]
        for path in paths:
            file_name = path.rpartition("/")[2]
            matching = [rule for rule, name in here if fnmatchcase(file_name, name)]
            excluding = {rule.section for rule in matching if rule.is_exclusion}
            last = {rule.section: rule for rule in matching if rule.section not in excluding}
            yield path, list(last.values())


def _candidates(folder: str, known: dict[str, _Candidates]) -> _Candidates:
    """The candidates of a folder. They are added to `known`, with those of the folders above it."""
    path = ""
    for name in filter(None, folder.split("/")):
        above = known[path]
        path = f"{path}/{name}"
        if path not in known:
            known[path] = {(position, rest) for position, glob in above for rest in inside(glob, name)}
    return known[path]
