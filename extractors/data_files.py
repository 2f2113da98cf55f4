"""Where the files of `data/` are, and how its lists are read."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from extractors.errors import KgError


def data_path(name: str = "") -> Path:
    return Path(str(files("pullgraph_data"))) / name


@cache
def load_table(name: str) -> dict[str, Any]:
    return tomllib.loads(data_path(name).read_text(encoding="utf-8"))


@cache
def word_list(table: str, name: str) -> frozenset[str]:
    """An entry of a table whose words are separated by white space."""
    return frozenset(load_table(table)[name].split())


def load_list(path: Path) -> list[str]:
    """The lines of a list, without blank ones and `#` comments. A list that does not exist is empty."""
    return [entry for _, entry in load_numbered_list(path)]


def load_numbered_list(path: Path) -> list[tuple[int, str]]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except FileNotFoundError:
        return []
    except UnicodeDecodeError as error:
        raise KgError(f"{path}: not UTF-8 text. Save it as UTF-8.") from error
    return [(number, entry) for number, line in enumerate(lines, 1) if (entry := line.partition("#")[0].strip())]
