"""The page of a folder or a file: its owners, who knows it, its operators, what is in it, and its history."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import set_basis
from kg.answers.parts.named_cells import NameCell, first_cells, join_cells, label_cell, path_cell
from kg.answers.parts.scope import Scope
from kg.query.paths import ChangedPaths, RepositoryPath, with_folders
from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot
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
_CHANGES = """SELECT DISTINCT ?pr ?day ?file {{
  VALUES ?file {{ {files} }} LATERAL {{ ?pr kg:file ?file }} LATERAL {{ {scope} }}
}}"""
_OPERATORS_OF_CHANGES = """SELECT DISTINCT ?pr ?operator {{
  VALUES ?pr {{ {changes} }}
  LATERAL {{ ?pr kg:operator|kg:touchesOperator ?operator FILTER NOT EXISTS {{ ?pr kg:mechanical true }} }}
}}"""


def fill_path(builder: PageBuilder, place: RepositoryPath) -> None:
    page, snapshot = builder.page, builder.snapshot
    is_folder = place.path in ChangedPaths.of(snapshot).folders
    subject, repo = f"./{place.path}", place.repository or None
    page.within = _folders_above(snapshot, place)
    if _is_gone(snapshot, place, is_folder=is_folder):
        page.title = "It is no longer in the repository under this name."

    owners = builder.add_answer("Who owns it", "owners", SectionStyle.FOLDED, path=place.path, repo=repo, depth=1)
    if owners:
        page.key_facts.append(KeyFact("Owners", [owners[0]["owners"], "(by recent work)"]))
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


def _is_gone(snapshot: Snapshot, place: RepositoryPath, *, is_folder: bool) -> bool:
    """The store knows today's folders, but not today's files. So a file is only known to be gone with its folder."""
    layout = snapshot.records.sources.layout_of(place.repository)
    folder = place.path if is_folder else place.path.rpartition("/")[0]
    return bool(layout and folder and folder not in layout.folders)


def _latest_first(limit: int | None, history: Answer) -> Answer:
    rows = [row for row in reversed(history) if row["day"]] + [row for row in history if not row["day"]]
    return replace(history, cells=[list(row.values()) for row in rows]).shortened(limit)


def _operators_with_code(snapshot: Snapshot, place: RepositoryPath) -> Answer:
    terms = {"repository": place.repository, "path": place.path, "folder": f"{place.path}/"}
    files = defaultdict(list)
    for row in snapshot.select(_CODE.format(**{name: literal(text) for name, text in terms.items()})):
        name = row["file"].removeprefix(f"{place.path}/")
        files[row["operator"]].append(path_cell(place.repository, row["file"], name))
    rule = (
        "The operators whose definition, kernel or importer the project's map has here today. "
        "It cites one file for each of those, so other files may have code of an operator too."
    )
    answer = AnswerFromCode(["operator", "code"], rule=rule)
    answer.cells = [[label_cell(snapshot, each), first_cells(files[each], ", ", _FILES_NAMED)] for each in files]
    return answer


def _changes_by_file(snapshot: Snapshot, place: RepositoryPath, scope: Scope) -> list[dict[str, str]]:
    files = [file for file in ChangedPaths.of(snapshot).files if place.path in with_folders(file)]
    return snapshot.select(_CHANGES.format(files=" ".join(map(literal, files)), scope=scope.pattern()))


def _operators_of_changes(snapshot: Snapshot, place: RepositoryPath, scope: Scope) -> Answer:
    changes = {row["pr"] for row in _changes_by_file(snapshot, place, scope)}
    by_operator = defaultdict(set)
    for row in snapshot.select(_OPERATORS_OF_CHANGES.format(changes=" ".join(f"<{each}>" for each in changes))):
        by_operator[row["operator"]].add(row["pr"])
    rule = (
        "The operators that its changes name or edit, here or elsewhere, without sweeps. "
        "The project's map cites no code of an operator here."
    )
    answer = Answer(["operator", "changes"], rule=rule)
    for operator in sorted(by_operator, key=lambda operator: (-len(by_operator[operator]), operator)):
        answer.cells.append([label_cell(snapshot, operator), len(by_operator[operator])])
    set_basis(answer, changes, snapshot)
    return answer


def _contents(snapshot: Snapshot, place: RepositoryPath, scope: Scope) -> Answer:
    """The folders and then the files directly in a folder."""
    days: dict[str, dict[str, str]] = defaultdict(dict)
    for row in _changes_by_file(snapshot, place, scope):
        name, slash, _rest = row["file"].removeprefix(f"{place.path}/").partition("/")
        if row["file"] != place.path:  # A file may once have had the folder's name.
            days[name + slash][row["pr"]] = row.get("day", "")
    rule = "What changes have touched in it, under these names. Some of it may have been moved or deleted since."
    answer = Answer(["name", "changes", "last changed"], rule=rule)
    for name in sorted(days, key=lambda name: (not name.endswith("/"), name.lower())):
        cell = path_cell(place.repository, f"{place.path}/{name}", name)
        answer.cells.append([cell, len(days[name]), day_cell(max(days[name].values()))])
    set_basis(answer, {change for changes in days.values() for change in changes}, snapshot)
    return answer
