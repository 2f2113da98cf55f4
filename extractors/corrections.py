"""The user's corrections to a project's map and releases, from `projects/OWNER+NAME.toml` in the store."""

import difflib
import posixpath
import re
import tomllib
from pathlib import Path

import msgspec

from extractors.errors import KgError, SourceError
from extractors.operators.catalogue import key

FOLDER = "projects"
EXAMPLE = """\
ignore = ["log2_ceil"]      # names that are no operators

[join]
magnitude = "abs"           # the first is another name for the second

[backends]
dsp = ["src/vendor_dsp"]    # a back end's folders; [] says that it is no back end
"""
RELEASES_EXAMPLE = """\
[releases]
"sdk-*" = true              # these tags are releases; * stands for their numbers
"docs-v*" = false           # these are not
"viewer@*" = "apps/viewer"  # these release one folder
"""
_FILE_NAME = re.compile(r"[\w.-]+(?:\+[\w.-]+)+\.toml")
_OPERATOR_NAME = re.compile(r"_*[A-Za-z]\w*", re.ASCII)
_BACKEND_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]*")


class Corrections(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    ignore: list[str] = []
    join: dict[str, str] = {}
    backends: dict[str, list[str]] = {}
    releases: dict[str, bool | str] = {}


def mistake(repository: str, what: str, typed: str, choices: set[str]) -> SourceError:
    """The error for a correction that names something which the project does not have."""
    similar = difflib.get_close_matches(typed, sorted(choices), n=1)
    hint = f' Did you mean "{similar[0]}"?' if similar else ""
    return SourceError(f"{corrections_file(repository)} in the store has a mistake: the project {what}.{hint}")


def corrections_file(repository: str) -> str:
    """The file that corrects the repository OWNER/NAME, relative to the store."""
    return f"{FOLDER}/{repository.replace('/', '+')}.toml"


def corrections_files(store: Path) -> list[Path]:
    """The store's files of corrections, misplaced ones too. Hidden ones, such as an editor's locks, are left out."""
    return sorted(path for path in store.glob(f"{FOLDER}/**/*.toml") if not path.name.startswith("."))


def load_corrections(store: Path) -> dict[str, Corrections]:
    """The corrections of each repository, by its name in lower case. Raises KgError for a faulty file."""
    found = {}
    for path in corrections_files(store):
        if path.parent != store / FOLDER or not _FILE_NAME.fullmatch(path.name):
            raise KgError(f"{path}: name it after its repository, as in {corrections_file('apache/tvm')}.")
        repository = path.stem.replace("+", "/").lower()
        if repository in found:
            raise KgError(f"{path}: another file, whose name differs only in case, corrects {repository} too.")
        found[repository] = _load(path)
    return found


def _load(path: Path) -> Corrections:
    try:
        corrections = msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Corrections)
    except OSError as error:
        raise KgError(f"{path}: cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise KgError(f"{path}: not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise KgError(f"{path}: {error}. The file has this form:\n\n{EXAMPLE}\n{RELEASES_EXAMPLE}") from error
    backends = {name: list(map(posixpath.normpath, folders)) for name, folders in corrections.backends.items()}
    _check_backends(path, backends)
    _check_joins(path, corrections)
    releases = {
        tags: posixpath.normpath(overrule) if isinstance(overrule, str) else overrule
        for tags, overrule in corrections.releases.items()
    }
    return Corrections(corrections.ignore, corrections.join, backends, releases)


def _check_backends(path: Path, backends: dict[str, list[str]]) -> None:
    owners: dict[str, str] = {}
    for name, folders in backends.items():
        if not _BACKEND_NAME.fullmatch(name):
            raise KgError(
                f'{path}: "{name}" cannot be a back end\'s name. Use lower-case letters, digits, "_" and "-".'
            )
        for folder in folders:
            if owners.setdefault(folder, name) != name:
                raise KgError(f'{path}: "{folder}" is a folder of both {owners[folder]} and {name}. Keep one.')


def _check_joins(path: Path, corrections: Corrections) -> None:
    ignored, joined = set(map(key, corrections.ignore)), set(map(key, corrections.join))
    for name, other in corrections.join.items():
        if not _OPERATOR_NAME.fullmatch(other):
            raise KgError(f'{path}: "{other}" cannot be an operator\'s name. Use letters, digits and "_".')
        if key(name) in ignored:
            raise KgError(f'{path}: "{name}" is both ignored and joined. Keep one.')
        if key(other) in ignored | joined:
            raise KgError(f'{path}: "{name}" is joined to "{other}", which is itself joined or ignored.')
