"""Reduce a file's patch to the definitions that came, went or were edited. It takes no knowledge of the project."""

import re
from enum import IntEnum
from functools import lru_cache

from msgspec import Struct

from extractors.code.languages import ChangedName, Form, Language
from extractors.code.outline.model import NOT_IMPLEMENTED, says_it_is_generated

_HUNK = re.compile(r"\n@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?([^\n]*)")
_WORK = re.compile(
    r"\n[ \t]*+(?![#*]|//|/\*|\"\"\"|import |from \S+ import |use |using |namespace |template\b|@\w)"
    r"(?![A-Za-z][\w.,'-]*+:?(?: [\w.,'-]++){3,}(?:\n|\Z)|[^\n`\"'#/=]*+`)[^\n\w]*+\w"
)
"""A line that is more than a comment, a sentence, an import, a decorator or a bracket."""
_INDENTATION = re.compile(r"\n([ \t]*)")
_STUB_LINES = 4
_TAIL_LINES = 5
_ONE_STATEMENT = (Form.ENTRY, Form.MACRO)


class Fate(IntEnum):
    EDITED = 0
    CAME = 1
    WENT = 2


class Edit(Struct, array_like=True, gc=False):
    form: Form
    name: str
    context: str
    line: int
    size: int = 0
    """Lines of work that were added or removed in it."""
    balance: int = 0
    """How many more times its first line was added than removed."""

    is_stub: bool = False
    """All that it does is to say that it is not implemented."""

    @property
    def changed(self) -> ChangedName:
        return ChangedName(self.form, self.name, self.context)

    @property
    def fate(self) -> Fate:
        if self.balance == 0:
            return Fate.EDITED
        return Fate.CAME if self.balance > 0 else Fate.WENT


class FileEdits(Struct, array_like=True, gc=False):
    old: str | None
    new: str | None
    """Its paths before and after. None where it did not exist."""
    edits: list[Edit] = []
    added: int = 0
    removed: int = 0
    """Lines of work, also those outside any definition."""
    line: int = 0
    """The first of them."""
    is_generated: bool = False
    """Its first lines say so. That shows only where it comes or goes whole."""
    deleted_blob: str = ""
    """Its last content, if it was deleted."""

    @property
    def path(self) -> str:
        return self.new or self.old or ""

    @property
    def size(self) -> int:
        return self.added + self.removed

    @property
    def fate(self) -> Fate:
        if not self.old:
            return Fate.CAME
        return Fate.EDITED if self.new else Fate.WENT


def read_edits(old: str | None, new: str | None, patch: str, language: Language) -> FileEdits:
    """The patch has no lines of context, and git has put the enclosing line into each hunk's header."""
    _, *hunks = _HUNK.split(patch)
    is_whole = not (old and new)
    if is_whole and hunks and says_it_is_generated(hunks[3]):
        return FileEdits(old, new, is_generated=True)
    file = _EditCollector(FileEdits(old, new), language)
    for at in range(0, len(hunks), 4):
        old_line, new_line, header, body = hunks[at : at + 4]
        file.add_hunk(int(old_line), int(new_line), header, body)
    return file.finish()


class _EditCollector:
    def __init__(self, result: FileEdits, language: Language) -> None:
        self._result, self._language = result, language
        self._edits: dict[ChangedName, Edit] = {}

    def finish(self) -> FileEdits:
        self._result.edits = [edit for edit in self._edits.values() if edit.size or edit.balance]
        return self._result

    def add_hunk(self, old_line: int, new_line: int, header: str, body: str) -> None:
        before, plus, after = body.partition("\n+")
        removed = before.replace("\n-", "\n")
        added = (plus + after).replace("\n+", "\n")
        if removed and added and "".join(removed.split()) == "".join(added.split()):  # It was only laid out anew.
            return
        if added:
            self._result.added += self._add_side(added, new_line, header, +1)
        if removed:
            line = max(1, new_line if self._result.new else old_line)
            self._result.removed += self._add_side(removed, line, header, -1)

    def _add_side(self, text: str, line: int, header: str, sign: int) -> int:
        """Share out the added or the removed lines of a hunk. Returns how many of them are work."""
        found = list(self._language.names_in(text))
        ends = [each.start for each in found] + [len(text)]
        work = len(_WORK.findall(text, 0, ends[0]))
        enclosing = _enclosing(self._language, header)
        # Where a whole definition is inserted, git may start the hunk in the tail of the one before.
        is_a_tail = found and work <= _TAIL_LINES and any(_is_alike(each.changed, enclosing) for each in found)
        if enclosing and work and not is_a_tail and _lies_inside(text, header, enclosing):
            self._edit(enclosing, line).size += work

        around = enclosing
        here, position = line, 0
        for (definition, start), end in zip(found, ends[1:], strict=True):
            here += text.count("\n", position, start)
            position = start
            size = len(_WORK.findall(text, start, end))
            work += size
            edit = self._edit(definition, here)
            edit.balance += sign
            if definition.form in _ONE_STATEMENT and text[start + 1].isspace():  # Such as a check inside a function.
                edit.size += 1
                if around:
                    self._edit(around, here).size += size - 1 if definition.form is Form.ENTRY else size
                continue
            around = definition
            edit.size += size
            if sign > 0 and size <= _STUB_LINES:
                edit.is_stub = bool(NOT_IMPLEMENTED.search(text[start:end].lower()))
        if work and not self._result.line:
            self._result.line = line
        return work

    def _edit(self, definition: ChangedName, line: int) -> Edit:
        edit = self._edits.get(definition)
        if edit is None:
            edit = self._edits[definition] = Edit(*definition, line)
        return edit


@lru_cache(maxsize=2**14)
def _enclosing(language: Language, header: str) -> ChangedName | None:
    return next((found.changed for found in language.names_in(f"\n{header}")), None)


def _is_alike(definition: ChangedName, other: ChangedName | None) -> bool:
    return other is not None and definition.form is other.form and definition.form not in (Form.MACRO, Form.BRANCH)


def _lies_inside(text: str, header: str, enclosing: ChangedName) -> bool:
    """A line that is indented no deeper than the header has left the body."""
    first = _WORK.search(text)
    indentation = _INDENTATION.match(text, first.start()) if first else None
    if not indentation:
        return False
    depth = len(header) - len(header.lstrip())
    if enclosing.form is Form.BRANCH:  # Its body may be the further arguments of a call.
        return len(indentation[1]) >= depth
    return len(indentation[1]) > depth
