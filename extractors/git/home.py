"""Whose history a clone holds."""

from collections import Counter
from typing import NamedTuple

from extractors.git.clone import Clone
from extractors.git.commits import read_commits
from extractors.git.conventions import cited_repositories
from extractors.git.remotes import Remote
from extractors.model.addresses import GITHUB, Forge, Repository, forge_of
from extractors.model.record import Evidence, Fact
from extractors.settings import RepoOption


class Home(NamedTuple):
    """Whose history it is, and the facts that say so in each of its records."""

    repository: Repository | None
    facts: tuple[Fact, ...]


def find_home(clone: Clone, head: str, remote: Remote | None, repo: RepoOption | None) -> Home:
    """The user's option overrules the remote of a clone that they named."""
    if repo and (repo.named or not remote):
        repository = repo.repository
        evidence = Evidence("the command line", str(repository), "--repo")
        if remote and repository.host == GITHUB:
            repository = remote.repository._replace(name=repository.name)
    elif remote:
        repository = remote.repository
        evidence = Evidence("the remote", repository.name, "remote")
        if remote.is_guess:
            evidence = evidence.infer("its ssh alias is taken for GitHub")
    elif (cited := _cited(clone, head)) and (commonest := cited.most_common(1)[0][0]).forge is Forge.GITHUB:
        repository = commonest
        evidence = Evidence("the log", repository.name, "most of the latest commits name this repository", True)
    else:
        return Home(None, ())
    if not forge_of(repository.host) and any(each.forge is Forge.GITLAB for each in _cited(clone, head)):
        repository = repository._replace(forge=Forge.GITLAB)

    facts = [Fact("repository", repository.name, evidence)]
    if repository.host != GITHUB:
        facts += [Fact("host", repository.host, evidence), Fact("forge", repository.forge.value, evidence)]
    return Home(repository, tuple(facts))


def _cited(clone: Clone, head: str) -> Counter[Repository]:
    """How many of the latest commits name each repository."""
    latest = read_commits(clone, [head], limit="--max-count=500").values()
    return Counter(repository for commit in latest for repository in cited_repositories(commit.message))
