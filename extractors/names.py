"""Make a Person from a login, or from the name and address in a commit."""

import hashlib
import re

from extractors.addresses import GITHUB_COMMITTER, NOREPLY
from extractors.clean import prose
from extractors.model import Person

_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[a-z]{2,}")
# What git makes up, what tutorials say to type, and what scrapers put in an address's place.
_PLACEHOLDER = re.compile(
    r"(?:root|ubuntu|user|you|your[._-]?(?:e?mail|name)|e?mail@example|person|none|nobody|unknown)(?:@|\.(?:com|org)$)"
    r"|.*[@.](?:localhost|localdomain)$"
)


def account(login: str, *, bot: bool = False) -> Person | None:
    """The account of a login, or None for `ghost`, which stands for every deleted account."""
    bare = login.removesuffix("[bot]")
    if bare.lower() in ("", "ghost"):
        return None
    return Person(bare, bot=bot or bare != login)


def signer(name: str, address: str) -> Person:
    """Whoever signs as `name <address>`. An address that many people share is left out."""
    name = " ".join(prose(name).split())
    noreply = NOREPLY.fullmatch(address)
    if noreply and (known := account(noreply["login"])):
        return Person(known.login, "" if known.bot else name, bot=known.bot, id=noreply["id"] or "")
    if name in ("", "[e-mail]"):
        name = "(no name)"
    return Person(name=name, address=_digest(address.lower()), bot=name.endswith("[bot]"))


def _digest(address: str) -> str:
    if address == GITHUB_COMMITTER or _PLACEHOLDER.match(address) or not _ADDRESS.fullmatch(address):
        return ""
    return hashlib.sha256(address.encode()).hexdigest()[:16]
