"""Put together the answer of `kg suspects`."""

from extractors.model.addresses import match_thing, repository_at, repository_url_of
from extractors.operators.catalogue import Catalogue
from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.named_cells import NameCell, label_cell
from kg.answers.parts.quiet import STATUS_COLUMN
from kg.answers.suspects.candidates import ChangeRange, range_in_clone, range_in_store
from kg.answers.suspects.clues import Clues, read_clues
from kg.answers.suspects.contacts import Contacts
from kg.answers.suspects.ends import Ends, find_ends
from kg.answers.suspects.matches import Match, match_all
from kg.answers.suspects.named_code import find_leads
from kg.answers.suspects.ranking import Ranking
from kg.answers.suspects.reasons import reason_for
from kg.store.snapshot import Snapshot

_COLUMNS = ["change", "day", "title", "reason", "ask", "role", STATUS_COLUMN]
_RULE = (
    "These are guesses, the likeliest first. Of the changes that {bad} has and {good} lacks, those rank high that "
    "edit the code which the report names or a helper that it uses, share rare words with it, are large, or came late."
)


def list_suspects(snapshot: Snapshot, report: str, good: str, bad: str, repo: str | None, limit: int | None) -> Answer:
    ends = find_ends(snapshot, good, bad, repo)
    clues = read_clues(report, Catalogue.of(snapshot.folder))
    changes, matches = match_range(snapshot, ends, clues)
    answer = Answer(list(_COLUMNS), rule=_RULE.format(good=ends.good.name, bad=ends.bad.name), queries=changes.queries)
    answer.basis = len(matches)
    answer.commits = sum(not _is_pull_request(snapshot, match.candidate.iri) for match in matches)
    answer.notes = [*clues.notes, *changes.notes]
    if matches and not any(match.shares_anything for match in matches):
        answer.notes.append("No change shares anything with the report, so only size and order count.")
    answer.note_limit(limit, len(matches))
    ranking = Ranking(matches)
    contacts = Contacts(snapshot, ends.project.repository, changes.until)
    for suspect in ranking.suspects()[:limit]:
        change = suspect.match.candidate
        about = [_change_cell(snapshot, change.iri), day_cell(change.day), change.title]
        answer.cells.append([*about, reason_for(suspect, clues, ranking.rarity), *contacts.contact_for(change)])
    answer.add_logins("ask")
    if contacts.has_met_quiet_people:
        answer.notes.append(contacts.note_on_quiet())
    return answer


def match_range(snapshot: Snapshot, ends: Ends, clues: Clues) -> tuple[ChangeRange, list[Match]]:
    clone = ends.project.clone
    if not clone:
        changes = range_in_store(snapshot, ends)
        return changes, match_all(changes.candidates, clues, [])
    changes = range_in_clone(snapshot, ends, clone)
    return changes, match_all(changes.candidates, clues, find_leads(clone, ends.bad.commit, clues))


def _is_pull_request(snapshot: Snapshot, iri: str) -> bool:
    if thing := match_thing(iri):
        return thing.page != "commit"
    return ":" in iri and snapshot.kind(iri) == "PullRequest"


def _change_cell(snapshot: Snapshot, iri: str) -> NameCell:
    """A change that the store has not read yet has the same form of name, and no link."""
    if ":" in iri and snapshot.kind(iri):
        return label_cell(snapshot, iri)
    thing = match_thing(iri)
    if not thing:
        return NameCell(iri[:10])
    repository = repository_at(repository_url_of(iri))
    name = snapshot.label(repository.url)
    if thing.page == "commit":
        return NameCell(f"{name}@{thing.key[:10]}")
    return NameCell(repository._replace(name=name).pull_label(thing.key))
