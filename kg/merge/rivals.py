"""Choose among commits that claim one number, as happens after histories were imported. They are never blended."""

from extractors.clean import title_key
from extractors.model import Record


def is_from_git(record: Record) -> bool:
    return len(record.facts) > 1 and record.facts[1].field == "rank"


def choose_commit(records: list[Record]) -> tuple[list[Record], list[Record]]:
    """The records to merge, and those of the commits that lose.

    The winner is the commit that another source names, or whose title another has. Failing that: one that GitHub
    made, then one on the first-parent line, then the earliest.
    """
    claims, others = [r for r in records if is_from_git(r)], [r for r in records if not is_from_git(r)]
    if len(claims) + bool(others) < 2 or not claims:
        return records, []
    commits = {_commit(record) for record in others} - {""}
    titles = {title_key(record.text("title")) for record in others} - {""}

    def doubt(record: Record) -> tuple[bool, bool, str]:
        return _commit(record) not in commits, title_key(record.text("title")) not in titles, record.text("rank")

    best = min(claims, key=doubt)
    # Where GitHub gives another commit and another title, the number is that of an imported project.
    winner = "" if commits and titles and all(doubt(best)[:2]) else _commit(best)
    return [*others, *(r for r in claims if _commit(r) == winner)], [r for r in claims if _commit(r) != winner]


def _commit(record: Record) -> str:
    return record.text("mergeCommit")[:7]
