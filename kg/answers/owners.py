"""Who owns each folder, by what they did there lately, beside whom the project's CODEOWNERS names."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated

from extractors.git.layout import Layout
from kg.answers.parts.answer import Answer
from kg.answers.parts.basis import rest_on
from kg.answers.parts.named_cells import NameCell, names_of
from kg.answers.parts.parameters import About, Day, Limit, Repo
from kg.answers.parts.renames import Renames
from kg.answers.parts.scope import Scope
from kg.answers.parts.statistics import absence_factor, core_of
from kg.errors import NotFoundError, UsageError
from kg.rdf import iris
from kg.store.snapshot import Snapshot

PATH = About("[PATH]", "Only this folder. By default, the whole repository.")
DEPTH = About("N", "How many levels of folders to list.", minimum=1)
ACTIVE = timedelta(365)
OWNERS = 3
ENOUGH = 2
"""Changes that somebody needs in a folder to stand in the draft."""

_WORK = """SELECT DISTINCT ?pr ?day ?file ?person {{
  {{ SELECT ?pr ?day {{ {scope} MINUS {{ ?pr kg:mechanical true }} }} }}
  ?pr kg:file ?file ; kg:author|kg:reviewedBy ?person .
  MINUS {{ ?person a kg:Bot }}
}}"""


@dataclass
class Owners(Answer):
    draft: str = ""
    """Of a CODEOWNERS file. It holds only logins."""


def find_owners(
    snapshot: Snapshot,
    path: Annotated[str, PATH] = "",
    *,
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
    depth: Annotated[int, DEPTH] = 2,
    limit: Limit = None,
) -> Owners:
    """Say who owns each folder, and draft a CODEOWNERS file."""
    scope = _period(snapshot, Scope.of(snapshot, repo, since, until))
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
    counts = {folder: Counter(person for _, person in pairs) for folder, pairs in sorted(work.items(), key=_as_a_tree)}
    for folder, people in counts.items():
        core = core_of(people)
        more = f" and {len(core) - OWNERS} more" if len(core) > OWNERS else ""
        owners = names_of(snapshot, core[:OWNERS], ending=more) if core else "nobody active"
        changes = len({change for change, _ in work[folder]})
        answer.cells.append([f"/{folder}/" if folder else "/", changes, owners, absence_factor(people.values())])
    if layout and layout.code_owners:
        _compare(answer, list(counts), layout, active={snapshot.label(row["person"]).lower() for row in rows})
    answer.add_logins("owners")
    answer.draft = "".join(_draft(snapshot, scope, counts))
    rest_on(answer, {change for change, _ in work[top]}, snapshot)
    return answer.shortened(limit)


def _period(snapshot: Snapshot, scope: Scope) -> Scope:
    """One repository, and by default the year up to its latest change."""
    if not scope.repository:
        homes = snapshot.select("SELECT DISTINCT ?home { ?pr kg:repository ?home }")
        if len(homes) != 1:
            raise UsageError("Owners are those of one repository. Name it with --repo.")
        scope = scope._replace(repository=homes[0]["home"])
    if scope.since or scope.after:
        return scope
    [row] = snapshot.select(f"SELECT (MAX(?day) AS ?latest) {{ {scope.pattern()} FILTER(BOUND(?day)) }}")
    return scope._replace(since=date.fromisoformat(row["latest"]) - ACTIVE) if "latest" in row else scope


def _by_folder(rows: list[dict[str, str]], renames: Renames, top: str, depth: int) -> dict[str, set[tuple[str, str]]]:
    """Each change with each of its people, under the folders that its files are in today."""
    work = defaultdict(set)
    for row in rows:
        names = renames.latest_name(row["file"], since=row.get("day", "")).split("/")[:-1]
        for size in range(len(names) + 1):
            if _is_listed(folder := "/".join(names[:size]), top, depth):
                work[folder].add((row["pr"], row["person"]))
    return work


def _is_listed(folder: str, top: str, depth: int) -> bool:
    prefix = f"{top}/" if top else ""
    return folder == top or (folder.startswith(prefix) and folder.removeprefix(prefix).count("/") < depth)


def _as_a_tree(entry: tuple[str, object]) -> list[str]:
    return entry[0].split("/")


def _compare(answer: Owners, folders: list[str], layout: Layout, active: set[str]) -> None:
    """Add whom CODEOWNERS names for each folder, and which of those have done nothing in the period."""
    from pathspec import GitIgnoreSpec

    rules = [(GitIgnoreSpec.from_lines([rule.pattern]), rule.owners) for rule in layout.code_owners]
    answer.columns += ["in CODEOWNERS", "gone quiet"]
    without = 0
    for folder, cells in zip(folders, answer.cells, strict=True):
        any_file = f"{folder}/file".lstrip("/")
        listed = next((owners for pattern, owners in reversed(rules) if pattern.match_file(any_file)), [])
        quiet = [login for login in listed if login.lower() not in active and "/" not in login]
        cells += [_logins(listed) or "nobody", _logins(quiet)]
        without += not listed
    answer.notes.append(
        f"CODEOWNERS names nobody for {without:,} of these folders. Whether a team is quiet is unknown."
    )
    answer.notes.append('Where reviews are unknown, an owner who only reviews looks quiet; "kg sync" fetches them.')


def _logins(logins: list[str]) -> NameCell:
    return NameCell(" ".join(logins), " ".join(f"@{login}" for login in logins))


def _draft(snapshot: Snapshot, scope: Scope, counts: dict[str, Counter[str]]) -> Iterator[str]:
    """A folder with the same owners as the one above it needs no line."""
    yield f"# A draft, from who wrote and reviewed the changes of {scope.describe(snapshot)}.\n"
    inherited: dict[str, set[str]] = {}
    for folder, people in counts.items():
        able = Counter({who: count for who, count in people.items() if iris.is_address(who) and count >= ENOUGH})
        owners = core_of(able)[:OWNERS]
        above = inherited.get(folder.rpartition("/")[0], set())
        inherited[folder] = set(owners) or above
        if owners and set(owners) != above:
            pattern = f"/{folder}/".replace(" ", r"\ ") if folder else "*"
            yield f"{pattern} {names_of(snapshot, owners, ' ').marked}\n"
