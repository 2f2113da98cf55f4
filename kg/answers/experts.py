"""Who knows an operator or a path."""

import difflib
from collections import defaultdict

from extractors.errors import KgError
from extractors.operators.catalogue import Catalogue
from kg.answers.scope import Answer, Scope, Subject, operator_subject
from kg.rdf.triples import literal
from kg.store.snapshot import Snapshot

SHOWN = 3

_QUERY = """SELECT DISTINCT ?pr ?day ?created ?role ?person {{
  {subject}
  {scope}
  OPTIONAL {{
    {{ ?pr kg:author|kg:coAuthor ?person BIND("wrote" AS ?role) }}
    UNION {{ ?pr kg:reviewedBy ?person BIND("reviewed" AS ?role) }}
    FILTER NOT EXISTS {{ ?person a kg:Bot }}
  }}
}}"""


def experts(snapshot: Snapshot, text: str, scope: Scope, framework: str | None = None) -> Answer:
    subject, about = _subject(snapshot, text, framework)
    query = _QUERY.format(subject=subject.pattern, scope=scope.pattern())
    rows = snapshot.select(query)
    days = {row["pr"]: row.get("day", "") for row in rows}
    work: dict[str, dict[str, set[str]]] = defaultdict(lambda: {"wrote": set(), "reviewed": set()})
    for row in rows:
        if "person" in row:
            work[row["person"]][row["role"]].add(row["pr"])
    # A source that knows when a pull request was opened has seen GitHub's side of it.
    reviewed = {row["pr"] for row in rows if row.get("role") == "reviewed" or "created" in row}
    complete = len(reviewed) == len(days) and any(did["reviewed"] for did in work.values())

    table: list[tuple[tuple[int, str], list[str | int | float | None]]] = []
    for person, did in sorted(work.items()):
        pulls = sorted(did["wrote"] | did["reviewed"], key=lambda pull: (days[pull], pull), reverse=True)
        shown = " ".join(snapshot.label(pull).rpartition("/")[2] for pull in pulls[:SHOWN])
        counts = len(did["wrote"]), len(did["reviewed"]) or (0 if complete else None)
        table.append(((len(pulls), days[pulls[0]]), [snapshot.label(person), *counts, days[pulls[0]] or None, shown]))
    table.sort(key=lambda entry: entry[0], reverse=True)

    notes = list(subject.notes)
    if unknown := len(days) - len(reviewed):
        notes.append(f"The reviews of {unknown:,} of them are unknown: git holds none.")
    rule = f"People by how many pull requests {about} they wrote or reviewed, then by the latest. Bots are left out."
    columns = ["person", "wrote", "reviewed", "last active", "latest pull requests"]
    return Answer(columns, [row for _, row in table], rule, len(days), [query], notes)


def _subject(snapshot: Snapshot, text: str, framework: str | None) -> tuple[Subject, str]:
    """A word is an operator if it can be, and otherwise a path. `./conv` is always a path."""
    is_path = "/" in text or "." in text
    if is_path or not (text.startswith("op:") or Catalogue.of(snapshot.folder).get(text)):
        path = text.removeprefix("./").strip("/")
        # Each distinct name is decoded once, and not once for each of its pull requests.
        within = f"FILTER(?file = {literal(path)} || STRSTARTS(?file, {literal(path + '/')}))"
        files = f"SELECT ?file {{ {{ SELECT ?file {{ [] kg:file ?file }} GROUP BY ?file }} {within} }}"
        pattern = f"SELECT DISTINCT ?pr {{ {{ {files} }} ?pr kg:file ?file }}"
        if snapshot.select(f"{files} LIMIT 1"):
            return Subject(path, f"{{ {pattern} }}", []), f"on {path}"
        if is_path:
            raise KgError(f"No pull request in the store changes {path}.{_near_paths(snapshot, path)}")
    subject = operator_subject(snapshot, text, framework, "kg:operator|kg:touchesOperator")
    return subject, f"about {subject.name} (by title, or by a small change to its file)"


def _near_paths(snapshot: Snapshot, path: str) -> str:
    files = [row["file"] for row in snapshot.select("SELECT DISTINCT ?file { ?pr kg:file ?file }")]
    if not files:
        return " Only clones and some exports list files."
    near = sorted(file for file in files if file.endswith(f"/{path}"))[:3] or difflib.get_close_matches(
        path, files, cutoff=0.8
    )
    return f" Did you mean {' or '.join(near)}?" if near else ""
