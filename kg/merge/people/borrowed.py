"""Set apart the signatures that have one person's name and another's address, so that they do not join the two."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from extractors.model.likeness import Likeness, is_full_name, likeness
from extractors.model.people import is_distinctive_name, name_key
from kg.merge.people.links import Alias, AliasKind, IdentityLink, LinkKind, borrowed_alias

_MOST_ODD_USES = 2
_ODD_SHARE = 0.05
"""A name is odd at an address if it signs there once or twice among many, or at most this share of the time."""


def set_borrowed_apart(links: list[IdentityLink]) -> list[IdentityLink]:
    """The links, with an alias of its own for each borrowed signature. A login only loses the borrowed name."""
    borrowed = set(_NameUses(links).borrowed())
    owners = {alias for alias, _ in borrowed}
    return [
        _with_own_aliases(link, borrowed) if link.alias in owners or link.other in owners else link for link in links
    ]


def _with_own_aliases(link: IdentityLink, borrowed: set[tuple[Alias, str]]) -> IdentityLink:
    if (link.other, name_key(link.other_name)) in borrowed and link.other.kind is AliasKind.ADDRESS:
        link = link._replace(other=borrowed_alias(link.other, link.other_name))
    if (link.alias, name_key(link.name)) not in borrowed:
        return link
    if link.alias.kind is not AliasKind.ADDRESS:
        # Whoever else signs with this name on the branch is not shown to be the login's owner.
        return link._replace(name="", other=Alias(AliasKind.LOGIN, ""))
    if link.kind is LinkKind.MAILBOX:  # The mailbox is the owner's.
        return link._replace(kind=LinkKind.SEEN, alias=borrowed_alias(link.alias, link.name), mailbox="", login="")
    return link._replace(alias=borrowed_alias(link.alias, link.name), mailbox="")


class _NameUses:
    """How often each address and each login signs with each name."""

    def __init__(self, links: list[IdentityLink]) -> None:
        self._by_alias: dict[Alias, Counter[str]] = defaultdict(Counter)
        self._by_name: dict[str, Counter[Alias]] = defaultdict(Counter)
        self._spelling: dict[str, str] = {}
        signatures: Counter[tuple[Alias, str]] = Counter()
        for link in links:
            if link.kind in (LinkKind.SEEN, LinkKind.SIGNATURE):
                signatures[link.alias, link.name] += link.times
        for (alias, name), count in sorted(signatures.items()):
            if name and alias.kind in (AliasKind.ADDRESS, AliasKind.ID, AliasKind.LOGIN):
                key = name_key(name)
                self._by_alias[alias][key] += count
                self._by_name[key][alias] += count
                self._spelling.setdefault(key, name)

    def borrowed(self) -> Iterator[tuple[Alias, str]]:
        """Each alias, with the key of each name that is not its owner's."""
        for alias, uses in self._by_alias.items():
            own: list[str] = []
            # Of two names that are used alike, the owner's is the one that has no other address.
            for key in sorted(uses, key=lambda key: (-uses[key], self._by_name[key].total(), key)):
                if own and self._is_somebody_elses(key, own, alias):
                    yield alias, key
                else:
                    own.append(key)

    def _is_somebody_elses(self, key: str, own: list[str], alias: Alias) -> bool:
        """`own` are the names of the alias's owner that are used more often than this one."""
        name, own_names = self._spelling[key], [self._spelling[each] for each in own]
        if not is_distinctive_name(name) or any(likeness(name, each) is Likeness.ALIKE for each in own_names):
            return False
        if any(likeness(name, each) is Likeness.RELATED for each in own_names) or not is_full_name(name):
            return self._is_odd(key, own, alias)
        return any(map(is_full_name, own_names)) or self._is_odd(key, own, alias)

    def _is_odd(self, key: str, own: list[str], alias: Alias) -> bool:
        """Whether a name is rare here, and at home at another alias that does not share the owner's names."""
        here, total = self._by_alias[alias][key], self._by_alias[alias].total()
        if here > max(min(_MOST_ODD_USES, total / 5), _ODD_SHARE * total):
            return False
        homes = [self._by_alias[other] for other in self._by_name[key] if other != alias]
        homes = [uses for uses in homes if uses[key] == max(uses.values()) and uses[key] >= here]
        return bool(homes) and not any(uses[each] for uses in homes for each in own)
