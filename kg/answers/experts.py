"""Who knows an operator or a path."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Annotated

from extractors.operators.catalogue import Catalogue
from kg.answers.answer import Answer, day_cell
from kg.answers.basis import rest_on
from kg.answers.parameters import About, Day, Framework, Repo
from kg.answers.scope import Scope
from kg.answers.subject import Subject, operator_subject, path_subject, unknown_path
from kg.store.snapshot import Snapshot

SHOWN = 3

_QUERY = """SELECT DISTINCT ?pr ?day ?created ?role ?person ?sweeping {{
  {subject}
  {scope}
  OPTIONAL {{ ?pr kg:mechanical ?mechanical }}
  BIND(COALESCE(?mechanical, ?moved, false) AS ?sweeping)
  OPTIONAL {{
    {{ ?pr kg:author|kg:coAuthor ?person BIND("wrote" AS ?role) }}
    UNION {{ ?pr kg:reviewedBy ?person BIND("reviewed" AS ?role) }}
    FILTER NOT EXISTS {{ ?person a kg:Bot }}
  }}
}}"""


@dataclass
class _Work:
    """One person's pull requests."""

    wrote: set[str] = field(default_factory=set)
    reviewed: set[str] = field(default_factory=set)


def find_experts(
    snapshot: Snapshot,
    subject: Annotated[str, About("OPERATOR|PATH", "An operator, a file or a folder.")],
    *,
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
    framework: Framework = None,
    limit: Annotated[int | None, About("N", "How many people to list.", minimum=1)] = 10,
) -> Answer:
    """Say who knows an operator, a file or a folder, from writing and reviewing."""
    scope = Scope.of(snapshot, repo, since, until)
    topic, about = _subject(snapshot, subject, framework)
    query = _QUERY.format(subject=topic.pattern, scope=scope.pattern())
    rows = snapshot.select(query)
    days = {row["pr"]: row.get("day", "") for row in rows}
    work: dict[str, _Work] = defaultdict(_Work)
    sweeping = {row["pr"] for row in rows if row["sweeping"] == "true"}
    for row in rows:
        if row["pr"] in sweeping:
            continue
        if row.get("role") == "wrote":
            work[row["person"]].wrote.add(row["pr"])
        elif row.get("role") == "reviewed":
            work[row["person"]].reviewed.add(row["pr"])
    # A source that knows when a pull request was opened has seen GitHub's side of it.
    reviews_known = {row["pr"] for row in rows if row.get("role") == "reviewed" or "created" in row}
    all_reviews_known = len(reviews_known) == len(days) and any(did.reviewed for did in work.values())
    no_reviews = 0 if all_reviews_known else None

    latest_first = {
        person: sorted(did.wrote | did.reviewed, key=lambda pull: (days[pull], pull), reverse=True)
        for person, did in sorted(work.items())
    }
    rule = f"People by how many pull requests {about} they wrote or reviewed, then by the latest. Bots are left out."
    columns = ["person", "wrote", "reviewed", "last active", "latest pull requests"]
    answer = Answer(columns, rule=rule, queries=[query], notes=list(topic.notes))
    rest_on(answer, days, snapshot)
    if sweeping:
        answer.notes.append(
            f"{len(sweeping):,} of them only moved or reformatted it, or swept over it, and count for nobody."
        )
    for person, pulls in sorted(latest_first.items(), key=lambda each: (len(each[1]), days[each[1][0]]), reverse=True):
        wrote, reviewed = len(work[person].wrote), len(work[person].reviewed) or no_reviews
        shown = " ".join(snapshot.label(pull).rpartition("/")[2] for pull in pulls[:SHOWN])
        answer.cells.append([snapshot.label(person), wrote, reviewed, day_cell(days[pulls[0]]), shown])
    if unknown := len(days) - len(reviews_known):
        answer.notes.append(f"The reviews of {unknown:,} of them are unknown: git holds none.")
    return answer.shortened(limit, " people; --limit shows more")


def _subject(snapshot: Snapshot, text: str, framework: str | None) -> tuple[Subject, str]:
    """With the words for it. A word is an operator if it can be, and otherwise a path. `./conv` is always a path."""
    is_path = "/" in text or "." in text
    is_operator = not is_path and (text.startswith("op:") or Catalogue.of(snapshot.folder).get(text))
    if not is_operator and (path := path_subject(snapshot, text)):
        return path, f"on {path.name}"
    if is_path:
        raise unknown_path(snapshot, text)
    operator = operator_subject(snapshot, text, framework, "kg:operator|kg:touchesOperator")
    return operator, f"about {operator.name} (by title, or by a small change to its file)"
