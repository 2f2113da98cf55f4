"""The question `suspects`, and its parameters."""

from typing import Annotated

from kg.answers.parts.answer import Answer
from kg.answers.parts.parameters import About, Limit, OneRepo, operator_names
from kg.errors import UsageError
from kg.store.snapshot import Snapshot

ABOUT_WORDS = About("[WORDS...]", "An operator, paths, a stack trace or a report's text.", choices=operator_names)
ABOUT_GOOD = About("REF", "A version that works: a release, a tag, a branch, a commit or a pull request.")
ABOUT_BAD = About("REF", "A version that has the fault, named in the same ways.")


def find_suspects(
    snapshot: Snapshot,
    *words: Annotated[str, ABOUT_WORDS],
    good: Annotated[str, ABOUT_GOOD],
    bad: Annotated[str, ABOUT_BAD],
    repo: OneRepo = None,
    limit: Limit = 10,
) -> Answer:
    """Rank the changes between a good and a bad version that may have caused a regression."""
    from kg.answers.suspects.table import list_suspects  # No other command should wait for the readers of git.

    report = " ".join(map(str, words)).strip()
    if not report:
        raise UsageError("Say what broke: give an operator, paths, a stack trace or a report's text.")
    return list_suspects(snapshot, report, str(good).strip(), str(bad).strip(), repo, limit)
