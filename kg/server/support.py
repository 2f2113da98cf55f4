"""The support matrix, and the details of one of its cells. Each function is a worker's task."""

from extractors.errors import KgError
from kg.answers.parts.filters import backend_names
from kg.answers.support.matrix import support_matrix
from kg.answers.support.request import find_support
from kg.query.arguments import only_value
from kg.rdf import iris
from kg.server.fields import Fields
from kg.server.filters import check_filters
from kg.server.pages import filtered_page
from kg.server.workers import Reply, json_reply
from kg.store.snapshot import Snapshot
from kg.view.charts import by_part
from kg.view.links import Linker
from kg.view.pages import render
from kg.view.sections import Section

SUPPORT_FILTERS = ("repo", "backend", "frontend", "lacks", "not_in")
CELL_FIELDS = ("operator", "repo", "backend", "frontend")


def matrix_page(fields: Fields, snapshot: Snapshot) -> Reply:
    filters = check_filters(snapshot, fields, SUPPORT_FILTERS)
    repo, backend, frontend, lacks, not_in = map(filters.usable.get, SUPPORT_FILTERS)
    matrix, message = None, ""
    try:
        matrix = support_matrix(snapshot, repo, backend, frontend, lacks, only_value("not_in", not_in))
    except KgError as error:
        message = str(error)
    repositories = _values(snapshot, "[] kg:implementedIn/kg:fullName ?value")
    backends = backend_names(snapshot)
    choices = {"repo": repositories, "backend": backends, "frontend": _values(snapshot, "[] kg:importedFrom ?value")}
    choices |= {"lacks": backends, "not_in": repositories}
    values = {"matrix": matrix, "message": message, "choices": choices, "typed_name": fields.get("name", "")}
    return filtered_page("support.html", filters, title="Support", **values)


def _values(snapshot: Snapshot, pattern: str) -> list[str]:
    return sorted((row["value"] for row in snapshot.select(f"SELECT DISTINCT ?value {{ {pattern} }}")), key=str.lower)


def cell_details(fields: Fields, snapshot: Snapshot) -> Reply:
    """What `kg support OPERATOR` says of one cell: an HTML fragment in a JSON string."""
    operator, repo, backend, frontend = (fields.get(name, "") for name in CELL_FIELDS)
    answer = find_support(snapshot, f"op:{operator}", repo=repo, backend=backend, frontend=frontend)
    section = Section(f"{operator} in {', '.join(answer.repositories)}", by_part(Linker(snapshot).linked(answer)))
    return json_reply(render("support_details.html", section=section, operator=iris.operator(operator)))
