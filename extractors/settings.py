"""What readers know beforehand: the lists in `data/`, extended by the user's own."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from extractors.data import data_path, load_list
from extractors.errors import KgError
from extractors.model import Person
from extractors.names import REPOSITORY

USER_FILES = ("projects.txt", "bots.txt", "people.txt")


@dataclass(frozen=True)
class Settings:
    projects: tuple[str, ...]
    """Known deep-learning repositories, as `owner/name`."""
    other_projects: frozenset[str]
    """Lower-case repositories in which the user wants no operators found."""
    bots: frozenset[str]
    """Lower-case logins of bots that GitHub does not mark as such."""
    repository: str = ""
    """The repository of sources that do not state one."""
    insists: bool = False
    """It was given for this very source, and not for its folder, so it overrules what the source only suggests."""

    def given(self, option: str) -> "Settings":
        """With the `--repo` of one source, as `repo_option` writes it."""
        return replace(self, repository=option.removesuffix("!"), insists=option.endswith("!"))

    @cached_property
    def subjects(self) -> dict[str, bool]:
        """Whether each listed repository, in lower case, is about deep learning."""
        return {name.lower(): True for name in self.projects} | dict.fromkeys(self.other_projects, False)

    def is_bot(self, person: Person) -> bool:
        return person.bot or person.login.lower() in self.bots


def repo_option(repository: str, named: bool) -> str:
    return repository + "!" * named


def load_settings(folder: Path | None = None) -> Settings:
    """The shipped lists, with those of the same name in `folder`."""
    folders = [data_path(), folder] if folder else [data_path()]
    projects = {}
    for path in (place / "projects.txt" for place in folders):
        for project in load_list(path):
            if not re.fullmatch(f"!?{REPOSITORY}", project):
                raise KgError(f'{path}: "{project}" is not of the form OWNER/NAME.')
            projects[project.lower().removeprefix("!")] = project
    bots = (login for place in folders for login in load_list(place / "bots.txt"))
    return Settings(
        tuple(project for project in projects.values() if not project.startswith("!")),
        frozenset(name for name, project in projects.items() if project.startswith("!")),
        frozenset(login.lower().removesuffix("[bot]") for login in bots),
    )
