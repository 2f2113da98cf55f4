"""Narrow the changes of an answer to a back end, a front end, a data type, a path or a kind."""

from typing import NamedTuple

from extractors.enrich.change_kinds import CHANGE_KINDS
from extractors.enrich.targets import Axis, WordPlace, targets_named_in, values_of
from kg.answers.parts.parameters import Names
from kg.answers.parts.subject import path_subject, unknown_path
from kg.errors import UsageError
from kg.query.arguments import all_values
from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot


class Filters(NamedTuple):
    """The values of `--backend`, `--frontend`, `--dtype`, `--path` and `--kind`, spelled as in the graph.

    A change passes if it has any of the values of each filter.
    """

    backend: tuple[str, ...] = ()
    frontend: tuple[str, ...] = ()
    dtype: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    kind: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, snapshot: Snapshot, backend: Names, frontend: Names, dtype: Names, path: Names, kind: Names
    ) -> "Filters":
        """The filters for what a user typed. An unknown target or kind is a `UsageError`."""
        return cls(
            target_names(snapshot, Axis.BACKEND, backend),
            target_names(snapshot, Axis.FRONTEND, frontend),
            target_names(snapshot, Axis.DTYPE, dtype),
            tuple(all_values(path)),
            tuple(dict.fromkeys(map(_change_kind, all_values(kind)))),
        )

    def patterns(self, snapshot: Snapshot) -> tuple[str, ...]:
        """Lines of SPARQL that keep only the `?pr` that pass the filters."""
        chosen = {"backend": self.backend, "frontend": self.frontend, "dtype": self.dtype, "changeKind": self.kind}
        lines = [having_any(name, list(map(literal, values))) for name, values in chosen.items() if values]
        if self.path:
            lines.append(_matching_any([_changes_to(snapshot, path) for path in self.path]))
        return tuple(lines)

    def describe(self) -> str:
        """The filters in words, such as "backend arm or x86, kind fixed"."""
        return ", ".join(f"{name} {' or '.join(values)}" for name, values in self._asdict().items() if values)


def having_any(name: str, terms: list[str]) -> str:
    """A line of SPARQL that keeps each `?pr` whose property `name` has any of these values."""
    patterns = [f"?pr kg:{name} {term} ." for term in terms]
    return patterns[0] if len(patterns) == 1 else _matching_any(patterns)


def _matching_any(patterns: list[str]) -> str:
    """A line of SPARQL that keeps each `?pr` once, however many of the patterns it matches."""
    union = " UNION ".join(f"{{ {pattern} }}" for pattern in patterns)
    return f"{{ SELECT DISTINCT ?pr {{ {union} }} }}"


def _changes_to(snapshot: Snapshot, path: str) -> str:
    subject = path_subject(snapshot, path)
    if not subject:
        raise unknown_path(snapshot, path)
    return subject.pattern


def target_names(snapshot: Snapshot, axis: Axis, typed: Names) -> tuple[str, ...]:
    """The graph's names for the targets that a user typed, each once."""
    return tuple(all_values([_target_name(snapshot, axis, each) for each in all_values(typed)]))


def _target_name(snapshot: Snapshot, axis: Axis, typed: str) -> str:
    """The graph's name for a target: a project's own name for a back end, or fp16 for "float16"."""
    name = typed.lower()
    if name in values_of(axis):
        return name
    if axis is Axis.BACKEND and snapshot.has(f"[] kg:backend|kg:portedTo {literal(name)}"):
        return name
    found = targets_named_in(typed, axis, WordPlace.TITLE)
    if len(found) != 1:
        choices = backend_names(snapshot) if axis is Axis.BACKEND else values_of(axis)
        raise UsageError(f'There is no {axis} "{typed}". Choose one of: {", ".join(choices)}.')
    return found[0]


def backend_names(snapshot: Snapshot) -> list[str]:
    """The kinds of hardware, and then the projects' own names for their back ends."""
    own = sorted(row["name"] for row in snapshot.select("SELECT DISTINCT ?name { [] kg:portedTo ?name }"))
    return list(dict.fromkeys([*values_of(Axis.BACKEND), *own]))


def _change_kind(typed: str) -> str:
    kind = typed.lower().replace("optimized", "optimised")
    if kind not in CHANGE_KINDS:
        raise UsageError(f'There is no kind of change "{typed}". Choose one of: {", ".join(CHANGE_KINDS)}.')
    return kind
