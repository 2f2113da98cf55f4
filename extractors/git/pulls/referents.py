"""Note what git knows about the numbers and hashes in a change's messages, for the step that reads its links."""

import re

from extractors.git.changes import MainLine
from extractors.git.pulls.pull_refs import PullRefs

_NUMBER_OR_HASH = re.compile(r"(?:#|/issues/|(?i:pr |gh-))(?P<number>[0-9]{1,9})\b|\b(?P<hash>[0-9a-f]{7,64})\b")


def note_referents(line: MainLine, refs: PullRefs, with_commits: bool) -> None:
    """`with_commits` says whether the commits that no pull request claims will be in the graph."""
    landed = {change.number for change in line.changes}
    for change in line.changes:
        messages = "\n".join(commit.message for commit in dict.fromkeys([change.landing, *change.commits]))
        for number, hash_ in _NUMBER_OR_HASH.findall(messages):
            # The store knows the pull requests that have landed.
            if number and int(number) in refs.heads and int(number) not in landed:
                change.referents[f"#{int(number)}"] = int(number)
            elif hash_ and (commit := line.commit_named(hash_)):
                named = line.change_of.get(commit.hash)
                if named and named is not change and (named.number or with_commits):
                    change.referents[hash_] = named.number or named.landing.hash
