"""Wording that the terminal and the pages share."""

import shlex
from collections.abc import Sequence


class Verbatim(str):
    """A line to be copied, which must not be wrapped."""


def counted(count: int, one: str, many: str = "") -> str:
    """A number with its noun: "1 commit", "1,200 commits". `many` is for an irregular plural."""
    plural = many or f"{one}s"
    return f"{count:,} {one if count == 1 else plural}"


def counted_changes(pulls: int, commits: int) -> str:
    """Words such as "3 pull requests and 1 commit". Commits are mentioned only if there are any."""
    if commits:
        return f"{counted(pulls, 'pull request')} and {counted(commits, 'commit')}"
    return counted(pulls, "pull request")


def did_you_mean(choices: Sequence[str]) -> str:
    """A sentence to append to an error, with its space. Empty if nothing comes near."""
    return f" Did you mean {' or '.join(choices)}?" if choices else ""


def search_hint(words: str) -> str:
    """A sentence that suggests `kg search` for these words, quoted for a shell."""
    return f"To look in all names and titles: kg search {shlex.quote(words.lstrip('-'))}"
