"""Build the scene of some pull requests: a networkx graph of the nodes and edges to draw, with their evidence."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

import networkx as nx
from rich.cells import cell_len, set_cell_size

from extractors.enrich.tags import TITLE_TAG
from extractors.model.fields import FIELDS, Kind, Type
from kg.answers.parts.named_cells import account_cell
from kg.answers.show import FactLine, FactStatus, lines_with_links, triple_lines
from kg.merge.entity import Citation
from kg.rdf import iris
from kg.rdf.source_names import short_source_name
from kg.store.snapshot import Snapshot

if TYPE_CHECKING:
    Scene: TypeAlias = nx.DiGraph[str]
else:
    Scene = nx.DiGraph

MAX_BYSTANDERS_DRAWN = 3
"""More bystanders than this around one pull request are drawn as one node."""
FILES_LISTED = 30
"""How many of a pull request's changed files its panel lists."""
TITLE_WIDTH = 24
"""The characters of a title that a node shows. A Chinese one counts as two."""

_CROWD_LABELS = {
    "requestedReviewer": "asked to review",
    "referencedFrom": "forks",
    "commenter": "commenters",
    "coAuthor": "co-authors",
    "mentionsOperator": "mentioned",
    "touchesOperator": "touched",
}
EDGE_FIELDS = [field.name for field in FIELDS.values() if field.reverse and field.type is not Type.RELEASE]
"""The fields that are drawn as edges. RELATIONS in graph.js has a style for each."""
_EDGE_PROPERTIES = " ".join(f"kg:{name}" for name in EDGE_FIELDS)
_LEADING_TAGS = re.compile(rf"(?:\s*(?:{TITLE_TAG.pattern}))+\s*")


def build_scene(snapshot: Snapshot, pulls: list[str]) -> Scene:
    """The pull requests, and the accounts, operators and repositories that they link to.

    A pair of nodes has one edge. Its `relations` are pairs of a field and whether it is inferred, the strongest first.
    """
    scene = Scene()
    scene.add_nodes_from((pull, _pull_node(snapshot, pull)) for pull in sorted(pulls))
    for pull in sorted(pulls):
        relations: dict[str, dict[str, bool]] = defaultdict(dict)
        for fact in scene.nodes[pull]["facts"]:
            if _is_edge(fact, scene):
                relations[fact["about"]][fact["field"]] = fact["status"] == FactStatus.INFERRED
        for target, fields in relations.items():
            if target not in scene:
                scene.add_node(target, **thing_node(snapshot, target))
            scene.add_edge(pull, target, relations=[[field, fields[field]] for field in FIELDS if field in fields])
    _gather_bystanders(scene, pulls)
    scene.remove_nodes_from([node for node in nx.isolates(scene) if node not in pulls])
    return scene


def _is_edge(fact: dict[str, Any], scene: Scene) -> bool:
    if not fact["about"] or fact["field"] not in EDGE_FIELDS or fact["status"] == FactStatus.OVERRULED:
        return False
    return FIELDS[fact["field"]].type is not Type.CHANGE or fact["about"] in scene  # It brings no further one along.


def pulls_linked_to(thing: str) -> str:
    """A SPARQL pattern that binds `?pr` to each pull request with an edge to the thing."""
    return f"VALUES ?link {{ {_EDGE_PROPERTIES} }} LATERAL {{ ?pr ?link <{thing}> }}"


def thing_node(snapshot: Snapshot, iri: str) -> dict[str, Any]:
    """The attributes of the node of an account, an operator, an issue or a repository."""
    kind = snapshot.kind(iri)
    if kind == "Repository" and not snapshot.tallies.has_changes(iri):
        kind = "Fork"
    label = snapshot.label(iri)
    caption = account_cell(snapshot, iri).marked if kind in ("Account", "Bot", "Team") else label
    title = snapshot.value(iri, "issueTitle") or ""
    if kind == "Issue":
        caption = f"issue {label.rpartition('/')[2]}\n{_truncate(title, TITLE_WIDTH)}".strip()
    node = _node(kind, label, caption, iri) | {"heading": title}
    pulls = snapshot.tallies.changes_naming([iri])[iri]
    facts = facts_as_json(line for line in triple_lines(snapshot, iri) if line.value != node["name"])
    return node | {"pulls": pulls, "facts": facts}


def _pull_node(snapshot: Snapshot, iri: str) -> dict[str, Any]:
    pull = snapshot.entity(iri)
    title = pull.text("title")
    subject = title[tags.end() :] if (tags := _LEADING_TAGS.match(title)) else title
    caption = f"{pull.label.rpartition('/')[2]}\n{_truncate(subject or title, TITLE_WIDTH)}".strip()
    lines = lines_with_links(snapshot, pull)
    files = [at for at, line in enumerate(lines) if line.field == "file"]
    if len(files) > FILES_LISTED:
        lines[files[FILES_LISTED] : files[-1] + 1] = [FactLine("file", f"and {len(files) - FILES_LISTED:,} more")]
    day = (pull.text("merged") or pull.text("created"))[:10]
    state = "merged" if pull.kind is Kind.COMMIT else pull.text("state")
    details = {"heading": title, "state": state, "day": day, "facts": facts_as_json(lines)}
    return _node("PullRequest", pull.label, caption, iri) | details


def _node(kind: str, name: str, caption: str, iri: str = "") -> dict[str, Any]:
    """The attributes that every node has. `room` is roughly the width and height that graph.js draws, with a margin."""
    lines = caption.split("\n")
    letter_width = (
        7.6 if kind in ("PullRequest", "Operator", "Group", "Issue") else 9
    )  # Names have more capitals and digits.
    width = round(letter_width * max(map(cell_len, lines)))
    is_dot = kind in ("Account", "Bot", "Team", "Fork")  # A dot's label hangs below its centre.
    room = (width + 16, 62) if is_dot else (width + 34, 18 * len(lines) + 34)
    return {"kind": kind, "name": name, "caption": caption, "room": room, "url": iri if iris.is_address(iri) else ""}


def area_of(scene: Scene) -> int:
    """The square pixels that all the nodes need."""
    return sum(width * height for width, height in (scene.nodes[node]["room"] for node in scene))


def _truncate(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1).rstrip() + "…"


def facts_as_json(lines: Iterable[FactLine]) -> list[dict[str, Any]]:
    """Facts with their evidence, as the panel's script reads them.

    Source files go by their names alone: a page that is shared should not show its maker's folders.
    """
    name_of = cache(short_source_name)
    return [
        {
            "field": line.field,
            "name": line.name,
            "reverse": FIELDS[line.field].reverse if line.field else "",
            "value": name_of(line.value) if line.name == "source" else line.value[:1500],
            "status": "" if line.status is FactStatus.STATED else line.status,
            "about": line.iri,
            "evidence": [_citation_as_json(citation, name_of(citation.source)) for citation in line.citations[:3]],
        }
        for line in lines
    ]


def _gather_bystanders(scene: Scene, pulls: list[str]) -> None:
    """Replace each crowd of bystanders around a pull request with one node, such as "14 asked to review".

    A bystander has one minor role in the scene and no other, like most code owners who are asked to review.
    """
    roles = {node: {field for edge in scene.pred[node].values() for field, _ in edge["relations"]} for node in scene}
    for pull in sorted(pulls):
        for field, words in _CROWD_LABELS.items():
            crowd = [node for node in scene.successors(pull) if roles.get(node) == {field}]
            if len(crowd) > MAX_BYSTANDERS_DRAWN:
                group, name = f"{pull} {field}", f"{len(crowd)} {words}"
                facts = [fact for fact in scene.nodes[pull]["facts"] if fact["about"] in crowd]
                members = [{"id": node, **scene.nodes[node], **scene.edges[pull, node]} for node in crowd]
                inferred = all(member["relations"][0][1] for member in members)
                scene.add_node(group, **_node("Group", name, name), facts=facts, members=members)
                scene.add_edge(pull, group, relations=[[field, inferred]])
                scene.remove_edges_from((pull, node) for node in crowd)


def as_json(scene: Scene) -> dict[str, list[dict[str, Any]]]:
    return {
        "nodes": [{"id": node, **attributes} for node, attributes in scene.nodes(data=True)],
        "edges": [{"from": one, "to": other, **attributes} for one, other, attributes in scene.edges(data=True)],
    }


def _citation_as_json(citation: Citation, source: str) -> dict[str, str]:
    evidence = citation.evidence
    where = f"{source}, {evidence.place}"
    return {"where": where, "quote": evidence.quote, "rule": evidence.rule}
