"""Find the people whom CODEOWNERS names among those of the store, and say whether they have gone quiet."""

import re
from typing import NamedTuple

from extractors.git.codeowners.ownership import CodeOwner
from extractors.model.addresses import GITHUB, Forge, repository_at
from extractors.model.record import Person
from kg.answers.parts.named_cells import NameCell, account_cell
from kg.merge.people.links import alias_of
from kg.rdf import iris
from kg.store.snapshot import Snapshot

_ACTIVE = """SELECT DISTINCT ?person {{
  {{ SELECT ?pr {{ {changes} }} }}
  ?pr kg:author|kg:coAuthor|kg:reviewedBy|kg:mergedBy ?person
}}"""
_UNKNOWN_ADDRESS = NameCell("[e-mail]")


class ListedOwner(NamedTuple):
    key: str
    """It is the same for all the ways to name one owner."""
    name: NameCell
    is_quiet: bool = False


class ListedPeople:
    """The owners of one repository. `changes` is SPARQL for the `?pr` of the period."""

    def __init__(self, snapshot: Snapshot, repository: str, forge: Forge, changes: str) -> None:
        self._snapshot = snapshot
        self._repository = repository
        self._forge = forge
        self._active = {row["person"] for row in snapshot.select(_ACTIVE.format(changes=changes))}
        self._active_names = {_letters(snapshot.label(who)) for who in self._active if not iris.is_address(who)}
        """Of those who have no login. "Ada Lovelace" may be @ada-lovelace, who then cannot be called quiet."""
        self._has_reviews = snapshot.has(f"{{ SELECT ?pr {{ {changes} }} }} ?pr kg:reviewsKnown true")

    @property
    def meaning_of_quiet(self) -> str:
        if self._has_reviews:
            return "People have gone quiet if they wrote, reviewed and merged nothing in this period."
        return 'People have gone quiet if they wrote nothing in this period. After "kg sync", reviews count too.'

    def find(self, owner: CodeOwner) -> ListedOwner:
        is_foreign_login = owner.address and repository_at(self._repository).host != GITHUB
        if not owner.mention or is_foreign_login:
            return self._by_address(owner.address)
        if owner.mention.startswith("@@"):
            return ListedOwner(owner.mention.lower().removesuffix("s"), NameCell(owner.mention))
        login = owner.mention.removeprefix("@")
        name = NameCell(login, owner.mention)
        if "/" in login:
            return ListedOwner(login.lower(), name)
        account = self._account(Person(login))
        may_be_a_group = self._forge is Forge.GITLAB and not self._snapshot.kind(account)
        may_be_active = account in self._active or _letters(login) in self._active_names
        return ListedOwner(account, name, is_quiet=not may_be_a_group and not may_be_active)

    def _by_address(self, digest: str) -> ListedOwner:
        """An address that no commit has may be anybody's, so it is never quiet."""
        account = self._account(Person(address=digest))
        if not digest or not self._snapshot.kind(account):
            return ListedOwner(account, _UNKNOWN_ADDRESS)
        return ListedOwner(account, account_cell(self._snapshot, account), is_quiet=account not in self._active)

    def _account(self, who: Person) -> str:
        """The IRI that a login or an address has today."""
        if join := self._snapshot.context.people.get(alias_of(who, self._repository)):
            who = Person(join.login, address=join.address)
        return iris.person(who, "", repository_at(self._repository).host)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())
