"""Find the repository and the two commits that a user means by --good and --bad."""

import difflib
import re
from typing import NamedTuple

from extractors.git.clone import Clone
from extractors.model.addresses import PULL_REFS, match_pull, repository_url_of
from kg.answers.parts.releases import KnownRelease, find_release, releases_in
from kg.answers.parts.scope import repositories_in
from kg.errors import NotFoundError, UsageError
from kg.ingest.bare_clones import clone_of_source
from kg.query.lookup import find_thing
from kg.store.snapshot import Snapshot
from kg.words import did_you_mean

_NUMBERED = re.compile(r"(?P<repository>\S*)[#!](?P<number>[0-9]{1,9})")
_BARE_NUMBER = re.compile(r"[0-9]{1,6}")
"""Seven digits may be a short hash."""


class Project(NamedTuple):
    """A repository of the store, with a clone of it if one is still on this machine."""

    repository: str
    """Its IRI, or "" for a clone whose repository is unknown."""
    clone: Clone | None = None
    main_ref: str = ""


class End(NamedTuple):
    """One end of the range."""

    name: str
    commit: str
    release: KnownRelease | None = None
    unmerged_pull: int | None = None
    """The number of the pull request whose last commit this is, if that has not landed."""


class Ends(NamedTuple):
    project: Project
    good: End
    bad: End


def find_ends(snapshot: Snapshot, good: str, bad: str, repo: str | None) -> Ends:
    """Without `repo`, the repository is the only one that has both ends."""
    for option, text in (("--good", good), ("--bad", bad)):
        if not text or not text.isprintable():
            raise UsageError(f"{option} needs a release, a tag, a branch, a commit or a pull request.")
    projects = _projects(snapshot, repo)
    found: dict[str, Ends] = {}
    known = set()
    for project in projects:
        good_end, bad_end = _find_end(snapshot, project, good), _find_end(snapshot, project, bad)
        known |= {text for text, end in ((good, good_end), (bad, bad_end)) if end}
        if good_end and bad_end:
            found.setdefault(project.repository, Ends(project, good_end, bad_end))
    if len(found) == 1:
        return next(iter(found.values()))
    if found:
        names = " and in ".join(sorted(snapshot.label(each) if each else "a clone without a name" for each in found))
        raise UsageError(f"{good} and {bad} are in {names}. Name one with --repo.")
    for option, text in (("--good", good), ("--bad", bad)):
        if text not in known:
            raise _unknown_end(snapshot, projects, option, text)
    raise UsageError(f"{good} and {bad} are not in the same repository.")


def _projects(snapshot: Snapshot, repo: str | None) -> list[Project]:
    projects = []
    for source in sorted(snapshot.records.sources.all_paths()):
        coverage = snapshot.records.sources.coverage_of(source)
        if coverage and (clone := clone_of_source(snapshot.folder, source)):
            projects.append(Project(coverage.repository, clone, coverage.ref))
    cloned = {project.repository for project in projects}
    projects += [Project(repository) for repository in repositories_in(snapshot) if repository not in cloned]
    if repo:
        wanted = find_thing(snapshot, repo, "Repository")
        return [project for project in projects if project.repository == wanted]
    return projects


def _find_end(snapshot: Snapshot, project: Project, text: str) -> End | None:
    clone = project.clone
    if release := find_release(snapshot, text, (project.repository,)):
        commit = snapshot.value(release.iri, "taggedCommit") or ""
        if not clone or clone.commit_at(commit):
            return End(release.version, commit, release)
    if not clone:
        return None
    if number := _pull_number(snapshot, project, text):
        return _end_of_pull(snapshot, project, clone, number)
    if commit := clone.commit_at(text):
        return End(commit[:10] if commit.startswith(text) else text, commit)
    return None


def _pull_number(snapshot: Snapshot, project: Project, text: str) -> int | None:
    """The number, if the text has the form of a pull request of this project."""
    name = snapshot.label(project.repository).lower() if project.repository else ""
    if link := match_pull(text):
        return link.number if link.name.lower() == name else None
    if _BARE_NUMBER.fullmatch(text):
        return int(text)
    numbered = _NUMBERED.fullmatch(text)
    if numbered and numbered["repository"].lower() in ("", name, name.rpartition("/")[2]):
        return int(numbered["number"])
    return None


def _end_of_pull(snapshot: Snapshot, project: Project, clone: Clone, number: int) -> End | None:
    """The commit that landed a pull request, or else its own last one."""
    for row in snapshot.select(f"SELECT ?pr ?commit {{ ?pr kg:number {number} ; kg:mergeCommit ?commit }}"):
        if repository_url_of(row["pr"]) == project.repository and (commit := clone.commit_at(row["commit"])):
            return End(f"#{number}", commit)
    for ref in PULL_REFS:
        if commit := clone.commit_at(ref.replace("*", str(number))):
            return End(f"#{number}", commit, unmerged_pull=number)
    return None


def _unknown_end(snapshot: Snapshot, projects: list[Project], option: str, text: str) -> NotFoundError:
    repositories = {project.repository for project in projects}
    names = {release.version for release in releases_in(snapshot) if release.repository in repositories}
    clones = [project.clone for project in projects if project.clone]
    for clone in clones:
        names |= {ref.split("/", 2)[2] for ref in clone.refs if ref.startswith(("refs/tags/", "refs/heads/"))}
    hint = did_you_mean(difflib.get_close_matches(text, sorted(names)))
    if not clones:
        return NotFoundError(
            f'{option}: the store has no release "{text}", and no clone in which to look for a commit.{hint} '
            '"kg clone OWNER/NAME" makes one.'
        )
    return NotFoundError(
        f'{option}: "{text}" is no release, tag, branch, commit or pull request in a clone that the store has read.'
        f'{hint} If it is new, fetch it, or run "kg clone" again.'
    )
