"""The shapes of GitHub's names, and the making of a Person from them."""

import hashlib
import re

from extractors.clean import prose
from extractors.model import Person

LOGIN = r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}"
PROJECT = r"[A-Za-z0-9._-]{1,100}"
REPOSITORY = rf"{LOGIN}/{PROJECT}"
NUMBER = r"[1-9][0-9]{0,8}"
PULL_URL = re.compile(rf"(?:https?://(?:www\.)?github\.com)?/(?P<repository>{REPOSITORY})/pull/(?P<number>{NUMBER})\b")

_NOREPLY = re.compile(rf"(?:([0-9]+)\+)?({LOGIN}(?:\[bot\])?)@users\.noreply\.github\.com", re.IGNORECASE)
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[a-z]{2,}")
# What git makes up, what tutorials say to type, and what scrapers put in an address's place.
_PLACEHOLDER = re.compile(
    r"(?:root|ubuntu|user|you|your[._-]?(?:e?mail|name)|e?mail@example|person|none|nobody|unknown)(?:@|\.(?:com|org)$)"
    r"|noreply@github\.com$|.*[@.](?:localhost|localdomain)$"
)


def account(login: str, *, bot: bool = False) -> Person | None:
    """The account of a login, or None for `ghost`, which stands for every deleted account."""
    bare = login.removesuffix("[bot]")
    return Person(bare, bot=bot or bare != login) if bare.lower() not in ("", "ghost") else None


def signer(name: str, address: str) -> Person:
    """Whoever signs as `name <address>`. An address that many people share is left out."""
    name, noreply = " ".join(prose(name).split()), _NOREPLY.fullmatch(address)
    if noreply and (known := account(noreply[2])):
        return Person(known.login, "" if known.bot else name, f"id:{noreply[1]}" if noreply[1] else "", known.bot)
    address = address.lower()
    personal = _ADDRESS.fullmatch(address) and not _PLACEHOLDER.match(address)
    digest = hashlib.sha256(address.encode()).hexdigest()[:16] if personal else ""
    return Person(name="(no name)" if name in ("", "[e-mail]") else name, address=digest, bot=name.endswith("[bot]"))
