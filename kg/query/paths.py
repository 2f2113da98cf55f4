"""Files and folders as things to find and to link to. The graph has them only as the texts of `kg:file`."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from extractors.model.addresses import repository_url_of
from kg.errors import NotFoundError, UsageError
from kg.query.lookup import find_thing
from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot, remembered

_PREFIX = "urn:pullgraph:path:"
_CHANGES = "SELECT ?file ?pr {{ VALUES ?file {{ {files} }} LATERAL {{ ?pr kg:file ?file }} }}"


class RepositoryPath(NamedTuple):
    """A file or a folder in one repository."""

    repository: str
    """An IRI, or "" if the repository is unknown."""
    path: str
    """With no slash at either end."""

    @property
    def iri(self) -> str:
        """What a link or a match calls it by. It stands in no triple."""
        return f"{_PREFIX}{quote(self.repository, safe='')}:{quote(self.path)}"


def path_at(iri: str) -> RepositoryPath | None:
    """The reverse of `RepositoryPath.iri`. Any other text gives None."""
    if not iri.startswith(_PREFIX):
        return None
    repository, _, path = iri.removeprefix(_PREFIX).partition(":")
    return RepositoryPath(unquote(repository), unquote(path))


def with_folders(path: str) -> Iterator[str]:
    """For "a/b/c.py", that path, "a/b" and "a"."""
    while path:
        yield path
        path = path.rpartition("/")[0]


class ChangedPaths:
    """The files that any change in the store lists, and the folders that they are in."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.files = snapshot.tallies.files()
        parents = {file.rpartition("/")[0] for file in self.files}
        self.folders = {folder for parent in parents for folder in with_folders(parent)}

    @staticmethod
    @remembered
    def of(snapshot: Snapshot) -> "ChangedPaths":
        return ChangedPaths(snapshot)

    def files_at(self, path: str) -> set[str]:
        """The file of this path, or all that are in this folder."""
        return {file for file in self.files if file == path or file.startswith(f"{path}/")}

    def kind_of(self, path: str) -> str:
        return "folder" if path in self.folders else "file"

    def shown(self, path: str) -> str:
        """The path, with a slash at its end if it is a folder."""
        return f"{path}/" if path in self.folders else path

    def changes_to(self, paths: Collection[str]) -> dict[RepositoryPath, set[str]]:
        """The changes that touch each of these paths under that name, in each repository that has it."""
        wanted = set(paths)
        wanted_by_file = {file: within for file in self.files if (within := wanted.intersection(with_folders(file)))}
        changes = defaultdict(set)
        repositories: dict[str, str] = {}
        for row in self._snapshot.select(_CHANGES.format(files=" ".join(map(literal, wanted_by_file)))):
            change = row["pr"]
            if change not in repositories:
                repositories[change] = repository_url_of(change)
            for path in wanted_by_file[row["file"]]:
                changes[RepositoryPath(repositories[change], path)].add(change)
        return changes


def find_path(snapshot: Snapshot, text: str, repo: str | None) -> RepositoryPath:
    """The file or folder that a user typed, or that a link names. `repo` may be left out if only one has the path."""
    linked = path_at(text)
    path = linked.path if linked else text.strip().removeprefix("./").strip("/")
    if not snapshot.tallies.has_path(path):
        raise NotFoundError(f"No change in the store lists {path}.")
    if repo := linked.repository if linked else repo:
        return RepositoryPath(find_thing(snapshot, repo, "Repository"), path)
    if linked:
        return linked
    places = list(ChangedPaths.of(snapshot).changes_to([path]))
    if len(places) > 1:
        raise UsageError(f"Several repositories have {path}.")
    return places[0]
