"""Who is who, and the joins that the signs suggest but do not settle."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from extractors.model.addresses import repository_at
from extractors.model.people import is_common, is_placeholder, name_key
from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import rest_on
from kg.answers.parts.named_cells import name_of
from kg.answers.parts.parameters import Day, Limit, Repo
from kg.answers.parts.scope import Scope
from kg.merge.people.links import RULES, AliasKind, IdentityLink, LinkKind
from kg.merge.people.overrules import PEOPLE_FILE, aliases_meant
from kg.rdf import iris
from kg.store.index import who_is_who
from kg.store.people_file import read_overrules
from kg.store.snapshot import Snapshot
from kg.words import Verbatim

_WORK = """SELECT ?person ?role ?pr ?day {{
  {{ SELECT ?pr ?person ?role {{ VALUES ?role {{ kg:author kg:coAuthor kg:reviewedBy }} ?pr ?role ?person }} }}
  {scope}
  MINUS {{ ?person a kg:Bot }}
}}"""


def list_people(
    snapshot: Snapshot,
    *,
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
    limit: Limit = None,
) -> Answer:
    """List who is who, and suggest joins for people.txt."""
    scope = Scope.of(snapshot, repo, since, until)
    query = _WORK.format(scope=scope.pattern())
    rows = snapshot.select(query)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    last: dict[str, str] = defaultdict(str)
    for row in rows:
        counts[row["person"]][row["role"].removeprefix(iris.KG)] += 1
        last[row["person"]] = max(last[row["person"]], row.get("day", ""))
    all_links = [link for found in who_is_who.load_links(snapshot.records.db).values() for link in found]
    names = _names(snapshot, all_links)
    no_reviews = None if snapshot.has(f"?pr kg:author [] . {scope.pattern()} MINUS {{ ?pr kg:reviewsKnown [] }}") else 0

    rule = "People by the changes that they wrote, with the names that they sign with. Bots are left out."
    answer = Answer(["person", "names", "wrote", "co-wrote", "reviewed", "last active"], rule=rule, queries=[query])
    for person in sorted(counts, key=lambda who: (-counts[who]["author"], -counts[who].total(), who)):
        did, name = counts[person], name_of(snapshot, person)
        signatures = ", ".join(each for each, _ in names[person].most_common())
        reviewed = did["reviewedBy"] or no_reviews
        answer.cells.append([name, signatures, did["author"], did["coAuthor"], reviewed, day_cell(last[person])])
    answer.add_logins("person")
    rest_on(answer, {row["pr"] for row in rows}, snapshot)
    answer = answer.shortened(limit, " people; --limit shows more")
    answer.notes += unused_overrules(snapshot, all_links)
    if suggestions := list(dict.fromkeys(_suggestions(snapshot, all_links, scope.repository))):
        answer.notes.append(
            f"These joins are not sure. Copy those that are right into {snapshot.folder / PEOPLE_FILE}:"
        )
        answer.notes += map(Verbatim, suggestions)
    return answer


def _names(snapshot: Snapshot, all_links: list[IdentityLink]) -> dict[str, Counter[str]]:
    """By account."""
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for link in all_links:
        if link.name and link.kind in (LinkKind.SEEN, LinkKind.SIGNATURE):
            names[iris.of_alias(link, snapshot.context.people)][link.name] += 1
    return names


def _suggestions(snapshot: Snapshot, all_links: list[IdentityLink], repository: str) -> Iterator[str]:
    """Lines for people.txt, those of the busiest first."""
    joins = snapshot.context.people
    unjoined: Counter[tuple[str, str]] = Counter()
    logins = defaultdict(set)
    for link in all_links:
        join = joins.get(link.alias)
        if not link.name or repository not in ("", link.home):
            continue
        if login := (join.login if join else "") or (link.login if link.kind is LinkKind.SIGNATURE else ""):
            logins[link.home, name_key(link.name)].add(login)
        elif link.kind is LinkKind.SEEN and link.alias.kind is not AliasKind.FORK:
            unjoined[link.home, link.name] += 1
    doubts = defaultdict(list)
    for doubt in who_is_who.load_doubts(snapshot.records.db):
        doubts[doubt.link.home, doubt.link.name].append(doubt)
    for (home, name), _ in sorted(unjoined.items(), key=lambda each: (-each[1], each[0])):
        where = f" in {repository_at(home).name}" if home else ""
        for doubt in doubts[home, name]:
            yield f'"{name}"{where} = {doubt.link.login}  # {RULES[doubt.link.kind]}, but {doubt.why_not}'
        if not doubts[home, name] and len(logins[home, name_key(name)]) == 1 and not is_placeholder(name):
            reason = "many people have it" if is_common(name) else "it is short"
            yield f'"{name}"{where} = {min(logins[home, name_key(name)])}  # the same name, but {reason}'


def unused_overrules(snapshot: Snapshot, all_links: list[IdentityLink]) -> Iterator[str]:
    seen = {link.alias for link in all_links}
    logins = {link.login.lower() for link in all_links if link.login}
    logins |= {row["login"].lower() for row in snapshot.select("SELECT ?login { [] kg:login ?login }")}
    for overrule in read_overrules(snapshot.folder):
        if not aliases_meant(overrule, all_links) & seen and overrule.name.lower() not in logins:
            who = "that address" if overrule.alias and not overrule.name else f'"{overrule.name}"'
            yield f"{PEOPLE_FILE}, line {overrule.line}: nobody in the store goes by {who}."
