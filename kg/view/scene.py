"""What the picture holds: the networkx projection, thinned for reading, with the evidence for each node."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, TypeAlias

import networkx as nx
from rich.cells import cell_len, set_cell_size

from extractors.tags import TITLE_TAG
from kg.answers.network import Network, to_networkx
from kg.answers.show import WORDS, Line, own_lines, pull_lines
from kg.store import iris
from kg.store.snapshot import Snapshot

if TYPE_CHECKING:
    Scene: TypeAlias = nx.DiGraph[str]
else:
    Scene = nx.DiGraph

CROWD = 3
"""More bystanders than this around one pull request are drawn as one node."""
TITLE_WIDTH = 24

_BYSTANDERS = {"requestedReviewer": "asked to review", "referencedFrom": "forks", "commenter": "commenters"}
_LEADING_TAGS = re.compile(rf"(?:\s*(?:{TITLE_TAG.pattern}))+\s*")


def build_scene(snapshot: Snapshot, pulls: list[str]) -> Scene:
    """One edge for each pair of nodes. Its `relations` say, the strongest first, whether each is inferred."""
    network = to_networkx(snapshot, pulls)
    scene = Scene()
    for iri in sorted(network):
        scene.add_node(iri, **_node(snapshot, iri, network.nodes[iri]))
    for pull in sorted(pulls):
        relations: dict[str, dict[str, bool]] = defaultdict(dict)
        for fact in scene.nodes[pull]["facts"]:
            if fact["about"] in scene and fact["status"] != "overruled":
                relations[fact["about"]][fact["field"]] = fact["status"] == "inferred"
        for target, fields in relations.items():
            scene.add_edge(pull, target, relations=[[field, fields[field]] for field in WORDS if field in fields])
    _gather_bystanders(scene, network)
    scene.remove_nodes_from([node for node in nx.isolates(scene) if node not in pulls])
    return scene


def _node(snapshot: Snapshot, iri: str, attributes: dict[str, Any]) -> dict[str, Any]:
    name, kind = attributes["label"], attributes["kind"]
    node = {"kind": kind, "name": name, "caption": _cut(name, 34), "url": iri if iris.is_address(iri) else ""}
    if kind != "PullRequest":
        return node | {"facts": _facts(own_lines(snapshot, iri))}
    title = attributes.get("title", "")
    subject = title[tags.end() :] if (tags := _LEADING_TAGS.match(title)) else title
    caption = f"{name.rpartition('/')[2]}\n{_cut(subject or title, TITLE_WIDTH)}".strip()
    facts = _facts(pull_lines(snapshot.pull(iri)))
    day = attributes.get("mergedOn") or attributes.get("createdOn", "")
    return node | {
        "caption": caption,
        "heading": title,
        "state": attributes.get("state", ""),
        "day": day,
        "facts": facts,
    }


def _cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1).rstrip() + "…"


def _facts(lines: Iterable[Line]) -> list[dict[str, Any]]:
    """Files go by their names alone: a page that is shared should not show its maker's folders."""
    return [
        {
            "field": line.field,
            "name": line.name,
            "reverse": WORDS.get(line.field, ("", ""))[1],
            "value": PurePath(line.value).name if line.name == "source" else line.value[:1500],
            "status": line.status,
            "about": line.iri,
            "evidence": [
                {"where": f"{PurePath(source).name}, {seen.place}", "quote": seen.quote, "rule": seen.rule}
                for source, seen in line.citations[:3]
            ],
        }
        for line in lines
    ]


def _gather_bystanders(scene: Scene, network: Network) -> None:
    """A bystander does one small thing and never anything else, like most code owners who are asked to review."""
    roles = {node: {field for _, _, field in network.in_edges(node, keys=True)} for node in scene}
    for pull in [node for node in scene if scene.nodes[node]["kind"] == "PullRequest"]:
        for field, words in _BYSTANDERS.items():
            crowd = [node for node in scene.successors(pull) if roles.get(node) == {field}]
            if len(crowd) > CROWD:
                group, name = f"{pull} {field}", f"{len(crowd)} {words}"
                facts = [fact for fact in scene.nodes[pull]["facts"] if fact["about"] in crowd]
                scene.add_node(group, kind="Group", name=name, caption=name, url="", facts=facts, members=crowd)
                scene.add_edge(pull, group, relations=[[field, False]])
                scene.remove_edges_from((pull, node) for node in crowd)
