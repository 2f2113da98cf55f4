"""Put the people who can answer first: those who are still there, and whom a login can reach."""

from collections.abc import Collection, Container, Iterable, Mapping, Sequence

from kg.answers.parts.answer import Answer
from kg.answers.parts.named_cells import account_cell
from kg.answers.parts.quiet import QUIET, STATUS_COLUMN, Attendance, is_active, meaning_of_quiet, status_of
from kg.rdf import iris
from kg.store.snapshot import Snapshot

_MAX_SHARE_OF_BEST = 0.9
"""A quiet person's score is at most this share of the best score among the others."""


def ranked_down(scores: Mapping[str, float], quiet: Container[str], weight: float) -> dict[str, float]:
    """The scores, the best first, with those of the quiet people multiplied by `weight`.

    They are lowered further if need be, since a founder's lead can outlast any fixed weight.
    """
    quiet = {who for who in scores if who in quiet}
    best_quiet = max((score for who, score in scores.items() if who in quiet), default=0)
    best_other = max((score for who, score in scores.items() if who not in quiet), default=0)
    if best_quiet and best_other:
        weight = min(weight, _MAX_SHARE_OF_BEST * best_other / best_quiet)
    lowered = {who: score * weight if who in quiet else score for who, score in scores.items()}
    return {who: lowered[who] for who in sorted(lowered, key=lambda who: (-lowered[who], who))}


def contenders(scores: Mapping[str, float], limit: int | None, attendances: Collection[Attendance]) -> list[str]:
    """Those who may be among `people_to_show` once the quiet are ranked down, which spares asking about the others.

    Nobody can pass `limit` people who have a better score and keep it.
    """
    best_first = sorted(scores, key=lambda who: (-scores[who], who))
    keeping_their_score = 0
    found = []
    for who in best_first:
        if keeping_their_score == limit:
            break
        found.append(who)
        if status_of(who, attendances) != QUIET:
            keeping_their_score += 1
    if reachable := best_with_login(best_first, attendances):
        found.append(reachable)
    return found


def best_with_login(ranking: Iterable[str], attendances: Collection[Attendance]) -> str | None:
    """The first person in a ranking who is active and has a login."""
    return next((who for who in ranking if iris.is_address(who) and is_active(who, attendances)), None)


def people_to_show(ranking: Sequence[str], limit: int | None, attendances: Collection[Attendance]) -> list[str]:
    """The first `limit` people. If none of them is active and has a login, the best one who is follows."""
    shown = list(ranking[:limit])
    reachable = best_with_login(ranking, attendances)
    if reachable and reachable not in shown:
        shown.append(reachable)
    return shown


def add_statuses(
    snapshot: Snapshot, answer: Answer, shown: list[str], limit: int | None, attendances: Collection[Attendance]
) -> None:
    """Append the column "status" to an answer whose rows are those of `people_to_show`, and explain it."""
    statuses = [status_of(who, attendances) for who in shown]
    answer.columns.append(STATUS_COLUMN)
    for cells, status in zip(answer.cells, statuses, strict=True):
        cells.append(status)
    if QUIET in statuses:
        answer.notes.append(meaning_of_quiet(snapshot, attendances))
    if any(statuses) and not best_with_login(shown, attendances):
        answer.notes.append("Nobody here is both active and known by a login.")
    if limit and len(shown) > limit:
        answer.left_out -= 1
        name = account_cell(snapshot, shown[-1]).marked
        answer.notes.append(f"{name} is added, as the best of those who are active and have a known login.")
