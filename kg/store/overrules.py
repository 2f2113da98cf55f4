"""The user's own word on who is who, in the store's `people.txt`."""

import re
from pathlib import Path

from extractors.addresses import LOGIN
from extractors.data import load_list
from extractors.errors import KgError
from extractors.names import signer
from kg.merge.people import Alias, AliasKind, Link, LinkKind, Overrules, alias_of

FILE = "people.txt"
NOBODY = "-"


def read_overrules(folder: Path) -> Overrules:
    """Lines of `ADDRESS = LOGIN`, `OLD_LOGIN = LOGIN`, or `ADDRESS = -` to join it to nobody."""
    path = folder / FILE
    overrules: dict[Alias, Link | None] = {}
    for line in load_list(path):
        who, _, login = (part.strip() for part in line.rpartition("="))
        alias = _alias(who)
        if not alias or not re.fullmatch(f"{LOGIN}|{NOBODY}", login):
            raise KgError(f'{path}: cannot use "{line}". Write ADDRESS = LOGIN, OLD_LOGIN = LOGIN or ADDRESS = -.')
        if login == NOBODY:
            overrules[alias] = None
        else:
            name = f"@{alias.value}" if alias.kind is AliasKind.OLD_LOGIN else ""
            overrules[alias] = Link(LinkKind.USER, "", alias, login, name, "your own rule", FILE, FILE)
    return overrules


def _alias(who: str) -> Alias | None:
    who = who.removeprefix("@")
    if "@" in who:
        return alias_of(signer("", who))
    return Alias(AliasKind.OLD_LOGIN, who.lower()) if who else None
