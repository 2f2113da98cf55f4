"""The languages of `data/code/languages.toml`: which files are read, and how a diff shows the names that it changes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from extractors.data_files import load_table
from extractors.model.file_roles import FileRole, folders_outside_the_product, role_of

_MACRO = r"""(?P<macro>[A-Z][A-Z0-9]*+_[A-Z0-9_]++|[a-z_]++!)\(\s*["']?(?P<name>[A-Za-z_][\w.:]*)["']?\s*[,)]"""
_REGISTERING_MACRO = r"""(?P<macro>(?=[A-Z_]*REG)[A-Z][A-Z0-9_]++)\((?P<name>(?:\s*"?[A-Za-z_][\w.:]*"?,){2,3})"""
"""Its key may be a later argument, as in `REGISTER(Device::CPU, OpType::Relu, ...)`."""
_REGISTERING_CALL = r"""(?:\w++\.)*+(?P<macro>_?[rR]egister\w*)\(\s*["'](?P<name>[\w.:]+)["']"""
_DECORATOR = r"""(?P<macro>@[\w.]++)\(\s*(?:\w++=)?\[?\s*(?P<name>(?:["'][\w.:]++["'],?\s*)++|\w++\.[\w.]++)"""
_NAME = re.compile(r"[\w.:~]+")
_NOT_CONTINUED = r"(?<!\\\n)"  # The body of a macro registers its parameter, which is no operator.
_GROUP = re.compile(r"\(\?P<(\w+)>")


class Form(StrEnum):
    """What a name in a diff is the name of."""

    FILE = "file"
    CLASS = "class"
    FUNCTION = "function"
    METHOD = "method"
    BRANCH = "branch"
    """Of a switch or a chain of conditions."""
    ENTRY = "entry"
    """Of a table from names to handlers. It encloses only its own line."""
    MACRO = "macro"
    """The first argument of a macro, a decorator or a call that registers something."""


class Depth(StrEnum):
    """Whether a line is indented."""

    TOP = "top"
    INNER = "inner"
    ANY = "any"


_INDENTATION = {Depth.TOP: "(?=[A-Za-z_])", Depth.INNER: r"[ \t]++", Depth.ANY: r"[ \t]*+"}


class _LinePattern(NamedTuple):
    form: Form
    pattern: str
    depth: Depth


class ChangedName(NamedTuple):
    """A definition or a key, as a diff shows it."""

    form: Form
    name: str
    context: str = ""
    """A method's class, or a macro's name."""


class NameInText(NamedTuple):
    changed: ChangedName
    start: int
    """The offset of its line."""


class Language:
    def __init__(self, row: dict[str, Any]) -> None:
        self.name: str = row["name"]
        self.headers: list[str] = row["headers"]
        self.suffixes: list[str] = row.get("suffixes", "").split()
        self.files: list[str] = row.get("files", "").split()
        self.grammar: str = row.get("grammar", "")
        self.has_macros: bool = row.get("has_macros", False)
        self.is_code: bool = not row.get("is_list", False)
        self.key_patterns: list[tuple[str, str]] = [(each["shape"], each["pattern"]) for each in row.get("key", [])]
        calls = (_REGISTERING_MACRO, _MACRO, _DECORATOR, _REGISTERING_CALL) if self.is_code else ()
        self._rows = [_LinePattern(Form.MACRO, pattern, Depth.ANY) for pattern in calls]
        for each in row["definition"]:
            self._rows.append(_LinePattern(Form(each["form"]), each["pattern"], Depth(each["depth"])))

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

    def names_in(self, text: str) -> Iterator[NameInText]:
        """The definitions and keys that start in some lines of a diff. Each line starts with a line break."""
        for match in self._any_row.finditer(text):
            number = str(match.lastgroup).removeprefix("row")
            form, context_group = self._forms[number]
            context = match[context_group] if context_group else ""
            # A call may list several. The first is yielded last, so that the lines below count for it.
            for name in reversed(_NAME.findall(match[f"name{number}"])):
                yield NameInText(ChangedName(form, name, context), match.start())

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


def language_named(name: str) -> Language:
    return next(language for language in languages() if language.name == name)


@cache
def _by_glob() -> dict[str, Language]:
    return {glob: language for language in languages() for glob in language.globs}


@lru_cache(maxsize=2**16)
def language_of(path: str) -> Language | None:
    name = path.rpartition("/")[2]
    return _by_glob().get(name) or _by_glob().get(f"*.{name.rpartition('.')[2]}")


@lru_cache(maxsize=2**16)
def is_source(path: str) -> bool:
    """Whether this is a file of the product that kg reads: code, or a list such as CMakeLists.txt."""
    language = language_of(path)
    *folders, _ = path.lower().split("/")
    if not language or not folders_outside_the_product().isdisjoint(folders):
        return False
    if language.is_code:
        return role_of(path) is FileRole.PRODUCT
    return not any(folder.startswith(".") for folder in folders)


def unread_language_of(path: str) -> str | None:
    """The language of a file of the product that is code, and that kg cannot read."""
    suffix = path.rpartition(".")[2]
    names = [
        name for name, suffixes in load_table("code/languages.toml")["unread"].items() if suffix in suffixes.split()
    ]
    return names[0] if names and role_of(path) is FileRole.PRODUCT else None
