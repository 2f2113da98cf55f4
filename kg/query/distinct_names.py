"""Tell apart things of one name. Git gives many people only a name, and one name may stand for several accounts."""

from collections import defaultdict
from collections.abc import Iterable

from extractors.errors import KgError
from kg.query.lookup import find_thing
from kg.rdf import iris
from kg.store.snapshot import Snapshot

_REPOSITORIES_NAMED = 2
_CHANGES_OF = """SELECT ?pr ?repository ?day {{
  {{ SELECT DISTINCT ?pr {{ ?pr ?link <{account}> }} }}
  LATERAL {{ ?pr kg:repository ?repository OPTIONAL {{ ?pr kg:mergedOn|kg:createdOn ?day }} }}
}} ORDER BY DESC(?day) ?pr"""


def name_to_type(snapshot: Snapshot, iri: str, kind: str) -> str:
    """A text that `find_thing` takes for this thing and no other: its name if that will do, and at worst its IRI."""
    label = snapshot.label(iri)
    if _leads_to(snapshot, label, kind, iri):
        return label
    if kind == "Account" and _leads_to(snapshot, longer := _name_with_a_change(snapshot, iri), kind, iri):
        return longer
    return iri


def names_apart(snapshot: Snapshot, things: Iterable[str]) -> dict[str, str]:
    """The label of each thing. A person without a login whose label another has too becomes "Ada of acme/engine#3"."""
    labels = snapshot.labels(things)
    by_label = defaultdict(list)
    for iri, label in labels.items():
        by_label[label].append(iri)
    for namesakes in by_label.values():
        if len(namesakes) == 1:
            continue
        for iri in namesakes:
            if not iris.is_address(iri) and snapshot.kind(iri) == "Account":
                labels[iri] = _name_with_a_change(snapshot, iri)
    return labels


def where_and_when(snapshot: Snapshot, account: str) -> str:
    """Where an account has changes, and in which years, such as "tvm, ncnn, 2019 to 2023"."""
    rows = snapshot.select(_CHANGES_OF.format(account=account))
    names = list(dict.fromkeys(snapshot.label(row["repository"]).rpartition("/")[2] for row in rows))
    parts = names[:_REPOSITORIES_NAMED]
    if len(names) > len(parts):
        parts.append(f"{len(names) - len(parts)} more")
    if years := sorted({row["day"][:4] for row in rows if "day" in row}):
        parts.append(years[0] if len(years) == 1 else f"{years[0]} to {years[-1]}")
    return ", ".join(parts)


def _name_with_a_change(snapshot: Snapshot, account: str) -> str:
    """The name with the latest change in which nobody else has it."""
    label = snapshot.label(account)
    for row in snapshot.select(_CHANGES_OF.format(account=account)):
        others = f"<{account}> rdfs:label ?name . <{row['pr']}> ?role ?other . ?other rdfs:label ?name"
        if not snapshot.has(f"{others} FILTER(?other != <{account}>)"):
            return f"{label} of {snapshot.label(row['pr'])}"
    return f"{label} ({account})"


def _leads_to(snapshot: Snapshot, text: str, kind: str, iri: str) -> bool:
    try:
        return find_thing(snapshot, text, kind) == iri
    except KgError:
        return False
