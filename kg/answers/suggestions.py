"""Suggest reviewers for one change, each with a reason."""

from collections import Counter
from math import inf, log1p, nextafter

from kg.answers.answer import Answer
from kg.answers.basis import caveats
from kg.answers.changes import bots_in, day_of, end_of, fetch_changes, repositories_in, start_of
from kg.answers.likeness import PathTerm, Term, Terms, rarity, terms_of
from kg.answers.ranking import MEMORY, Change, History
from kg.answers.renames import NEVER, Renames
from kg.answers.scope import Scope
from kg.errors import UsageError
from kg.query.cells import Cell
from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot


def for_pull_request(snapshot: Snapshot, pull: str, scope: Scope) -> Answer:
    """An open one as of now. Any other as of its opening, or else of the day of its merge."""
    wanted = "kg:file kg:author kg:title kg:repository kg:createdAt kg:createdOn kg:mergedOn kg:state"
    rows = snapshot.select(f"SELECT ?p ?o {{ VALUES ?p {{ {wanted} }} <{pull}> ?p ?o }}")
    said = {row["p"].partition("#")[2]: row["o"] for row in rows}
    files = tuple(sorted(row["o"] for row in rows if row["p"].endswith("#file")))
    scope = scope._replace(repository=scope.repository or said.get("repository") or _home_of(snapshot, files))
    start = said.get("createdAt") or said.get("createdOn") or said.get("mergedOn", "")
    if said.get("state") == "open":  # Whoever was around when it was opened may have left.
        start = ""
    paths = Renames(snapshot, scope.repository).with_former_names(files, before=start or NEVER)
    answer = _suggest(snapshot, scope, said.get("author", ""), terms_of(said.get("title", ""), paths), start, pull)
    if start:
        event = "opened" if "createdOn" in said else "merged"
        answer.notes.append(f"Only what was known before it was {event}, on {start[:10]}, counts.")
    if not files:
        answer.notes.append("Its files are not known, so only its title, its author and recent activity count.")
    return answer


def for_files(snapshot: Snapshot, files: list[str], author: str, scope: Scope) -> Answer:
    """As of the last thing that happened in the repository."""
    paths = tuple(sorted({file.removeprefix("./") for file in files}))
    scope = scope._replace(repository=scope.repository or _home_of(snapshot, paths))
    return _suggest(snapshot, scope, author, terms_of("", Renames(snapshot, scope.repository).with_former_names(paths)))


def _suggest(snapshot: Snapshot, scope: Scope, author: str, terms: Terms, start: str = "", pull: str = "") -> Answer:
    changes, queries = fetch_changes(snapshot, scope, latest=MEMORY, before=start, leave_out=pull)
    last = max((when for change in changes for when in (change.known, *change.reviews.values())), default=0)
    now = start_of(start) if start else nextafter(last, inf)
    if scope.until:
        now = min(now, nextafter(end_of(scope.until.isoformat()), inf))
    changes = [change.as_of(now) for change in changes if change.known < now]
    verb, notes = "reviewed", []
    if sum(bool(change.reviews) for change in changes) < max(1, len(changes) // 100):
        verb, nobody = "wrote", {"", *bots_in(snapshot)}
        changes = [
            change._replace(author="", reviews={change.author: change.known})
            for change in changes
            if change.author not in nobody
        ]
        notes.append("Next to none of these pull requests has a review, so these are authors, not reviewers.")

    having = Counter(term for change in changes for term in change.terms.keys() & terms.keys())
    rarities = {term: float(rarity(count, len(changes))) for term, count in having.items()}
    rows: list[list[Cell]] = []
    for who, score in History(changes).rank(author, terms, now).items():
        reviewed = [change for change in changes if who in change.reviews]
        written = [change for change in changes if change.author == who]
        reasons = [f"{verb} " + (_closest(reviewed, rarities) or f"{len(reviewed):,} in all")]
        if author and (count := sum(change.author == author for change in reviewed)):
            reasons.append(f"{count:,} by {snapshot.label(author)}")
        if closest := _closest(written, rarities):
            reasons.append(f"wrote {closest}")
        active = max([change.reviews[who] for change in reviewed] + [change.known for change in written])
        rows.append([snapshot.label(who), round(score, 3), day_of(active), ", ".join(reasons)])
    grounds = (
        "reviewed and wrote similar ones, reviewed the same author" if verb == "reviewed" else "wrote similar ones"
    )
    rule = (
        f"People by the recent pull requests of {snapshot.label(scope.repository)}: who {grounds}, and who is active. "
        "Similar ones share rare files, folders and words. The author and bots are left out."
    )
    basis = sum(bool(change.reviews) for change in changes)
    commits = sum(bool(change.reviews) and not change.number for change in changes)
    notes += caveats(snapshot, [scope.repository])
    return Answer(["person", "score", "last active", "reason"], rows, rule, basis, queries, notes, commits)


def _closest(changes: list[Change], rarities: dict[Term, float]) -> str:
    """What these changes most tellingly share with ours, such as "3 in src/io". A path says more than a word."""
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


def _home_of(snapshot: Snapshot, files: tuple[str, ...]) -> str:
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
