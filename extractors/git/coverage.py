"""How much of a history its pull requests account for."""

from enum import StrEnum

from msgspec import Struct

from extractors.model.addresses import repository_at


class Diffs(StrEnum):
    """Whether a history's diffs were read, or why not."""

    READ = "read"
    DECLINED = "declined"
    ABSENT = "absent"
    NO_OPERATORS = "no operators"


_WITHOUT_DIFFS = {
    Diffs.DECLINED: 'Its diffs were not read, so operators come from titles and paths; "kg ingest --diffs" reads them.',
    Diffs.ABSENT: 'Without diffs, operators come from titles and paths; "kg clone" fetches the whole.',
}


class Coverage(Struct, frozen=True):
    repository: str
    """Its URL, or "" if it is unknown."""
    ref: str
    commits: int
    """Those of the main line, without merges."""
    in_pull_requests: int
    has_unclaimed: bool
    """The others are in the graph too."""
    pull_refs: int
    never_landed: int
    releases: int
    is_shallow: bool
    is_partial: bool
    diffs: Diffs = Diffs.NO_OPERATORS
    operators: int = 0
    """Those in today's code."""
    unread: int = 0
    """Diffs of single files whose content is absent or huge."""

    @property
    def share(self) -> str:
        """Rounded down, so that 100% means all."""
        return f"{100 * self.in_pull_requests // max(1, self.commits)}%"

    def caveat(self) -> str:
        """For an answer that rests on a shallow history."""
        name = repository_at(self.repository).name if self.repository else "a project"
        return f'The clone of {name} is shallow, so older work is missing; "kg clone" reads all of it.'

    def remarks(self) -> list[str]:
        """What was read and what is lacking, with the way to get it."""
        remarks = [f"Read {self.ref}: {self.share} of its {self.commits:,} commits are in pull requests."]
        if unclaimed := self.commits - self.in_pull_requests:
            if self.has_unclaimed:
                remarks.append(f"The rest, {unclaimed:,}, count as commits of their own.")
            else:
                remarks.append(f"The rest, {unclaimed:,}, are left out, as --no-commits asks.")
            if not self.pull_refs:
                remarks.append(
                    'It has no pull refs, which show rebased pull requests; "kg clone" gets them from the forge.'
                )
        if self.never_landed:
            remarks.append(
                f"{self.never_landed:,} of its {self.pull_refs:,} pull refs never landed, and are only counted."
            )
        if self.is_shallow:
            remarks.append('It is shallow: older work and all releases are missing. "git fetch --unshallow" gets them.')
        if self.is_partial:
            remarks.append(
                "It is a partial clone, which lacks the files' content. .mailmap and .git-blame-ignore-revs may be "
                "missing, and a file that was moved and edited at once is not followed."
            )
        if self.diffs is Diffs.READ:
            remarks.append(f"Its code has {self.operators:,} operators today.")
        if self.unread:
            remarks.append(f"The diffs of files that are absent or huge were passed over: {self.unread:,}.")
        if self.diffs in _WITHOUT_DIFFS:
            remarks.append(_WITHOUT_DIFFS[self.diffs])
        return remarks
