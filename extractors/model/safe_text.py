"""Make other people's text safe to keep: no control characters, and no e-mail addresses."""

import re

MAX_QUOTE_LENGTH = 240

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
# Between angle brackets, a machine's bare name is a domain too: <root@localhost>.
_DOMAIN = re.compile(r"@(?:[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}\.[A-Za-z]{2,24}\b|[\w.()-]{1,100}(?=>))", re.ASCII)
_MAILBOX = re.compile(r"[A-Za-z0-9._%+-]+(?:\[bot\])?\Z")


def printable(text: str) -> str:
    """Replace each control character by its picture, so that an escape shows as ␛ and does nothing."""
    if text.replace("\n", "").isprintable():  # The quick way.
        return text
    return _CONTROL.sub(_picture, text)


def safe(text: str) -> str:
    """The text for a terminal or a spreadsheet: without escapes, or the marks that make text run backwards."""
    return _REORDERING.sub("\ufffd", printable(text.replace("\r", "␍")))


def _picture(control: re.Match[str]) -> str:
    if control[0] < " ":
        return chr(ord("␀") + ord(control[0]))
    return "\ufffd"


def without_addresses(text: str) -> str:
    """The text with `[e-mail]` in place of each e-mail address."""
    if "@" not in text:
        return text
    kept, done = [], 0
    # Starting from the "@" keeps this linear on long runs of letters.
    for domain in _DOMAIN.finditer(text):
        mailbox = _MAILBOX.search(text, max(done, domain.start() - 80), domain.start())
        if mailbox and not (mailbox[0] == "git" and text.startswith(":", domain.end())):  # git@host:path is a remote.
            kept += [text[done : mailbox.start()], "[e-mail]"]
            done = domain.end()
    return "".join([*kept, text[done:]])


def prose(text: str) -> str:
    """A title, description or comment as it is stored: printable, with Unix line ends and no e-mail addresses."""
    return without_addresses(printable(text.replace("\r\n", "\n").replace("\r", "\n"))).strip()


def quote(text: str) -> str:
    """The start of a text on one line, to be quoted in evidence."""
    words = " ".join(without_addresses(printable(text[: 4 * MAX_QUOTE_LENGTH])).split())
    return words if len(words) <= MAX_QUOTE_LENGTH else words[:MAX_QUOTE_LENGTH] + "…"


def title_key(title: str) -> str:
    """A key that is equal for all copies of a title. Pages turn backticks into markup, and lose spaces."""
    return "".join(title.replace("`", "").split()).casefold()
