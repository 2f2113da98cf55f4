"""Split a run of labels into names. Plain text keeps no mark between a label, its description and the next label."""

import re
from collections.abc import Collection, Iterator

from extractors.data_files import load_table, word_list
from extractors.model.record import Evidence
from extractors.readers.page.text import Piece

_COMPOUND = re.compile(r"\w[-_/:.=]+\w")


def split_labels(pieces: list[Piece], known: Collection[str] = (), *, single: bool = False) -> list[str]:
    """The names of the labels in some pieces, without their descriptions.

    `known` are labels that the page shows on their own elsewhere. `single` says that there is just one.
    """
    if marked := [piece.text for piece in pieces if piece.role == "label"]:
        return marked
    lines = [piece.text for piece in pieces]
    if len(lines) > 1 and not _is_wrapped(lines):
        return lines[:1] if single else list(_labels_in_lines(lines, known))
    labels = list(_labels_in_words(" ".join(lines).split(), known, single))
    return labels[:1] if single else labels


def evidence_of_label(label: str, pieces: list[Piece], known: Collection[str], evidence: Evidence) -> Evidence:
    """The evidence for one of `split_labels`. It is inferred if only the words suggest where the label ends."""
    is_set_apart = any(piece.text == label for piece in pieces)
    if is_set_apart or label in known or label in _default_labels():
        return evidence
    return evidence.infer("the words around it suggest where the label starts and ends")


def _is_wrapped(lines: list[str]) -> bool:
    """Whether a sentence goes on over a line break, which shows that the breaks mean nothing."""
    full_stops = sum(line.endswith(".") for line in lines)
    return 2 * full_stops < len(lines) and any(map(_continues_a_sentence, lines[1:]))


def _continues_a_sentence(line: str) -> bool:
    if " " not in line or len(line) <= 12 or not line[0].islower():
        return False
    return line.endswith(".") or line.split()[0] in _function_words()


def _labels_in_lines(lines: list[str], known: Collection[str]) -> Iterator[str]:
    """The lines that are labels. A sentence right below a label is its description."""
    is_below_label = False
    for line in lines:
        if is_below_label and line not in known and _is_sentence(line.split()):
            is_below_label = False
        else:
            yield line
            is_below_label = True


def _is_sentence(words: list[str]) -> bool:
    if " ".join(words) in _default_labels().values():
        return True
    if words[0].endswith(":") or " ".join(words) in _default_labels():
        return False
    if len(words) >= 4 or (len(words) >= 2 and words[-1].endswith(".")):
        return True
    return len(words) >= 2 and words[0][0].isupper() and all(word[0].islower() for word in words[1:])


def _labels_in_words(words: list[str], known: Collection[str], single: bool) -> Iterator[str]:
    """The labels in a run of words whose line breaks mean nothing.

    Labels alternate with descriptions, which start with a capital and end at a full stop or at the next label.
    """
    known = [*known, *_default_labels()]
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
    return any(word in _function_words() for word in plain) or len(plain) >= min(2, len(ahead) - 1)


def _description_end(words: list[str], start: int, known: list[str]) -> int:
    """The index of the first word after the description that begins at `start`."""
    ahead = " ".join(words[start : start + 12])
    for description in _default_labels().values():
        if ahead.startswith(description):
            return start + len(description.split())
    for at in range(start + 1, len(words)):
        if words[at - 1].endswith("."):
            return at
        if at > start + 1 and words[at - 1] not in _function_words():
            size = _known_label_length(words, at, known) or 1
            if at + size < len(words) and words[at] not in _function_words() and _opens_sentence(words, at + size):
                return at
    return len(words)


def _opens_sentence(words: list[str], at: int) -> bool:
    """Whether a new description starts at a word inside another.

    This is stricter than `_starts_description`, since a description may hold a name with a capital.
    """
    return _starts_description(words, at) and words[at + 1] not in ("and", "or") and words[at - 1][0].islower()


def _bare_labels(words: list[str], known: list[str], *, described: bool) -> Iterator[str]:
    """Split words that hold no description into labels. `described` says that a description follows them.

    Known and compound names stand alone. A run of plain words makes one name, unless it is just two words and nothing
    else: "bug docs" is two labels.
    """
    groups: list[list[str]] = [[]]
    at = 0
    while at < len(words):
        size = _known_label_length(words, at, known)
        if not size and words[at].endswith(":"):  # As in "area: io".
            size = 2
        if not size and _COMPOUND.search(words[at]):
            size = 1
        if size:
            groups.append([" ".join(words[at : at + size])])
            groups.append([])
            at += size
        else:
            groups[-1].append(words[at])
            at += 1
    groups = [group for group in groups if group]
    for group in groups:
        if len(groups) == 1 and len(group) == 2 and not described:
            yield from group
        else:
            yield " ".join(group)


def _known_label_length(words: list[str], at: int, known: list[str]) -> int:
    """How many words the longest known label at this position has, or 0 if none starts there."""
    for size in (5, 4, 3, 2, 1):
        if at + size <= len(words) and " ".join(words[at : at + size]) in known:
            return size
    return 0


def _default_labels() -> dict[str, str]:
    """GitHub's default labels, each with its description."""
    defaults: dict[str, str] = load_table("boilerplate.toml")["labels"]
    return defaults


def _function_words() -> frozenset[str]:
    return word_list("english.toml", "in_a_sentence")
