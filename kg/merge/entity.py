"""A pull request as all its sources together describe it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from extractors.model import Event, Evidence, Value
from kg.merge.people import Link
from kg.rdf import iris


class Context(NamedTuple):
    """What the rest of the store says that bears on one pull request."""

    people: dict[str, Link] = {}  # noqa: RUF012 (Nothing changes them.)
    domains: dict[str, bool] = {}  # noqa: RUF012
    """Whether a repository, by its IRI, is about deep learning."""


class Citation(NamedTuple):
    source: str
    evidence: Evidence


class Finding(NamedTuple):
    """A value, with every place that supports it."""

    field: str
    value: Value
    citations: list[Citation]

    @property
    def inferred(self) -> bool:
        return self.citations[0].evidence.inferred and all(citation.evidence.inferred for citation in self.citations)


@dataclass(slots=True)
class Happening:
    """An event, with every place that shows it."""

    event: Event
    citations: list[Citation]


@dataclass
class Pull:
    iri: str
    sources: list[str]
    findings: list[Finding] = field(default_factory=list)
    conflicts: list[Finding] = field(default_factory=list)
    """Values that lost to others."""
    happenings: list[Happening] = field(default_factory=list)
    host: str = iris.GITHUB

    def value(self, name: str) -> Value | None:
        for finding in self.findings:
            if finding.field == name:
                return finding.value
        return None

    def text(self, name: str) -> str:
        return str(self.value(name) or "")

    @property
    def label(self) -> str:
        return f"{self.text('repository')}#{self.value('number')}"
