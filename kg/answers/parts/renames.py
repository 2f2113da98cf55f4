"""Follow files back through their renames."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot

END_OF_TIME = "9999"
"""An instant that is later than any other."""

_RENAMES = """SELECT ?old ?new ?when ?repository {{
  VALUES ?{end} {{ {paths} }}
  LATERAL {{ ?rename kg:{end}Path ?{end} }}
  LATERAL {{ ?rename kg:oldPath ?old ; kg:newPath ?new }}
  LATERAL {{ ?pr kg:rename ?rename }}
  LATERAL {{ ?pr kg:mergedAt ?when OPTIONAL {{ ?pr kg:repository ?repository }} }}
}}"""


class FormerPath(NamedTuple):
    """A path that a file had until some instant. Afterwards another file may have had it."""

    path: str
    repository: str
    until: str


class Renames:
    """The renames of files in one repository, or in all.

    A project has thousands, so only those of the paths in question are looked up.
    """

    def __init__(self, snapshot: Snapshot, repository: str = "") -> None:
        self._snapshot, self._repository = snapshot, repository
        self._former_by_path: dict[str, list[FormerPath]] = {}
        self._moves_by_path: dict[str, list[tuple[str, str]]] = {}

    def _find(self, end: Literal["old", "new"], paths: Iterable[str]) -> list[dict[str, str]]:
        """The renames whose old or new path, as `end` says, is one of these."""
        rows = self._snapshot.select(_RENAMES.format(end=end, paths=" ".join(map(literal, paths))))
        return [row for row in rows if self._repository in ("", row.get("repository"))]

    def _load_former_names(self, paths: Iterable[str]) -> None:
        if unknown := set(paths) - self._former_by_path.keys():
            self._former_by_path |= {path: [] for path in unknown}
            for row in self._find("new", unknown):
                self._former_by_path[row["new"]].append(FormerPath(row["old"], row.get("repository", ""), row["when"]))

    def former_names(self, paths: Collection[str], before: str = END_OF_TIME) -> list[FormerPath]:
        """The paths that these files had earlier, through any number of renames that happened before `before`."""
        self._load_former_names(paths)
        latest = {name for path in paths for name in self._former_by_path[path] if name.until < before}
        found = set(latest)
        while latest:
            self._load_former_names(name.path for name in latest)
            latest = {
                name
                for later in latest
                for name in self._former_by_path[later.path]
                if name not in found and name.repository == later.repository and name.until <= later.until
            }
            found |= latest
        return sorted(found)

    def latest_name(self, path: str, since: str) -> str:
        """Today's path of the file that had `path` at the time `since`. It makes sense only within one repository."""
        while later := [(when, new_path) for when, new_path in self._moves_of(path) if when > since]:
            since, path = min(later)
        return path

    def _moves_of(self, path: str) -> list[tuple[str, str]]:
        """When a file was moved away from this path, and where to."""
        self.load_moves([path])
        return self._moves_by_path[path]

    def load_moves(self, paths: Iterable[str]) -> None:
        """Look many paths up in one query, ahead of asking for each one's `latest_name`."""
        if unknown := {path for path in paths if path not in self._moves_by_path}:
            self._moves_by_path |= {path: [] for path in unknown}
            for row in self._find("old", unknown):
                self._moves_by_path[row["old"]].append((row["when"], row["new"]))

    def with_former_names(self, paths: tuple[str, ...], before: str = END_OF_TIME) -> tuple[str, ...]:
        """These paths together with their former ones, sorted."""
        return tuple(sorted({*paths, *(name.path for name in self.former_names(paths, before))}))
