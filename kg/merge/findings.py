"""Gather the facts that say the same into one finding."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from extractors.model.dates import days_between, is_instant
from extractors.model.fields import FIELDS, MOMENT_FIELDS, Field, Type
from extractors.model.record import Fact, Person, Record, Value
from extractors.model.safe_text import title_key
from kg.merge.entity import Citation, Finding


class Statement(Struct, frozen=True, gc=False):
    """A fact, and the record that has it."""

    record: Record
    fact: Fact

    def as_finding(self) -> Finding:
        return Finding(self.fact.field, self.fact.value, [Citation(self.record.source, self.fact.evidence)])


def group_into_findings(statements: Iterable[Statement]) -> list[Finding]:
    """One finding for each value of one field, in the order of their first facts."""
    findings: dict[object, Finding] = {}
    for statement in statements:
        fact = statement.fact
        field = FIELDS[fact.field]
        key = _value_key(field, fact.value)
        if field.type is Type.MOMENT:
            key = next((known for known in findings if _is_same_moment(str(known), str(fact.value))), key)
        if key in findings:
            findings[key] = _with_citation(findings[key], statement)
        else:
            findings[key] = statement.as_finding()
    return list(findings.values())


def _with_citation(finding: Finding, statement: Statement) -> Finding:
    """Add a statement's citation to the finding that it agrees with."""
    citation = Citation(statement.record.source, statement.fact.evidence)
    if citation in finding.citations[-5:]:
        return finding
    finding.citations.append(citation)
    known, other = finding.value, statement.fact.value
    if isinstance(known, Person) and isinstance(other, Person):  # Git has the name, and the forge has the login.
        return replace(finding, value=replace(known, name=known.name or other.name, bot=known.bot or other.bot))
    return finding


def loose_key(value: Value) -> object:
    """A key that is equal for all spellings of one person, label or name."""
    if isinstance(value, Person):
        return value.login.lower() or (value.address or value.name,)
    return str(value).lower()


def _value_key(field: Field, value: Value) -> object:
    """A key that is equal for two values of a field if they say the same."""
    if field.ignores_case or field.type in (Type.ACCOUNT, Type.CHANGE, Type.ISSUE):
        return loose_key(value)
    if field.name == "title":
        return title_key(str(value))
    if field.name == "mergeCommit":
        return str(value)[:7]
    return value


def _is_same_moment(one: str, other: str) -> bool:
    """Whether two dates or times may be one moment. A page shows days in its viewer's time zone, so may be one off."""
    tolerance = 0.001 if is_instant(one) and is_instant(other) else 1
    return abs(days_between(one, other)) <= tolerance


def latest_moment(record: Record) -> str:
    """The latest date or time in a record, which tells how fresh it is. Empty if it has none."""
    moments = [str(fact.value) for fact in record.facts if fact.field in MOMENT_FIELDS]
    moments += [event.when for event in record.events]
    return max(moments, default="")
