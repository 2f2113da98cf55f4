"""Follow files back through their renames."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot

NEVER = "9999"
"""An instant that is later than any other."""

_RENAMES = """SELECT ?old ?new ?when ?home {{
  VALUES ?{end} {{ {paths} }}
  LATERAL {{ ?rename kg:{end}Path ?{end} }}
  LATERAL {{ ?rename kg:oldPath ?old ; kg:newPath ?new }}
  LATERAL {{ ?pr kg:rename ?rename }}
  LATERAL {{ ?pr kg:mergedAt ?when OPTIONAL {{ ?pr kg:repository ?home }} }}
}}"""


class FormerPath(NamedTuple):
    """A path that a file had until some instant. Afterwards another file may have had it."""

    path: str
    repository: str
    until: str


class Renames:
    """A project has thousands, so only those of the paths in question are looked up."""

    def __init__(self, snapshot: Snapshot, repository: str = "") -> None:
        self._snapshot, self._repository = snapshot, repository
        self._before: dict[str, list[FormerPath]] = {}
        self._after: dict[str, list[tuple[str, str]]] = {}

    def _find(self, end: Literal["old", "new"], paths: Iterable[str]) -> list[dict[str, str]]:
        rows = self._snapshot.select(_RENAMES.format(end=end, paths=" ".join(map(literal, paths))))
        return [row for row in rows if self._repository in ("", row.get("home"))]

    def _look_up(self, paths: Iterable[str]) -> None:
        if unknown := set(paths) - self._before.keys():
            self._before |= {path: [] for path in unknown}
            for row in self._find("new", unknown):
                self._before[row["new"]].append(FormerPath(row["old"], row.get("home", ""), row["when"]))

    def former_names(self, paths: Collection[str], before: str = NEVER) -> list[FormerPath]:
        """Through any number of renames that had happened by then."""
        self._look_up(paths)
        latest = {name for path in paths for name in self._before[path] if name.until < before}
        found = set(latest)
        while latest:
            self._look_up(name.path for name in latest)
            latest = {
                name
                for later in latest
                for name in self._before[later.path]
                if name not in found and name.repository == later.repository and name.until <= later.until
            }
            found |= latest
        return sorted(found)

    def latest_name(self, path: str, since: str) -> str:
        """Of the file that had a path at some time, in one repository."""
        while later := [move for move in self._moves_of(path) if move[0] > since]:
            since, path = min(later)
        return path

    def _moves_of(self, path: str) -> list[tuple[str, str]]:
        if path not in self._after:
            self._after[path] = [(row["when"], row["new"]) for row in self._find("old", [path])]
        return self._after[path]

    def with_former_names(self, paths: tuple[str, ...], before: str = NEVER) -> tuple[str, ...]:
        return tuple(sorted({*paths, *(name.path for name in self.former_names(paths, before))}))
