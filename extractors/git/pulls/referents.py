"""Note what git knows about the numbers and hashes in a change's messages, for the step that reads its links."""

import re

from extractors.git.changes import Change, ChangeKey
from extractors.git.main_line import MainLine
from extractors.git.pulls.refs import PullRefs
from extractors.memory import Memory, replace_members

_NUMBER_OR_HASH = re.compile(r"(?:#|/issues/|(?i:pr |gh-))(?P<number>[0-9]{1,9})\b|\b(?P<hash>[0-9a-f]{7,64})\b")


class Referents:
    def __init__(self, line: MainLine, refs: PullRefs, with_commits: bool, memory: Memory) -> None:
        """`with_commits` says whether the commits that no pull request claims will be in the graph."""
        self._line, self._with_commits = line, with_commits
        self._named_by = memory.table("changes that name numbers", set[ChangeKey])
        # The store knows the pull requests that have landed.
        self._not_landed = memory.state("not landed", set[int])
        changed = replace_members(self._not_landed, refs.heads.keys() - line.numbers)
        self.outdated_changes = [key for number in changed for key in self._named_by.get(str(number)) or []]
        """The old changes that name a pull request which has come, landed or gone since."""

    def of(self, change: Change) -> dict[str, int | str]:
        referents: dict[str, int | str] = {}
        messages = "\n".join(commit.message for commit in dict.fromkeys([change.landing, *change.commits]))
        for digits, hash_ in _NUMBER_OR_HASH.findall(messages):
            if digits and (number := int(digits)) not in self._line.numbers:
                self._named_by.setdefault(str(number), set()).add(change.key)
                if number in self._not_landed:
                    referents[f"#{number}"] = number
            elif hash_ and (commit := self._line.commit_named(hash_)):
                named = self._line.sketch_of(commit)
                if named and named.key != change.key and (named.number or self._with_commits):
                    referents[hash_] = named.number or named.landing.hash
        return referents
