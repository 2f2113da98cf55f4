"""Split a run of labels into names. Plain text keeps no mark between a label, its description and the next label."""

import re
from collections.abc import Collection, Iterator

from extractors.data_files import load_table, word_list
from extractors.readers.page.text import Piece

_COMPOUND = re.compile(r"\w[-_/:.=]+\w")


def split_labels(pieces: list[Piece], known: Collection[str] = (), *, single: bool = False) -> list[str]:
    """`known` are labels that the page shows on their own elsewhere. `single` says that there is just one."""
    if marked := [piece.text for piece in pieces if piece.role == "label"]:
        return marked
    lines = [piece.text for piece in pieces]
    if len(lines) > 1 and not _is_wrapped(lines):
        return lines[:1] if single else list(_label_lines(lines, known))
    labels = list(_label_words(" ".join(lines).split(), known, single))
    return labels[:1] if single else labels


def _is_wrapped(lines: list[str]) -> bool:
    """Whether a sentence goes on over a line break, which shows that the breaks mean nothing."""
    full_stops = sum(line.endswith(".") for line in lines)
    return 2 * full_stops < len(lines) and any(map(_continues_a_sentence, lines[1:]))


def _continues_a_sentence(line: str) -> bool:
    if " " not in line or len(line) <= 12 or not line[0].islower():
        return False
    return line.endswith(".") or line.split()[0] in _small_words()


def _label_lines(lines: list[str], known: Collection[str]) -> Iterator[str]:
    described = True
    for line in lines:
        described = not described and line not in known and _is_sentence(line.split())
        if not described:
            yield line


def _is_sentence(words: list[str]) -> bool:
    if " ".join(words) in _defaults().values():
        return True
    if words[0].endswith(":") or " ".join(words) in _defaults():
        return False
    if len(words) >= 4 or (len(words) >= 2 and words[-1].endswith(".")):
        return True
    return len(words) >= 2 and words[0][0].isupper() and all(word[0].islower() for word in words[1:])


def _label_words(words: list[str], known: Collection[str], single: bool) -> Iterator[str]:
    """Labels alternate with descriptions, which start with a capital and end at a full stop or at the next label."""
    known = [*known, *_defaults()]
    at = 0
    while at < len(words):
        stop = next((end for end in range(at + 1, len(words)) if _starts_description(words, end)), len(words))
        if single:
            yield " ".join(words[at:stop])
            return
        yield from _bare_labels(words[at:stop], known, described=stop < len(words))
        at = _description_end(words, stop, known)


def _starts_description(words: list[str], at: int) -> bool:
    ahead = words[at : at + 4]
    if not ahead[0][0].isupper() or ahead[0].endswith(":") or words[at - 1].endswith(":") or len(ahead) < 2:
        return False
    plain = [word for word in ahead[1:] if word[0].islower() and not _COMPOUND.search(word)]
    return any(word in _small_words() for word in plain) or len(plain) >= min(2, len(ahead) - 1)


def _description_end(words: list[str], start: int, known: list[str]) -> int:
    ahead = " ".join(words[start : start + 12])
    for description in _defaults().values():
        if ahead.startswith(description):
            return start + len(description.split())
    for at in range(start + 1, len(words)):
        if words[at - 1].endswith("."):
            return at
        if at > start + 1 and words[at - 1] not in _small_words():
            size = _known_at(words, at, known) or 1
            if at + size < len(words) and words[at] not in _small_words() and _opens_sentence(words, at + size):
                return at
    return len(words)


def _opens_sentence(words: list[str], at: int) -> bool:
    """Stricter than `_starts_description`, since a description may hold a name with a capital."""
    return _starts_description(words, at) and words[at + 1] not in ("and", "or") and words[at - 1][0].islower()


def _bare_labels(words: list[str], known: list[str], *, described: bool) -> Iterator[str]:
    """Known and compound names stand alone. Plain words make one name where two could not be told apart."""
    groups: list[list[str]] = [[]]
    at = 0
    while at < len(words):
        size = _known_at(words, at, known) or (2 if words[at].endswith(":") else 0)
        if size or _COMPOUND.search(words[at]):
            groups += [[" ".join(words[at : at + (size or 1)])], []]
        else:
            groups[-1].append(words[at])
        at += size or 1
    groups = [group for group in groups if group]
    for group in groups:
        if len(groups) == 1 and len(group) == 2 and not described:
            yield from group
        else:
            yield " ".join(group)


def _known_at(words: list[str], at: int, known: list[str]) -> int:
    return next(
        (size for size in (5, 4, 3, 2, 1) if at + size <= len(words) and " ".join(words[at : at + size]) in known), 0
    )


def _defaults() -> dict[str, str]:
    defaults: dict[str, str] = load_table("boilerplate.toml")["labels"]
    return defaults


def _small_words() -> frozenset[str]:
    return word_list("english.toml", "in_a_sentence")
