"""Where the files of `data/` are, and how its lists are read."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from extractors.errors import KgError


def data_path(name: str = "") -> Path:
    """The path of a file in the installed `data/`, or of that folder itself."""
    return Path(str(files("pullgraph_data"))) / name


@cache
def load_table(name: str) -> dict[str, Any]:
    """A TOML file of `data/`. Callers share the result, and must not change it."""
    return tomllib.loads(data_path(name).read_text(encoding="utf-8"))


@cache
def word_list(table: str, name: str) -> frozenset[str]:
    """The words of the entry `name` in a TOML file of `data/`, where white space separates them."""
    return frozenset(load_table(table)[name].split())


def load_list(path: Path) -> list[str]:
    """The lines of a list, without blank ones and `#` comments. A list that does not exist is empty."""
    return [entry for _, entry in load_numbered_list(path)]


def load_numbered_list(path: Path) -> list[tuple[int, str]]:
    """The entries that `load_list` gives, each with its line number."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except FileNotFoundError:
        return []
    except UnicodeDecodeError as error:
        raise KgError(f"{path}: not UTF-8 text. Save it as UTF-8.") from error
    entries = (line.partition("#")[0].strip() for line in lines)
    return [(number, entry) for number, entry in enumerate(entries, 1) if entry]
