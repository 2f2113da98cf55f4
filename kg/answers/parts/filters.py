"""Narrow the changes of an answer to a back end, a front end, a data type, a path or a kind."""

from typing import NamedTuple

from extractors.enrich.change_kinds import CHANGE_KINDS
from extractors.enrich.targets import Axis, WordPlace, targets_named_in, values_of
from kg.answers.parts.subject import path_subject, unknown_path
from kg.errors import UsageError
from kg.store.snapshot import Snapshot


class Filters(NamedTuple):
    """The values of `--backend`, `--frontend`, `--dtype`, `--path` and `--kind`."""

    backend: str | None = None
    frontend: str | None = None
    dtype: str | None = None
    path: str | None = None
    kind: str | None = None

    def checked(self) -> "Filters":
        """A copy with each value spelled as in the graph. An unknown target or kind is a `UsageError`."""
        return Filters(
            target_name(Axis.BACKEND, self.backend),
            target_name(Axis.FRONTEND, self.frontend),
            target_name(Axis.DTYPE, self.dtype),
            self.path or None,
            _change_kind(self.kind),
        )

    def patterns(self, snapshot: Snapshot) -> tuple[str, ...]:
        """Lines of SPARQL that keep only the `?pr` that pass the filters."""
        values = {"backend": self.backend, "frontend": self.frontend, "dtype": self.dtype, "changeKind": self.kind}
        lines = [f'?pr kg:{name} "{value}" .' for name, value in values.items() if value]
        if self.path:
            subject = path_subject(snapshot, self.path)
            if not subject:
                raise unknown_path(snapshot, self.path)
            lines.append(f"{{ SELECT ?pr {{ {subject.pattern} }} }}")
        return tuple(lines)

    def describe(self) -> str:
        """The filters in words, such as "backend arm, kind fixed"."""
        return ", ".join(f"{name} {value}" for name, value in self._asdict().items() if value)


def target_name(axis: Axis, typed: str | None) -> str | None:
    """The graph's name for a target that a user typed: "float16" is fp16, and "torch" is pytorch."""
    if not typed:
        return None
    if typed.lower() in values_of(axis):
        return typed.lower()
    found = targets_named_in(typed, axis, WordPlace.TITLE)
    if len(found) != 1:
        raise UsageError(f'There is no {axis} "{typed}". Choose one of: {", ".join(values_of(axis))}.')
    return found[0]


def _change_kind(typed: str | None) -> str | None:
    if not typed:
        return None
    kind = typed.lower().replace("optimized", "optimised")
    if kind not in CHANGE_KINDS:
        raise UsageError(f'There is no kind of change "{typed}". Choose one of: {", ".join(CHANGE_KINDS)}.')
    return kind
