"""Make other people's text safe to keep: no control characters, and no e-mail addresses."""

import hashlib
import re

from extractors.model.email_addresses import replace_addresses

MAX_QUOTE_LENGTH = 240

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
DECEPTIVE = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f\U000e0000-\U000e007f]")
"""The marks that change the order in which text is shown, and the invisible copies of ASCII that only a model reads."""


def printable(text: str) -> str:
    """Replace each control character by its picture, so that an escape shows as ␛ and does nothing."""
    if text.replace("\n", "").isprintable():  # The quick way.
        return text
    return _CONTROL.sub(_picture, text)


def safe(text: str) -> str:
    """The text for a terminal or a spreadsheet: without escapes, or the marks that make text run backwards."""
    return without_deceptive_marks(printable(text.replace("\r", "␍")))


def without_deceptive_marks(text: str) -> str:
    """The text with � in place of each mark that would make it read as something else. HTML and JSON stay valid."""
    return DECEPTIVE.sub("\ufffd", text)


def _picture(control: re.Match[str]) -> str:
    if control[0] < " ":
        return chr(ord("␀") + ord(control[0]))
    return "\ufffd"


def without_addresses(text: str) -> str:
    """The text with `[e-mail]` in place of each e-mail address."""
    return replace_addresses(text, lambda _: "[e-mail]")


def name_without_addresses(name: str) -> str:
    """A path, a branch or another name with a digest in place of each address, so that two names stay different."""
    return replace_addresses(name, lambda address: f"[e-mail-{hashlib.sha256(address.encode()).hexdigest()[:10]}]")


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
