"""What an answer is about: an operator with its equivalents, or a path."""

import difflib
from typing import NamedTuple

from extractors.errors import KgError
from extractors.model.safe_text import name_without_addresses
from extractors.operators import equivalents
from extractors.operators.catalogue import Catalogue
from kg.answers.parts.answer import Detail
from kg.answers.parts.parameters import About, Names, operator_names
from kg.answers.parts.renames import FormerPath, Renames
from kg.errors import UsageError
from kg.query.arguments import all_values
from kg.query.contributions import CountedNames, changes_pattern, counted_names_in, names_counted_for, names_of_meanings
from kg.query.lookup import find_thing
from kg.query.paths import ChangedPaths
from kg.rdf import iris
from kg.rdf.terms import literal
from kg.store.index.summaries.changes import ChangeRow
from kg.store.snapshot import Snapshot, remembered
from kg.words import counted, did_you_mean, search_hint

ABOUT_SUBJECT = About("OPERATOR|PATH", "An operator in any spelling, a file or a folder.", choices=operator_names)

_CHANGES_UNDER_FORMER_PATHS = """{{
      VALUES (?file ?home ?until) {{ {names} }}
      LATERAL {{ ?pr kg:file ?file }} LATERAL {{ ?pr kg:mergedAt ?at OPTIONAL {{ ?pr kg:repository ?in }} }}
      FILTER(?at <= ?until && COALESCE(STR(?in), "") = ?home)
    }}"""
_CHANGES_TO_PATHS = """{{ SELECT ?pr (MIN(BOUND(?move)) AS ?moved) {{
    {branches}
    OPTIONAL {{ SELECT ?pr ?file ?move {{
      VALUES ?file {{ {paths} }}
      LATERAL {{ ?move kg:oldPath|kg:newPath ?file }}
      LATERAL {{ ?move kg:edited false . ?pr kg:rename ?move }}
    }} }}
  }} GROUP BY ?pr }}"""


class Subject(NamedTuple):
    """An operator or a path, with the SPARQL that finds its changes."""

    name: str
    pattern: str
    """SPARQL that binds `?pr`. It also binds `?operator`, or for a path `?moved`: whether a change only moved it."""
    notes: list[str]
    names: CountedNames
    """The names whose changes count. A path has none."""
    operators: tuple[str, ...] = ()
    """The operator's name, and the equivalent names that mean the same in every framework."""

    @property
    def is_path(self) -> bool:
        return not self.operators

    def changes(self, snapshot: Snapshot) -> list[ChangeRow]:
        """The changes that the pattern binds."""
        if self.is_path:
            return snapshot.changes.rows(_moved_by_change(snapshot, self.pattern))
        return [
            change for change in snapshot.changes.with_operators(self.names) if counted_names_in(change, self.names)
        ]

    def only_moved_by(self, snapshot: Snapshot) -> set[str]:
        """The changes that did no more to a path than move it."""
        if not self.is_path:
            return set()
        return {change for change, is_moved in _moved_by_change(snapshot, self.pattern).items() if is_moved}


@remembered
def _moved_by_change(snapshot: Snapshot, pattern: str) -> dict[str, bool]:
    rows = snapshot.select(f"SELECT ?pr ?moved {{ {pattern} }}")
    return {row["pr"]: row["moved"] == "true" for row in rows if "pr" in row}


def operator_or_path(snapshot: Snapshot, text: str, framework: Names) -> Subject:
    """The subject that a user typed. A word is an operator if it can be, and `./conv` is always a path."""
    may_be_a_path = not text.startswith("op:") and ("/" in text or not Catalogue.of(snapshot.folder).get(text))
    if may_be_a_path and (path := path_subject(snapshot, text)):
        return path
    if may_be_a_path and ("/" in text or "." in text):
        raise unknown_path(snapshot, text)
    return operator_subject(snapshot, text, framework)


def operator_name(snapshot: Snapshot, text: str) -> str:
    """The operator's name in the graph, from any spelling: "LayerNorm" and "layer norm" give layer_norm."""
    spelling = "_".join(text.removeprefix("op:").replace("-", " ").split())
    known = Catalogue.of(snapshot.folder).get(spelling)
    return known.name if known else snapshot.label(find_thing(snapshot, spelling, "Operator"))


def operator_subject(snapshot: Snapshot, text: str, framework: Names) -> Subject:
    """The subject for an operator and its equivalents.

    A name that means several things counts only in the frameworks where it means this one.
    """
    name = operator_name(snapshot, text)
    typed = [each.lower() for each in all_values(framework)]
    names, notes = _equivalents(snapshot, name, [equivalents.NAMES_FOLLOW_FRAMEWORK.get(each, each) for each in typed])
    branches = []
    included = []
    for other, frameworks in names.items():
        branch = changes_pattern(other, frameworks)
        if not snapshot.has(branch):
            continue
        branches.append(f'{{ {branch} BIND("{other}" AS ?operator) }}')
        if other != name:
            included.append(f"{other} (in {', '.join(frameworks)})" if frameworks else other)
    if not branches and snapshot.has(f"[] kg:implements <{iris.operator(name)}>"):
        branches.append("FILTER(false)")  # Only commits that the store leaves out have worked on it.
    if not branches:
        raise KgError(f"No pull request in the store is about {name}. {search_hint(name)}")
    if included:
        notes.append(f"Equivalents included: {', '.join(included)}.")
    operators = tuple(other for other, frameworks in names.items() if other == name or not frameworks)
    return Subject(name, "\n  UNION ".join(branches), notes, names, operators)


def _equivalents(snapshot: Snapshot, name: str, chosen: list[str]) -> tuple[CountedNames, list[str]]:
    """The names that mean the same as this one, itself included, and notes for the answer.

    Of an ambiguous name, the meanings in the `chosen` frameworks count, or all if none is chosen.
    """
    if not equivalents.is_ambiguous(name):
        return names_counted_for(snapshot, name), []
    meanings = equivalents.meanings(name)
    listed = "; ".join(f"{each.computation} in {', '.join(each.names[name])}" for each in meanings)
    if not chosen:
        note = f"{name} means different things: {listed}. All are included; --framework picks one."
        brief = f"{name} means different things, and all count; --framework picks one."
        return names_counted_for(snapshot, name), [Detail(note, brief)]
    settled = [equivalents.settled_frameworks(name, each) for each in meanings]
    for framework in chosen:
        if not any(framework in frameworks for frameworks in settled):
            raise UsageError(f"{name} has no one meaning in {framework}. It means: {listed}.")
    meant = [each for each, frameworks in zip(meanings, settled, strict=True) if set(chosen) & set(frameworks)]
    return names_of_meanings(meant), []


def path_subject(snapshot: Snapshot, text: str) -> Subject | None:
    """The subject for a file, or a folder with all that is in it, under former names too.

    None if nothing has changed it.
    """
    path = _plain_path(text)
    files = ChangedPaths.of(snapshot).files_at(path)
    if not files:
        return None
    former = [name for name in Renames(snapshot).former_names(files) if name.path not in files]
    branches = [f"{{ VALUES ?file {{ {' '.join(map(literal, sorted(files)))} }} ?pr kg:file ?file }}"]
    notes = []
    if former:
        branches.append(_CHANGES_UNDER_FORMER_PATHS.format(names=" ".join(map(_as_values, former))))
        notes.append(_note_on_renames(former))
    paths = " ".join(map(literal, sorted({*files, *(name.path for name in former)})))
    return Subject(path, _CHANGES_TO_PATHS.format(branches=" UNION ".join(branches), paths=paths), notes, {})


def _note_on_renames(former: list[FormerPath]) -> str:
    latest = max(former, key=lambda name: name.until).path
    others = len({name.path for name in former}) - 1
    if others:
        return f"It follows renames, from {latest} and {counted(others, 'other path')}."
    return f"It follows renames, from {latest}."


def _as_values(name: FormerPath) -> str:
    """A former path as one row of a SPARQL `VALUES` block."""
    return f'({literal(name.path)} {literal(name.repository)} "{name.until}"^^xsd:dateTime)'


def unknown_path(snapshot: Snapshot, text: str) -> KgError:
    """The error for a path that no change has touched, with similar paths if there are any."""
    path = _plain_path(text)
    files = ChangedPaths.of(snapshot).files
    if files:
        same_ending = sorted(file for file in files if file.endswith(f"/{path}"))[:3]
        hint = did_you_mean(same_ending or difflib.get_close_matches(path, files, cutoff=0.8))
    else:
        hint = " Only clones and some exports list files."
    return KgError(f"No pull request in the store changes {path}.{hint}")


def _plain_path(text: str) -> str:
    return name_without_addresses(text.removeprefix("./").strip("/"))  # As the graph has it.
