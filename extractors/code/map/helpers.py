"""Follow an operator's entries to their handlers, and on to the helpers that only its code uses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from extractors.code.map.registries import Entry
from extractors.code.outline.model import Definition, Outline, Shape
from extractors.model.file_roles import stem_of

MOST_SHARING = 3
"""A handler that serves more operators than this is none's own."""
_DEEPEST_CALL = 3
_MOST_WORDS_OF_A_DISPATCH = 20
"""A longer branch does the work itself, with helpers that the rest of its function may use too."""


class CodeName(NamedTuple):
    """A function or a class in a file. A class stands for its methods too, where it is the smaller unit."""

    path: str
    name: str


OperatorNames = frozenset[str]


class HelperFinder:
    """Gives a definition to the operators that use it, if nothing else does."""

    def __init__(
        self,
        outlines: Mapping[str, Outline],
        entries: Iterable[Entry],
        owned: Mapping[CodeName, OperatorNames],
        owned_files: Mapping[str, OperatorNames],
    ) -> None:
        """`owned` and `owned_files` are the definitions and files whose operators are known already."""
        self._owned, self._owned_files = dict(owned), owned_files
        self._defined_in: dict[str, set[str]] = defaultdict(set)
        for path, outline in outlines.items():
            for definition in outline.definitions:
                self._defined_in[definition.name].add(path)
        self._only_place = {name: paths for name, paths in self._defined_in.items() if _are_one_place(paths)}
        self._mentions: dict[str, list[tuple[str, Definition]]] = defaultdict(list)
        """By each defined name, the definitions that have that word."""
        self._words_of: dict[str, list[tuple[Definition, set[str]]]] = {}
        """By path, each definition with the defined names among its words."""
        for path, outline in outlines.items():
            self._index(path, outline)
        self._entries_using: dict[CodeName, set[str]] = defaultdict(set)
        self._handlers_by_table: dict[CodeName, set[str]] = defaultdict(set)
        for entry in entries:
            words = entry.key.refers_to.split()
            if entry.key.shape is Shape.CASE and len(words) > _MOST_WORDS_OF_A_DISPATCH:
                continue
            for word in words:
                self._handlers_by_table[CodeName(entry.path, entry.key.inside)].add(word)
                for handler in self._resolve(word, entry.path):
                    # The key `resize` does not refer to every `resize` of the project, such as a buffer's.
                    if word != entry.key.text or handler.path == entry.path:
                        self._entries_using[handler].add(entry.name)

    def _index(self, path: str, outline: Outline) -> None:
        classes = {definition.owner for definition in outline.definitions}
        self._words_of[path] = []
        for definition in outline.definitions:
            words = self._defined_in.keys() & definition.refers_to.split()
            self._words_of[path].append((definition, words))
            if definition.name not in classes:  # A class's methods speak for it.
                user = path, definition
                for word in words:
                    self._mentions[word].append(user)

    def find(self) -> dict[CodeName, OperatorNames]:
        """The handlers and helpers that were not known before, each with its operators."""
        found: dict[CodeName, OperatorNames] = {}
        wanted = set(self._entries_using) | self._used_by_owned_code()
        for _ in range(_DEEPEST_CALL):
            wanted = {code for code in wanted if code not in self._owned and code.path not in self._owned_files}
            new = {code: operators for code in wanted if (operators := self._only_users(code))}
            if not new:
                break
            found |= new
            self._owned |= new
            wanted |= self._used_by_owned_code({code.path for code in new})
        return found

    def _resolve(self, word: str, path: str) -> list[CodeName]:
        """The definition that a word means in a file: the file's own, or the only one in the project."""
        if path in self._defined_in.get(word, ()):
            return [CodeName(path, word)]
        return [CodeName(each, word) for each in self._only_place.get(word, ())]

    def _operators_of(self, path: str, definition: Definition) -> OperatorNames | None:
        by_class = self._owned.get(CodeName(path, definition.owner))
        return by_class or self._owned.get(CodeName(path, definition.name)) or self._owned_files.get(path)

    def _used_by_owned_code(self, paths: set[str] | None = None) -> set[CodeName]:
        used: set[CodeName] = set()
        for path in paths or {code.path for code in self._owned} | self._owned_files.keys():
            words = set()
            for definition, its_words in self._words_of[path]:
                if self._operators_of(path, definition):
                    words |= its_words
            for word in words:
                used.update(self._resolve(word, path))
        return used

    def _users_of(self, code: CodeName) -> Iterator[tuple[str, Definition]]:
        """The definitions that refer to some code. A table's function does not use the handlers that it lists."""
        word = code.name
        defined_in, is_the_only_one = self._defined_in[word], word in self._only_place
        for path, definition in self._mentions.get(word, ()):
            means_it = path == code.path or (is_the_only_one and path not in defined_in)
            if not means_it or word in (definition.name, definition.owner):
                continue
            if word not in self._handlers_by_table.get(CodeName(path, definition.name), ()):
                yield path, definition

    def _only_users(self, code: CodeName) -> OperatorNames | None:
        """The operators that use some code, or None if anything else uses it, or too many do."""
        from_entries = self._entries_using.get(code, set())
        operators = set(from_entries)
        for path, definition in self._users_of(code):
            theirs = self._operators_of(path, definition)
            if not theirs:
                return None
            operators |= theirs
        most = MOST_SHARING if operators == from_entries else 1
        return frozenset(operators) if 0 < len(operators) <= most else None


def _are_one_place(paths: set[str]) -> bool:
    """A header and its source file are one place."""
    return len(paths) == 1 or (len(paths) == 2 and len(set(map(stem_of, paths))) == 1)
