"""What an answer is about: an operator with its equivalents, or a path."""

import difflib
from typing import NamedTuple

from extractors.errors import KgError
from extractors.operators import equivalents
from extractors.operators.catalogue import Catalogue
from kg.errors import UsageError
from kg.query.things import find_thing
from kg.rdf import iris
from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot
from kg.words import did_you_mean


class Subject(NamedTuple):
    name: str
    pattern: str
    """It binds `?pr`, and for an operator `?operator`."""
    notes: list[str]


def operator_subject(snapshot: Snapshot, text: str, framework: str | None, link: str = "kg:operator") -> Subject:
    """An operator with its equivalents. A name that means several things counts only where it means this."""
    known = Catalogue.of(snapshot.folder).get(text.removeprefix("op:"))
    name = known.name if known else snapshot.label(find_thing(snapshot, text, "Operator"))
    if framework:
        framework = equivalents.FAMILIES.get(framework.lower(), framework.lower())
    names, notes = _equivalents(name, framework)
    branches = []
    included = []
    for other, frameworks in names.items():
        branch = f"?pr {link} <{iris.operator(other)}> ."
        if frameworks:
            listed = " ".join(f'"{each}"' for each in frameworks)
            branch += f" ?pr kg:operatorFramework ?framework . VALUES ?framework {{ {listed} }}"
        if not snapshot.graph.query(f"ASK {{ {branch} }}", prefixes=iris.PREFIXES):
            continue
        branches.append(f'{{ {branch} BIND("{other}" AS ?operator) }}')
        if other != name:
            included.append(f"{other} (in {', '.join(frameworks)})" if frameworks else other)
    if not branches:
        raise KgError(f"No pull request in the store is about {name}.")
    if included:
        notes.append(f"Equivalents included: {', '.join(included)}.")
    return Subject(name, "\n  UNION ".join(branches), notes)


def _equivalents(name: str, framework: str | None) -> tuple[dict[str, list[str]], list[str]]:
    """Each name with the frameworks in which it counts; with none, it counts everywhere."""
    meanings = equivalents.meanings(name)
    if len(meanings) > 1:
        listed = "; ".join(f"{each.computation} in {', '.join(each.names[name])}" for each in meanings)
        if not framework:
            return {name: []}, [f"{name} means different things: {listed}. All are included; --framework picks one."]
        meanings = [each for each in meanings if framework in equivalents.settled_frameworks(name, each)]
        if not meanings:
            raise UsageError(f"{name} has no one meaning in {framework}. It means: {listed}.")
    names: dict[str, list[str]] = {} if meanings else {name: []}
    for meaning in meanings:
        for other in meaning.names:
            if not equivalents.is_ambiguous(other):
                names[other] = []
            elif frameworks := equivalents.settled_frameworks(other, meaning):
                names[other] = frameworks
    return names, []


def path_subject(snapshot: Snapshot, text: str) -> Subject | None:
    """A file, or a folder with all that is in it. None if nothing has changed it."""
    path = _plain_path(text)
    # Each distinct name is decoded once, and not once for each of its pull requests.
    within = f"FILTER(?file = {literal(path)} || STRSTARTS(?file, {literal(path + '/')}))"
    files = f"SELECT ?file {{ {{ SELECT ?file {{ [] kg:file ?file }} GROUP BY ?file }} {within} }}"
    if not snapshot.select(f"{files} LIMIT 1"):
        return None
    return Subject(path, f"{{ SELECT DISTINCT ?pr {{ {{ {files} }} ?pr kg:file ?file }} }}", [])


def unknown_path(snapshot: Snapshot, text: str) -> KgError:
    path = _plain_path(text)
    files = [row["file"] for row in snapshot.select("SELECT DISTINCT ?file { ?pr kg:file ?file }")]
    if files:
        same_ending = sorted(file for file in files if file.endswith(f"/{path}"))[:3]
        hint = did_you_mean(same_ending or difflib.get_close_matches(path, files, cutoff=0.8))
    else:
        hint = " Only clones and some exports list files."
    return KgError(f"No pull request in the store changes {path}.{hint}")


def _plain_path(text: str) -> str:
    return text.removeprefix("./").strip("/")
