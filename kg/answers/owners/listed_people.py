"""Find the people whom CODEOWNERS names among those of the store, and say whether they have gone quiet."""

from datetime import date
from typing import NamedTuple

from extractors.git.codeowners.ownership import CodeOwner, Ownership
from extractors.model.addresses import GITHUB, Forge, repository_at
from extractors.model.record import Person
from kg.answers.parts.named_cells import NameCell, account_cell
from kg.answers.parts.quiet import ProjectRhythm
from kg.merge.people.links import alias_of
from kg.rdf import iris
from kg.store.snapshot import Snapshot

_UNKNOWN_ADDRESS = NameCell("[e-mail]")


class ListedOwner(NamedTuple):
    key: str
    """It is the same for all the ways to name one owner."""
    name: NameCell
    is_quiet: bool = False


class ListedPeople:
    """The owners of one repository, as of the end of the day `until`."""

    def __init__(self, snapshot: Snapshot, rhythm: ProjectRhythm, ownership: Ownership, until: date) -> None:
        self._snapshot = snapshot
        self._repository = rhythm.repository
        self._forge = ownership.forge
        logins = {owner.mention.removeprefix("@") for group in ownership.groups for owner in group.owners}
        expected = {self._account(Person(login)): login for login in logins if login and not set(login) & {"@", "/"}}
        self._quiet = rhythm.attendance(until, expected).quiet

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
        return ListedOwner(account, name, is_quiet=not may_be_a_group and account in self._quiet)

    def _by_address(self, digest: str) -> ListedOwner:
        """An address that no commit has may be anybody's, so it is never quiet."""
        account = self._account(Person(address=digest))
        if not digest or not self._snapshot.kind(account):
            return ListedOwner(account, _UNKNOWN_ADDRESS)
        return ListedOwner(account, account_cell(self._snapshot, account), is_quiet=account in self._quiet)

    def _account(self, who: Person) -> str:
        """The IRI that a login or an address has today."""
        if join := self._snapshot.context.people.get(alias_of(who, self._repository)):
            who = Person(join.login, address=join.address)
        return iris.person(who, "", repository_at(self._repository).host)
