"""`kg support`: check what was asked, choose the rows that answer it, and add the notes."""

from functools import partial
from typing import Annotated

from extractors.enrich.targets import Axis, values_of
from extractors.errors import KgError
from extractors.operators import equivalents
from kg.answers.parts.filters import target_names
from kg.answers.parts.parameters import About, Limit, Names, Repo, operator_names
from kg.answers.parts.scope import repositories_in
from kg.answers.parts.subject import operator_name
from kg.answers.support.answer import Support
from kg.answers.support.table import SupportTable
from kg.errors import UsageError
from kg.query.arguments import all_values
from kg.query.lookup import find_thing
from kg.store.snapshot import Snapshot, remembered

_COLUMNS = ["operator", "repository", "support", "backend", "since", "release", "change", "code"]
_LAST_COLUMNS = ["role", "frontend", "spelled", "why"]
_MOST_UNREAD_NAMED = 5

_hardware = partial(values_of, Axis.BACKEND)
_ABOUT_OPERATOR = About(
    "OPERATOR", "An operator, in any spelling. Without one, all are listed.", choices=operator_names
)
_ABOUT_BACKEND = About("NAME", "Only this back end, such as xnnpack, or this kind, such as npu.", choices=_hardware)
_ABOUT_FRONTEND = About("NAME", "Only what this framework's importer takes.", choices=partial(values_of, Axis.FRONTEND))
_ABOUT_LACKS = About("BACKEND", "Only the operators with no kernel found on this back end.", choices=_hardware)
_ABOUT_NOT_IN = About("OWNER/NAME", "Only the operators that were not found in this repository.")

_RULE = (
    "What each repository's code has today. It is registered there, or inferred from the names of files and "
    'definitions. "No" means that a registry which was read lacks it, or that a stub refuses it. '
    "Dates are those of the code shown."
)
_REPOSITORIES_WITH_CODE = (
    "SELECT DISTINCT ?repository { ?it kg:implements [] OPTIONAL { ?it kg:implementedIn ?repository } }"
)


def find_support(
    snapshot: Snapshot,
    operator: Annotated[str | None, _ABOUT_OPERATOR] = None,
    *,
    repo: Repo = None,
    backend: Annotated[Names, _ABOUT_BACKEND] = None,
    frontend: Annotated[Names, _ABOUT_FRONTEND] = None,
    lacks: Annotated[Names, _ABOUT_LACKS] = None,
    not_in: Annotated[str | None, _ABOUT_NOT_IN] = None,
    limit: Limit = None,
) -> Support:
    """Say which repository has which operator, on which back ends, and since when."""
    with_code = list(_repositories_with_code(snapshot))
    if not with_code:
        raise KgError('The store has no code with operators. "kg clone OWNER/NAME" reads a project\'s code.')
    if sum(map(bool, (operator, lacks, not_in))) > 1:
        raise UsageError("Name an operator, give --lacks or give --not-in, but only one of them.")
    repositories = all_values([_repository_with_code(snapshot, each, with_code) for each in all_values(repo)])
    repositories = repositories or with_code
    name = operator_name(snapshot, operator) if operator else None
    backends, lacking = target_names(snapshot, Axis.BACKEND, backend), target_names(snapshot, Axis.BACKEND, lacks)
    table = SupportTable(snapshot, name, backends, target_names(snapshot, Axis.FRONTEND, frontend))

    answer = Support(
        [*_COLUMNS, *(["there"] if not_in else []), *_LAST_COLUMNS], rule=_RULE, queries=list(table.queries)
    )
    if name:
        rows = [row for repository in repositories for row in table.of_operator(name, repository)]
        answer.notes += table.notes_on_earlier_code(repositories, name)
        answer.notes += _ambiguity_notes(name)
    elif not_in:
        other = _repository_with_code(snapshot, not_in, with_code)
        repositories = [repository for repository in repositories if repository != other]
        rows = table.not_in(repositories, other)
        answer.notes.append(f'"There" is what {snapshot.label(other)} has in its place.')
    elif lacking:
        rows = table.lacking(repositories, lacking)
    else:
        rows = [row for computation in table.present_in(repositories) for row in table.summary(computation)]
    answer.cells = [[row.get(column, "") for column in answer.columns] for row in rows]
    answer.repositories = [table.label(repository) for repository in repositories]
    answer.repository_iris = repositories
    answer.notes += table.notes_on_hardware(repositories, [*backends, *lacking])
    if not name:
        answer.notes += table.notes_on_targets(repositories, [*backends, *lacking])
    unread = [snapshot.label(repository) for repository in repositories_in(snapshot) if repository not in with_code]
    if unread and not repo:
        named = ", ".join(unread) if len(unread) <= _MOST_UNREAD_NAMED else f"{len(unread):,} other repositories"
        answer.notes.append(f"No code was read of {named}.")
    return answer.shortened(limit)


@remembered
def _repositories_with_code(snapshot: Snapshot) -> list[str]:
    return sorted(row.get("repository", "") for row in snapshot.select(_REPOSITORIES_WITH_CODE))


def _repository_with_code(snapshot: Snapshot, typed: str, with_code: list[str]) -> str:
    """The IRI of the repository that a user typed. It is an error if no operator's code was read there."""
    repository = find_thing(snapshot, typed, "Repository")
    if repository not in with_code:
        name = snapshot.label(repository)
        raise KgError(f'No code with operators was read of {name}, so its support is unknown. Try "kg clone {name}".')
    return repository


def _ambiguity_notes(name: str) -> list[str]:
    if not equivalents.is_ambiguous(name):
        return []
    return [f'{name} means different things in different frameworks: see "kg operators {name}".']
