"""When each operator came to a project and to each of its back ends, and when it went."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from extractors.code.edits import Fate
from extractors.code.languages import Form
from extractors.code.project import Reason
from extractors.code.touches import Touch
from extractors.enrich.targets import Axis, WordPlace, targets_in_path, targets_named_in
from extractors.operators.equivalents import close_matches

FILLED_IN = 8
"""Lines of work from which an edit may turn a stub into an operator's first code."""
ALL_NAMES = 300
"""A file that comes with more operators than this lists a framework's names. Nobody implements so many at once."""


class Moment(NamedTuple):
    commit: str
    touch: Touch


class Lifetime(NamedTuple):
    operator: str
    added: Moment | None
    """Unknown if it came with a merge's own edits, or in a file that could not be read."""
    removed: Moment | None
    sign: Touch
    """The surest sign of it in today's tree, or else its first."""
    backends: dict[str, Touch]
    """Those that it has today."""
    ports: dict[str, Moment]
    """When each of those got it."""


def backend_of(touch: Touch) -> str | None:
    path, (form, name, context) = touch.site
    if form is Form.REGISTRATION and context:
        return next(iter(targets_named_in(context, Axis.BACKEND, WordPlace.CODE)), None)
    return next(iter(targets_in_path(path, Axis.BACKEND) or targets_named_in(name, Axis.BACKEND, WordPlace.CODE)), None)


def trace_lifetimes(history: Iterable[tuple[str, list[Touch]]], today: list[Touch]) -> list[Lifetime]:
    """The history has each commit with its touches, the oldest first."""
    present = defaultdict(list)
    for touch in sorted(today, key=Touch.merit):
        if touch.owner.implements:
            present[touch.owner.operator].append(touch)
    counts_for_backend = _backend_rule(today)

    added: dict[str, Moment] = {}
    went: dict[str, Moment] = {}
    ported: dict[tuple[str, str | None], Moment] = {}
    renamed: set[str] = set()
    lists: set[str] = set()
    for commit, touches in history:
        lists |= _lists_of_names(touches)
        for touch in sorted(touches, key=Touch.merit):
            operator = touch.owner.operator
            if not touch.owner.implements or touch.site.path in lists:
                continue
            if touch.fate is Fate.WENT:
                if operator not in went or went[operator].commit != commit:
                    went[operator] = Moment(commit, touch)
                renamed.discard(operator)
                continue
            if touch.formerly in added and operator not in added:
                added[operator] = added[touch.formerly]
            if touch.fate is Fate.EDITED and touch.size < FILLED_IN and not touch.is_move:
                continue
            added.setdefault(operator, Moment(commit, touch))
            if counts_for_backend(touch):
                ported.setdefault((operator, backend_of(touch)), Moment(commit, touch))
        renamed.update(touch.formerly for touch in touches if touch.formerly)

    lives = []
    for operator in sorted(added.keys() | present.keys()):
        addition = added.get(operator)
        if signs := present.get(operator):
            backends = {backend_of(touch): touch for touch in reversed(signs) if counts_for_backend(touch)}
            named = {backend: touch for backend, touch in backends.items() if backend}
            ports = {backend: ported[operator, backend] for backend in named if (operator, backend) in ported}
            lives.append(Lifetime(operator, addition, None, signs[0], named, ports))
        elif (
            addition
            and operator in went
            and operator not in renamed
            and present.keys().isdisjoint(close_matches(operator))
        ):
            lives.append(Lifetime(operator, addition, went[operator], addition.touch, {}, {}))
    return lives


def _lists_of_names(touches: list[Touch]) -> set[str]:
    """The files in which this commit brings too many operators to have implemented them."""
    by_path = defaultdict(set)
    for touch in touches:
        if touch.fate is Fate.CAME and touch.owner.sign is not Reason.REGISTERED:
            by_path[touch.site.path].add(touch.owner.operator)
    return {path for path, operators in by_path.items() if len(operators) > ALL_NAMES}


def _backend_rule(today: list[Touch]) -> Callable[[Touch], bool]:
    """Where a back end registers most of its kernels, a file that it does not register is a helper, or unused."""
    operators: dict[str | None, set[str]] = defaultdict(set)
    registered: dict[str | None, set[str]] = defaultdict(set)
    for touch in today:
        if touch.owner.implements:
            operators[backend_of(touch)].add(touch.owner.operator)
        if touch.owner.sign is Reason.REGISTERED:
            registered[backend_of(touch)].add(touch.owner.operator)
    registering = {backend for backend in registered if 2 * len(registered[backend]) > len(operators[backend])}
    return lambda touch: touch.owner.sign is Reason.REGISTERED or backend_of(touch) not in registering
