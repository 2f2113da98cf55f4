"""The settings of a reading: the lists of projects and bots in `data/` and the store, and each source's options."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from extractors.corrections import Corrections, load_corrections
from extractors.data_files import data_path, load_list
from extractors.errors import KgError
from extractors.model.addresses import REPOSITORY, Repository
from extractors.model.people import signer
from extractors.model.record import Person
from extractors.operators.catalogue import Catalogue

USER_FILES = ("projects.txt", "bots.txt", "people.txt")

_PROJECT_LINE = re.compile(rf"(?P<excluded>!)?(?P<name>{REPOSITORY})")


class RepoOption(NamedTuple):
    """The `--repo` of one source: the repository of its records that do not state one."""

    repository: Repository
    named: bool
    """The option was given for this source and not for its folder, so it overrules what the source only suggests."""


@dataclass(frozen=True)
class SourceOptions:
    """How the user wants one source read. The store remembers them."""

    repo: RepoOption | None = None
    ref: str | None = None
    """The branch of a clone to read, in place of the project's default one."""
    skips_commits: bool = False
    """Leave out the commits that no pull request claims."""
    diffs: bool = True
    encoding: str | None = None


@dataclass(frozen=True)
class Settings:
    """The known projects and bots, and the `--repo` of the source that is being read."""

    projects: tuple[str, ...]
    """Known deep-learning repositories, as `owner/name`."""
    other_projects: frozenset[str]
    """Lower-case repositories in which the user wants no operators found."""
    bots: frozenset[str]
    """Lower-case logins of bots that GitHub does not mark as such, and the digests of bots' addresses."""
    agents: frozenset[str]
    """Lower-case logins of apps that some formats show without their mark, and that a user could have too."""
    repo: RepoOption | None = None
    catalogue: Catalogue = field(default_factory=Catalogue)
    corrections: dict[str, Corrections] = field(default_factory=dict)
    """The user's corrections to each project's map, by the repository's name in lower case."""

    def with_repo(self, repo: RepoOption | None) -> "Settings":
        """A copy of the settings with the `--repo` of one source."""
        return replace(self, repo=repo)

    @cached_property
    def is_deep_learning(self) -> dict[str, bool]:
        """Whether each listed repository, in lower case, is about deep learning."""
        return {name.lower(): True for name in self.projects} | dict.fromkeys(self.other_projects, False)

    def is_bot(self, person: Person) -> bool:
        """Whether GitHub marks an account as a bot, or a list has it."""
        login = person.login.lower()
        # A bot that signs with an ordinary address still has its login for a name.
        if person.bot or (login or person.name.lower()) in self.bots or person.address in self.bots:
            return True
        return login in self.agents and not person.is_user


def load_settings(folder: Path | None = None) -> Settings:
    """The shipped lists, with those of the same name in `folder`."""
    folders = [data_path(), folder] if folder else [data_path()]
    projects: dict[str, str] = {}
    other_projects: set[str] = set()
    bots: set[str] = set()
    for list_folder in folders:
        for line in load_list(list_folder / "projects.txt"):
            found = _PROJECT_LINE.fullmatch(line)
            if not found:
                raise KgError(f'{list_folder / "projects.txt"}: "{line}" is not of the form OWNER/NAME.')
            name = found["name"].lower()
            if found["excluded"]:
                other_projects.add(name)
                projects.pop(name, None)
            else:
                other_projects.discard(name)
                projects[name] = found["name"]
        bots.update(map(_bot_key, load_list(list_folder / "bots.txt")))
    agents = load_list(data_path("agents.txt"))
    bots.update(_bot_key(agent) for agent in agents if "@" in agent)
    settings = Settings(tuple(projects.values()), frozenset(other_projects), frozenset(bots - {""}), frozenset(agents))
    if folder:
        return replace(settings, catalogue=Catalogue.of(folder), corrections=load_corrections(folder))
    return settings


def _bot_key(entry: str) -> str:
    """The form in which `Settings.bots` holds a listed login or e-mail address."""
    if "@" in entry:
        who = signer("", entry)
        return who.address or who.login.lower()
    return entry.lower().removesuffix("[bot]")
