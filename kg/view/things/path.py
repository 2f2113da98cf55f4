"""The page of a folder or a file: its owners, who knows it, its operators, what is in it, and its history."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import set_basis
from kg.answers.parts.named_cells import NameCell, first_cells, join_cells, label_cell, path_cell
from kg.answers.parts.scope import Scope
from kg.query.computations import computation_key
from kg.query.contributions import changes_by_operator, without_sweeps
from kg.query.paths import ChangedPaths, RepositoryPath, with_folders
from kg.rdf import iris
from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot, layout_of
from kg.view.sections import AnswerFromCode, SectionStyle
from kg.view.things.builder import KeyFact, PageBuilder
from kg.view.urls import page_url

_FILES_NAMED = 3
_CODE = """SELECT DISTINCT ?operator ?file {{
  {{ ?it kg:implements ?operator ; kg:definedIn ?file . OPTIONAL {{ ?it kg:implementedIn ?home }}
    FILTER NOT EXISTS {{ ?it kg:removedByCommit [] }} }}
  UNION {{ ?it kg:portOf ?operator ; kg:portDefinedIn ?file . OPTIONAL {{ ?it kg:portedIn ?home }} }}
  UNION {{ ?it kg:importOf ?operator ; kg:importDefinedIn ?file . OPTIONAL {{ ?it kg:importedIn ?home }} }}
  FILTER(COALESCE(STR(?home), "") = {repository} && (?file = {path} || STRSTARTS(?file, {folder})))
}} ORDER BY ?operator ?file"""


def fill_path(builder: PageBuilder, place: RepositoryPath) -> None:
    page, snapshot = builder.page, builder.snapshot
    is_folder = place.path in ChangedPaths.of(snapshot).folders
    subject, repo = f"./{place.path}", place.repository or None
    page.within = _folders_above(snapshot, place)
    if not _is_listed(snapshot, place):
        page.title = "No change of this repository lists it."
    elif _is_gone(snapshot, place, is_folder=is_folder):
        page.title = "It is no longer in the repository under this name."

    owners = builder.add_answer("Who owns it", "owners", SectionStyle.FOLDED, path=place.path, repo=repo, depth=1)
    if owners:
        page.key_facts.append(KeyFact("Owners", [owners[0]["owners"]]))
        if owners[0]["quiet owners"]:
            page.key_facts.append(KeyFact("Gone quiet", [owners[0]["quiet owners"]]))
        if (today := str(owners[0]["folder"]).strip("/")) != place.path:
            page.key_facts.insert(0, KeyFact("Renamed to", [path_cell(place.repository, today)]))
    builder.add_experts(subject, repo=repo)
    if code := _operators_with_code(snapshot, place):
        builder.add_section("Its operators", lambda _filters: builder.linker.linked(code), style=SectionStyle.FOLDED)
    else:
        builder.add_scoped("Its operators", partial(_operators_of_changes, snapshot, place))
    if is_folder:
        builder.add_scoped("What is in it", partial(_contents, snapshot, place), SectionStyle.FOLDED)
    latest_first = partial(_latest_first, builder.limit_for("Its history"))
    history = builder.add_answer("Its history", "history", arrange=latest_first, operator=subject, repo=repo)
    if history:
        page.key_facts.append(KeyFact("Latest change", [history[0][each] for each in ("pull request", "day", "title")]))
    if repo:
        page.actions["Find what broke it"] = page_url("suspects", words=place.path, repo=snapshot.label(repo))
    builder.offer_dates()


def _folders_above(snapshot: Snapshot, place: RepositoryPath) -> NameCell:
    """Such as "acme/engine / src / ops", with a link for each."""
    _itself, *above = with_folders(place.path)
    steps = [path_cell(place.repository, folder, folder.rpartition("/")[2]) for folder in reversed(above)]
    if place.repository:
        steps.insert(0, label_cell(snapshot, place.repository))
    return join_cells(steps, " / ")


def _is_listed(snapshot: Snapshot, place: RepositoryPath) -> bool:
    """Whether the path is this repository's, and not only another's."""
    files = " ".join(map(literal, ChangedPaths.of(snapshot).files_at(place.path)))
    within = f"?pr kg:repository <{place.repository}>" if place.repository else ""
    return snapshot.has(f"VALUES ?file {{ {files} }} LATERAL {{ ?pr kg:file ?file }} LATERAL {{ {within} }}")


def _is_gone(snapshot: Snapshot, place: RepositoryPath, *, is_folder: bool) -> bool:
    """The store knows today's folders, but not today's files. So a file is only known to be gone with its folder."""
    layout = layout_of(snapshot, place.repository)
    folder = place.path if is_folder else place.path.rpartition("/")[0]
    return bool(layout and folder and folder not in layout.folders)


def _latest_first(limit: int | None, history: Answer) -> Answer:
    rows = [row for row in reversed(history) if row["day"]] + [row for row in history if not row["day"]]
    return replace(history, cells=[list(row.values()) for row in rows]).shortened(limit)


def _operators_with_code(snapshot: Snapshot, place: RepositoryPath) -> Answer:
    terms = {"repository": place.repository, "path": place.path, "folder": f"{place.path}/"}
    rows_by_computation = defaultdict(list)
    for row in snapshot.select(_CODE.format(**{name: literal(text) for name, text in terms.items()})):
        rows_by_computation[computation_key(snapshot.label(row["operator"]))].append(row)
    rule = (
        "The operators whose definition, kernel or importer the project's map has here today. "
        "It cites one file for each of those, so other files may have code of an operator too."
    )
    answer = AnswerFromCode(["operator", "code"], rule=rule)
    for rows in rows_by_computation.values():
        names = [label_cell(snapshot, operator) for operator in sorted({row["operator"] for row in rows})]
        files = sorted({row["file"] for row in rows})
        code = [path_cell(place.repository, file, file.removeprefix(f"{place.path}/")) for file in files]
        answer.cells.append([join_cells(names, ", "), first_cells(code, ", ", _FILES_NAMED)])
    return answer


def _operators_of_changes(snapshot: Snapshot, place: RepositoryPath, scope: Scope, limit: int | None) -> Answer:
    changes = scope.kept(snapshot, snapshot.changes.rows(ChangedPaths.of(snapshot).changes_to([place.path])[place]))
    by_operator = changes_by_operator(snapshot, without_sweeps(changes))
    rule = (
        "The operators that its changes name or edit, here or elsewhere, without sweeps. "
        "The project's map cites no code of an operator here."
    )
    answer = Answer(["operator", "changes"], rule=rule)
    for operator in sorted(by_operator, key=lambda operator: (-len(by_operator[operator]), operator)):
        answer.cells.append([label_cell(snapshot, iris.operator(operator)), len(by_operator[operator])])
    set_basis(answer, changes, snapshot)
    return answer.shortened(limit)


def _contents(snapshot: Snapshot, place: RepositoryPath, scope: Scope, limit: int | None) -> Answer:
    """The folders and then the files directly in a folder."""
    paths = ChangedPaths.of(snapshot)
    inside = [path for path in paths.files | paths.folders if path.rpartition("/")[0] == place.path]
    changes = {
        each.path: found for each, found in paths.changes_to(inside).items() if each.repository == place.repository
    }
    in_scope = scope.kept(snapshot, snapshot.changes.rows(set().union(*changes.values())))
    days = {change.iri: change.day for change in in_scope}
    rule = "What changes have touched in it, under these names. Some of it may have been moved or deleted since."
    answer = Answer(["name", "changes", "last changed"], rule=rule)
    for path in sorted(changes, key=lambda path: (path not in paths.folders, path.lower(), path)):
        if own_days := [days[change] for change in changes[path] if change in days]:
            name = path_cell(place.repository, path, paths.shown(path).removeprefix(f"{place.path}/"))
            answer.cells.append([name, len(own_days), day_cell(max(own_days))])
    set_basis(answer, in_scope, snapshot)
    return answer.shortened(limit)
