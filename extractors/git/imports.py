"""Notice where a project has merged in the history of another repository, whose pull requests had their own numbers."""

from collections import defaultdict

from extractors.git.commits import Commit, MainLineCommit
from extractors.git.conventions import Claim


def imported_commits(
    steps: list[MainLineCommit], claims: dict[str, list[Claim]], pull_refs: dict[int, str]
) -> list[Commit]:
    """Those that grew from a root of their own, and whose merges the project's pull refs contradict."""
    strands = _by_roots(steps)
    own_root = steps[0].commit.hash
    own = [commit for roots, strand in strands.items() if own_root in roots for commit in strand]
    if _agreement(own, claims, pull_refs) < 0:  # Its history was rewritten, so the refs contradict every merge.
        return []
    others = [strand for roots, strand in strands.items() if own_root not in roots]
    return [commit for strand in others if _agreement(strand, claims, pull_refs) < 0 for commit in strand]


def _by_roots(steps: list[MainLineCommit]) -> dict[frozenset[str], list[Commit]]:
    """The commits, grouped by the roots that they descend from."""
    roots: dict[str, frozenset[str]] = {}
    strands = defaultdict(list)
    for commit, _ in steps:
        inherited = [roots[parent] for parent in commit.parents if parent in roots]
        roots[commit.hash] = frozenset().union(*inherited) or frozenset([commit.hash])
        strands[roots[commit.hash]].append(commit)
    return strands


def _agreement(commits: list[Commit], claims: dict[str, list[Claim]], pull_refs: dict[int, str]) -> int:
    """How many more merges bring in the ref of the pull request that they name than bring in something else."""
    fits = [
        pull_refs[claim.number] in commit.parents
        for commit in commits
        for claim in claims[commit.hash]
        if commit.is_merge and claim.number in pull_refs
    ]
    return fits.count(True) - fits.count(False)
