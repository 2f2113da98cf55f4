"""Find the definitions and registrations in a piece of source code, by the rows in `data/code/`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from extractors.data_files import load_table

_MACRO = r"""(?P<macro>[A-Z][A-Z0-9]*+_[A-Z0-9_]++|[a-z_]++!)\(\s*["']?(?P<name>[A-Za-z_][\w.:]*)["']?\s*[,)]"""
_REGISTERING_CALL = r"""(?:\w++\.)*+(?P<macro>_?[rR]egister\w*)\(\s*["'](?P<name>[\w.:]+)["']"""
_DECORATOR = r"""(?P<macro>@[\w.]++)\(\s*(?:\w++=)?\[?\s*(?P<name>(?:["'][\w.:]++["'],?\s*)++)"""
_NAME = re.compile(r"[\w.:~]+")
_NOT_CONTINUED = r"(?<!\\\n)"  # The body of a macro registers its parameter, which is no operator.
_GROUP = re.compile(r"\(\?P<(\w+)>")


class Form(StrEnum):
    FILE = "file"
    CLASS = "class"
    FUNCTION = "function"
    METHOD = "method"
    BRANCH = "branch"
    """Of a switch or a chain of conditions."""
    ENTRY = "entry"
    """Of a table from names to handlers. It encloses only its own line."""
    MACRO = "macro"
    """A call that may be a registration."""
    REGISTRATION = "registration"


class Depth(StrEnum):
    """Whether a line is indented."""

    TOP = "top"
    INNER = "inner"
    ANY = "any"


_INDENTATION = {Depth.TOP: "(?=[A-Za-z_])", Depth.INNER: r"[ \t]++", Depth.ANY: r"[ \t]*+"}


class _DefinitionPattern(NamedTuple):
    form: Form
    pattern: str
    depth: Depth


class Definition(NamedTuple):
    form: Form
    name: str
    context: str = ""
    """A method's class, a macro's name, or the back end that a registration gives."""


def is_registering(macro: str) -> bool:
    return macro.startswith("@") or "regist" in macro.lower()


class FoundDefinition(NamedTuple):
    definition: Definition
    start: int
    """Of its line, in the text."""


class Language:
    def __init__(self, row: dict[str, Any]) -> None:
        self.name: str = row["name"]
        self.headers: list[str] = row["headers"]
        self.suffixes: list[str] = row.get("suffixes", "").split()
        self.files: list[str] = row.get("files", "").split()
        self.grammar: str = row.get("grammar", "")
        self.has_macros: bool = row.get("has_macros", False)
        self.key_patterns: list[tuple[str, str]] = [(each["shape"], each["pattern"]) for each in row.get("key", [])]
        self.is_code = self.name not in ("yaml", "cmake")
        registrations = load_table("code/registrations.toml")["registration"]
        own = [each for each in registrations if each["language"] == self.name]
        self._rows = [_DefinitionPattern(Form.REGISTRATION, each["pattern"], Depth.ANY) for each in own]
        if self.is_code:
            self._rows += [
                _DefinitionPattern(Form.MACRO, pattern, Depth.ANY)
                for pattern in (_MACRO, _DECORATOR, _REGISTERING_CALL)
            ]
        self._rows += [
            _DefinitionPattern(Form(each["form"]), each["pattern"], Depth(each["depth"])) for each in row["definition"]
        ]

    @property
    def globs(self) -> list[str]:
        return [*(f"*.{suffix}" for suffix in self.suffixes), *self.files]

    @cached_property
    def _any_row(self) -> re.Pattern[str]:
        """One pass over a text is several times as fast as one for each row. Each row's groups get its number."""
        by_depth = defaultdict(list)
        for number, row in enumerate(self._rows):
            numbered = _GROUP.sub(rf"(?P<\g<1>{number}>", row.pattern)
            by_depth[row.depth].append(f"{numbered}(?P<row{number}>)")
        branches = [f"{_INDENTATION[depth]}(?:{'|'.join(rows)})" for depth, rows in by_depth.items()]
        return re.compile(rf"\n{_NOT_CONTINUED}(?:{'|'.join(branches)})", re.MULTILINE | re.ASCII)

    def definitions(self, text: str) -> Iterator[FoundDefinition]:
        """Each line of the text starts with a line break."""
        for match in self._any_row.finditer(text):
            number = str(match.lastgroup).removeprefix("row")
            form, context_group = self._forms[number]
            context = match[context_group] if context_group else ""
            for name in _NAME.findall(match[f"name{number}"]):  # A decorator may list several.
                yield FoundDefinition(Definition(form, name, context), match.start())

    @cached_property
    def _forms(self) -> dict[str, tuple[Form, str]]:
        """By each row's number: its form, and the group that gives the context, if it has one."""
        forms = {}
        for number, (form, pattern, _) in enumerate(self._rows):
            others = [f"{group}{number}" for group in _GROUP.findall(pattern) if group != "name"]
            forms[str(number)] = form, "".join(others)
        return forms


@cache
def languages() -> list[Language]:
    return [Language(row) for row in load_table("code/languages.toml")["language"]]


@cache
def _by_glob() -> dict[str, Language]:
    return {glob: language for language in languages() for glob in language.globs}


@lru_cache(maxsize=2**16)
def language_of(path: str) -> Language | None:
    name = path.rpartition("/")[2]
    return _by_glob().get(name) or _by_glob().get(f"*.{name.rpartition('.')[2]}")
