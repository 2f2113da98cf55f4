"""Make a Person from a login, or from the name and address in a commit."""

import hashlib
import re
from functools import lru_cache

from extractors.data_files import load_table, word_list
from extractors.model.addresses import GITHUB, GITHUB_COMMITTER, NOREPLY
from extractors.model.record import Person
from extractors.model.safe_text import prose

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


@lru_cache(maxsize=2**14)
def signer(name: str, address: str) -> Person:
    """The person who signs a commit as `name <address>`. An address that many people share is left out."""
    name = " ".join(prose(name).split())
    noreply = NOREPLY.fullmatch(address)
    if noreply and (known := account(noreply["login"])):
        return Person(known.login, "" if known.bot else name, bot=known.bot, id=noreply["id"] or "")
    if name in ("", "[e-mail]"):
        name = "(no name)"
    digest = _address_digest(address.lower())
    mailbox = mailbox_digest(address.partition("@")[0]) if digest else ""
    return Person(name=name, address=digest, bot=name.endswith("[bot]"), mailbox=mailbox)


def noreply_digest(login: str) -> str:
    """A digest that is the same for all of a login's noreply addresses."""
    return _address_digest(f"{login.lower()}@users.noreply.{GITHUB}")


def mailbox_digest(word: str) -> str:
    """A digest of the part of an e-mail address before the `@`, or of a login to compare with it."""
    return hashlib.sha256(word.lower().encode()).hexdigest()[:12]


@lru_cache(maxsize=2**14)
def name_key(name: str) -> str:
    """A key that is equal for the spellings of a name: "Ada Lovelace", "ada.lovelace" and "Lovelace, Ada"."""
    return " ".join(sorted(re.findall(r"[^\W_]+", name.casefold())))


def is_placeholder_name(name: str) -> bool:
    """Whether a name says nothing about who signed, such as "root" or "Your Name"."""
    return set(name_key(name).split()) <= word_list("names.toml", "placeholders")


@lru_cache(maxsize=2**14)
def is_common_name(name: str) -> bool:
    """Whether a name is a placeholder, or one that very many people have."""
    words = name_key(name).split()
    if not words or word_list("names.toml", "placeholders") & set(words):
        return True
    if len(words) == 1:
        return words[0] in word_list("names.toml", "single") or (words[0].isascii() and len(words[0]) < 4)
    return name_key(name) in map(name_key, load_table("names.toml")["full"])


@lru_cache(maxsize=2**14)
def is_distinctive_name(name: str) -> bool:
    """Whether two people in one project are unlikely to share a name: a full name, or a long or numbered handle."""
    if is_common_name(name):
        return False
    words = name_key(name).split()
    if len(words) > 1:
        return sum(len(word) > 1 for word in words) > 1  # "Alex S" is no full name.
    if not words[0].isascii():
        return len(words[0]) >= 3
    return len(words[0]) >= 9 or (len(words[0]) >= 6 and not words[0].isalpha())


def _address_digest(address: str) -> str:
    """A digest of an e-mail address, or "" if it is malformed, a placeholder or GitHub's own."""
    if address == GITHUB_COMMITTER or _PLACEHOLDER.match(address) or not _ADDRESS.fullmatch(address):
        return ""
    return hashlib.sha256(address.encode()).hexdigest()[:16]
