"""Apply the user's `people.txt`, which overrules what the signs say about who is who."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from extractors.model.addresses import repository_at
from extractors.model.people import name_key
from kg.merge.people.borrowed import set_borrowed_apart
from kg.merge.people.joins import Decision, Join, decide
from kg.merge.people.links import Alias, AliasKind, IdentityLink, LinkKind

PEOPLE_FILE = "people.txt"


class Overrule(NamedTuple):
    """One line of `people.txt`, such as `ada@work.example = ada`."""

    line: int
    text: str
    alias: Alias | None
    """An address, an id or a login."""
    name: str
    """The line also holds for whoever signs with this name."""
    repository: str
    """If given, the name holds only there."""
    login: str | None
    """The login to join them to, after following lines such as `a = b` and `b = c`. None joins them to nobody."""


def decide_with_overrules(overrules: Sequence[Overrule], links: list[IdentityLink]) -> Decision:
    """Decide who is who from the links, and then apply the user's lines."""
    links = set_borrowed_apart(links)
    meant = {overrule: matching_aliases(overrule, links) for overrule in overrules}
    apart = {alias for overrule in overrules if not overrule.login for alias in meant[overrule]}
    decision = decide(links, apart)
    joins = decision.joins
    by_login = defaultdict(list)
    by_address = defaultdict(list)
    for alias, join in joins.items():
        by_login[join.login.lower()].append(alias)
        by_address[join.address].append(alias)
    for overrule in overrules:
        if not overrule.login:
            continue
        for alias in meant[overrule]:
            # Whoever was joined to it goes along.
            followers = by_login[alias.value] if alias.kind is AliasKind.LOGIN else by_address[alias.value]
            place = f"{PEOPLE_FILE}, line {overrule.line}"
            link = IdentityLink(LinkKind.USER, "", alias, overrule.name, "", "", PEOPLE_FILE, place)
            joins.update(dict.fromkeys([*followers, alias], Join(link, overrule.login)))
    still_open = [suggestion for suggestion in decision.suggestions if suggestion.link.alias not in joins]
    return Decision(joins, still_open)


def matching_aliases(overrule: Overrule, links: list[IdentityLink]) -> set[Alias]:
    """The aliases that a line applies to: the one that it names, and all that sign with its name."""
    aliases = {overrule.alias} if overrule.alias else set()
    if overrule.name:
        key = name_key(overrule.name)
        signers = (link for link in links if link.kind is LinkKind.SEEN and link.alias.kind is not AliasKind.FORK)
        for link in signers:
            if name_key(link.name) == key and overrule.repository in ("", repository_at(link.repository).name):
                aliases.add(link.alias)
    return aliases
