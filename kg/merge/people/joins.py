"""Decide who is who from all the links in a store. A wrong join is worse than a split, so a conflict joins nothing."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from math import sqrt
from typing import NamedTuple

from extractors.model.people import is_common, is_distinctive, mailbox_digest, name_key
from kg.merge.people.links import Alias, AliasKind, IdentityLink, LinkKind

LINK_WEIGHTS = {
    LinkKind.SQUASH: 100,
    LinkKind.LISTED: 6,
    LinkKind.SAME_NAME_ON_BRANCH: 6,
    LinkKind.NAMESAKE: 6,
    LinkKind.HANDLE: 3,
    LinkKind.MAILBOX: 2,
    LinkKind.FORK: 1,
    LinkKind.PULLED: 1,
    LinkKind.ALONE_ON_BRANCH: 1,
    LinkKind.NAMELESS: 0.01,
}
LEAD = 3
"""How many times the weight of all other logins together the best one needs."""
NAMES = 4
"""An address with more distinctive names than this is a machine's, which several people use."""

RARELY = 20
"""A branch that shows a login in fewer than one in so many of a person's changes is taken for an exception."""

_CIRCUMSTANTIAL = (LinkKind.FORK, LinkKind.PULLED, LinkKind.ALONE_ON_BRANCH)
"""These also arise when somebody works with a colleague's fork or commits."""
_SIGNERS = (AliasKind.ADDRESS, AliasKind.NAME)


class Join(NamedTuple):
    """Whom an alias stands for: a login, or else the address that all of one person's aliases go by."""

    link: IdentityLink
    """The reason."""
    login: str = ""
    address: str = ""


class SuggestedJoin(NamedTuple):
    """A join that the signs suggest, but do not settle."""

    link: IdentityLink
    why_not: str


class Decision(NamedTuple):
    joins: dict[Alias, Join]
    """That of a FORK alias says that its owner is no person."""
    doubts: list[SuggestedJoin]


def decide(links: Iterable[IdentityLink], apart: set[Alias]) -> Decision:
    """The aliases that the user keeps `apart` join nobody, and lead to nobody."""
    return _Decider([link for link in links if link.alias not in apart and link.other not in apart]).decide()


class _Decider:
    def __init__(self, links: list[IdentityLink]) -> None:
        self.links = links
        self.decision = Decision({}, [])
        self._renames: dict[str, str] = {}
        self.seen: dict[Alias, dict[tuple[str, str], IdentityLink]] = defaultdict(dict)
        """Of each signer without a login, the latest link under each name in each repository."""
        self._uses: Counter[Alias] = Counter()
        for link in links:
            if link.kind is LinkKind.SEEN and link.alias.kind in _SIGNERS:
                self._uses[link.alias] += 1
                known = self.seen[link.alias]
                known[link.home, link.name] = max(link, known.get((link.home, link.name), link))

    def decide(self) -> Decision:
        self._follow_ids()
        groups = self._groups()
        votes: dict[Alias, list[IdentityLink]] = defaultdict(list)
        for vote in self._votes():
            votes[vote.alias].append(vote._replace(login=self._today(vote.login)))
        owners = self._owners(groups, votes)
        for first, members in groups.items():
            credible = {
                alias: [vote for vote in votes[alias] if self._is_credible(vote, first, owners)] for alias in members
            }
            self._settle(members, credible)
        return self.decision

    def _follow_ids(self) -> None:
        """An id goes to its latest login, and so do the logins that only this id has had."""
        signs = defaultdict(list)
        for link in self.links:
            if link.alias.kind is AliasKind.ID and link.kind in (LinkKind.SIGNATURE, LinkKind.SQUASH):
                signs[link.alias].append(link)
        holders = defaultdict(set)
        for alias, its_signs in signs.items():
            latest = _latest_login(its_signs)
            self.decision.joins[alias] = Join(latest, latest.login)
            for sign in its_signs:
                if sign.kind is LinkKind.SIGNATURE:
                    holders[sign.login.lower()].add(alias)
        current = {join.login.lower() for join in self.decision.joins.values()}
        for login, aliases in holders.items():
            if len(aliases) == 1 and login not in current:
                join = self.decision.joins[min(aliases)]
                self._renames[login] = join.login
                self.decision.joins[Alias(AliasKind.LOGIN, login)] = join

    def _today(self, login: str) -> str:
        return self._renames.get(login.lower(), login)

    def _groups(self) -> dict[Alias, list[Alias]]:
        """Signers who share a distinctive name in a project, or any name on a branch. Each goes by its first."""
        together = defaultdict(list)
        for alias, seen in self.seen.items():
            names = {(home, name_key(name)) for home, name in seen if home and is_distinctive(name)}
            if len({name for _, name in names}) <= NAMES:
                for name in names:
                    together[name].append(alias)
        pairs = [(aliases[0], other) for aliases in together.values() for other in aliases[1:]]
        for link in self.links:
            if link.kind is LinkKind.SAME_NAME_ON_BRANCH and link.alias.kind is link.other.kind is AliasKind.ADDRESS:
                pairs.append((link.alias, link.other))
        return _connected_groups(self.seen, pairs)

    def _votes(self) -> Iterator[IdentityLink]:
        """Each is a signer's link to a login."""
        logins: dict[str, dict[str, str]] = defaultdict(dict)
        named = defaultdict(set)
        for link in self.links:
            if not link.login:
                continue
            if link.kind is not LinkKind.NAMELESS:
                known = logins[link.home]
                known[link.login.lower()] = min(link.login, known.get(link.login.lower(), link.login))
            if link.alias.kind in _SIGNERS:
                yield link
            elif link.kind is LinkKind.SIGNATURE and is_distinctive(link.name):
                named[link.home, name_key(link.name)].add(link.login)
        yield from self._votes_from_branches()
        mailboxes = {home: {mailbox_digest(login): login for login in known.values()} for home, known in logins.items()}
        for seen in self.seen.values():
            for (home, name), link in seen.items():
                for login in named[home, name_key(name)]:
                    yield link._replace(kind=LinkKind.NAMESAKE, login=login)
                if (handle := logins[home].get(name.lower())) and not is_common(name):
                    yield link._replace(kind=LinkKind.HANDLE, login=handle)
                if (mailbox := mailboxes.get(home, {}).get(link.mailbox)) and not is_common(mailbox):
                    yield link._replace(kind=LinkKind.MAILBOX, login=mailbox)

    def _votes_from_branches(self) -> Iterator[IdentityLink]:
        """A squash with a noreply address gives its login to the address that signs its branch under the same name."""
        logins = {link.alias: link.login for link in self.links if link.kind is LinkKind.SIGNATURE}
        for link in self.links:
            on_a_branch = link.kind in (LinkKind.SAME_NAME_ON_BRANCH, LinkKind.ALONE_ON_BRANCH)
            if on_a_branch and link.other.kind in _SIGNERS and link.alias in logins:
                join = self.decision.joins.get(link.alias)
                yield link._replace(alias=link.other, login=join.login if join else link.alias.value)

    def _owners(
        self, groups: dict[Alias, list[Alias]], votes: dict[Alias, list[IdentityLink]]
    ) -> dict[str, Alias | None]:
        """Whom the circumstantial signs of each login point at, for the most part. None if at no one person."""
        counts: dict[str, Counter[Alias]] = defaultdict(Counter)
        forks: dict[str, IdentityLink] = {}
        first_of = {alias: first for first, members in groups.items() for alias in members}
        confirmed = set()
        for alias, its_votes in votes.items():
            for vote in its_votes:
                if vote.kind in (LinkKind.NAMELESS, LinkKind.MAILBOX):
                    continue
                if vote.kind not in _CIRCUMSTANTIAL:
                    confirmed.add(vote.login.lower())
                elif alias in first_of:
                    counts[vote.login.lower()][first_of[alias]] += 1
        for link in self.links:
            login = self._today(link.login).lower()
            if link.kind is LinkKind.SIGNATURE and link.name:
                confirmed.add(login)
            elif link.kind is LinkKind.FORK:
                forks[login] = max(link, forks.get(login, link))
                if link.alias.kind not in _SIGNERS:
                    counts[login][link.alias] += 1
        owners: dict[str, Alias | None] = {}
        for login, by_person in counts.items():
            most = max(sorted(by_person), key=by_person.__getitem__)
            owners[login] = most if 3 * by_person[most] >= 2 * by_person.total() else None
            if owners[login] is None and login in forks and login not in confirmed:
                self.decision.joins[Alias(AliasKind.FORK, login)] = Join(forks[login])
        return owners

    def _is_credible(self, vote: IdentityLink, first: Alias, owners: dict[str, Alias | None]) -> bool:
        login = vote.login.lower()
        if vote.kind in _CIRCUMSTANTIAL:
            return owners.get(login) == first
        return Alias(AliasKind.FORK, login) not in self.decision.joins

    def _settle(self, members: list[Alias], votes: dict[Alias, list[IdentityLink]]) -> None:
        joins = self.decision.joins
        votes = self._without_exceptions(members, votes)
        everybodys = [vote for alias in members for vote in votes[alias]]
        if not everybodys:
            self._join_without_login(members)
            return
        winner = _winner(everybodys)
        for alias in members:
            own = _winner(votes[alias])
            is_stated = own is not None and own.kind is LinkKind.SQUASH
            best = own if is_stated or not winner or (own and own.login.lower() == winner.login.lower()) else winner
            if best and self._is_one_person(alias):
                joins[alias] = Join(best, best.login)
        if not winner:
            logins = {vote.login.lower(): vote for vote in sorted(everybodys) if vote.alias not in joins}
            why_not = "the signs point at several logins"
            self.decision.doubts.extend(SuggestedJoin(vote, why_not) for vote in logins.values())
        # After a rename, each address shows both logins. Which is today's stays unknown, but the person is one.
        if not any(alias in joins for alias in members):
            self._join_without_login(members)

    def _without_exceptions(
        self, members: list[Alias], votes: dict[Alias, list[IdentityLink]]
    ) -> dict[Alias, list[IdentityLink]]:
        """Somebody else's pull request may once carry the commits of a person who wrote hundreds."""
        counts = Counter(vote.login.lower() for alias in members for vote in votes[alias])
        uses = sum(self._uses[alias] for alias in members)

        def is_exception(vote: IdentityLink) -> bool:
            return vote.kind is LinkKind.ALONE_ON_BRANCH and counts[vote.login.lower()] * RARELY < uses

        return {alias: [vote for vote in votes[alias] if not is_exception(vote)] for alias in members}

    def _is_one_person(self, alias: Alias) -> bool:
        """A name with no address, such as "root", is another person in each pull request."""
        return alias.kind is AliasKind.ADDRESS or not any(is_common(name) for _, name in self.seen[alias])

    def _join_without_login(self, members: list[Alias]) -> None:
        first = members[0]
        address = first.value if first.kind is AliasKind.ADDRESS else hashlib.sha256(first.value.encode()).hexdigest()
        for alias in members:
            link = max(self.seen[alias].values())
            is_known_by_name = alias.kind is AliasKind.NAME and is_distinctive(link.name) and link.home
            if alias != first or is_known_by_name:
                self.decision.joins[alias] = Join(link._replace(kind=LinkKind.SHARED_NAME), address=address)


def _latest_login(signs: list[IdentityLink]) -> IdentityLink:
    """Of the signs for one id. The forge shows today's login even on an old pull request, and so comes first."""
    best = max(signs)
    signatures = [sign for sign in signs if sign.kind is LinkKind.SIGNATURE]
    # If the old login still signs afterwards, it was not renamed: somebody else pushed this person's commit.
    if signatures and max(signatures).when > best.when:
        return max(signatures)
    return best


def _winner(votes: list[IdentityLink]) -> IdentityLink | None:
    """The best vote for the login that leads clearly. Repeats of one kind of sign add less and less."""
    weights: dict[str, float] = defaultdict(float)
    for (login, kind), count in sorted(Counter((vote.login.lower(), vote.kind) for vote in votes).items()):
        weights[login] += LINK_WEIGHTS[kind] * sqrt(count)
    if not weights:
        return None
    best = max(weights, key=weights.__getitem__)
    if weights[best] < LEAD * (sum(weights.values()) - weights[best]):
        return None
    return max(vote for vote in votes if vote.login.lower() == best)


def _connected_groups(aliases: Collection[Alias], pairs: list[tuple[Alias, Alias]]) -> dict[Alias, list[Alias]]:
    """Split aliases into the groups that the pairs connect. Each group is sorted, and keyed by its first member."""
    if not aliases:  # A store without clones need not wait for networkx to load.
        return {}
    import networkx as nx

    graph: nx.Graph[Alias] = nx.Graph()
    graph.add_nodes_from(aliases)
    graph.add_edges_from((one, other) for one, other in pairs if one in aliases and other in aliases)
    return {min(group): sorted(group) for group in nx.connected_components(graph)}
