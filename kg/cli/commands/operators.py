"""`kg operators`"""

import difflib
import re
from pathlib import Path
from typing import Annotated

import typer

from extractors.errors import KgError, SourceError
from extractors.operators import equivalents
from extractors.operators.catalogue import Catalogue, Operator, key
from kg.api import DEFAULT_STORE
from kg.cli.options import FormatOption, StoreOption
from kg.cli.output.tables import Format, print_rows
from kg.cli.output.terminal import say, showing_progress, utf8
from kg.errors import UsageError
from kg.query.arguments import all_values, only_value
from kg.words import counted, did_you_mean


def operators(
    words: Annotated[list[str] | None, typer.Argument(metavar="[NAME | learn PATH]")] = None,
    framework: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="List only the operators of these, or learn under this one name."),
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """List the catalogue of operators, explain one, or learn more.

    "learn" reads a framework's checkout, or a list with one name a line, into the store's own catalogue.
    """
    catalogue = Catalogue.of(store)
    match words or []:
        case []:
            _list(catalogue, all_values(framework), form)
        case ["learn", path]:
            _learn(Path(path), only_value("--framework", framework or None), store, catalogue)
        case [name] if name != "learn":
            if framework:
                raise UsageError("An operator is explained for all frameworks. Leave out --framework.")
            print_rows(["property", "value"], _explain(_find(catalogue, utf8(name))), form)
        case _:
            raise UsageError("Give one operator's name, or: kg operators learn PATH")


def _list(catalogue: Catalogue, frameworks: list[str], form: Format) -> None:
    known = {name for operator in catalogue.entries.values() for name in operator.frameworks}
    for framework in frameworks:
        if framework.lower() not in known:
            raise UsageError(f'The catalogue has no framework "{framework}". It has: {", ".join(sorted(known))}.')
    wanted = {framework.lower() for framework in frameworks}
    chosen = (each for each in catalogue.entries.values() if not wanted or wanted.intersection(each.frameworks))
    rows = ([each.name, ", ".join(each.frameworks), ", ".join(equivalents.close_matches(each.name))] for each in chosen)
    print_rows(["operator", "frameworks", "same as"], sorted(rows), form)


def _find(catalogue: Catalogue, name: str) -> Operator:
    if operator := catalogue.get(name):
        return operator
    near = [catalogue.entries[close].name for close in difflib.get_close_matches(key(name), catalogue.entries)]
    raise KgError(f'The catalogue has no operator "{name}".{did_you_mean(near)}')


def _explain(operator: Operator) -> list[tuple[str, str]]:
    rows = [("name", operator.name), ("frameworks", ", ".join(operator.frameworks))]
    rows.append(("also spelled", ", ".join(operator.spellings)))
    for meaning in equivalents.meanings(operator.name):
        where = f"in {', '.join(meaning.names[operator.name])}" if equivalents.is_ambiguous(operator.name) else "means"
        others = [_with_frameworks(name, meaning) for name in meaning.names if name != operator.name]
        same = f": the same as {', '.join(others)}" if others else ""
        rows.append((where, meaning.computation + same))
    return [row for row in rows if row[1]]


def _with_frameworks(name: str, meaning: equivalents.Meaning) -> str:
    frameworks = [framework for framework in meaning.names[name] if framework != equivalents.ANY_FRAMEWORK]
    return f"{name} ({', '.join(frameworks)})" if frameworks else name


def _learn(path: Path, framework: str | None, store: Path, catalogue: Catalogue) -> None:
    """Add the operators that a checkout or a list names to the store's own catalogue, and update the index."""
    from extractors.data_files import load_list
    from extractors.git.clone import Clone, is_clone
    from extractors.git.remotes import find_remote
    from extractors.readers.operator_lists import registered_names
    from kg.store.writer import writing

    try:
        names = registered_names(path)
        remote = find_remote(Clone(path)) if not framework and is_clone(path) else None
    except (SourceError, OSError) as error:
        raise KgError(f"{path}: {error}") from error
    if not names:
        raise KgError(f"{path}: no operator is registered there in a way that kg knows. Give a list of names instead.")
    if not framework:
        framework = remote.repository.project if remote else path.resolve().stem
    framework = framework.lower()
    if not re.fullmatch(r"\w[\w.-]*", framework):
        raise UsageError(f'"{framework}" cannot be the name of a framework. Give another with --framework.')
    new = {key(name) for name in names} - catalogue.entries.keys()
    with showing_progress() as progress, writing(store, progress) as writer:
        file = store / "operators" / f"{framework}.txt"
        file.parent.mkdir(exist_ok=True)
        draft = file.with_suffix(".new")
        draft.write_text("".join(f"{name}\n" for name in sorted({*load_list(file), *names})), encoding="utf-8")
        draft.replace(file)
        writer.repair()
    say(f"Learned {counted(len(names), 'operator')} of {framework}, {len(new):,} of them new. They are in {file}.")
