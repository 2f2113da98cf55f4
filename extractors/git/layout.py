"""The folders that a project has now, whom its CODEOWNERS names for them, its tags, and the summary of its map."""

from pathlib import PurePosixPath

from msgspec import Struct

from extractors.code.map.summary import MapSummary
from extractors.git.clone import Clone
from extractors.git.codeowners.ownership import Ownership, read_ownership, stored_folder
from extractors.git.releases.tags import TagFamily
from extractors.model.addresses import Forge, Repository


class Layout(Struct, frozen=True, omit_defaults=True):
    folders: list[str]
    code_owners: list[tuple[str, list[str]]] = []
    """Patterns with their logins and teams. Only a stored layout that has no `ownership` has these."""
    ownership: Ownership | None = None
    project_map: MapSummary | None = None
    """What is known of its code, if that was read and has operators."""
    tags: list[TagFamily] = []


def read_layout(clone: Clone, head: str, repository: Repository | None) -> Layout:
    """The layout at the commit `head`. A submodule counts as a file, as it does in a diff."""
    files = clone.read("ls-tree", "-r", "-z", "--name-only", "--full-tree", head).split("\0")[:-1]
    with_files = {path.rpartition("/")[0] for path in files}
    above = {str(parent) for folder in with_files for parent in PurePosixPath(folder).parents}
    folders = set(map(stored_folder, with_files | above)) - {"", "."}
    forge = repository.forge if repository else Forge.GITHUB
    return Layout(sorted(folders), ownership=read_ownership(clone, head, files, forge))
