"""Find the thing that a user means by `apache/tvm#9724`, `masahi`, `gather` or an address."""

import difflib
import re
from collections.abc import Iterator
from typing import Protocol

from extractors.errors import KgError
from extractors.model.addresses import Repository, account_url, canonical_url, parse_repository
from extractors.model.fields import FIELDS
from extractors.operators.catalogue import key
from kg.errors import NotFoundError, UsageError
from kg.rdf import iris
from kg.rdf.terms import literal
from kg.words import counted, did_you_mean, try_search

THING_KINDS = {
    "PullRequest": "pull request",
    "Commit": "commit",
    "Account": "account",
    "Repository": "repository",
    "Operator": "operator",
    "Release": "release",
}
CHANGES = ("PullRequest", "Commit")

ANY_CHANGE = "{ ?pr a kg:PullRequest } UNION { ?pr a kg:Commit }"

_LINKS = ", ".join(f"kg:{name}" for name, field in FIELDS.items() if field.reverse)

_HASH = re.compile(r"(?:\S+@)?(?P<hash>[0-9a-f]{7,64})")

_IMPLEMENTATION = re.compile(r"(?P<operator>\w+) in (?P<repository>\S+)")
_PERSON_OF = re.compile(r"(?P<name>.+) of (?P<change>\S*[#!@][0-9a-f]+)")


class Lookup(Protocol):
    """What it takes to find a thing. A Snapshot has it, and so has a graph on a server."""

    def select(self, query: str) -> list[dict[str, str]]: ...
    def count(self, pattern: str) -> int: ...
    def label(self, iri: str) -> str: ...
    def kind(self, iri: str) -> str: ...


def find_thing(snapshot: Lookup, text: str, kind: str | None = None) -> str:
    """Its IRI. `@name` is always an account, and `op:name` always an operator."""
    name = text.strip()
    for prefix, meant in (("@", "Account"), ("gh:", "Account"), ("op:", "Operator")):
        if name.startswith(prefix):
            name, kind = name.removeprefix(prefix), meant
    if person := _PERSON_OF.fullmatch(name):
        return _person_in(snapshot, person["name"], find_thing(snapshot, person["change"]))
    if not kind and (implementation := _IMPLEMENTATION.fullmatch(name)):
        return _implementation(snapshot, implementation["operator"], implementation["repository"])
    kinds = [kind] if kind else list(THING_KINDS)
    found = [iri for iri in dict.fromkeys(_addresses(name)) if broad_kind(snapshot, iri) in kinds]
    labels = {} if found else _labels(snapshot, name, kinds)
    found = found or [iri for iri, names in labels.items() if any(_is_called(other, name) for other in names)]
    if not found and (commit := _HASH.fullmatch(name.lower())):
        found = [iri for iri in landed_with(snapshot, commit["hash"]) if broad_kind(snapshot, iri) in kinds]
    # "tvm" means the project, not one of its forks.
    found = [iri for iri in found if not snapshot.count(f"<{iri}> kg:forkOf []")] or found
    if len(found) == 1:
        return found[0]
    if found:
        busiest = sorted(found, key=lambda iri: (-changes_naming(snapshot, iri), iri))
        choices = [describe_choice(snapshot, iri) for iri in busiest[:9]]
        more = " and more" if len(choices) > 8 else ""
        raise UsageError(f'"{text}" could be {", ".join(choices[:8])}{more}. Name one.')
    spelled = {other.lower(): other for names in labels.values() for other in names}
    near = [spelled[close] for close in difflib.get_close_matches(name.lower(), spelled, cutoff=0.7)]
    sought = THING_KINDS[kind] if kind else "pull request, account, repository or operator"
    raise NotFoundError(f'The store has no {sought} "{text}".{did_you_mean(near)} {try_search(name)}')


def near_things(snapshot: Lookup, text: str) -> list[str]:
    """Those whose names are spelled almost like it."""
    name = text.strip().removeprefix("@").removeprefix("op:").removeprefix("gh:")
    labels = _labels(snapshot, name, list(THING_KINDS))
    by_name = {other.lower().rpartition("/")[2]: iri for iri, names in labels.items() for other in names}
    close = difflib.get_close_matches(name.lower().rpartition("/")[2], by_name, n=5, cutoff=0.7)
    return list(dict.fromkeys(by_name[other] for other in close))


def landed_with(snapshot: Lookup, start: str) -> list[str]:
    """The changes that have a commit whose hash starts like this. A page gives only the start of a hash."""
    rows = snapshot.select(f"""SELECT DISTINCT ?x {{
        {{ ?x kg:mergeCommit ?hash }} UNION {{ ?x kg:includesCommit ?hash }}
        FILTER(STRSTARTS(?hash, "{start}") || STRSTARTS("{start}", ?hash)) }}""")
    return [row["x"] for row in rows]


def broad_kind(snapshot: Lookup, iri: str) -> str:
    kind = snapshot.kind(iri)
    return "Account" if kind in ("Bot", "Team") else kind


def _addresses(name: str) -> Iterator[str]:
    if url := canonical_url(name):
        yield url
    elif re.fullmatch(r"urn:pullgraph:[\w:#]+", name, re.ASCII):
        yield name
    elif found := re.fullmatch(r"([\w.-]+/[\w.-]+)#([0-9]+)", name):
        yield Repository(found[1]).pull_url(found[2])
    elif name.isprintable() and not name.isdecimal():
        yield account_url(name.removesuffix("[bot]"))
        yield (parse_repository(name) or Repository(name)).url
        yield iris.operator(name.lower())


def _labels(snapshot: Lookup, name: str, kinds: list[str]) -> dict[str, list[str]]:
    """The names of everything that could be meant."""
    number = re.search(r"(?:^|[#!])([0-9]{1,9})$", name)
    patterns = [f"?x a kg:{kind} ; rdfs:label|kg:name|kg:version ?label" for kind in kinds if kind not in CHANGES]
    if number and "PullRequest" in kinds:
        patterns.append(f"?x kg:number {int(number[1])} ; rdfs:label ?label")
    labels: dict[str, list[str]] = {}
    for pattern in patterns:
        for row in snapshot.select(f"SELECT ?x ?label {{ {pattern} }}"):
            labels.setdefault(row["x"], []).append(row["label"])
    return labels


def _is_called(label: str, name: str) -> bool:
    """The owner may be left out, and for a pull request the repository too."""
    label, name = key(label).replace("!", "#"), key(name).replace("!", "#")
    return name in (label, label.partition("/")[2]) or (
        "#" in label and label.partition("#")[2] == name.removeprefix("#")
    )


def _implementation(snapshot: Lookup, operator: str, repository: str) -> str:
    name, home = find_thing(snapshot, operator, "Operator"), find_thing(snapshot, repository, "Repository")
    rows = snapshot.select(f"SELECT ?it {{ ?it kg:implements <{name}> ; kg:implementedIn <{home}> }}")
    if not rows:
        raise NotFoundError(f"No code of {snapshot.label(name)} was found in {snapshot.label(home)}.")
    return rows[0]["it"]


def _person_in(snapshot: Lookup, name: str, change: str) -> str:
    rows = snapshot.select(f"SELECT ?who {{ <{change}> ?role ?who . ?who a kg:Account ; rdfs:label {literal(name)} }}")
    if not rows:
        raise KgError(f'{snapshot.label(change)} has nobody called "{name}".')
    return rows[0]["who"]


def changes_naming(snapshot: Lookup, iri: str) -> int:
    return snapshot.count(f"SELECT DISTINCT ?pr {{ ?pr ?link <{iri}> FILTER(?link IN ({_LINKS})) }}")


def describe_choice(snapshot: Lookup, iri: str) -> str:
    """A name that a user can type for it and for nothing else, with how many changes name it."""
    kind, name = broad_kind(snapshot, iri), snapshot.label(iri)
    if kind in CHANGES:
        return name if iris.is_address(iri) else iri
    if kind == "Operator":
        name = f"op:{name}"
    elif kind == "Account" and iris.is_address(iri):
        name = f"@{name}"
    elif kind == "Account":
        rows = snapshot.select(f"SELECT ?pr {{ ?pr ?link <{iri}> ; kg:source [] }} ORDER BY ?pr LIMIT 1")
        name = "".join(f'"{name} of {snapshot.label(row["pr"])}"' for row in rows) or name
    return f"{name} ({counted(changes_naming(snapshot, iri), 'change')})"
