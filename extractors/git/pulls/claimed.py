"""Add the pull requests that the main line's messages name."""

from extractors.git.commits import MainLineCommit
from extractors.git.conventions import Claim, claims_in
from extractors.git.main_line import MainLine
from extractors.git.pulls.foreign_numbers import NumberJudge
from extractors.git.pulls.refs import PullRefs
from extractors.memory import Memory, PastChangedError
from extractors.model.addresses import Repository


def add_claimed(line: MainLine, home: Repository | None, refs: PullRefs, memory: Memory) -> None:
    claims = {step.commit.hash: claims_in(step.commit.message, home) for step in line.steps}
    judge = NumberJudge(line, claims, refs, home, memory)
    line.imported = judge.imported
    for step in line.steps:
        believed = [claim for claim in claims[step.commit.hash] if judge.believes(claim, step.commit)]
        if len(believed) == 1:
            _add_one(line, step, believed[0])
        elif believed:
            _add_batch(line, step, believed)


def _add_one(line: MainLine, step: MainLineCommit, claim: Claim) -> None:
    commit = step.commit
    parent = commit.parents[0] if len(commit.parents) == 1 else ""
    if claim.repository and claim.number in line.numbers and parent in line and parent not in line.commits:
        raise PastChangedError("a new commit may belong to the last pull request")
    before = line.assigned.get(parent)
    if (
        before
        and before.claim
        and claim.repository
        and (before.number, before.claim.words) == (claim.number, claim.words)
    ):
        # Some scripts put the address into each commit of a pull request, and push them together.
        before.landing = commit
        before.commits.append(commit)
        line.assign([commit], before)
        return
    line.add(commit, line.work_of(step)).take_claim(claim, commit)


def _add_batch(line: MainLine, step: MainLineCommit, claims: list[Claim]) -> None:
    """Its branches are merged in the order of the message. If they are not one each, nobody knows whose is which."""
    for position, claim in enumerate(claims):
        commits = line.brought_in(step.branches[position]) if len(step.branches) == len(claims) else []
        change = line.add(step.commit, commits)
        change.take_claim(claim, step.commit)
        change.in_batch = True
    line.assign(line.brought_in(*step.branches), change)
