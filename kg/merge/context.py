"""What the merge of one entity needs to know from the rest of the store."""

from dataclasses import dataclass, field

from kg.merge.people.current_logins import People


@dataclass(frozen=True)
class MergeContext:
    people: People = field(default_factory=dict)
    domains: dict[str, bool] = field(default_factory=dict)
    """Whether a repository, by its URL, is about deep learning."""
