"""The graph in networkx: pull requests, accounts, repositories and operators, without reviews and events."""

from datetime import date
from typing import TYPE_CHECKING, TypeAlias

import networkx as nx
import pyoxigraph as ox

from extractors.model.fields import FIELDS, Policy, Type
from kg.query.cells import as_value
from kg.query.lookup import ANY_CHANGE
from kg.rdf.iris import KG
from kg.store.snapshot import Snapshot

if TYPE_CHECKING:
    Network: TypeAlias = nx.MultiDiGraph[str]
else:
    Network = nx.MultiDiGraph

_OMITTED_PROPERTIES = (
    "review",
    "event",
    "source",
    "inferred",
    "description",
    "file",
    "meaning",
    "rename",
    "includesCommit",
)
_LIST_PROPERTIES = {
    name for name, field in FIELDS.items() if field.type is Type.TEXT and field.policy is not Policy.ONE
}
_LIST_PROPERTIES = (_LIST_PROPERTIES | {"framework"}) - {"operatorFramework"}
_LINKS_TO_CHANGES = {name for name, field in FIELDS.items() if field.type is Type.CHANGE}
_FLOAT_PROPERTIES = ("daysToMerge", "daysToFirstReview")


def to_networkx(snapshot: Snapshot) -> Network:
    """Build a network of the changes and all that they point at. Nodes are IRIs, and an edge's key is its property."""
    network = Network()
    waiting = sorted((row["pr"] for row in snapshot.select(f"SELECT ?pr {{ {ANY_CHANGE} }}")), reverse=True)
    changes = set(waiting)
    while waiting:
        iri = waiting.pop()
        if iri not in network or "kind" not in network.nodes[iri]:
            waiting += _add_node(network, snapshot, iri, changes)
    return network


def _add_node(network: Network, snapshot: Snapshot, iri: str, changes: set[str]) -> list[str]:
    """Add a node with its attributes and edges. Returns the nodes that the edges lead to."""
    network.add_node(iri, kind=snapshot.kind(iri), label=snapshot.label(iri))
    attributes, targets = network.nodes[iri], []
    quads = snapshot.graph.quads_for_pattern(ox.NamedNode(iri), None, None)
    values = [
        (quad.predicate.value.removeprefix(KG), quad.object) for quad in quads if quad.predicate.value.startswith(KG)
    ]
    inferred = {
        value.value.removeprefix(KG) for name, value in values if name == "inferred" and isinstance(value, ox.NamedNode)
    }
    for name, value in sorted(values, key=str):
        if name in _OMITTED_PROPERTIES:
            continue
        if isinstance(value, ox.NamedNode) and name == "firstRelease":
            attributes[name] = snapshot.label(value.value)
        elif isinstance(value, ox.NamedNode) and name in ("inRelease", "backportedTo"):
            attributes[name] = ", ".join(filter(None, [attributes.get(name), snapshot.label(value.value)]))
        elif isinstance(value, ox.NamedNode) and (value.value in changes or name not in _LINKS_TO_CHANGES):
            network.add_edge(iri, value.value, key=name, relation=name, inferred=name in inferred)
            targets.append(value.value)
        elif isinstance(value, ox.Literal) and name in _LIST_PROPERTIES:  # GraphML has no lists.
            attributes[f"{name}s"] = ", ".join(filter(None, [attributes.get(f"{name}s"), value.value]))
        elif isinstance(value, ox.Literal):
            attributes[name] = _attribute_value(name, value)
    return targets


def _attribute_value(name: str, literal: ox.Literal) -> object:
    """A literal as a node's attribute. GraphML has no dates, and wants one type for all values of an attribute."""
    if name in _FLOAT_PROPERTIES:
        return float(literal.value)
    value = as_value(literal)
    return literal.value if isinstance(value, date) else value
