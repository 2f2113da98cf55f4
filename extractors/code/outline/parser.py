"""Outline a file with tree-sitter, by its language's query in `data/code/queries/`.

Every query uses the same names for its captures:

- `@function` and `@class` are definitions, with their `@name`, `@body` and `@base`.
- `@argument`, `@decorator`, `@field`, `@row`, `@member` and `@case` are keys. A `@list` holds several, a `@condition`
  compares with some, and a `@generic` is a call with type arguments.
- `@entry` is the whole statement or row of a key, and `@position` is the macro, table or field that it stands in.
- `@tests` is left out.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from extractors.code.languages import Language
from extractors.code.outline.model import Definition, Key, Shape, is_refusal, words_in
from extractors.data_files import data_path

_Captures = dict[str, list[Node]]

_KEY_SHAPES = {
    "argument": Shape.ARGUMENT,
    "decorator": Shape.DECORATOR,
    "field": Shape.FIELD,
    "row": Shape.ROW,
    "list": Shape.ITEM,
    "member": Shape.MEMBER,
    "case": Shape.CASE,
}
_COLLECTIONS = ("list", "set", "tuple", "or_pattern", "tuple_pattern")
_LONGEST_ENTRY = 1500
"""Bytes of an entry in which its handler is looked for."""
_KEY_TEXT = re.compile(r"""(?:\w+=)?(?:["'`]([A-Za-z_][\w.:/]*)["'`(]|&?([A-Za-z_][\w.:]*)\s*(?:$|[({=]))""", re.ASCII)
_COMPARED = re.compile(
    r"""(?:===?|\bin \(|\bstrcmp\([^,]*,) *(?:["']([A-Za-z_][\w.:]*)["']|(\w*(?:::|\.|_)[\w.:]*[A-Z]\w*))"""
)
_TYPE_ARGUMENT = re.compile(r"(\w+)<\s*(?:\w+::)*([A-Za-z]\w*)\s*(?=[,>])")
_LAST_NAME = re.compile(r"(\w+)\W*$")
_TYPE_ARGUMENTS = re.compile(r"<.*>|\[.*\]", re.DOTALL)
_BASE = re.compile(r"(?!(?:public|private|protected|virtual|extends|implements)\b)\b(?:\w+(?:::|\.))*(\w+)")


@cache
def _parser_and_query(language: Language) -> tuple[tree_sitter.Parser, tree_sitter.Query]:
    module, _, function = language.grammar.partition(":")
    grammar = tree_sitter.Language(getattr(import_module(module), function)())
    query = data_path(f"code/queries/{language.name}.scm").read_text(encoding="utf-8")
    return tree_sitter.Parser(grammar), tree_sitter.Query(grammar, query)


class _Span(NamedTuple):
    start: int
    end: int
    name: str


class ParsedSource:
    """The definitions and keys of one file."""

    def __init__(self, content: bytes, language: Language) -> None:
        parser, query = _parser_and_query(language)
        self._content = content
        self._root = parser.parse(content).root_node
        self.definitions: list[Definition] = []
        self.keys: list[Key] = []
        self._functions: list[_Span] = []
        self._classes: list[_Span] = []
        matches = [captures for _, captures in tree_sitter.QueryCursor(query).matches(self._root)]
        tests = [captures["tests"][0] for captures in matches if "tests" in captures]
        if tests:
            matches = [captures for captures in matches if not _lies_in(captures, tests)]
        definitions = [captures for captures in matches if "name" in captures]
        for captures in sorted(definitions, key=lambda captures: captures["name"][0].start_byte):
            self._add_definition(captures)
        for captures in matches:
            if "name" not in captures:
                self.keys += self._keys(captures)

    def is_in_comment(self, offset: int) -> bool:
        node = self._root.descendant_for_byte_range(offset, offset + 1)
        return node is not None and node.type in ("comment", "raw_string_content")

    def function_at(self, offset: int) -> str:
        """The name of the function whose body holds this byte, or "" outside any."""
        index = bisect_right(self._functions, offset, key=lambda span: span.start) - 1
        if index >= 0 and offset < self._functions[index].end:
            return self._functions[index].name
        return ""

    def _text(self, node: Node, limit: int | None = None) -> str:
        end = min(node.end_byte, node.start_byte + limit) if limit else node.end_byte
        return self._content[node.start_byte : end].decode(errors="replace")

    def _add_definition(self, captures: _Captures) -> None:
        """Add a definition, and its name as a key. One inside a function is only a part of that function."""
        is_class = "class" in captures
        [node] = captures["class" if is_class else "function"]
        if self.function_at(node.start_byte):
            return
        written = self._text(captures["name"][0], 200)
        *qualifiers, name = _TYPE_ARGUMENTS.sub("", written).replace(" ", "").split("::")
        while self._classes and self._classes[-1].end <= node.start_byte:
            self._classes.pop()
        owner = self._classes[-1].name if self._classes else ""
        if qualifiers and not is_class:
            owner = qualifiers[-1]
        body = captures.get("body", [node])[0]
        refuses = not is_class and is_refusal(self._text(body, 1000))
        line = captures["name"][0].start_point.row + 1
        refers_to = words_in(self._text(node))
        self.definitions.append(Definition(name, owner, line, node.end_point.row + 1, refers_to, refuses))
        if is_class:
            self._classes.append(_Span(node.start_byte, node.end_byte, name))
            bases = self._text(captures["base"][0], 300) if "base" in captures else ""
            base = _BASE.search(bases)
            self.keys.append(Key(Shape.CLASS, base[1] if base else "", name, line, holder=name))
            self.keys += _type_arguments(f"{written} {bases}", line, holder=name)
            return
        self._functions.append(_Span(body.start_byte, node.end_byte, name))
        self.keys.append(Key(Shape.FUNCTION, "", name, line, holder=name, refuses=refuses))
        self.keys += _type_arguments(written, line, holder=name, refuses=refuses)
        if qualifiers and name.lstrip("~") != owner:  # As in "Relu::eval_gpu", where the class is declared elsewhere.
            self.keys.append(Key(Shape.CLASS, f"::{name}", owner, line, holder=owner, refuses=refuses))

    def _keys(self, captures: _Captures) -> Iterator[Key]:
        entry = captures["entry"][0] if "entry" in captures else None
        if entry and "condition" in captures:
            yield from self._keys_of_condition(captures["condition"][0], entry)
        elif entry and "generic" in captures:
            line, inside = entry.start_point.row + 1, self.function_at(entry.start_byte)
            yield from _type_arguments(self._text(captures["generic"][0]), line, inside=inside)
        for capture, shape in _KEY_SHAPES.items():
            if capture in captures:
                yield from self._keys_in(captures[capture][0], shape, self._position(captures), entry)

    def _position(self, captures: _Captures) -> str:
        if "position" not in captures:
            return ""
        [node] = captures["position"]
        ending = self._content[max(node.start_byte, node.end_byte - 200) : node.end_byte].decode(errors="replace")
        last_name = _LAST_NAME.search(_TYPE_ARGUMENTS.sub("", ending))
        return last_name[1] if last_name else ""

    def _keys_in(self, node: Node, shape: Shape, position: str, entry: Node | None) -> Iterator[Key]:
        """The key that a node is, or those of the list that it is."""
        if node.type == "keyword_argument":
            node = node.named_children[-1]
        if node.type in _COLLECTIONS:
            for item in node.named_children:
                yield from self._keys_in(item, shape, position, entry)
            return
        found = _KEY_TEXT.match(self._text(node, 120))
        if not found:
            return
        if shape is Shape.ARGUMENT and node.prev_named_sibling:
            position += ", later"
        holder, refers_to, refuses = "", "", False
        name = entry.child_by_field_name("name") if entry else None
        if name:
            holder = self._text(name)
        elif entry:
            text = self._entry_text(entry)
            refers_to, refuses = words_in(text), shape is Shape.CASE and is_refusal(text)
        inside = self.function_at(node.start_byte)
        yield Key(shape, position, found[1] or found[2], node.start_point.row + 1, refers_to, holder, inside, refuses)

    def _entry_text(self, entry: Node) -> str:
        """A case with no statement of its own falls through to the next."""
        while entry.type.endswith(("case_statement", "switch_case")) and entry.named_child_count == 1:
            if not entry.next_named_sibling:
                break
            entry = entry.next_named_sibling
        return self._text(entry, _LONGEST_ENTRY)

    def _keys_of_condition(self, condition: Node, statement: Node) -> Iterator[Key]:
        """The names that a condition compares with, or the types that it tests for."""
        text = self._text(condition, _LONGEST_ENTRY)
        names = [string or constant for string, constant in _COMPARED.findall(text)]
        names += [argument for _, argument in _TYPE_ARGUMENT.findall(text)]
        branch = statement.child_by_field_name("consequence") if names else None
        if not branch:
            return
        body = self._text(branch, _LONGEST_ENTRY)
        line, inside = condition.start_point.row + 1, self.function_at(condition.start_byte)
        for name in names:
            yield Key(Shape.CASE, "", name, line, words_in(body), inside=inside, refuses=is_refusal(body))


def _type_arguments(text: str, line: int, holder: str = "", inside: str = "", refuses: bool = False) -> Iterator[Key]:
    for template, argument in _TYPE_ARGUMENT.findall(text):
        yield Key(Shape.TYPE_ARGUMENT, template, argument, line, template, holder, inside, refuses)


def _lies_in(captures: _Captures, nodes: list[Node]) -> bool:
    start = next(iter(captures.values()))[0].start_byte
    return any(node.start_byte <= start < node.end_byte for node in nodes)
