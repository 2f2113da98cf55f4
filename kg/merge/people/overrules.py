"""The user's own word on who is who, laid over what the signs say."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from extractors.model.addresses import repository_at
from extractors.model.people import name_key
from kg.merge.people.joins import Decision, Join, decide
from kg.merge.people.links import Alias, AliasKind, IdentityLink, LinkKind

PEOPLE_FILE = "people.txt"


class Overrule(NamedTuple):
    line: int
    text: str
    alias: Alias | None
    """An address, an id or a login."""
    name: str
    """It also holds for whoever signs with this name."""
    repository: str
    """If given, the name holds only there."""
    login: str | None
    """At the end of its chain. None joins them to nobody."""


def decide_with(overrules: Sequence[Overrule], links: list[IdentityLink]) -> Decision:
    meant = {overrule: aliases_meant(overrule, links) for overrule in overrules}
    decision = decide(links, apart={alias for overrule in overrules if not overrule.login for alias in meant[overrule]})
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
            link = IdentityLink(
                LinkKind.USER, "", alias, overrule.name, "", "", PEOPLE_FILE, f"{PEOPLE_FILE}, line {overrule.line}"
            )
            joins.update(dict.fromkeys([*followers, alias], Join(link, overrule.login)))
    return Decision(joins, [doubt for doubt in decision.doubts if doubt.link.alias not in joins])


def aliases_meant(overrule: Overrule, links: list[IdentityLink]) -> set[Alias]:
    aliases = {overrule.alias} if overrule.alias else set()
    if overrule.name:
        key = name_key(overrule.name)
        signers = (link for link in links if link.kind is LinkKind.SEEN and link.alias.kind is not AliasKind.FORK)
        for link in signers:
            if name_key(link.name) == key and overrule.repository in ("", repository_at(link.home).name):
                aliases.add(link.alias)
    return aliases
