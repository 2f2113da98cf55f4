"""Decide which records are views of the same pull request. The number alone is never enough."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from extractors.clean import title_key
from extractors.model import Record
from kg.rdf import iris


class Identity(NamedTuple):
    """What a record says about which pull request it is."""

    address: str
    """The IRI that its repository and number give, or "" without a repository."""
    stated: bool
    titles: tuple[str, ...]
    """Its title and any older ones. With none, its source stands in, so that it joins no other."""
    commit: str
    former: tuple[str, ...] = ()
    """The IRIs that it had before its repository was renamed."""


def identify(record: Record) -> Identity:
    repository = record.fact("repository")
    host = record.text("host") or iris.GITHUB
    address = iris.pull_request(str(repository.value), record.text("number"), host) if repository else ""
    old = (event.details.get("oldTitle", "") for event in record.events if event.kind == "renamed")
    titles = tuple(title_key(title) for title in (record.text("title"), *old) if title)
    if not titles and not address:
        titles = (f"\0{record.source}",)
    names = (str(fact.value) for fact in record.facts if fact.field == "formerRepository")
    former = tuple(iris.pull_request(name, record.text("number"), host) for name in names)
    stated = bool(repository and not repository.evidence.inferred)
    return Identity(address, stated, titles, record.text("mergeCommit")[:7], former)


def resolve(number: int, identities: Iterable[Identity]) -> dict[Identity, str]:
    """The IRI of each of one number's records. Their order makes no difference."""
    ordered = sorted(set(identities), key=lambda each: (not each.stated, not each.address, -len(each.titles), each))
    moved = {old: identity.address for identity in ordered for old in identity.former}
    groups = _Groups()
    for identity in ordered:
        today = identity._replace(address=moved[identity.address]) if identity.address in moved else identity
        groups.add(today.address if today.stated else _place(number, today, groups), identity)
    return {identity: iri for iri, members in groups.members.items() for identity in members}


class _Groups:
    """A crawl has a pull request number 1 for each of its repositories, which is too many to compare in pairs."""

    def __init__(self) -> None:
        self.members: dict[str, list[Identity]] = {}
        self.by_commit: dict[str, set[str]] = defaultdict(set)
        self.by_title: dict[str, set[str]] = defaultdict(set)

    def add(self, iri: str, identity: Identity) -> None:
        self.members.setdefault(iri, []).append(identity)
        self.by_commit[identity.commit].add(iri)
        for title in identity.titles:
            self.by_title[title].add(iri)


def _place(number: int, loose: Identity, groups: _Groups) -> str:
    """Where a record belongs whose repository is inferred or unknown."""
    if loose.commit and len(by_commit := groups.by_commit[loose.commit]) == 1:
        return min(by_commit)
    if loose.address:
        members = groups.members.get(loose.address, [])
        # Short titles repeat across repositories, so a title never overrules an inferred repository.
        if not any(_contradicts(loose, member) for member in members) or _has_title(loose, members):
            return loose.address
    else:
        alike = {iri for title in loose.titles for iri in groups.by_title[title]}
        if len(by_title := [iri for iri in alike if _has_title(loose, groups.members[iri])]) == 1:
            return by_title[0]
    return iris.digest("pull", number, loose.titles[:1], loose.commit)


def _has_title(loose: Identity, members: list[Identity]) -> bool:
    return any(set(loose.titles) & set(member.titles) and not _other_commit(loose, member) for member in members)


def _contradicts(loose: Identity, other: Identity) -> bool:
    return _other_commit(loose, other) or bool(loose.titles and other.titles)


def _other_commit(one: Identity, other: Identity) -> bool:
    return bool(one.commit and other.commit) and one.commit != other.commit
