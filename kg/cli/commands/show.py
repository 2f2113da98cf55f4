"""`kg show`, which lays its facts out for reading."""

from itertools import groupby
from typing import Annotated

from extractors.model.safe_text import safe
from kg.answers.show import ABOUT_THING, ABOUT_WHY, FactLine, FactStatus, Profile
from kg.api import DEFAULT_STORE, SnapshotStore
from kg.cli.options import FormatOption, StoreOption, argument, opened, option
from kg.cli.output.tables import Format, print_rows
from kg.cli.output.terminal import short_path, styled, utf8, wrapped
from kg.merge.entity import Citation
from kg.query.lookup import THING_KINDS
from kg.rdf import iris

MAX_VALUES_PER_PROPERTY = 20
MAX_DESCRIPTION_CHARACTERS = 200


def show(
    thing: Annotated[str, argument(ABOUT_THING)],
    why: Annotated[bool, option("why", ABOUT_WHY)] = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Print what is known about a pull request, an account, a repository or an operator."""
    with opened(store) as snapshot:
        profile = SnapshotStore(snapshot).show(utf8(thing), why=why)
    if form == Format.table:
        _print_profile(profile, why)
    else:
        print_rows(profile.columns, profile.cells, form)


def _print_profile(profile: Profile, why: bool) -> None:
    kind = THING_KINDS.get(profile.kind, profile.kind.lower())
    address = profile.iri if iris.is_address(profile.iri) else ""
    heading = wrapped(f"{profile.label}  {kind}  {address}".rstrip())
    print(styled(profile.label, "bold") + styled(heading.removeprefix(profile.label), "dim"))
    width = max((len(line.name) for line in profile.lines), default=0)
    sources = {citation.source for line in profile.lines for citation in line.citations}
    for name, group in groupby(profile.lines, key=lambda line: line.name):
        lines = list(group)
        shown = lines if why or name == "timeline" else lines[:MAX_VALUES_PER_PROPERTY]
        _print_property(name.ljust(width), shown, why, several_sources=len(sources) > 1)
        if len(shown) < len(lines):
            print(" " * width, styled(f" and {len(lines) - len(shown):,} more (--format tsv lists all)", "dim"))


def _print_property(name: str, lines: list[FactLine], why: bool, several_sources: bool) -> None:
    """Print the values of one property. With `why`, values that rest on the same evidence share one quote."""
    indent = " " * len(name)
    for citations, sharing in groupby(lines, key=lambda line: line.citations):
        for line in sharing:
            value = wrapped(_value(line), f"{indent}  ", f"{indent}  ").removeprefix(indent)
            mark = "" if line.status is FactStatus.STATED else f"({line.status})"
            print(styled(name, "dim") + value.removesuffix(mark) + (styled(mark, "yellow") if mark else ""))
            name = indent
        if why:
            for citation in citations:
                print(styled(wrapped(_cite(citation, several_sources), f"{indent}    ", f"{indent}    "), "dim"))


def _value(line: FactLine) -> str:
    value = line.value.replace("\n", " ")
    if line.field == "description" and len(value) > MAX_DESCRIPTION_CHARACTERS:
        value = value[:MAX_DESCRIPTION_CHARACTERS] + "…"
    if line.status is FactStatus.STATED:
        return safe(value)
    return f"{safe(value)}  ({line.status})"


def _cite(citation: Citation, with_source: bool) -> str:
    source, evidence = citation.source, citation.evidence
    where = f"{short_path(source)}, {evidence.place}" if with_source else evidence.place
    rule = f"inferred: {evidence.rule}" if evidence.inferred else evidence.rule
    return f'{where}: "{evidence.quote}" [{rule}]'
