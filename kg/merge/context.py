"""What the rest of the store says that bears on one entity."""

from dataclasses import dataclass, field

from kg.merge.people import People


@dataclass(frozen=True)
class Context:
    people: People = field(default_factory=dict)
    domains: dict[str, bool] = field(default_factory=dict)
    """Whether a repository, by its URL, is about deep learning."""
