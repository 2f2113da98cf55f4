"""Decide which records are views of the same pull request. The number alone is never enough."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from extractors.model.fields import Kind
from extractors.model.record import Record
from extractors.model.safe_text import title_key

_NAMING_FIELDS = {
    Kind.PULL_REQUEST: ["number"],
    Kind.COMMIT: ["mergeCommit"],
    Kind.RELEASE: ["version"],
    Kind.IMPLEMENTATION: ["implements"],
    Kind.PORT: ["portOf", "portedTo"],
    Kind.IMPORT: ["importOf", "importedFrom"],
}


class Identity(NamedTuple):
    """What a record says about which pull request it is."""

    address: str
    """The URL that its repository and number give, or "" without a repository."""
    stated: bool
    """Whether the source states the repository outright."""
    titles: tuple[str, ...]
    """The keys of its title and of older ones. With neither title nor repository, its source, so that it joins none."""
    commit: str
    former: tuple[str, ...] = ()
    """The URLs that it had before its repository was renamed."""


class Unplaced(NamedTuple):
    """What identifies a pull request whose repository is unknown."""

    number: int
    titles: tuple[str, ...]
    commit: str


PullRequestPlace = str | Unplaced
"""Which pull request a record belongs to: its URL, or an `Unplaced` if it has none."""


def name_of(record: Record) -> str:
    """The number, hash, tag or operator that tells a record's entity from others of its kind in the repository."""
    return "/".join(map(record.text, _NAMING_FIELDS[record.kind]))


def identify(record: Record) -> Identity:
    """Gather what a record says about which entity it describes."""
    if record.kind is Kind.PULL_REQUEST:
        return _identify_pull(record)
    repository = record.repository_named(record.text(record.kind.repository_field))
    if not repository.name:
        address = ""
    elif record.kind is Kind.COMMIT:
        address = repository.commit_url(name_of(record))
    elif record.kind is Kind.RELEASE:
        address = repository.release_url(name_of(record))
    elif record.kind is Kind.IMPORT:  # A back end and a front end may have the same name.
        address = repository.operator_url(f"{name_of(record)}/import")
    else:
        address = repository.operator_url(name_of(record))
    return Identity(address, stated=True, titles=(), commit="")


def _identify_pull(record: Record) -> Identity:
    number = record.text("number")
    titles = [record.text("title")]
    titles += [event.details.get("oldTitle", "") for event in record.events if event.kind == "renamed"]
    keys = tuple(title_key(title) for title in titles if title)
    commit = record.text("mergeCommit")[:7]
    named = record.fact("repository")
    if not named:
        return Identity("", False, keys or (f"\0{record.source}",), commit)
    address = record.repository_named(str(named.value)).pull_url(number)
    former_names = [str(fact.value) for fact in record.facts if fact.field == "formerRepository"]
    former = tuple(record.repository_named(name).pull_url(number) for name in former_names)
    return Identity(address, not named.evidence.inferred, keys, commit, former)


def resolve(number: int, identities: Iterable[Identity]) -> dict[Identity, PullRequestPlace]:
    """Decide which pull request each of the records with one number belongs to. Their order makes no difference."""
    ordered = sorted(set(identities), key=_surest_first)
    moved = {old: identity.address for identity in ordered for old in identity.former}
    groups = _Groups()
    for identity in ordered:
        today = identity._replace(address=moved[identity.address]) if identity.address in moved else identity
        place = today.address if today.stated else _place(number, today, groups)
        groups.add(place, identity)
    return {identity: place for place, members in groups.members.items() for identity in members}


def _surest_first(identity: Identity) -> tuple[bool, bool, int, Identity]:
    return not identity.stated, not identity.address, -len(identity.titles), identity


class _Groups:
    """The records placed so far, which can be looked up by commit and by title.

    A crawl has a pull request number 1 for each of its repositories, which is too many to compare in pairs.
    """

    def __init__(self) -> None:
        self.members: dict[PullRequestPlace, list[Identity]] = {}
        self.by_commit: dict[str, set[PullRequestPlace]] = defaultdict(set)
        self.by_title: dict[str, set[PullRequestPlace]] = defaultdict(set)

    def add(self, place: PullRequestPlace, identity: Identity) -> None:
        self.members.setdefault(place, []).append(identity)
        self.by_commit[identity.commit].add(place)
        for title in identity.titles:
            self.by_title[title].add(place)


def _place(number: int, loose: Identity, groups: _Groups) -> PullRequestPlace:
    """Where a record belongs whose repository is inferred or unknown."""
    if loose.commit and len(groups.by_commit[loose.commit]) == 1:
        [place] = groups.by_commit[loose.commit]
        return place
    if loose.address:
        members = groups.members.get(loose.address, [])
        # Short titles repeat across repositories, so a title never overrules an inferred repository.
        if not any(_may_contradict(loose, member) for member in members) or _shares_title(loose, members):
            return loose.address
    else:
        alike = {place for title in loose.titles for place in groups.by_title[title]}
        by_title = [place for place in alike if _shares_title(loose, groups.members[place])]
        if len(by_title) == 1:
            return by_title[0]
    return Unplaced(number, loose.titles[:1], loose.commit)


def _shares_title(loose: Identity, members: list[Identity]) -> bool:
    """Whether a member shares a title with the record, and does not name another merge commit."""
    return any(set(loose.titles) & set(member.titles) and not _commits_differ(loose, member) for member in members)


def _may_contradict(loose: Identity, other: Identity) -> bool:
    """Whether two records name different merge commits or both have titles. The caller tests for a shared title."""
    return _commits_differ(loose, other) or bool(loose.titles and other.titles)


def _commits_differ(one: Identity, other: Identity) -> bool:
    return bool(one.commit and other.commit) and one.commit != other.commit
