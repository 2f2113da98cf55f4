"""What readers know beforehand: the lists in `data/`, extended by the user's own."""

import re
from dataclasses import dataclass
from pathlib import Path

from extractors.data import data_path, load_list
from extractors.errors import KgError
from extractors.model import Person
from extractors.names import REPOSITORY

USER_FILES = ("projects.txt", "bots.txt", "people.txt")


@dataclass(frozen=True)
class Settings:
    projects: tuple[str, ...]
    """Known repositories, as `owner/name`."""
    bots: frozenset[str]
    """Lower-case logins of bots that GitHub does not mark as such."""
    repository: str = ""
    """The repository of sources that do not state one."""

    def is_bot(self, person: Person) -> bool:
        return person.bot or person.login.lower() in self.bots


def load_settings(folder: Path | None = None) -> Settings:
    """The shipped lists, with those of the same name in `folder`."""
    folders = [data_path(), folder] if folder else [data_path()]
    projects = {}
    for path in (place / "projects.txt" for place in folders):
        for project in load_list(path):
            if not re.fullmatch(REPOSITORY, project):
                raise KgError(f'{path}: "{project}" is not of the form OWNER/NAME.')
            projects[project.lower()] = project
    bots = (login for place in folders for login in load_list(place / "bots.txt"))
    return Settings(tuple(projects.values()), frozenset(login.lower().removesuffix("[bot]") for login in bots))
