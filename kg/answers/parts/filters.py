"""Narrow the changes of an answer to a back end, a front end, a data type, a path or a kind."""

from typing import NamedTuple

from extractors.enrich.change_kinds import CHANGE_KINDS
from extractors.enrich.targets import Axis, Place, named_in, values_of
from kg.answers.parts.subject import path_subject, unknown_path
from kg.errors import UsageError
from kg.store.snapshot import Snapshot


class Filters(NamedTuple):
    backend: str | None = None
    frontend: str | None = None
    dtype: str | None = None
    path: str | None = None
    kind: str | None = None

    def checked(self) -> "Filters":
        """With each value as the graph spells it."""
        return Filters(
            target(Axis.BACKEND, self.backend),
            target(Axis.FRONTEND, self.frontend),
            target(Axis.DTYPE, self.dtype),
            self.path or None,
            _kind(self.kind),
        )

    def patterns(self, snapshot: Snapshot) -> tuple[str, ...]:
        """Lines of a query that narrow `?pr`."""
        values = {"backend": self.backend, "frontend": self.frontend, "dtype": self.dtype, "changeKind": self.kind}
        lines = [f'?pr kg:{name} "{value}" .' for name, value in values.items() if value]
        if self.path:
            subject = path_subject(snapshot, self.path)
            if not subject:
                raise unknown_path(snapshot, self.path)
            lines.append(f"{{ SELECT ?pr {{ {subject.pattern} }} }}")
        return tuple(lines)

    def describe(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self._asdict().items() if value)


def target(axis: Axis, typed: str | None) -> str | None:
    """In any spelling: "float16" is fp16, and "torch" is pytorch."""
    if not typed:
        return None
    found = [typed.lower()] if typed.lower() in values_of(axis) else named_in(typed, axis, Place.TITLE)
    if len(found) != 1:
        raise UsageError(f'There is no {axis} "{typed}". Choose one of: {", ".join(values_of(axis))}.')
    return found[0]


def _kind(typed: str | None) -> str | None:
    if not typed:
        return None
    kind = typed.lower().replace("optimized", "optimised")
    if kind not in CHANGE_KINDS:
        raise UsageError(f'There is no kind of change "{typed}". Choose one of: {", ".join(CHANGE_KINDS)}.')
    return kind
