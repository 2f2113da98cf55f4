"""Weigh the signs that point from a signer to a login against the signs that they are two people."""

from collections import Counter, defaultdict
from collections.abc import Collection
from math import sqrt

from extractors.model.likeness import Likeness, is_full_name, likeness, looks_like_a_bot
from extractors.model.people import mailbox_digest
from kg.merge.people.links import IdentityLink, LinkKind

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
MIN_LEAD_FACTOR = 3
"""How many times the weight of all other logins together the best one needs."""

CIRCUMSTANTIAL = (LinkKind.FORK, LinkKind.PULLED, LinkKind.ALONE_ON_BRANCH)
"""The weak signs, which also arise when somebody works with a colleague's fork or commits."""
_SAID_ONCE = (LinkKind.LISTED, LinkKind.NAMESAKE, LinkKind.HANDLE, LinkKind.MAILBOX, LinkKind.NAMELESS)
"""The signs that rest on a spelling. Each commit repeats them, which makes them no surer."""
_CHANGES_PER_WEAK_SIGN = 3
"""One weak sign is enough for somebody with so many changes. Twice the signs are enough for four times as many."""


def winner(votes: list[IdentityLink]) -> IdentityLink | None:
    """The best vote for the login that leads clearly. Repeats of one kind of sign add less and less."""
    counts: Counter[tuple[str, LinkKind]] = Counter()
    for vote in votes:
        counts[vote.login.lower(), vote.kind] += vote.times
    weights: dict[str, float] = defaultdict(float)
    for (login, kind), count in sorted(counts.items()):
        if kind in _SAID_ONCE:
            weights[login] += LINK_WEIGHTS[kind]
        else:
            weights[login] += LINK_WEIGHTS[kind] * sqrt(count)
    if not weights:
        return None
    best = max(weights, key=weights.__getitem__)
    if weights[best] < MIN_LEAD_FACTOR * (sum(weights.values()) - weights[best]):
        return None
    return max(vote for vote in votes if vote.login.lower() == best)


def objection(votes: list[IdentityLink], names: Collection[str], names_of_login: Collection[str], changes: int) -> str:
    """Why a person's votes for one login do not count, or "" if they do.

    `names` are those that the person signs with, in so many `changes`. `names_of_login` stand beside that login.
    """
    login, kinds = votes[0].login, {vote.kind for vote in votes}
    if not kinds.isdisjoint({LinkKind.SQUASH, LinkKind.LISTED, LinkKind.SAME_NAME_ON_BRANCH, LinkKind.NAMESAKE}):
        return ""
    is_circumstantial = kinds <= set(CIRCUMSTANTIAL)
    pairs = [(name, other) for name in filter(is_full_name, names) for other in filter(is_full_name, names_of_login)]
    closest = max((likeness(*pair) for pair in pairs), default=Likeness.UNKNOWN)
    if closest is Likeness.DIFFERENT or (closest is Likeness.RELATED and is_circumstantial):
        return "that login signs with another name"
    if not is_circumstantial or _resembles(votes, names, [login, *names_of_login]):
        return ""
    if looks_like_a_bot(login) or any(map(looks_like_a_bot, names)):
        return "one of the two looks like a bot"
    signs = sum(vote.times for vote in votes)
    if _CHANGES_PER_WEAK_SIGN * signs**2 < changes:
        return f"that is so in only {signs:,} of their {changes:,} changes"
    return ""


def _resembles(votes: list[IdentityLink], names: Collection[str], others: list[str]) -> bool:
    if any(vote.mailbox == mailbox_digest(vote.login) for vote in votes):
        return True
    return any(likeness(name, other) is Likeness.ALIKE for name in names for other in others)
