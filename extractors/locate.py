"""Infer the repository of a pull request whose source does not state it."""

import re
from collections import Counter
from collections.abc import Iterator

from extractors.model import Evidence, Fact, Record
from extractors.names import LOGIN, REPOSITORY
from extractors.settings import Settings
from extractors.tags import TITLE_TAG

Clue = tuple[str, Evidence]


def infer_repository(record: Record, settings: Settings) -> Iterator[Fact]:
    if record.fact("repository"):
        return
    found = _locate(record, settings.projects)
    owner = record.text("owner").lower()
    elsewhere = (
        found[0].lower() != settings.repository.lower() if found else not settings.repository.lower().startswith(owner)
    )
    if settings.repository and (settings.insists or not elsewhere):
        yield Fact("repository", settings.repository, Evidence("the command line", settings.repository, "--repo"))
    if found:
        yield Fact("repository", *found)


def _locate(record: Record, projects: tuple[str, ...]) -> Clue | None:
    owner, fork = _owner(record), _fork_name(record)
    cited = _cited(record, REPOSITORY)
    if cited and (not owner or cited[0].lower().startswith(f"{owner[0].lower()}/")):
        return cited[0], cited[1].infer("a commit names it with this number")
    owned = [name for name in projects if not owner or name.partition("/")[0].lower() == owner[0].lower()]
    if fork:
        named = [name for name in owned if name.partition("/")[2].lower() == fork[0].lower()]
        if owner and len(named) == 1:
            return named[0], fork[1].infer(f"the fork gives the name, and {owner[1].place} the owner")
        if len(named) == 1:
            return named[0], fork[1].infer("the fork gives the name, which one known project has")
        # "tvm-1" and "tvm-private" are renamed forks, whose names say nothing certain.
        renamed = any(fork[0].lower().startswith(name.partition("/")[2].lower()) for name in owned)
        if owner and not renamed:
            return f"{owner[0]}/{fork[0]}", fork[1].infer(f"the fork gives the name, and {owner[1].place} the owner")
    if owner:
        mentioned = [(name, evidence) for name in owned if (evidence := _naming(record, name.partition("/")[2]))]
        if len(mentioned) == 1:
            rule = f"{owner[1].place} gives the owner, of whose known projects the page names only this"
            return mentioned[0][0], mentioned[0][1].infer(rule)
    return None


def _owner(record: Record) -> Clue | None:
    """From the base branch `acme:main`, or from `acme#12`, which is how a fork's commit shows this pull request."""
    fact = record.fact("owner")
    return (str(fact.value), fact.evidence) if fact else _cited(record, LOGIN)


def _cited(record: Record, shape: str) -> Clue | None:
    mark = f"#{record.text('number')}"
    clues: dict[str, Evidence] = {}
    for passage in record.passages:
        if passage.role == "reference" and mark in passage.text:
            for found in re.finditer(rf"(?<![\w/.…-])({shape})#(\d+)", passage.text):
                if found[2] == mark[1:] and found[1].lower() not in ("pr", "pull", "issue", "fix", "fixes"):
                    clues.setdefault(found[1], passage.evidence)
    return next(iter(clues.items())) if len(clues) == 1 else None


def _fork_name(record: Record) -> Clue | None:
    """The name that most of the repositories have to which people pushed their own copies."""
    owner = record.text("owner").lower()
    forks = {
        event.details["repository"]: event.evidence
        for event in reversed(record.events)
        if event.kind == "referenced" and "repository" in event.details
        if event.details["repository"].partition("/")[0].lower() != owner
    }
    for name, count in Counter(fork.partition("/")[2] for fork in forks).most_common(1):
        if 2 * count > len(forks):
            return name, next(evidence for fork, evidence in reversed(forks.items()) if fork.endswith(f"/{name}"))
    return None


def _naming(record: Record, name: str) -> Evidence | None:
    """Where the page has a name as a whole word, in its own case. A title tag names a component, not a project."""
    if name.islower() and name in ("docs", "community"):
        return None
    word = re.compile(rf"(?<![A-Za-z0-9_/.-]){re.escape(name)}(?![A-Za-z0-9_/-]|\.\w)")
    titles = [(str(fact.value), fact.evidence) for fact in record.facts if fact.field == "title"]
    titles += [(event.details["oldTitle"], event.evidence) for event in record.events if "oldTitle" in event.details]
    for text, evidence in (*titles, *((passage.text, passage.evidence) for passage in record.passages)):
        if name in text and word.search(TITLE_TAG.sub(" ", text)):
            return evidence
    return None
