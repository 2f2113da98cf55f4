"""What a picture of pull requests holds: their nodes and edges, thinned for reading, with the evidence."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, TypeAlias

import networkx as nx
from rich.cells import cell_len, set_cell_size

from extractors.enrich.tags import TITLE_TAG
from extractors.model.fields import FIELDS, Kind, Type
from kg.answers.parts.named_cells import name_of
from kg.answers.show import FactLine, Status, entity_lines, own_lines
from kg.merge.entity import Citation
from kg.rdf import iris
from kg.store.snapshot import Snapshot

if TYPE_CHECKING:
    Scene: TypeAlias = nx.DiGraph[str]
else:
    Scene = nx.DiGraph

CROWD = 3
"""More bystanders than this around one pull request are drawn as one node."""
FILES = 30
"""Of those that a pull request changes, how many its panel lists."""
TITLE_WIDTH = 24

_BYSTANDERS = {
    "requestedReviewer": "asked to review",
    "referencedFrom": "forks",
    "commenter": "commenters",
    "coAuthor": "co-authors",
    "mentionsOperator": "mentioned",
    "touchesOperator": "touched",
}
_DRAWN = [field.name for field in FIELDS.values() if field.reverse and field.type is not Type.RELEASE]
_EDGES = ", ".join(f"kg:{name}" for name in _DRAWN)
_LEADING_TAGS = re.compile(rf"(?:\s*(?:{TITLE_TAG.pattern}))+\s*")


def build_scene(snapshot: Snapshot, pulls: list[str]) -> Scene:
    """One edge for each pair of nodes. Its `relations` say, the strongest first, whether each is inferred."""
    scene = Scene()
    scene.add_nodes_from((pull, _pull_node(snapshot, pull)) for pull in sorted(pulls))
    for pull in sorted(pulls):
        relations: dict[str, dict[str, bool]] = defaultdict(dict)
        for fact in scene.nodes[pull]["facts"]:
            drawable = (
                fact["about"] and fact["field"] in _DRAWN and (fact["field"] != "reverts" or fact["about"] in scene)
            )
            if drawable and fact["status"] != Status.OVERRULED:
                relations[fact["about"]][fact["field"]] = fact["status"] == Status.INFERRED
        for target, fields in relations.items():
            if target not in scene:
                scene.add_node(target, **thing_node(snapshot, target))
            scene.add_edge(pull, target, relations=[[field, fields[field]] for field in FIELDS if field in fields])
    _gather_bystanders(scene, pulls)
    scene.remove_nodes_from([node for node in nx.isolates(scene) if node not in pulls])
    return scene


def naming(thing: str) -> str:
    """The pattern for the pull requests that have an edge to it."""
    return f"?pr ?link <{thing}> FILTER(?link IN ({_EDGES}))"


def thing_node(snapshot: Snapshot, iri: str) -> dict[str, Any]:
    """An account, an operator or a repository."""
    kind = snapshot.kind(iri)
    if kind == "Repository" and not snapshot.select(f"SELECT ?pr {{ ?pr kg:repository <{iri}> }} LIMIT 1"):
        kind = "Fork"
    label = snapshot.label(iri)
    node = _node(kind, label, name_of(snapshot, iri).marked if kind in ("Account", "Bot", "Team") else label, iri)
    pulls = snapshot.count(f"SELECT DISTINCT ?pr {{ {naming(iri)} }}")
    facts = facts_of(line for line in own_lines(snapshot, iri) if line.value != node["name"])
    return node | {"pulls": pulls, "facts": facts}


def _pull_node(snapshot: Snapshot, iri: str) -> dict[str, Any]:
    pull = snapshot.entity(iri)
    title = pull.text("title")
    subject = title[tags.end() :] if (tags := _LEADING_TAGS.match(title)) else title
    caption = f"{pull.label.rpartition('/')[2]}\n{_cut(subject or title, TITLE_WIDTH)}".strip()
    lines = list(entity_lines(pull))
    files = [at for at, line in enumerate(lines) if line.field == "file"]
    if len(files) > FILES:
        lines[files[FILES] : files[-1] + 1] = [FactLine("file", f"and {len(files) - FILES:,} more")]
    day = (pull.text("merged") or pull.text("created"))[:10]
    state = "merged" if pull.kind is Kind.COMMIT else pull.text("state")
    details = {"heading": title, "state": state, "day": day, "facts": facts_of(lines)}
    return _node("PullRequest", pull.label, caption, iri) | details


def _node(kind: str, name: str, caption: str, iri: str = "") -> dict[str, Any]:
    """Its `room` is roughly what graph.js draws, with a margin. A dot's label hangs below its centre."""
    lines = caption.split("\n")
    letter = 7.6 if kind in ("PullRequest", "Operator", "Group") else 9  # Names have more capitals and digits.
    width = round(letter * max(map(cell_len, lines)))
    room = (width + 16, 62) if kind in ("Account", "Bot", "Team", "Fork") else (width + 34, 18 * len(lines) + 34)
    return {"kind": kind, "name": name, "caption": caption, "room": room, "url": iri if iris.is_address(iri) else ""}


def room_for(scene: Scene) -> int:
    return sum(width * height for width, height in (scene.nodes[node]["room"] for node in scene))


def _cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1).rstrip() + "…"


def facts_of(lines: Iterable[FactLine]) -> list[dict[str, Any]]:
    """Files go by their names alone: a page that is shared should not show its maker's folders."""
    return [
        {
            "field": line.field,
            "name": line.name,
            "reverse": FIELDS[line.field].reverse if line.field else "",
            "value": _file_name(line.value) if line.name == "source" else line.value[:1500],
            "status": "" if line.status is Status.STATED else line.status,
            "about": line.iri,
            "evidence": [_cited(citation) for citation in line.citations[:3]],
        }
        for line in lines
    ]


@lru_cache
def _file_name(source: str) -> str:
    return PurePath(source).name


def _gather_bystanders(scene: Scene, pulls: list[str]) -> None:
    """A bystander does one small thing and never anything else, like most code owners who are asked to review."""
    roles = {node: {field for edge in scene.pred[node].values() for field, _ in edge["relations"]} for node in scene}
    for pull in sorted(pulls):
        for field, words in _BYSTANDERS.items():
            crowd = [node for node in scene.successors(pull) if roles.get(node) == {field}]
            if len(crowd) > CROWD:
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


def _cited(citation: Citation) -> dict[str, str]:
    evidence = citation.evidence
    return {"where": f"{_file_name(citation.source)}, {evidence.place}", "quote": evidence.quote, "rule": evidence.rule}
