"""What a repository on a server offers, and which of it `kg clone` fetches."""

import re
from typing import NamedTuple

from extractors.git.clone import lines_of
from extractors.git.remotes import USUAL_BRANCHES

_BRANCHES = "refs/heads/"
_SHA256_DIGITS = 64


class Upstream(NamedTuple):
    refs: dict[str, str]
    """The hash of each ref, by its whole name."""
    head_target: str
    """The ref that HEAD points to. Empty if HEAD is detached, or if the server does not say."""

    @property
    def object_format(self) -> str:
        return "sha256" if _SHA256_DIGITS in map(len, self.refs.values()) else "sha1"

    @property
    def branches(self) -> list[str]:
        return [name for name in self.refs if name.startswith(_BRANCHES)]

    @property
    def default_branch(self) -> str | None:
        """The branch that HEAD names, or else one with a usual name or with HEAD's commit, or else the only one."""
        branches = self.branches
        if self.head_target in branches:
            return self.head_target
        usual = [_BRANCHES + name for name in USUAL_BRANCHES if _BRANCHES + name in branches]
        at_head = [name for name in (*usual, *branches) if self.refs[name] == self.refs.get("HEAD")]
        only = branches if len(branches) == 1 else []
        return next(iter(at_head + usual + only), None)

    def branches_to_read(self, ref: str | None) -> list[str]:
        """The default branch, and the one that `--ref` needs. Others, such as `gh-pages`, can be gigabytes."""
        name = re.split(r"[~^]", ref or "")[0]
        spellings = (name, f"refs/{name}", f"refs/tags/{name}", _BRANCHES + name)
        is_a_ref = any(spelling in self.refs for spelling in spellings)
        if not is_a_ref and re.fullmatch(r"[0-9a-fA-F]{4,64}", name):  # A commit may be on any branch.
            return self.branches
        wanted = (self.default_branch, *spellings)
        return [branch for branch in self.branches if branch in wanted]


def parse_upstream(listing: str) -> Upstream:
    """Parse the output of `git ls-remote --symref`."""
    refs, head_target = {}, ""
    for line in lines_of(listing):
        value, _, name = line.partition("\t")
        if not value.startswith("ref: "):
            refs[name] = value
        elif name == "HEAD":
            head_target = value.removeprefix("ref: ")
    return Upstream(refs, head_target)
