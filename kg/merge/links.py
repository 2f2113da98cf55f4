"""Turn the links of an entity's records into facts. Whether a number is a pull request may rest on other records."""

from collections.abc import Container, Iterator

from extractors.model.record import Fact, Link, Record, Relation, TargetKind
from kg.merge.entity import Entity
from kg.merge.findings import Statement


def linked_facts(entity: Entity, records: list[Record], pulls: Container[str]) -> Iterator[Statement]:
    """`pulls` has the IRI of each pull request in the store. The entity's repository must have been chosen."""
    for record in records:
        for link in record.links:
            target = link.target
            relation = _relation_of(link, _is_a_change(link, entity, pulls))
            is_own = target.repository.lower() in ("", entity.repository.name.lower())
            value = target.key if is_own else f"{target.repository}#{target.key}"
            is_itself = value == entity.value("number") and target.kind is not TargetKind.ISSUE
            if relation and not is_itself:
                if target.title:
                    entity.issue_titles.setdefault(value, target.title)
                yield Statement(record, Fact(relation.value, value, link.evidence))


def _is_a_change(link: Link, entity: Entity, pulls: Container[str]) -> bool:
    target = link.target
    if target.kind is not TargetKind.UNKNOWN:
        return target.kind is not TargetKind.ISSUE
    repository = entity.repository_named(target.repository) if target.repository else entity.repository
    if not repository.name:
        return False
    url = repository.pull_url(target.key)
    entity.looked_up[url] = url in pulls
    return entity.looked_up[url]


def _relation_of(link: Link, is_a_change: bool) -> Relation | None:
    """A closing keyword is meant for an issue, unless its number is known to be a pull request's."""
    if link.relation is Relation.CLOSES:
        return Relation.MENTIONS if is_a_change else Relation.CLOSES
    return link.relation if is_a_change else None
