"""Give each node a position at which no label covers another, so that the page opens settled and always the same."""

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from kg.view.scene import Scene

ASPECT_RATIO = 1.95
"""The width of the picture, divided by its height."""
FILLED_SHARE = 0.5
"""The share of the picture that nodes and their labels cover."""

Points = NDArray[np.float64]

_SPRING_WEIGHTS = {"repository": 0.6, "author": 1.0, "operator": 1.5, "approvedBy": 0.5, "reviewedBy": 0.5}


def lay_out(scene: Scene) -> None:
    """Set `x` and `y` on every node."""
    nodes = list(scene)
    if not nodes:
        return
    sizes = np.array([scene.nodes[node]["room"] for node in nodes], dtype=float)
    # A small graph has room to show the edges around its pull requests.
    if len(scene.edges) < 80:
        sizes[[scene.nodes[node]["kind"] == "PullRequest" for node in nodes]] += 44
    labelled = _ends_of_labelled_links(scene)
    sizes[[node in labelled for node in nodes]] += 50
    height = np.sqrt(sizes.prod(axis=1).sum() / FILLED_SHARE / ASPECT_RATIO)
    frame = np.array([ASPECT_RATIO * height, height])
    # A layout is a matter of luck, so take the one of several whose edges are shortest.
    attempts = (_separate(_spread(_spring_layout(scene, seed)) * frame, sizes, frame) for seed in range(4))
    ends = np.array([[nodes.index(one), nodes.index(other)] for one, other in scene.edges], dtype=int).reshape(-1, 2)

    def squared_edge_lengths(points: Points) -> float:
        return float(np.square(points[ends[:, 0]] - points[ends[:, 1]]).sum())

    points = min(attempts, key=squared_edge_lengths)
    for node, (x, y) in zip(nodes, points, strict=True):
        scene.nodes[node].update(x=round(x), y=round(y))


def _ends_of_labelled_links(scene: Scene) -> set[str]:
    """The pull requests that revert or blame each other. They end up side by side, and need room for the label."""
    edges = (edge for edge in scene.edges if scene.edges[edge]["relations"][0][0] in ("reverts", "causedBy"))
    return {end for edge in edges for end in edge}


def _spring_layout(scene: Scene, seed: int) -> Points:
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(scene)
    for one, other in scene.edges:
        strongest = scene.edges[one, other]["relations"][0][0]
        is_leaf = scene.degree(other) == 1
        graph.add_edge(one, other, weight=1.5 if is_leaf else _SPRING_WEIGHTS.get(strongest, 0.2))
    # A weak tie to one hidden node keeps unconnected parts from flying apart.
    graph.add_edges_from((("", node) for node in scene), weight=0.03)
    places = nx.spring_layout(graph, iterations=200, seed=seed, method="force")
    return np.array([places[node] for node in scene], dtype=float)


def _spread(points: Points) -> Points:
    """Turn the longest axis sideways, and even out the crowded middle, within a square of side 1."""
    points = points - points.mean(axis=0)
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]
    linear = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    ranks = points.argsort(axis=0).argsort(axis=0) / max(1, len(points) - 1)
    return np.asarray(0.35 * linear + 0.65 * ranks)


def _separate(points: Points, sizes: Points, frame: Points) -> Points:
    """Push overlapping boxes apart, each pair along the axis on which they overlap least.

    They stay within the frame, which only grows if they find no room in it.
    """
    reach = (sizes[:, None] + sizes[None]) / 2
    order = np.sign(np.subtract.outer(np.arange(len(points)), np.arange(len(points))))[..., None]
    for step in range(600):
        slack = frame * max(0, step - 100) / 1000
        points = np.clip(points, np.minimum(sizes, frame) / 2 - slack, frame - np.minimum(sizes, frame) / 2 + slack)
        offset = points[:, None] - points[None] + order * 1e-3
        overlap = reach - np.abs(offset)
        colliding = (overlap > 0).all(axis=2) & (order[..., 0] != 0)
        if not colliding.any():
            break
        share = overlap / reach
        along = share == share.min(axis=2, keepdims=True)
        points = points + (np.sign(offset) * (overlap + 2) * along * colliding[..., None]).sum(axis=1) * 0.4
    return points
