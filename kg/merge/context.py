"""What the merge of one entity needs to know from the rest of the store."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from extractors.model.addresses import split_pull_url
from kg.merge.people.current_logins import People

_NUMBERS_PER_BLOCK = 1024


@dataclass(frozen=True)
class MergeContext:
    people: People = field(default_factory=dict)
    domains: dict[str, bool] = field(default_factory=dict)
    """Whether a repository, by its URL, is about deep learning."""
    pulls: Container[str] = ()
    """The IRIs of the pull requests in the store."""


class PullSet:
    """The IRIs of many pull requests, as one bit each, since they travel to a worker with every task."""

    def __init__(self, iris: Iterable[str]) -> None:
        self._blocks: dict[tuple[str, int], int] = defaultdict(int)
        for block, bit in filter(None, map(_place_of, iris)):
            self._blocks[block] |= bit

    def __contains__(self, iri: object) -> bool:
        place = _place_of(str(iri))
        return place is not None and bool(self._blocks.get(place[0], 0) & place[1])


def _place_of(iri: str) -> tuple[tuple[str, int], int] | None:
    pull = split_pull_url(iri)
    if not pull:
        return None
    block, position = divmod(int(pull.suffix[1:]), _NUMBERS_PER_BLOCK)
    return (pull.repository_url, block), 1 << position
