"""Infer the repository of a pull request whose source does not state it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from extractors.data_files import word_list
from extractors.enrich.tags import TITLE_TAG
from extractors.model.addresses import GITHUB, LOGIN, REPOSITORY, Forge, Repository
from extractors.model.record import Evidence, Fact, Record
from extractors.settings import RepoOption, Settings


class NameWithEvidence(NamedTuple):
    """The name of an owner, a project or a repository, and where the page shows it."""

    name: str
    evidence: Evidence

    def is_named(self, name: str) -> bool:
        return self.name.lower() == name.lower()


def infer_repository(record: Record, settings: Settings) -> Iterator[Fact]:
    """The facts about a record's repository that `--repo` gives, and then those that its page suggests."""
    repo = settings.repo
    if record.fact("repository"):
        # A page that was saved as text names its repository, but seldom its host.
        if repo and not record.fact("host") and record.text("repository").lower() == repo.repository.name.lower():
            yield from _given_host(repo.repository)
        return
    found = _from_page(record, [Repository(name) for name in settings.projects])
    if repo and _applies(repo, record, found):
        yield from _given_facts(repo.repository)
    if found:
        yield Fact("repository", found.name, found.evidence)


def _given_facts(repository: Repository) -> list[Fact]:
    return [Fact("repository", repository.name, _option_evidence(repository)), *_given_host(repository)]


def _given_host(repository: Repository) -> Iterator[Fact]:
    if repository.host != GITHUB:
        yield Fact("host", repository.host, _option_evidence(repository))
    if repository.forge is not Forge.GITHUB:
        yield Fact("forge", repository.forge.value, _option_evidence(repository))


def _option_evidence(repository: Repository) -> Evidence:
    return Evidence("the command line", str(repository), "--repo")


def _applies(repo: RepoOption, record: Record, found: NameWithEvidence | None) -> bool:
    """Whether `--repo` holds for a record. That of a folder skips pages that show another repository or owner."""
    if repo.named:
        return True
    if found:
        return found.is_named(repo.repository.name)
    return record.text("owner").lower() in ("", repo.repository.owner.lower())


def _from_page(record: Record, projects: list[Repository]) -> NameWithEvidence | None:
    """The repository that a page's referencing commits, its forks or its text point to, tried in that order."""
    owner = _owner(record)
    cited = _name_before_number(record, REPOSITORY)
    if cited and (not owner or owner.is_named(Repository(cited.name).owner)):
        return NameWithEvidence(cited.name, cited.evidence.infer("a commit names it with this number"))
    if owner:
        projects = [project for project in projects if owner.is_named(project.owner)]
    fork = _fork_name(record)
    if fork and (found := _from_fork(fork, owner, projects)):
        return found
    if owner:
        return _from_mention(record, owner, projects)
    return None


def _from_fork(
    fork: NameWithEvidence, owner: NameWithEvidence | None, projects: list[Repository]
) -> NameWithEvidence | None:
    """The repository that has the same name as its forks, under the given owner or among the known projects."""
    named = [project.name for project in projects if fork.is_named(project.project)]
    if not owner:
        if len(named) == 1:
            return NameWithEvidence(
                named[0], fork.evidence.infer("the fork gives the name, which one known project has")
            )
        return None
    evidence = fork.evidence.infer(f"the fork gives the name, and {owner.evidence.place} the owner")
    if len(named) == 1:
        return NameWithEvidence(named[0], evidence)
    # "tvm-1" and "tvm-private" are renamed forks, whose names say nothing certain.
    if any(fork.name.lower().startswith(project.project.lower()) for project in projects):
        return None
    return NameWithEvidence(f"{owner.name}/{fork.name}", evidence)


def _from_mention(record: Record, owner: NameWithEvidence, projects: list[Repository]) -> NameWithEvidence | None:
    """The one known project of this owner that the page names, if it names exactly one."""
    rule = f"{owner.evidence.place} gives the owner, of whose known projects the page names only this"
    mentioned = []
    for project in projects:
        if evidence := _where_named(record, project.project):
            mentioned.append(NameWithEvidence(project.name, evidence.infer(rule)))
    return mentioned[0] if len(mentioned) == 1 else None


def _owner(record: Record) -> NameWithEvidence | None:
    """The repository's owner, from the base branch `acme:main`, or from `acme#12` in a fork's commit."""
    if fact := record.fact("owner"):
        return NameWithEvidence(str(fact.value), fact.evidence)
    return _name_before_number(record, LOGIN)


def _name_before_number(record: Record, pattern: str) -> NameWithEvidence | None:
    """The name that referencing commits put before `#NUMBER`, if exactly one matches the pattern."""
    number = record.text("number")
    names: dict[str, NameWithEvidence] = {}
    for passage in record.passages:
        if passage.role == "reference" and f"#{number}" in passage.text:
            for name, cited in re.findall(rf"(?<![\w/.…-])({pattern})#(\d+)", passage.text):
                if cited == number and name.lower() not in word_list("english.toml", "before_a_number"):
                    names.setdefault(name, NameWithEvidence(name, passage.evidence))
    return next(iter(names.values())) if len(names) == 1 else None


def _fork_name(record: Record) -> NameWithEvidence | None:
    """The project name that more than half of the forks which reference the pull request have."""
    owner = record.text("owner").lower()
    forks: dict[Repository, Evidence] = {}
    for event in record.events:
        if event.kind == "referenced" and "repository" in event.details:
            fork = Repository(event.details["repository"])
            if fork.owner.lower() != owner:
                forks.setdefault(fork, event.evidence)
    counts = Counter(fork.project for fork in forks)
    for fork, evidence in forks.items():
        if 2 * counts[fork.project] > len(forks):
            return NameWithEvidence(fork.project, evidence)
    return None


def _where_named(record: Record, name: str) -> Evidence | None:
    """Where the page has a project's name as a whole word, in its own case.

    Title tags do not count, because they name components.
    """
    if name in word_list("english.toml", "everyday_project_names"):
        return None
    word = re.compile(rf"(?<![A-Za-z0-9_/.-]){re.escape(name)}(?![A-Za-z0-9_/-]|\.\w)")
    texts = [(str(fact.value), fact.evidence) for fact in record.facts if fact.field == "title"]
    texts += [(event.details["oldTitle"], event.evidence) for event in record.events if "oldTitle" in event.details]
    texts += [(passage.text, passage.evidence) for passage in record.passages]
    for text, evidence in texts:
        if name in text and word.search(TITLE_TAG.sub(" ", text)):
            return evidence
    return None
