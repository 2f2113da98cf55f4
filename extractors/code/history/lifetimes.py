"""When each operator came to a project, when each piece of its code came, and when it went."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from msgspec import Struct

from extractors.code.history.edits import Fate
from extractors.code.history.paths import CommitOrder
from extractors.code.history.touches import Touch
from extractors.code.map.owners import Reason
from extractors.code.map.project_map import Part
from extractors.memory import Memory, PastChangedError

_FILLED_IN = 8
"""Lines of work from which an edit may turn a stub into an operator's first code."""
_MOST_AT_ONCE = 300
"""A file that comes with more operators than this lists a framework's names. Nobody implements so many at once."""

PartsOfPath = Callable[[str], tuple[Part, ...]]


class CommitTouches(NamedTuple):
    order: CommitOrder
    touches: list[Touch]


class Lifetime(Struct, array_like=True):
    added: Touch | None = None
    """The operator's first code."""
    last_removal: Touch | None = None
    """The latest commit that took some of its code away, unless it lives on under another name."""
    since: dict[str, Touch] = {}
    """When its code came to a file, by the file's last path. Code that moves within one part keeps its date."""


class Lifetimes:
    def __init__(self, parts_of: PartsOfPath, memory: Memory) -> None:
        self._parts_of, self._is_first_reading = parts_of, memory.is_first_reading
        self.by_operator = memory.state("lifetimes", dict[str, Lifetime])
        self._events = memory.table("events of operators", dict[str, CommitTouches])
        """For each operator, by commit, the touches that may begin or end some of its code."""
        self._operators_of = memory.table("operators of commits", list[str])
        self._lists = memory.state("lists of names", dict[str, tuple[CommitOrder, set[str]]])

    def of(self, operator: str) -> Lifetime:
        return self.by_operator.get(operator) or Lifetime()

    def update(self, commits: Mapping[str, CommitTouches]) -> set[tuple[str, str]]:
        """Take in the touches of some commits, in place of any that they had.

        Returns each operator and last path that has gained or lost its date in `since`.
        """
        lists_since = self._lists_of_names(commits)
        affected = set()
        for commit, (order, touches) in commits.items():
            for operator in self._operators_of.pop(commit) or []:
                del self._events[operator][commit]
                affected.add(operator)
            lists = {path for path, since in lists_since.items() if since <= order}
            events = _by_operator([touch for touch in touches if _is_an_event(touch) and touch.last_path not in lists])
            for operator, its_events in events.items():
                self._events.setdefault(operator, {})[commit] = CommitTouches(order, its_events)
            if events:
                self._operators_of[commit] = list(events)
                affected.update(events)

        changed = set()
        for operator in affected:
            before = self.of(operator)
            after = self.by_operator[operator] = self._trace(operator)
            changed |= {(operator, path) for path in before.since.keys() ^ after.since.keys()}
        return changed

    def _lists_of_names(self, commits: Mapping[str, CommitTouches]) -> dict[str, CommitOrder]:
        """From when on each file counts as a list of names, and no longer as code."""
        for commit, (order, touches) in commits.items():
            paths = _files_with_too_many(touches)
            _, before = self._lists.get(commit, (order, set()))
            if paths != before and not self._is_first_reading:
                raise PastChangedError("a file is a list of names")
            if paths:
                self._lists[commit] = order, paths
        latest_first = sorted(self._lists.values(), reverse=True)
        return {path: order for order, paths in latest_first for path in paths}

    def _trace(self, operator: str) -> Lifetime:
        lifetime = Lifetime()
        for _, touches in sorted(self._events[operator].values(), key=lambda commit: commit.order):
            own = [touch for touch in touches if touch.owner.operator == operator]
            gone = next((touch for touch in own if touch.fate is Fate.WENT), None)
            lifetime.last_removal = gone or lifetime.last_removal
            if any(touch.formerly == operator for touch in touches):
                lifetime.last_removal = None
            for touch in own:
                if touch.fate is not Fate.WENT and touch.last_path not in lifetime.since:
                    lifetime.added = lifetime.added or touch
                    lifetime.since[touch.last_path] = self._origin(touch, gone, lifetime)
        return lifetime

    def _origin(self, came: Touch, gone: Touch | None, lifetime: Lifetime) -> Touch:
        """The touch that dates some code: its own, or that of the file in the same part from which it has moved."""
        if (
            gone
            and gone.last_path in lifetime.since
            and self._parts_of(gone.last_path) == self._parts_of(came.last_path)
        ):
            return lifetime.since[gone.last_path]
        return came


def _is_an_event(touch: Touch) -> bool:
    return touch.owner.implements and (touch.fate is not Fate.EDITED or touch.size >= _FILLED_IN or touch.is_move)


def _by_operator(touches: list[Touch]) -> dict[str, list[Touch]]:
    """The best come first. A renaming also counts for the operator that the file was named for."""
    by_operator = defaultdict(list)
    for touch in sorted(touches, key=Touch.merit):
        by_operator[touch.owner.operator].append(touch)
        if touch.formerly:
            by_operator[touch.formerly].append(touch)
    return by_operator


def _files_with_too_many(touches: list[Touch]) -> set[str]:
    """The files in which a commit brings too many operators to have implemented them."""
    by_path = defaultdict(set)
    for touch in touches:
        if touch.fate is Fate.CAME and touch.owner.reason is not Reason.REGISTERED:
            by_path[touch.last_path].add(touch.owner.operator)
    return {path for path, operators in by_path.items() if len(operators) > _MOST_AT_ONCE}
