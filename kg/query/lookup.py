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
from kg.words import counted, did_you_mean, search_hint

THING_KINDS = {
    "PullRequest": "pull request",
    "Commit": "commit",
    "Account": "account",
    "Repository": "repository",
    "Operator": "operator",
    "Release": "release",
    "Issue": "issue",
}
CHANGE_CLASSES = ("PullRequest", "Commit")

_NUMBERED = (*CHANGE_CLASSES, "Issue")

ANY_CHANGE = "{ ?pr a kg:PullRequest } UNION { ?pr a kg:Commit }"

_LINK_PROPERTIES = ", ".join(f"kg:{name}" for name, field in FIELDS.items() if field.reverse)

_NAMES_OF_PROJECTS = "{ SELECT ?x { ?x a kg:Repository MINUS { ?x kg:forkOf [] } } } ?x rdfs:label ?label"

MAX_LISTED_CHOICES = 8

_HASH = re.compile(r"(?:\S+@)?(?P<hash>[0-9a-f]{7,64})")

_PLAIN_IRI = re.compile(r"https://[\w.-]+(?::\d+)?/(?:[\w./~-]|%[0-9A-F]{2})+(?:#operator/\w+)?", re.ASCII)
_IMPLEMENTATION = re.compile(r"(?P<operator>\w+) in (?P<repository>\S+)")
_PERSON_OF = re.compile(r"(?P<name>.+) of (?P<change>\S*[#!@][0-9a-f]+)")


class Lookup(Protocol):
    """The methods that finding a thing needs. A Snapshot has them, and so has a graph on a server."""

    def select(self, query: str) -> list[dict[str, str]]: ...
    def count(self, pattern: str) -> int: ...
    def label(self, iri: str) -> str: ...
    def kind(self, iri: str) -> str: ...


def find_thing(snapshot: Lookup, text: str, kind: str | None = None) -> str:
    """The IRI of the one thing that the text names. `@name` is always an account, and `op:name` always an operator.

    Raises NotFoundError if the text names nothing, and UsageError if it names several things.
    """
    name = text.strip()
    for prefix, meant in (("@", "Account"), ("gh:", "Account"), ("op:", "Operator")):
        if name.startswith(prefix):
            name, kind = name.removeprefix(prefix), meant
    # A link gives the very IRI. That of a tag with capitals, or of an operator's code, has no other spelling.
    if _PLAIN_IRI.fullmatch(name) and broad_kind(snapshot, name) in ([kind] if kind else ["Release", "Implementation"]):
        return name
    if person := _PERSON_OF.fullmatch(name):
        return _find_person_in(snapshot, person["name"], find_thing(snapshot, person["change"]))
    if not kind and (implementation := _IMPLEMENTATION.fullmatch(name)):
        return _find_implementation(snapshot, implementation["operator"], implementation["repository"])
    kinds = [kind] if kind else list(THING_KINDS)
    found = [iri for iri in dict.fromkeys(_candidate_iris(name)) if broad_kind(snapshot, iri) in kinds]
    labels: dict[str, list[str]] = {}
    if not found:
        # Most of a store's repositories may be forks, which only count if nothing else has the name.
        found = _called(name, _candidate_labels(snapshot, name, kinds, with_forks=False))
    if not found:
        labels = _candidate_labels(snapshot, name, kinds)
        found = _called(name, labels)
    if not found and (commit := _HASH.fullmatch(name.lower())):
        found = [iri for iri in changes_with_commit(snapshot, commit["hash"]) if broad_kind(snapshot, iri) in kinds]
    # "tvm" means the project, not one of its forks.
    found = [iri for iri in found if not snapshot.count(f"<{iri}> kg:forkOf []")] or found
    # A bare number means a pull request if it can, though another repository may have an issue of that number.
    found = [iri for iri in found if snapshot.kind(iri) != "Issue"] or found
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f'"{text}" could be {_list_choices(snapshot, found)}. Name one.')
    spelled = {other.lower(): other for names in labels.values() for other in names}
    near = [spelled[close] for close in difflib.get_close_matches(name.lower(), spelled, cutoff=0.7)]
    sought = THING_KINDS[kind] if kind else "pull request, account, repository or operator"
    raise NotFoundError(f'The store has no {sought} "{text}".{did_you_mean(near)} {search_hint(name)}')


def _list_choices(snapshot: Lookup, things: list[str]) -> str:
    busiest = sorted(things, key=lambda iri: (-count_changes_naming(snapshot, iri), iri))
    listed = ", ".join(describe_choice(snapshot, iri) for iri in busiest[:MAX_LISTED_CHOICES])
    return f"{listed} and more" if len(things) > MAX_LISTED_CHOICES else listed


def similarly_named_things(snapshot: Lookup, text: str) -> list[str]:
    """The IRIs of up to five things whose names are spelled almost like the text."""
    name = text.strip().removeprefix("@").removeprefix("op:").removeprefix("gh:")
    labels = _candidate_labels(snapshot, name, list(THING_KINDS))
    by_name = {other.lower().rpartition("/")[2]: iri for iri, names in labels.items() for other in names}
    close = difflib.get_close_matches(name.lower().rpartition("/")[2], by_name, n=5, cutoff=0.7)
    return list(dict.fromkeys(by_name[other] for other in close))


def changes_with_commit(snapshot: Lookup, start: str) -> list[str]:
    """The changes with a commit whose hash starts with `start`, or the reverse: a page gives only a hash's start."""
    rows = snapshot.select(f"""SELECT DISTINCT ?x {{
        {{ ?x kg:mergeCommit ?hash }} UNION {{ ?x kg:includesCommit ?hash }}
        FILTER(STRSTARTS(?hash, "{start}") || STRSTARTS("{start}", ?hash)) }}""")
    return [row["x"] for row in rows]


def broad_kind(snapshot: Lookup, iri: str) -> str:
    """A thing's class, with bots and teams counted as accounts."""
    kind = snapshot.kind(iri)
    return "Account" if kind in ("Bot", "Team") else kind


def _candidate_iris(name: str) -> Iterator[str]:
    """The IRIs that a name would have as an address, a pull request, an account, a repository or an operator."""
    if url := canonical_url(name):
        yield url
    elif re.fullmatch(r"urn:pullgraph:[\w:#]+", name, re.ASCII):
        yield name
    elif found := re.fullmatch(r"([\w.-]+/[\w.-]+)#([0-9]+)", name):
        yield Repository(found[1]).pull_url(found[2])
        yield Repository(found[1]).issue_url(found[2])
    elif name.isprintable() and not name.isdecimal():
        yield account_url(name.removesuffix("[bot]"))
        yield (parse_repository(name) or Repository(name)).url
        yield iris.operator(name.lower())


def _candidate_labels(
    snapshot: Lookup, name: str, kinds: list[str], *, with_forks: bool = True
) -> dict[str, list[str]]:
    """The names of every thing that could be meant, by its IRI."""
    number = re.search(r"(?:^|[#!])([0-9]{1,9})$", name)
    patterns = []
    for kind in kinds:
        if kind == "Repository" and not with_forks:
            patterns.append(_NAMES_OF_PROJECTS)
        elif kind not in _NUMBERED:
            patterns.append(f"?x a kg:{kind} ; rdfs:label|kg:name|kg:version ?label")
    if number and "PullRequest" in kinds:
        patterns.append(f"?x kg:number {int(number[1])} ; rdfs:label ?label")
    if number and "Issue" in kinds:
        patterns.append(f"?x kg:issueNumber {int(number[1])} ; rdfs:label ?label")
    labels: dict[str, list[str]] = {}
    for pattern in patterns:
        for row in snapshot.select(f"SELECT ?x ?label {{ {pattern} }}"):
            labels.setdefault(row["x"], []).append(row["label"])
    return labels


def _called(name: str, labels: dict[str, list[str]]) -> list[str]:
    return [iri for iri, names in labels.items() if any(_is_called(other, name) for other in names)]


def _is_called(label: str, name: str) -> bool:
    """Whether a name means this label. "tvm#9724" and "9724" both mean "apache/tvm#9724"."""
    label = key(label).replace("!", "#")
    name = key(name).replace("!", "#")
    without_owner = label.partition("/")[2]
    if name in (label, without_owner):
        return True
    return "#" in label and label.partition("#")[2] == name.removeprefix("#")


def _find_implementation(snapshot: Lookup, operator: str, repository: str) -> str:
    operator_iri = find_thing(snapshot, operator, "Operator")
    repository_iri = find_thing(snapshot, repository, "Repository")
    rows = snapshot.select(f"SELECT ?it {{ ?it kg:implements <{operator_iri}> ; kg:implementedIn <{repository_iri}> }}")
    if not rows:
        raise NotFoundError(f"No code of {snapshot.label(operator_iri)} was found in {snapshot.label(repository_iri)}.")
    return rows[0]["it"]


def _find_person_in(snapshot: Lookup, name: str, change: str) -> str:
    rows = snapshot.select(f"SELECT ?who {{ <{change}> ?role ?who . ?who a kg:Account ; rdfs:label {literal(name)} }}")
    if not rows:
        raise KgError(f'{snapshot.label(change)} has nobody called "{name}".')
    return rows[0]["who"]


def count_changes_naming(snapshot: Lookup, iri: str) -> int:
    return snapshot.count(f"SELECT DISTINCT ?pr {{ ?pr ?link <{iri}> FILTER(?link IN ({_LINK_PROPERTIES})) }}")


def describe_choice(snapshot: Lookup, iri: str) -> str:
    """A name that a user can type for this thing and no other, as in "@masahi (12 changes)"."""
    kind, name = broad_kind(snapshot, iri), snapshot.label(iri)
    if kind in CHANGE_CLASSES:
        return name if iris.is_address(iri) else iri
    if kind == "Operator":
        name = f"op:{name}"
    elif kind == "Account" and iris.is_address(iri):
        name = f"@{name}"
    elif kind == "Account":
        rows = snapshot.select(f"SELECT ?pr {{ ?pr ?link <{iri}> ; kg:source [] }} ORDER BY ?pr LIMIT 1")
        if rows:
            name = f'"{name} of {snapshot.label(rows[0]["pr"])}"'
    return f"{name} ({counted(count_changes_naming(snapshot, iri), 'change')})"
