"""`kg owners`: who owns each folder, judged by recent work, beside those whom the project's CODEOWNERS names."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated

from extractors.git.layout import Layout
from kg.answers.parts.answer import Answer
from kg.answers.parts.basis import set_basis
from kg.answers.parts.named_cells import NameCell, accounts_cell
from kg.answers.parts.parameters import About, Day, Limit, OneRepo
from kg.answers.parts.renames import Renames
from kg.answers.parts.scope import Scope, repositories_in
from kg.answers.parts.statistics import absence_factor, core_contributors
from kg.errors import NotFoundError, UsageError
from kg.rdf import iris
from kg.store.snapshot import Snapshot

ABOUT_FOLDER = About("[PATH]", "Only this folder. By default, the whole repository.")
ABOUT_DEPTH = About("N", "How many levels of folders to list.", minimum=1)
_DEFAULT_PERIOD = timedelta(365)
_MAX_OWNERS_NAMED = 3
_MIN_CHANGES_FOR_DRAFT = 2
"""How many changes somebody needs in a folder to be named for it in the draft."""

_WORK = """SELECT DISTINCT ?pr ?day ?file ?person {{
  {{ SELECT ?pr ?day {{ {scope} MINUS {{ ?pr kg:mechanical true }} }} }}
  ?pr kg:file ?file ; kg:author|kg:reviewedBy ?person .
  MINUS {{ ?person a kg:Bot }}
}}"""


@dataclass
class Owners(Answer):
    draft: str = ""
    """The text of a suggested CODEOWNERS file. It names only people who have a login."""


def find_owners(
    snapshot: Snapshot,
    path: Annotated[str, ABOUT_FOLDER] = "",
    *,
    repo: OneRepo = None,
    since: Day = None,
    until: Day = None,
    depth: Annotated[int, ABOUT_DEPTH] = 2,
    limit: Limit = None,
) -> Owners:
    """Say who owns each folder, and draft a CODEOWNERS file."""
    scope = _with_defaults(snapshot, Scope.of(snapshot, repo, since, until))
    top = path.removeprefix("./").strip("/").removesuffix(".")
    layout = snapshot.records.sources.layout_of(scope.repository)
    query = _WORK.format(scope=scope.pattern())
    rows = snapshot.select(query)
    work = _by_folder(rows, Renames(snapshot, scope.repository), top, depth)
    if layout:
        work = {folder: work[folder] for folder in ["", *layout.folders] if _is_listed(folder, top, depth)}
    if not top and not work:
        name = snapshot.label(scope.repository)
        raise NotFoundError(f"No change to {name} in this period lists its files. Only clones and some exports do.")
    if top not in work:
        raise NotFoundError(f"{snapshot.label(scope.repository)} has no folder {top} with changes in this period.")

    rule = (
        f"The folders of {scope.describe(snapshot)}. The owners are the fewest people who wrote or reviewed half of a "
        "folder's changes, and the absence factor is their number. Bots and sweeps are left out."
    )
    answer = Owners(["folder", "changes", "owners", "absence factor"], rule=rule, queries=[query])
    in_tree_order = sorted(work, key=lambda folder: folder.split("/"))
    counts = {folder: Counter(person for _, person in work[folder]) for folder in in_tree_order}
    for folder, people in counts.items():
        core = core_contributors(people)
        owners = accounts_cell(snapshot, core, at_most=_MAX_OWNERS_NAMED) if core else "nobody active"
        changes = len({change for change, _ in work[folder]})
        answer.cells.append([f"/{folder}/" if folder else "/", changes, owners, absence_factor(people.values())])
    if layout and layout.code_owners:
        active = {snapshot.label(row["person"]).lower() for row in rows}
        _add_codeowners_columns(answer, list(counts), layout, active)
    answer.add_logins("owners")
    answer.draft = "".join(_draft_lines(snapshot, scope, counts))
    set_basis(answer, {change for change, _ in work[top]}, snapshot)
    return answer.shortened(limit)


def _with_defaults(snapshot: Snapshot, scope: Scope) -> Scope:
    """The scope with its gaps filled: the store's only repository, and the year up to its latest change."""
    if not scope.repositories:
        repositories = repositories_in(snapshot)
        if len(repositories) != 1:
            raise UsageError("Owners are those of one repository. Name it with --repo.")
        scope = scope.within(repositories[0])
    if scope.since or scope.after:
        return scope
    [row] = snapshot.select(f"SELECT (MAX(?day) AS ?latest) {{ {scope.pattern()} FILTER(BOUND(?day)) }}")
    if "latest" not in row:
        return scope
    return scope._replace(since=date.fromisoformat(row["latest"]) - _DEFAULT_PERIOD)


def _by_folder(rows: list[dict[str, str]], renames: Renames, top: str, depth: int) -> dict[str, set[tuple[str, str]]]:
    """The pairs of a change and a person in each listed folder. A file counts where it is today."""
    work = defaultdict(set)
    for row in rows:
        names = renames.latest_name(row["file"], since=row.get("day", "")).split("/")[:-1]
        for size in range(len(names) + 1):
            folder = "/".join(names[:size])
            if _is_listed(folder, top, depth):
                work[folder].add((row["pr"], row["person"]))
    return work


def _is_listed(folder: str, top: str, depth: int) -> bool:
    """Whether a folder is `top`, or at most `depth` levels below it."""
    prefix = f"{top}/" if top else ""
    return folder == top or (folder.startswith(prefix) and folder.removeprefix(prefix).count("/") < depth)


def _add_codeowners_columns(answer: Owners, folders: list[str], layout: Layout, active: set[str]) -> None:
    """Add whom CODEOWNERS names for each folder, and which of those have done nothing in the period."""
    from pathspec import GitIgnoreSpec

    rules = [(GitIgnoreSpec.from_lines([rule.pattern]), rule.owners) for rule in layout.code_owners]
    answer.columns += ["in CODEOWNERS", "gone quiet"]
    unowned = 0
    for folder, cells in zip(folders, answer.cells, strict=True):
        any_file = f"{folder}/file".lstrip("/")
        # In CODEOWNERS the last rule that matches wins, and a name with a slash is a team.
        listed = next((owners for pattern, owners in reversed(rules) if pattern.match_file(any_file)), [])
        quiet = [login for login in listed if login.lower() not in active and "/" not in login]
        cells += [_logins_cell(listed) or "nobody", _logins_cell(quiet)]
        if not listed:
            unowned += 1
    answer.notes.append(
        f"CODEOWNERS names nobody for {unowned:,} of these folders. Whether a team is quiet is unknown."
    )
    answer.notes.append('Where reviews are unknown, an owner who only reviews looks quiet; "kg sync" fetches them.')


def _logins_cell(logins: list[str]) -> NameCell:
    return NameCell(" ".join(logins), " ".join(f"@{login}" for login in logins))


def _draft_lines(snapshot: Snapshot, scope: Scope, counts: dict[str, Counter[str]]) -> Iterator[str]:
    """The lines of a CODEOWNERS file. A folder with the same owners as the one above it needs none."""
    yield f"# A draft, from who wrote and reviewed the changes of {scope.describe(snapshot)}.\n"
    inherited: dict[str, set[str]] = {}
    for folder, people in counts.items():
        eligible = Counter(
            {who: count for who, count in people.items() if iris.is_address(who) and count >= _MIN_CHANGES_FOR_DRAFT}
        )
        owners = core_contributors(eligible)[:_MAX_OWNERS_NAMED]
        above = inherited.get(folder.rpartition("/")[0], set())
        inherited[folder] = set(owners) or above
        if owners and set(owners) != above:
            pattern = f"/{folder}/".replace(" ", r"\ ") if folder else "*"
            yield f"{pattern} {accounts_cell(snapshot, owners, ' ').marked}\n"
