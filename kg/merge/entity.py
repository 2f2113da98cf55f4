"""A pull request, or whatever else records describe, as all its sources together show it."""

from dataclasses import dataclass, field

from msgspec import Struct

from extractors.model.addresses import GITHUB, Forge, Repository
from extractors.model.fields import Kind
from extractors.model.record import Event, Evidence, OperatorEdit, Rename, Value


class Citation(Struct, frozen=True, gc=False):
    """A piece of evidence, and the source that it is in."""

    source: str
    evidence: Evidence

    def infer(self, rule: str) -> "Citation":
        """Cite the same place for a value that a rule infers from it."""
        return Citation(self.source, self.evidence.infer(rule))


class Finding(Struct, frozen=True, gc=False):
    """A value, with every place that supports it."""

    field: str
    value: Value
    citations: list[Citation]

    @property
    def inferred(self) -> bool:
        """Whether no source states it outright."""
        # Most findings are stated, and their first citation shows that quickly.
        return self.citations[0].evidence.inferred and all(citation.evidence.inferred for citation in self.citations)


@dataclass(slots=True)
class CitedEvent:
    """An event, with every place that shows it."""

    event: Event
    citations: list[Citation]

    @property
    def inferred(self) -> bool:
        """Whether no source shows it for certain."""
        return all(citation.evidence.inferred for citation in self.citations)


@dataclass
class Entity:
    """All the records of one pull request, commit, release or implementation, merged."""

    iri: str
    kind: Kind
    sources: list[str]
    host: str = GITHUB
    forge: Forge = Forge.GITHUB
    timeline: list[CitedEvent] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    conflicts: list[Finding] = field(default_factory=list)
    """Values that lost to others."""
    renames: tuple[Rename, ...] = ()
    operator_edits: tuple[OperatorEdit, ...] = ()
    may_lack_first_review: bool = False
    """Its sources show only later reviews, such as each reviewer's last."""
    issue_titles: dict[Value, str] = field(default_factory=dict)
    looked_up: dict[str, bool] = field(default_factory=dict)
    """For the IRIs that its links may mean, whether the store has such a pull request."""

    def value(self, name: str) -> Value | None:
        """The first value of a field, or None."""
        for finding in self.findings:
            if finding.field == name:
                return finding.value
        return None

    def text(self, name: str) -> str:
        """The first value of a field as text, or ""."""
        return str(self.value(name) or "")

    def repository_named(self, name: str) -> Repository:
        """The repository with this `owner/name` on the entity's own forge."""
        return Repository(name, self.host, self.forge)

    @property
    def repository(self) -> Repository:
        """The repository that the entity belongs to. Its name is empty if it is unknown."""
        return self.repository_named(self.text(self.kind.repository_field))

    def locate(self, value: Value) -> tuple[Repository, str]:
        """The repository and the number or hash of a change or an issue that it links to."""
        name, _, key = str(value).rpartition("#")
        return self.repository_named(name) if name else self.repository, key

    @property
    def label(self) -> str:
        if self.kind is Kind.COMMIT:
            return commit_label(self.repository.name, self.text("mergeCommit"))
        if self.kind is Kind.RELEASE:
            return f"{self.repository.name} {self.text('version')}"
        if self.kind is Kind.IMPLEMENTATION:
            return f"{self.text('implements')} in {self.repository.name or 'a clone'}"
        if self.kind is Kind.IMPORT:
            return f"{self.text('importOf')} from {self.text('importedFrom')} in {self.repository.name or 'a clone'}"
        if self.kind is Kind.PORT:
            return f"{self.text('portOf')} on {self.text('portedTo')} in {self.repository.name or 'a clone'}"
        return self.repository.pull_label(self.text("number"))


def commit_label(repository: str, commit: str) -> str:
    return f"{repository}@{commit[:10]}"
