"""When each operator came to a project, when each piece of its code came, and when it went."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from extractors.code.history.edits import Fate
from extractors.code.history.touches import Touch
from extractors.code.map.owners import Reason
from extractors.code.map.project_map import Part

_FILLED_IN = 8
"""Lines of work from which an edit may turn a stub into an operator's first code."""
_MOST_AT_ONCE = 300
"""A file that comes with more operators than this lists a framework's names. Nobody implements so many at once."""


@dataclass
class Lifetimes:
    added: dict[str, Touch] = field(default_factory=dict)
    """The first code of each operator."""
    last_removal: dict[str, Touch] = field(default_factory=dict)
    """The latest commit that took some of an operator's code away, unless it lives on under another name."""
    since: dict[tuple[str, str], Touch] = field(default_factory=dict)
    """When an operator's code came to a file, by the operator and the file's last path.

    Code that moves within one part of the project keeps its date.
    """


PartsOfPath = Callable[[str], tuple[Part, ...]]


def trace_lifetimes(history: Iterable[list[Touch]], parts_of: PartsOfPath) -> Lifetimes:
    """The history has the touches of each commit, the oldest commit first."""
    lifetimes = Lifetimes()
    lists: set[str] = set()
    for touches in history:
        lists |= _lists_of_names(touches)
        counted = [touch for touch in touches if touch.owner.implements and touch.last_path not in lists]
        _add_commit(lifetimes, sorted(counted, key=Touch.merit), parts_of)
    return lifetimes


def _add_commit(lifetimes: Lifetimes, touches: list[Touch], parts_of: PartsOfPath) -> None:
    gone: dict[str, Touch] = {}
    for touch in touches:
        if touch.fate is Fate.WENT:
            gone.setdefault(touch.owner.operator, touch)
    lifetimes.last_removal |= gone
    for touch in touches:
        operator = touch.owner.operator
        if touch.formerly:
            lifetimes.last_removal.pop(touch.formerly, None)
        if touch.fate is Fate.CAME or (touch.fate is Fate.EDITED and (touch.size >= _FILLED_IN or touch.is_move)):
            lifetimes.added.setdefault(operator, touch)
            source = gone.get(operator, touch).last_path
            earlier = lifetimes.since.get((operator, source)) if parts_of(source) == parts_of(touch.last_path) else None
            lifetimes.since.setdefault((operator, touch.last_path), earlier or touch)


def _lists_of_names(touches: list[Touch]) -> set[str]:
    """The files in which this commit brings too many operators to have implemented them."""
    by_path = defaultdict(set)
    for touch in touches:
        if touch.fate is Fate.CAME and touch.owner.reason is not Reason.REGISTERED:
            by_path[touch.last_path].add(touch.owner.operator)
    return {path for path, operators in by_path.items() if len(operators) > _MOST_AT_ONCE}
