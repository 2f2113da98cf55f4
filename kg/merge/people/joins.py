"""Decide who is who from all the links in a store.

A *signer* is an address, or a bare name, that signs commits without a login. Signers that share a name are grouped into
one person, and the links then vote on that person's login. A wrong join is worse than a split, so a conflict joins
nothing.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from extractors.model.people import is_common_name, is_distinctive_name, mailbox_digest, name_key
from kg.merge.people.links import Alias, AliasKind, IdentityLink, LinkKind
from kg.merge.people.votes import CIRCUMSTANTIAL, objection, winner

MAX_NAMES_PER_ADDRESS = 4
"""An address with more distinctive names than this is a machine's, which several people use."""

_SIGNERS = (AliasKind.ADDRESS, AliasKind.NAME, AliasKind.BORROWED)


class Join(NamedTuple):
    """Whom an alias stands for: a login, or else the address that all of one person's aliases go by."""

    link: IdentityLink
    """The sign that is shown as the reason."""
    login: str = ""
    address: str = ""


class SuggestedJoin(NamedTuple):
    """A join that the signs suggest, but do not settle."""

    link: IdentityLink
    why_not: str


class Decision(NamedTuple):
    joins: dict[Alias, Join]
    """The join of each alias. One for a FORK alias means that the fork's owner is a company, and no person."""
    suggestions: list[SuggestedJoin]


def decide(links: Iterable[IdentityLink], apart: set[Alias]) -> Decision:
    """Decide the joins. The aliases that the user keeps `apart` join nobody, and lead to nobody."""
    return _Decider([link for link in links if link.alias not in apart and link.other not in apart]).decide()


class _Decider:
    def __init__(self, links: list[IdentityLink]) -> None:
        self.links = links
        self.decision = Decision({}, [])
        self._renames: dict[str, str] = {}
        """Today's login for each old one, which is in lower case."""
        self.seen: dict[Alias, dict[tuple[str, str], IdentityLink]] = defaultdict(dict)
        """For each signer, the latest link under each pair of a repository and a name."""
        self._uses: Counter[Alias] = Counter()
        self._names_of_login: dict[str, set[str]] = defaultdict(set)
        for link in links:
            if link.kind is LinkKind.SIGNATURE and link.name:
                self._names_of_login[link.login.lower()].add(link.name)
            if link.kind is LinkKind.SEEN and link.alias.kind in _SIGNERS:
                self._uses[link.alias] += link.times
                known = self.seen[link.alias]
                known[link.repository, link.name] = max(link, known.get((link.repository, link.name), link))

    def decide(self) -> Decision:
        self._follow_ids()
        groups = self._groups()
        votes: dict[Alias, list[IdentityLink]] = defaultdict(list)
        for vote in self._votes():
            votes[vote.alias].append(vote._replace(login=self._current_login(vote.login)))
        owners = self._owners(groups, votes)
        for first, members in groups.items():
            credible = {
                alias: [vote for vote in votes[alias] if self._is_credible(vote, first, owners)] for alias in members
            }
            self._join_group(members, credible)
        return self.decision

    def _follow_ids(self) -> None:
        """Join each of GitHub's ids to its latest login, and likewise the old logins that only this id has had."""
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

    def _current_login(self, login: str) -> str:
        return self._renames.get(login.lower(), login)

    def _groups(self) -> dict[Alias, list[Alias]]:
        """Group the signers who share a distinctive name in a project, or any name on a pull request's branch."""
        together = defaultdict(list)
        for alias, seen in self.seen.items():
            names = {
                (repository, name_key(name)) for repository, name in seen if repository and is_distinctive_name(name)
            }
            if len({name for _, name in names}) <= MAX_NAMES_PER_ADDRESS:
                for name in names:
                    together[name].append(alias)
        pairs = [(aliases[0], other) for aliases in together.values() for other in aliases[1:]]
        for link in self.links:
            if link.kind is LinkKind.SAME_NAME_ON_BRANCH and AliasKind.NAME not in (link.alias.kind, link.other.kind):
                pairs.append((link.alias, link.other))
        return _connected_groups(self.seen, pairs)

    def _votes(self) -> Iterator[IdentityLink]:
        """Yield every link from a signer to a login: those in the records, and those that matching names give."""
        logins: dict[str, dict[str, str]] = defaultdict(dict)
        named = defaultdict(set)
        for link in self.links:
            if not link.login:
                continue
            if link.kind is not LinkKind.NAMELESS:
                known = logins[link.repository]
                known[link.login.lower()] = min(link.login, known.get(link.login.lower(), link.login))
            if link.alias.kind in _SIGNERS:
                yield link
            elif link.kind is LinkKind.SIGNATURE and is_distinctive_name(link.name):
                named[link.repository, name_key(link.name)].add(link.login)
        yield from self._votes_from_branches()
        mailboxes = {}
        for repository, known in logins.items():
            mailboxes[repository] = {mailbox_digest(login): login for login in known.values()}
        for seen in self.seen.values():
            for (repository, name), latest in seen.items():
                link = latest._replace(times=1)
                for login in named[repository, name_key(name)]:
                    yield link._replace(kind=LinkKind.NAMESAKE, login=login)
                handle = logins[repository].get(name.lower())
                if handle and not is_common_name(name):
                    yield link._replace(kind=LinkKind.HANDLE, login=handle)
                mailbox = mailboxes.get(repository, {}).get(link.mailbox)
                if mailbox and not is_common_name(mailbox):
                    yield link._replace(kind=LinkKind.MAILBOX, login=mailbox)

    def _votes_from_branches(self) -> Iterator[IdentityLink]:
        """Link the login in a squash's noreply address to the signer of the commits on that pull request's branch."""
        logins = {link.alias: link.login for link in self.links if link.kind is LinkKind.SIGNATURE}
        for link in self.links:
            on_a_branch = link.kind in (LinkKind.SAME_NAME_ON_BRANCH, LinkKind.ALONE_ON_BRANCH)
            if on_a_branch and link.other.kind in _SIGNERS and link.alias in logins:
                join = self.decision.joins.get(link.alias)
                login = join.login if join else link.alias.value
                yield link._replace(alias=link.other, name=link.other_name, mailbox="", login=login)

    def _owners(
        self, groups: dict[Alias, list[Alias]], votes: dict[Alias, list[IdentityLink]]
    ) -> dict[str, Alias | None]:
        """Find, for each login, the person at whom two thirds of its circumstantial signs point, or else None.

        A fork with no such owner is noted as a company's, unless another sign shows that its login is a person's.
        """
        counts: dict[str, Counter[Alias]] = defaultdict(Counter)
        forks: dict[str, IdentityLink] = {}
        first_of = {alias: first for first, members in groups.items() for alias in members}
        confirmed = set()
        for alias, its_votes in votes.items():
            for vote in its_votes:
                if vote.kind in (LinkKind.NAMELESS, LinkKind.MAILBOX):
                    continue
                if vote.kind not in CIRCUMSTANTIAL:
                    confirmed.add(vote.login.lower())
                elif alias in first_of:
                    counts[vote.login.lower()][first_of[alias]] += vote.times
        for link in self.links:
            login = self._current_login(link.login).lower()
            if link.kind is LinkKind.SIGNATURE and link.name:
                confirmed.add(login)
            elif link.kind is LinkKind.FORK:
                forks[login] = max(link, forks.get(login, link))
                if link.alias.kind not in _SIGNERS:
                    counts[login][link.alias] += link.times
        owners: dict[str, Alias | None] = {}
        for login, by_person in counts.items():
            most = max(sorted(by_person), key=by_person.__getitem__)
            owners[login] = most if 3 * by_person[most] >= 2 * by_person.total() else None
            if owners[login] is None and login in forks and login not in confirmed:
                self.decision.joins[Alias(AliasKind.FORK, login)] = Join(forks[login])
        return owners

    def _is_credible(self, vote: IdentityLink, first: Alias, owners: dict[str, Alias | None]) -> bool:
        """Whether a vote counts for the group whose first member is `first`. No vote for a company's login does."""
        login = vote.login.lower()
        if vote.kind in CIRCUMSTANTIAL:
            return owners.get(login) == first
        return Alias(AliasKind.FORK, login) not in self.decision.joins

    def _join_group(self, members: list[Alias], votes: dict[Alias, list[IdentityLink]]) -> None:
        """Join the members of one group to the login that wins their votes, or else only to each other."""
        joins = self.decision.joins
        all_votes = [vote for alias in members for vote in votes[alias]]
        objections = self._objections(members, all_votes)
        groups_best = winner(_without(objections, all_votes))
        for alias in members:
            best = _own_or_groups(winner(_without(objections, votes[alias])), groups_best)
            if best and self._is_one_person(alias):
                joins[alias] = Join(best, best.login)
        if not groups_best:
            logins = {vote.login.lower(): vote for vote in sorted(all_votes) if vote.alias not in joins}
            for login, vote in logins.items():
                why_not = objections.get(login, "the signs point at several logins")
                self.decision.suggestions.append(SuggestedJoin(vote, why_not))
        # After a rename, each address shows both logins. Which is today's stays unknown, but the person is one.
        is_unjoined = not any(alias in joins for alias in members)
        self._join_without_login([each for each in members if is_unjoined or _is_left_over(each, joins)])

    def _objections(self, members: list[Alias], votes: list[IdentityLink]) -> dict[str, str]:
        """Why the votes for a login do not count, by that login in lower case."""
        by_login = defaultdict(list)
        for vote in votes:
            by_login[vote.login.lower()].append(vote)
        names = {name for alias in members for _, name in self.seen[alias]}
        changes = sum(self._uses[alias] for alias in members)
        found = {login: objection(its, names, self._names_of_login[login], changes) for login, its in by_login.items()}
        return {login: why for login, why in found.items() if why}

    def _is_one_person(self, alias: Alias) -> bool:
        """Whether an alias is one person. A common name with no address, such as "root", may be anybody."""
        return alias.kind is not AliasKind.NAME or not any(is_common_name(name) for _, name in self.seen[alias])

    def _join_without_login(self, members: list[Alias]) -> None:
        """Join a group's members to the address of the first, or to a digest of its name if it has none."""
        if not members:
            return
        first = members[0]
        address = first.value if first.kind is AliasKind.ADDRESS else hashlib.sha256(first.value.encode()).hexdigest()
        for alias in members:
            link = max(self.seen[alias].values())
            is_known_by_name = alias.kind is AliasKind.NAME and is_distinctive_name(link.name) and link.repository
            if alias != first or is_known_by_name or alias.kind is AliasKind.BORROWED:
                self.decision.joins[alias] = Join(link._replace(kind=LinkKind.SHARED_NAME), address=address)


def _latest_login(signs: list[IdentityLink]) -> IdentityLink:
    """Pick the sign that gives today's login, from those for one id.

    The forge shows today's login even on an old pull request, and so it beats a signature in a commit.
    """
    best = max(signs)
    signatures = [sign for sign in signs if sign.kind is LinkKind.SIGNATURE]
    # If the old login still signs afterwards, it was not renamed: somebody else pushed this person's commit.
    if signatures and max(signatures).when > best.when:
        return max(signatures)
    return best


def _is_left_over(alias: Alias, joins: Collection[Alias]) -> bool:
    """Without a join, a borrowed signature would count for the address's owner."""
    return alias.kind is AliasKind.BORROWED and alias not in joins


def _without(logins: Collection[str], votes: list[IdentityLink]) -> list[IdentityLink]:
    return [vote for vote in votes if vote.login.lower() not in logins]


def _own_or_groups(own: IdentityLink | None, groups: IdentityLink | None) -> IdentityLink | None:
    """Choose between a signer's own winning vote and their group's. Only a squash holds against the group."""
    if not own or not groups:
        return own or groups
    if own.kind is LinkKind.SQUASH or own.login.lower() == groups.login.lower():
        return own
    return groups


def _connected_groups(aliases: Collection[Alias], pairs: list[tuple[Alias, Alias]]) -> dict[Alias, list[Alias]]:
    """Split aliases into the groups that the pairs connect. Each group is sorted, and keyed by its first member."""
    if not aliases:  # A store without clones need not wait for networkx to load.
        return {}
    import networkx as nx

    graph: nx.Graph[Alias] = nx.Graph()
    graph.add_nodes_from(aliases)
    graph.add_edges_from((one, other) for one, other in pairs if one in aliases and other in aliases)
    return {min(group): sorted(group) for group in nx.connected_components(graph)}
