"""`kg people`: who is who, and the joins that the signs suggest but do not settle."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from extractors.model.addresses import repository_at
from extractors.model.people import is_common_name, is_placeholder_name, name_key
from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import set_basis
from kg.answers.parts.named_cells import account_cell
from kg.answers.parts.parameters import Day, Limit, Repo
from kg.answers.parts.scope import Scope
from kg.merge.people.current_logins import find_join
from kg.merge.people.links import LINK_RULES, AliasKind, IdentityLink, LinkKind
from kg.merge.people.overrules import PEOPLE_FILE, matching_aliases
from kg.query.contributions import CO_WROTE, REVIEWED, WROTE, roles_pattern
from kg.rdf import iris
from kg.store.index import who_is_who
from kg.store.people_file import read_overrules
from kg.store.snapshot import Snapshot
from kg.words import Verbatim

_WORK = """SELECT ?person ?role ?pr ?day {{
  {{ SELECT ?pr ?person ?role {{ {roles} }} }}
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
    query = _WORK.format(scope=scope.pattern(), roles=roles_pattern())
    rows = snapshot.select(query)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    last: dict[str, str] = defaultdict(str)
    for row in rows:
        counts[row["person"]][row["role"]] += 1
        last[row["person"]] = max(last[row["person"]], row.get("day", ""))
    all_links = who_is_who.load_links(snapshot.records.db)
    names = _names_by_account(snapshot, all_links)
    has_unknown_reviews = snapshot.has(f"?pr kg:author [] . {scope.pattern()} MINUS {{ ?pr kg:reviewsKnown [] }}")

    rule = "People by the changes that they wrote, with the names that they sign with. Bots are left out."
    answer = Answer(["person", "names", "wrote", "co-wrote", "reviewed", "last active"], rule=rule, queries=[query])
    for person in sorted(counts, key=lambda who: (-counts[who][WROTE], -counts[who].total(), who)):
        did, name = counts[person], account_cell(snapshot, person)
        signatures = ", ".join(each for each, _ in names[person].most_common())
        reviewed = None if has_unknown_reviews and not did[REVIEWED] else did[REVIEWED]
        answer.cells.append([name, signatures, did[WROTE], did[CO_WROTE], reviewed, day_cell(last[person])])
    answer.add_logins("person")
    set_basis(answer, snapshot.changes.rows({row["pr"] for row in rows}), snapshot)
    answer = answer.shortened(limit, " people; --limit shows more")
    answer.notes += _unused_overrules(snapshot, all_links)
    if suggestions := list(dict.fromkeys(_suggested_joins(snapshot, all_links, scope))):
        answer.notes.append(
            f"These joins are not sure. Copy those that are right into {snapshot.folder / PEOPLE_FILE}:"
        )
        answer.notes += map(Verbatim, suggestions)
    return answer


def _names_by_account(snapshot: Snapshot, all_links: list[IdentityLink]) -> dict[str, Counter[str]]:
    """How often each account signs with each name, by the account's IRI."""
    names: dict[str, Counter[str]] = defaultdict(Counter)
    for link in all_links:
        if link.name and link.kind in (LinkKind.SEEN, LinkKind.SIGNATURE):
            names[iris.of_alias(link, snapshot.context.people)][link.name] += link.times
    return names


def _suggested_joins(snapshot: Snapshot, all_links: list[IdentityLink], scope: Scope) -> Iterator[str]:
    """Lines for people.txt that would join a name to a login. The names that are seen most often come first."""
    joins = snapshot.context.people
    unjoined: Counter[tuple[str, str]] = Counter()
    logins = defaultdict(set)
    for link in all_links:
        join = find_join(link.alias, link.name, joins)
        if not link.name or not scope.includes(link.repository):
            continue
        if join and join.login:
            logins[link.repository, name_key(link.name)].add(join.login)
        elif link.kind is LinkKind.SIGNATURE and link.login:
            logins[link.repository, name_key(link.name)].add(link.login)
        elif link.kind is LinkKind.SEEN and link.alias.kind is not AliasKind.FORK:
            unjoined[link.repository, link.name] += link.times
    doubts = defaultdict(list)
    for doubt in who_is_who.load_suggestions(snapshot.records.db):
        doubts[doubt.link.repository, doubt.link.name].append(doubt)
    for its_repository, name in sorted(unjoined, key=lambda key: (-unjoined[key], key)):
        where = f" in {repository_at(its_repository).name}" if its_repository else ""
        its_doubts = doubts[its_repository, name]
        for doubt in its_doubts:
            yield f'"{name}"{where} = {doubt.link.login}  # {LINK_RULES[doubt.link.kind]}, but {doubt.why_not}'
        namesakes = logins[its_repository, name_key(name)]
        if not its_doubts and len(namesakes) == 1 and not is_placeholder_name(name):
            [login] = namesakes
            reason = "many people have it" if is_common_name(name) else "it is short"
            yield f'"{name}"{where} = {login}  # the same name, but {reason}'


def _unused_overrules(snapshot: Snapshot, all_links: list[IdentityLink]) -> Iterator[str]:
    """A warning for each line of people.txt that matches nobody in the store."""
    seen = {link.alias for link in all_links}
    logins = {link.login.lower() for link in all_links if link.login}
    logins |= {row["login"].lower() for row in snapshot.select("SELECT ?login { [] kg:login ?login }")}
    for overrule in read_overrules(snapshot.folder):
        if not matching_aliases(overrule, all_links) & seen and overrule.name.lower() not in logins:
            who = "that address" if overrule.alias and not overrule.name else f'"{overrule.name}"'
            yield f"{PEOPLE_FILE}, line {overrule.line}: nobody in the store goes by {who}."
