"""Work out what the arguments of `kg reviewers` ask for: a pull request, files, a diff or a backtest."""

import re
from typing import Annotated

from extractors.model.addresses import match_pull
from extractors.model.safe_text import name_without_addresses
from kg.answers.parts.answer import Answer
from kg.answers.parts.parameters import About, Day, Limit, Repo
from kg.answers.parts.scope import Scope
from kg.errors import NotFoundError, UsageError
from kg.query.lookup import find_thing
from kg.store.snapshot import Snapshot

ABOUT_CHANGE = About("[PULL_REQUEST | FILE...]", "A pull request, the files of a change, or a diff.")
ABOUT_AUTHOR = About("LOGIN", "Who wrote the change, where the store does not know.")
ABOUT_BACKTEST = About("", "Replay history, and score the ranking's first --limit people.")

_NUMBERED = re.compile(r"(?:\S*#)?[0-9]+")


def rank_reviewers(
    snapshot: Snapshot,
    *change: Annotated[str | int, ABOUT_CHANGE],
    author: Annotated[str | None, ABOUT_AUTHOR] = None,
    backtest: Annotated[bool, ABOUT_BACKTEST] = False,
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
    limit: Limit = 10,
) -> Answer:
    """Rank the people who should review a pull request, some files or a diff."""
    # These modules need numpy, which no other command should wait for.
    from kg.answers.reviewers import suggestions
    from kg.answers.reviewers.backtest import replay_history
    from kg.answers.reviewers.diff_files import files_in, is_diff

    if backtest == bool(change):
        raise UsageError("Give a pull request, files, a diff, or else --backtest.")
    scope = Scope.of(snapshot, repo, since, until)
    if backtest:
        if author:
            raise UsageError("A backtest takes each pull request's own author. Leave out --author.")
        return replay_history(snapshot, scope, limit)
    if len(scope.repositories) > 1:
        raise UsageError("A change is reviewed in one repository. Name one with --repo.")
    account, notes = _author(snapshot, author)
    names = [str(name) for name in change]
    if len(names) == 1 and (pull := _pull_request(snapshot, names[0], scope)):
        known = snapshot.value(pull, "author")
        if author and known and known != account:
            raise UsageError(f"{snapshot.label(pull)} is by {snapshot.label(known)}, not {author}. Leave out --author.")
        answer = suggestions.for_pull_request(snapshot, pull, known or account, scope, limit)
    else:
        files = [name_without_addresses(file) for name in names for file in files_in(name)]
        if not files:
            raise UsageError("The input holds no diff and no list of files.")
        answer = suggestions.for_files(snapshot, files, account, scope, limit, from_diff=any(map(is_diff, names)))
    answer.notes += notes
    return answer


def _author(snapshot: Snapshot, typed: str | None) -> tuple[str, list[str]]:
    """The IRI of the author that a user named, or "" if there is none, and notes for the answer."""
    try:
        return find_thing(snapshot, typed, "Account") if typed else "", []
    except NotFoundError as error:
        return "", [f"{error} The author is taken to be new here."]


def _pull_request(snapshot: Snapshot, name: str, scope: Scope) -> str | None:
    """The IRI of the pull request that an argument names. None if it does not look like a number or an address."""
    if not _NUMBERED.fullmatch(name) and not match_pull(name):
        return None
    if name.isdecimal() and scope.repositories:
        name = f"{snapshot.label(scope.repository)}#{name}"
    return find_thing(snapshot, name, "PullRequest")
