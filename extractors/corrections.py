"""The user's corrections to a project's map, from `projects/OWNER+NAME.toml` in the store."""

import re
import tomllib
from pathlib import Path

import msgspec

from extractors.errors import KgError

FOLDER = "projects"
EXAMPLE = """\
ignore = ["log2_ceil"]      # names that are no operators

[join]
abs_val = "abs"             # the first is another name for the second

[backends]
dsp = ["src/vendor_dsp"]    # a back end's folders; [] says that it is no back end
"""
_FILE_NAME = re.compile(r"[\w.-]+(?:\+[\w.-]+)+\.toml")
_BACKEND_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]*")


class Corrections(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    ignore: list[str] = []
    join: dict[str, str] = {}
    backends: dict[str, list[str]] = {}


def corrections_file(repository: str) -> str:
    """The file that corrects the repository OWNER/NAME, relative to the store."""
    return f"{FOLDER}/{repository.replace('/', '+')}.toml"


def load_corrections(store: Path) -> dict[str, Corrections]:
    """The corrections of each repository, by its name in lower case. Raises KgError for a faulty file."""
    found = {}
    for path in sorted(store.glob(f"{FOLDER}/*.toml")):
        if not _FILE_NAME.fullmatch(path.name):
            raise KgError(f"{path}: name it after its repository, as in {corrections_file('apache/tvm')}.")
        found[path.stem.replace("+", "/").lower()] = _load(path)
    return found


def _load(path: Path) -> Corrections:
    try:
        corrections = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Corrections)
    except UnicodeDecodeError as error:
        raise KgError(f"{path}: not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise KgError(f"{path}: {error}. The file has this form:\n\n{EXAMPLE}") from error
    for name in corrections.backends:
        if not _BACKEND_NAME.fullmatch(name):
            raise KgError(
                f'{path}: "{name}" cannot be a back end\'s name. Use lower-case letters, digits, "_" and "-".'
            )
    for name, other in corrections.join.items():
        if other in corrections.join or other in corrections.ignore:
            raise KgError(f'{path}: "{name}" is joined to "{other}", which is itself joined or ignored.')
    return corrections
