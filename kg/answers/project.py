"""`kg project`: what kg has learned of a project's code and tags, and what it could not read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter
from typing import Annotated

from extractors.code.map.summary import MappedPart, MapSummary
from extractors.corrections import corrections_file, corrections_files
from extractors.errors import KgError
from extractors.git.coverage import Diffs
from extractors.git.releases.tags import TagFamily, TagRole
from extractors.model.addresses import repository_at
from kg.answers.parts.answer import Answer, Detail, Row
from kg.answers.parts.named_cells import NameCell, links_in
from kg.answers.parts.parameters import About, Limit
from kg.errors import UsageError
from kg.query.cells import Cell
from kg.query.lookup import find_thing
from kg.store.snapshot import Snapshot, layout_of
from kg.words import counted

_ABOUT_REPOSITORY = About("[OWNER/NAME]", "A repository. It may be left out if the store has only one clone.")
_COLUMNS = ["part", "name", "operators", "registry", "entries", "place", "note"]
_NOT_READ = "not read"
_TAGS = "tags"
_MOST_OTHER_FAMILIES = 5
_LONGEST_PATH = 42
_PART_BY_ROLE = {"definition": "definitions", "kernel": "back end", "importer": "importer"}
_RELEASES = """SELECT ?version {{ ?release kg:releaseOf <{repository}> ; kg:version ?version ; kg:releasedAt ?at }}
ORDER BY ?at ?version"""
_WHY_NO_MAP = {
    Diffs.DECLINED: 'its diffs were not read. "kg ingest --diffs" reads them',
    Diffs.ABSENT: 'the clone lacks its files\' content. "kg clone" fetches it',
    Diffs.NO_OPERATORS: "no operators were found in it. If it has some, list it in projects.txt, and ingest it again",
    Diffs.READ: "an older kg read it. Ingest it again",
}


@dataclass
class ProjectAnswer(Answer):
    brief_notes: dict[tuple[str, str], str] = field(default_factory=dict)
    """A few words in place of the column "note", by part and name."""

    def for_reading(self) -> Answer:
        """A narrow copy with one row for each part, and only its largest registry."""
        readable = replace(self, columns=["part", "operators", "found"], cells=[])
        for (part, name), group in groupby(self, key=itemgetter("part", "name")):
            rows = list(group)
            title = f"{part} {name}".rstrip()
            if part == _NOT_READ:
                readable.cells += [[title, "", _at_place(f"{row['note']}, in ", row)] for row in rows]
            elif part == _TAGS:
                readable.cells += [[title, "", f"{_count_of_tags(row)}, {row['note']}"] for row in rows]
            else:
                found = _describe_registry(rows[0], self.brief_notes[str(part), str(name)])
                readable.cells.append([title, rows[0]["operators"], found])
        return readable

    @property
    def explanation(self) -> list[str]:
        """It rests on a tree, and on no pull requests."""
        return [self.rule, *self.notes]


def _describe_registry(row: Row, note: str) -> Cell:
    if not row["registry"]:
        return note
    ending = f"; {note}" if note else ""
    return _at_place(f"{row['entries']} in ", row, f" ({row['registry']}){ending}")


def _count_of_tags(row: Row) -> str:
    count = counted(int(str(row["entries"])), "tag")
    return f"{count} of {row['place']}/" if row["place"] else count


def _at_place(before: str, row: Row, after: str = "") -> NameCell:
    """Words around a row's place, which keeps the link that a page has given it."""
    place = "several folders" if row["place"] == "." else _shortened_path(str(row["place"]))
    return NameCell(before + place + after, links=[link._replace(text=place) for link in links_in(row["place"])])


def _shortened_path(path: str) -> str:
    """A long path without its middle folders, since one such path would widen the whole table."""
    first, *rest = path.split("/")
    while len(path) > _LONGEST_PATH and len(rest) > 1:
        rest = rest[1:]
        path = "/".join([first, "…", *rest])
    return path


def map_summary_of(snapshot: Snapshot, repository: str) -> MapSummary | None:
    layout = layout_of(snapshot, repository)
    return layout.project_map if layout else None


def describe_project(
    snapshot: Snapshot, repo: Annotated[str | None, _ABOUT_REPOSITORY] = None, *, limit: Limit = None
) -> Answer:
    """Show a project's registries, back ends, importers and release tags, and the code that was not read."""
    diffs = {coverage.repository: coverage.diffs for coverage in snapshot.coverages}
    repository = find_thing(snapshot, repo, "Repository") if repo else _only_clone(snapshot, list(diffs))
    name = snapshot.label(repository) if repository else "the clone"
    if repository not in diffs:
        raise KgError(f'The store has no clone of {name}, so its code is unknown. Try "kg clone {name}".')
    layout = layout_of(snapshot, repository)
    summary = layout.project_map if layout else None

    rule = (
        f"The parts and tags of {name}, as inferred from its structure. A part has registries: places where many "
        "operators' names stand in the same syntactic position. A table shows the largest, and --format tsv the others."
    )
    answer = ProjectAnswer(list(_COLUMNS), rule=rule)
    if summary:
        answer.cells += _rows_of_map(summary)
        answer.brief_notes = {(_PART_BY_ROLE[part.role], part.name): _brief_note(part) for part in summary.parts}
    else:
        answer.notes.append(f"The store has no map of its code: {_WHY_NO_MAP[diffs[repository]]}.")
    answer.cells += _rows_of_tags(layout.tags if layout else [])
    if repository:
        answer.queries.append(_RELEASES.format(repository=repository))
        answer.notes.append(_describe_releases([row["version"] for row in snapshot.select(answer.queries[0])]))
    answer.notes.append(_how_to_correct(repository, name))
    answer.notes += _notes_on_stray_corrections(snapshot, [each for each in diffs if each])
    answer.notes += _notes_on_doubts(summary.parts if summary else [])
    return answer.shortened(limit)


def _brief_note(part: MappedPart) -> str:
    notes = [part.hardware] if part.hardware else []
    if part.refuses:
        notes.append(f"stubs refuse {len(part.refuses):,}")
    if part.doubt:
        notes.append("gaps unknown")
    return ", ".join(notes)


def _notes_on_doubts(parts: Iterable[MappedPart]) -> Iterator[str]:
    """One note for each reason why it is unknown what a part lacks. Dozens of back ends may share a reason."""
    names = defaultdict(list)
    for part in parts:
        if part.doubt:
            names[part.doubt].append(part.name or _PART_BY_ROLE[part.role])
    for doubt, doubted in names.items():
        yield Detail(f"For {', '.join(sorted(doubted))}, it is unknown what the part lacks: {doubt}.")


def _notes_on_stray_corrections(snapshot: Snapshot, clones: list[str]) -> Iterator[str]:
    """A file may be written before its clone is read, so one that matches none is no error."""
    expected = {corrections_file(repository_at(clone).name).lower() for clone in clones}
    for path in corrections_files(snapshot.folder):
        file = path.relative_to(snapshot.folder).as_posix()
        if file.lower() not in expected:
            yield f"{file} corrects nothing: no clone in the store has that name."


def _only_clone(snapshot: Snapshot, repositories: list[str]) -> str:
    if not repositories:
        raise KgError('The store has no clone. "kg clone OWNER/NAME" reads a project\'s code.')
    if len(repositories) > 1:
        names = sorted(snapshot.label(repository) for repository in repositories if repository)
        raise UsageError(f"Name one of the repositories: {', '.join(names)}.")
    return repositories[0]


def _rows_of_map(summary: MapSummary) -> Iterator[list[Cell]]:
    for part in sorted(summary.parts, key=lambda part: (list(_PART_BY_ROLE).index(part.role), part.name)):
        yield from _rows_of(part)
    for unread in summary.unread:
        yield [_NOT_READ, "", None, "", None, unread.place, f"{counted(unread.files, 'file')}, {unread.why}"]


def _rows_of_tags(families: list[TagFamily]) -> Iterator[list[Cell]]:
    """A row for each family of tags, releases first. Of those that are no versions, the small ones share a row."""
    families = sorted(families, key=lambda family: (list(TagRole).index(family.role), -family.count, family.pattern))
    stray = [family for family in families if family.role is TagRole.NOT_PLAIN][_MOST_OTHER_FAMILIES:]
    for family in families:
        if family not in stray:
            span = family.first if family.count == 1 else f"{family.first} to {family.last}"
            yield [_TAGS, family.pattern, None, "", family.count, family.package, f"{span}: {family.role}"]
    if stray:
        yield [_TAGS, "others", None, "", sum(family.count for family in stray), "", TagRole.NOT_PLAIN.value]


def _rows_of(part: MappedPart) -> Iterator[list[Cell]]:
    """A row for each of a part's registries, or one row if it has none. The first has the notes."""
    notes = []
    if part.hardware:
        notes.append(f"its hardware is {part.hardware}")
    if part.refuses:
        notes.append(f"stubs refuse {len(part.refuses):,}")
    if part.doubt:
        notes.append(f"what it lacks is unknown: {part.doubt}")
    kind = _PART_BY_ROLE[part.role]
    if not part.registries:
        yield [kind, part.name, part.operators, "", None, "", "; ".join(notes)]
    for number, registry in enumerate(part.registries):
        note = "; ".join(notes) if number == 0 else ""
        yield [kind, part.name, part.operators, registry.shape, registry.operators, registry.place, note]


def _describe_releases(versions: list[str]) -> str:
    if not versions:
        return "None of its tags was taken for a release."
    if len(versions) == 1:
        return f"Its only release is {versions[0]}."
    return f"It has {len(versions):,} releases, from {versions[0]} to {versions[-1]}."


def _how_to_correct(repository: str, name: str) -> str:
    if not repository:
        return "To correct this, first ingest the clone with --repo OWNER/NAME."
    file = corrections_file(name if "/" in name else repository_at(repository).name)
    return f"To correct a name, a back end's folders or a family of tags, write {file} in the store, and read it again."
