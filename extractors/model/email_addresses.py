"""Find e-mail addresses in any script, and tell them from names such as `icon@2x.png` and `pkg@1.0.1`."""

import re
from collections.abc import Callable, Iterator

from extractors.data_files import word_list

_MAX_MAILBOX_LENGTH = 80

_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0980-\u0dff\u200c\u200d"  # \w lacks accents and vowel signs.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""The scripts in which a sentence runs on into an address, with no space between."""
_LETTER = rf"[\w{_MARKS}{_UNSPACED}]"
_FOREIGN_LETTER = rf"(?:(?![\x00-\x7f]){_LETTER})"
_LABEL = rf"(?:{_LETTER}|-){{1,63}}"
_LAST_LABEL = rf"(?:xn--[A-Za-z0-9-]{{2,59}}|[A-Za-z]{{2,24}}(?![A-Za-z0-9])|{_FOREIGN_LETTER}{{2,24}})"

_AT_SIGN = re.compile("@|＠|%40")
_DOMAIN = re.compile(rf"(?:{_LABEL}\.){{1,9}}{_LAST_LABEL}")
_BARE_HOST = re.compile(r"[\w.()-]{1,100}(?=>)", re.ASCII)
"""Between angle brackets, a machine's bare name is a domain too: <root@localhost>."""
_VERSION_OR_SCALE = re.compile(r"v?[0-9]+\.(?:[0-9]+|x)(?![a-z]{2})|v[0-9]+\.|[0-9]x\.(?!com|net|org)")
_SPACED_MAILBOX = re.compile(rf"(?:(?![{_UNSPACED}]){_LETTER}|[.%+-]|(?<=\w)'(?=\w))+(?:\[bot\])?\Z")
_UNSPACED_MAILBOX = re.compile(rf"(?:{_LETTER}|[.%+-])+\Z")


def may_hold_an_address(text: str) -> bool:
    """A quick test that is true of every text with an address, also once that text is encoded as JSON."""
    signs = _AT_SIGN.finditer(text)
    return any(_DOMAIN.match(text, sign.end()) or _BARE_HOST.match(text, sign.end()) for sign in signs)


def replace_addresses(text: str, replacement: Callable[[str], str]) -> str:
    """The text with `replacement(address)` in place of each e-mail address."""
    kept, done = [], 0
    for start, end in _find_addresses(text):
        kept += [text[done:start], replacement(text[start:end])]
        done = end
    return "".join([*kept, text[done:]])


def _find_addresses(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each address starts and ends. Starting from the "@" keeps this linear on long runs of letters."""
    done = 0
    for sign in _AT_SIGN.finditer(text):
        end = _end_of_domain(text, sign.end())
        if end is None:
            continue
        before = max(done, sign.start() - _MAX_MAILBOX_LENGTH), sign.start()
        mailbox = _SPACED_MAILBOX.search(text, *before) or _UNSPACED_MAILBOX.search(text, *before)
        if not mailbox:
            continue
        is_git_remote = mailbox[0] == "git" and text.startswith((":", "/"), end)
        if not is_git_remote:
            yield mailbox.start(), end
            done = end


def _end_of_domain(text: str, start: int) -> int | None:
    """Where the domain ends that begins at `start`, or None. A file's ending is no part of it: `example.org.asc`."""
    found = _DOMAIN.match(text, start)
    if not found:
        host = _BARE_HOST.match(text, start)
        return host.end() if host else None
    if _VERSION_OR_SCALE.match(text, start):
        return None
    while found and _ends_like_a_file(found[0]):
        found = _DOMAIN.match(text, start, text.rindex(".", start, found.end()))
    return found.end() if found else None


def _ends_like_a_file(domain: str) -> bool:
    rest, _, ending = domain.lower().rpartition(".")
    if ending in word_list("file_endings.toml", "also_domains"):
        return bool(_DOMAIN.fullmatch(rest))
    return ending in word_list("file_endings.toml", "only_files")
