"""Follow files back through their renames."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from kg.store.snapshot import Snapshot

NEVER = "9999"
"""An instant that is later than any other."""

_RENAMES = """SELECT ?old ?new ?when ?home {{
  {{ SELECT ?rename ?old ?new {{ ?rename kg:oldPath ?old ; kg:newPath ?new }} }}
  {{ SELECT ?pr ?rename {{ ?pr kg:rename ?rename }} }}
  ?pr kg:mergedAt ?when .
  {home}
}}"""


class Name(NamedTuple):
    """A path that a file had until some instant. Afterwards another file may have had it."""

    path: str
    repository: str
    until: str


class Renames:
    def __init__(self, snapshot: Snapshot, repository: str = "") -> None:
        home = "OPTIONAL { ?pr kg:repository ?home }"
        if repository:
            home = f"?pr kg:repository <{repository}> ."
        self._before: dict[str, list[Name]] = defaultdict(list)
        self._after: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for row in snapshot.select(_RENAMES.format(home=home)):
            self._after[row["old"]].append((row["when"], row["new"]))
            self._before[row["new"]].append(Name(row["old"], row.get("home", repository), row["when"]))

    def former_names(self, paths: Iterable[str], before: str = NEVER) -> list[Name]:
        """Through any number of renames that had happened by then."""
        waiting = [name for path in paths for name in self._before.get(path, ()) if name.until < before]
        found = set(waiting)
        while waiting:
            later = waiting.pop()
            for name in self._before.get(later.path, ()):
                if name not in found and name.repository == later.repository and name.until <= later.until:
                    found.add(name)
                    waiting.append(name)
        return sorted(found)

    def latest_name(self, path: str, since: str) -> str:
        """Of the file that had a path at some time, in one repository."""
        while later := [move for move in self._after.get(path, ()) if move[0] > since]:
            since, path = min(later)
        return path

    def with_former_names(self, paths: tuple[str, ...], before: str = NEVER) -> tuple[str, ...]:
        return tuple(sorted({*paths, *(name.path for name in self.former_names(paths, before))}))
