"""Suggest reviewers for one change, each with a reason."""

from collections import Counter
from math import inf, log1p, nextafter
from pathlib import PurePosixPath
from typing import NamedTuple

from kg.answers.parts.answer import Answer
from kg.answers.parts.basis import coverage_warnings
from kg.answers.parts.last_seen import last_day_of
from kg.answers.parts.named_cells import account_cell
from kg.answers.parts.quiet import rhythm_of
from kg.answers.parts.renames import END_OF_TIME, Renames
from kg.answers.parts.scope import Scope, repositories_in
from kg.answers.parts.whom_to_ask import add_statuses, people_to_show
from kg.answers.reviewers.combined_ranking import (
    PastAttendance,
    ReviewWanted,
    rank_people,
    review_weight,
    written_by_people,
)
from kg.answers.reviewers.known_paths import known_paths
from kg.answers.reviewers.past_changes import day_of, end_of, fetch_changes, start_of
from kg.answers.reviewers.ranking import REMEMBERED_PULLS, PastChange, ReviewHistory
from kg.answers.reviewers.ranking_by_authorship import AuthorHistory
from kg.answers.reviewers.similarity import PathTerm, Term, rarity, sample_of, terms_of
from kg.errors import UsageError
from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot


class _ChangeToReview(NamedTuple):
    """The change that needs a reviewer."""

    author: str
    title: str
    files: tuple[str, ...]
    start: str = ""
    """A day or an instant. Only what was known before it counts. Empty for now."""
    iri: str = ""
    neighbours: tuple[str, ...] = ()
    """Other files whose authors count, such as those beside a new file."""


def for_pull_request(snapshot: Snapshot, pull: str, author: str, scope: Scope, limit: int | None) -> Answer:
    """Suggest reviewers for a pull request in the store.

    An open one is ranked as of now. Any other is ranked as of its opening, or else of its merge.
    """
    properties = "kg:file kg:title kg:repository kg:createdAt kg:createdOn kg:mergedAt kg:mergedOn kg:state"
    rows = snapshot.select(f"SELECT ?p ?o {{ VALUES ?p {{ {properties} }} <{pull}> ?p ?o }}")
    facts = {row["p"].partition("#")[2]: row["o"] for row in rows}
    files = tuple(sorted(row["o"] for row in rows if row["p"].endswith("#file")))
    if not scope.repositories:
        scope = scope.within(facts.get("repository") or _repository_of(snapshot, files))
    start = facts.get("createdAt") or facts.get("createdOn") or facts.get("mergedAt") or facts.get("mergedOn", "")
    if facts.get("state") == "open":  # Whoever was around when it was opened may have left.
        start = ""
    change = _ChangeToReview(author, facts.get("title", ""), files, start, pull)
    answer = _suggest(snapshot, scope, change, limit)
    if start:
        event = "opened" if "createdOn" in facts else "merged"
        answer.notes.append(f"Only what was known before it was {event}, on {start[:10]}, counts.")
    if not files:
        answer.notes.append("Its files are not known, so only its title, its author and recent activity count.")
    return answer


def for_files(
    snapshot: Snapshot, files: list[str], author: str, scope: Scope, limit: int | None, *, from_diff: bool
) -> Answer:
    """Suggest reviewers for a change to these files, as of the last thing that happened in the repository."""
    paths = tuple(sorted({file.removeprefix("./").strip("/") for file in files}))
    if {"", "."} & set(paths):
        raise UsageError('Name files or folders inside the repository. For all of it, see "kg owners".')
    if not scope.repositories:
        scope = scope.within(_repository_of(snapshot, paths))
    known = known_paths(snapshot, scope.repository, paths, from_diff=from_diff)
    answer = _suggest(snapshot, scope, _ChangeToReview(author, "", known.paths, neighbours=known.neighbours), limit)
    answer.notes[:0] = known.notes
    return answer


def _suggest(snapshot: Snapshot, scope: Scope, wanted: _ChangeToReview, limit: int | None) -> Answer:
    """Rank people by their reviews, and by what they wrote as far as reviews are unknown."""
    files = Renames(snapshot, scope.repository).with_former_names(wanted.files, before=wanted.start or END_OF_TIME)
    terms = terms_of(wanted.title, files)
    changes, queries = fetch_changes(
        snapshot, scope, latest=REMEMBERED_PULLS, before=wanted.start, leave_out=wanted.iri
    )
    last = max((when for change in changes for when in (change.known, *change.reviews.values())), default=0)
    now = start_of(wanted.start) if wanted.start else nextafter(last, inf)
    if scope.until:
        now = min(now, nextafter(end_of(scope.until.isoformat()), inf))
    changes = [change.as_of(now) for change in changes if change.known < now]
    reviews = ReviewHistory(changes)
    weight = review_weight(reviews, now)
    written = []
    if weight < 1:
        changes += _older_changes(snapshot, scope, wanted._replace(files=files), changes)
        written = written_by_people(changes, snapshot.bots)
    if weight == 0:
        changes = written

    rhythm = rhythm_of(snapshot, scope.repository)
    if wanted.start and day_of(start_of(wanted.start)) <= last_day_of(scope):
        attendance = PastAttendance(rhythm, changes).before(now)
    else:
        attendance = rhythm.attendance(last_day_of(scope))
    request = ReviewWanted(wanted.author, files, terms, now)
    ranking = rank_people(reviews, AuthorHistory(written), request, attendance.quiet)
    shown = people_to_show(list(ranking), limit, [attendance])

    answer = Answer(["person", "score", "last active", "reason"], queries=queries)
    changes_by_term = Counter(term for change in changes for term in change.terms.keys() & terms.keys())
    rarities = {term: float(rarity(count, len(changes))) for term, count in changes_by_term.items()}
    for file in files:
        rarities.pop(PurePosixPath(file).suffix.removeprefix(".").lower(), None)  # An ending such as "md" is no reason.
    for who in shown:
        theirs = [change for change in changes if who in change.reviews or change.author == who]
        active = day_of(max(change.reviews.get(who, change.known) for change in theirs))
        reason = _reason(snapshot, who, theirs, wanted.author, rarities)
        answer.cells.append([account_cell(snapshot, who), round(ranking[who], 3), active, reason])
    _explain(answer, snapshot.label(scope.repository), weight, changes)
    answer.note_limit(limit, len(ranking), " people; --limit shows more")
    answer.add_logins("person")
    add_statuses(snapshot, answer, shown, limit, [attendance])
    answer.notes += coverage_warnings(snapshot, [scope.repository])
    return answer


def _older_changes(
    snapshot: Snapshot, scope: Scope, wanted: _ChangeToReview, recent: list[PastChange]
) -> list[PastChange]:
    """The changes to the same files before the `recent` ones. A file's main authors may have written it long ago."""
    touching = sample_of(wanted.files) + sample_of(wanted.neighbours)
    if not touching or not recent:
        return []
    older, _ = fetch_changes(snapshot, scope, before=wanted.start, leave_out=wanted.iri, touching=touching)
    horizon = min(change.known for change in recent)
    return [change._replace(reviews={}) for change in older if change.known < horizon]


def _explain(answer: Answer, repository: str, weight: float, changes: list[PastChange]) -> None:
    """Give the answer its rule and its basis. `weight` is how much of the scores comes from reviews."""
    reviewed = [change for change in changes if change.reviews]
    grounds = "reviewed and wrote similar ones, reviewed the same author"
    basis = changes
    if weight == 1:
        basis = reviewed
    elif weight > 0:
        answer.notes.append(
            f"Reviewers are known for only {len(reviewed):,} of them, so {1 - weight:.0%} of each score is for writing "
            'these files and similar ones. "kg sync" fetches the other reviews.'
        )
    else:
        grounds = "wrote these files and similar ones"
        answer.notes.append("Next to none of these pull requests has a review, so these are authors, not reviewers.")
    answer.rule = (
        f"People by the recent pull requests of {repository}. It counts who {grounds}, and who is active. "
        "Similar ones share rare files, folders and words. The author and bots are left out."
    )
    answer.basis = len(basis)
    answer.commits = sum(not change.number for change in basis)


def _reason(snapshot: Snapshot, who: str, theirs: list[PastChange], author: str, rarities: dict[Term, float]) -> str:
    """Why somebody is suggested, such as "reviewed 2 in io, 2 by ada, wrote 1 in io"."""
    reviewed = [change for change in theirs if who in change.reviews]
    written = [change for change in theirs if change.author == who]
    reasons = []
    if reviewed:
        reasons.append("reviewed " + (_shared_term(reviewed, rarities) or f"{len(reviewed):,} in all"))
    if author and (count := sum(change.author == author for change in reviewed)):
        reasons.append(f"{count:,} by {snapshot.label(author)}")
    if shared := _shared_term(written, rarities):
        reasons.append(f"wrote {shared}")
    return ", ".join(reasons) or f"wrote {len(written):,} in all"


def _shared_term(changes: list[PastChange], rarities: dict[Term, float]) -> str:
    """Words for the most telling term that these changes share with the new one, such as "3 in src/io".

    A path says more than a word.
    """
    counts = Counter(term for change in changes for term in change.terms.keys() & rarities.keys())

    def weight(term: Term) -> float:
        return rarities[term] ** 2 * log1p(counts[term])

    if paths := [term for term in counts if isinstance(term, PathTerm)]:
        best = max(paths, key=lambda term: (weight(term), term))
        return f"{counts[best]:,} in {best.path}"
    if counts:
        word = max(counts, key=lambda term: (weight(term), term))
        return f'{counts[word]:,} with "{word}"'
    return ""


def _repository_of(snapshot: Snapshot, files: tuple[str, ...]) -> str:
    """The one repository that knows most of the files, or the only one that there is."""
    listed = " ".join(map(literal, files[:200]))
    rows = snapshot.select(
        f"SELECT DISTINCT ?file ?in {{ VALUES ?file {{ {listed} }} ?pr kg:file ?file ; kg:repository ?in }}"
    )
    known = Counter(row["in"] for row in rows) or Counter(repositories_in(snapshot))
    best = [repository for repository, count in known.items() if count == max(known.values())]
    if len(best) != 1:
        raise UsageError("The files do not show which repository is meant. Name it with --repo.")
    return best[0]
