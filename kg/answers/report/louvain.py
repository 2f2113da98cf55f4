"""Louvain's method for finding communities in a weighted graph.

It gives the communities of `networkx.community.louvain_communities(graph, seed=0)`, and a test holds it to that. But
networkx adds up every node's edges again in each of its many rounds, which takes most of the time of a large report.
Here the sums are kept, and only changed when a neighbour moves.
"""

from collections import defaultdict
from collections.abc import Iterable
from random import Random

Graph = list[dict[int, int]]
"""For each node, the weight of its edge to each neighbour. Their order decides ties."""

_MIN_GAIN = 1e-7
"""A level that raises the modularity by no more than this is the last."""


def find_communities(edges: Iterable[tuple[str, str, int]]) -> list[list[str]]:
    """The communities of the graph with these edges, of which there must be one. The weights of a pair add up."""
    numbers: dict[str, int] = {}
    to_later_nodes: dict[int, dict[int, int]] = defaultdict(dict)
    for start, end, weight in edges:
        one, other = numbers.setdefault(start, len(numbers)), numbers.setdefault(end, len(numbers))
        if other < one:
            one, other = other, one
        to_later_nodes[one][other] = to_later_nodes[one].get(other, 0) + weight
    graph: Graph = [{} for _ in numbers]
    for one in range(len(graph)):
        for other, weight in to_later_nodes[one].items():
            graph[one][other] = graph[other][one] = weight
    return _merge_level_by_level(graph, [[name] for name in numbers])


def _merge_level_by_level(graph: Graph, groups: list[list[str]]) -> list[list[str]]:
    """`groups` has the names that each node stands for."""
    dice = Random(0)
    modularity = _modularity(graph)
    while True:
        communities = _Level(graph).settle(dice)
        groups = [[name for node in community for name in groups[node]] for community in communities]
        graph = _merged(graph, communities)
        before, modularity = modularity, _modularity(graph)
        if modularity - before <= _MIN_GAIN:
            return groups


def _degrees(graph: Graph) -> list[int]:
    """A loop counts twice."""
    return [sum(edges.values()) + edges.get(node, 0) for node, edges in enumerate(graph)]


def _merged(graph: Graph, communities: list[list[int]]) -> Graph:
    """A graph with a node for each community. The edges within one become a loop."""
    place = {node: number for number, community in enumerate(communities) for node in community}
    merged: Graph = [{} for _ in communities]
    for node, edges in enumerate(graph):
        one = place[node]
        for neighbour, weight in edges.items():
            if neighbour >= node:  # Each edge is listed at both its ends.
                other = place[neighbour]
                merged[one][other] = merged[other][one] = merged[one].get(other, 0) + weight
    return merged


def _modularity(graph: Graph) -> float:
    """That of the partition in which each node is alone."""
    degrees = _degrees(graph)
    total = sum(degrees)
    return sum(2 * graph[node].get(node, 0) / total - (degree / total) ** 2 for node, degree in enumerate(degrees))


class _Level:
    """Moves each node to the community that suits it best. A community has the number of the node that began it."""

    def __init__(self, graph: Graph) -> None:
        self._degrees = _degrees(graph)
        self._total_weight = sum(self._degrees) / 2
        self._neighbours = [dict(edges) for edges in graph]
        for node, edges in enumerate(self._neighbours):
            edges.pop(node, None)
        self._community_of = list(range(len(graph)))
        self._community_degrees = list(self._degrees)
        self._links = [dict(edges) for edges in self._neighbours]
        """For each node, the weight of its edges to each community."""

    def settle(self, dice: Random) -> list[list[int]]:
        """Go round until no node moves, and return the communities."""
        order = list(range(len(self._degrees)))
        dice.shuffle(order)
        has_moved = True
        while has_moved:
            has_moved = False
            for node in order:
                own = self._community_of[node]
                self._community_degrees[own] -= self._degrees[node]
                best = self._best_for(node, own)
                self._community_degrees[best] += self._degrees[node]
                if best != own:
                    self._move(node, own, best)
                    has_moved = True
        members: list[list[int]] = [[] for _ in order]
        for node, community in enumerate(self._community_of):
            members[community].append(node)
        return [community for community in members if community]

    def _best_for(self, node: int, own: int) -> int:
        """The community that gains most by a node which has been taken out of its own."""
        links, degree, sizes = self._links[node], self._degrees[node], self._community_degrees
        total, scale = self._total_weight, 2 * self._total_weight**2
        leaving = -links.get(own, 0) / total + sizes[own] * degree / scale
        gains = [leaving + weight / total - sizes[each] * degree / scale for each, weight in links.items()]
        most = max(gains, default=0)
        if most <= 0:
            return own
        if gains.count(most) == 1:
            return list(links)[gains.index(most)]
        best = {each for each, gain in zip(links, gains, strict=True) if gain == most}
        return next(self._community_of[other] for other in self._neighbours[node] if self._community_of[other] in best)

    def _move(self, node: int, old: int, new: int) -> None:
        self._community_of[node] = new
        for neighbour, weight in self._neighbours[node].items():
            links = self._links[neighbour]
            links[new] = links.get(new, 0) + weight
            if links[old] == weight:
                del links[old]
            else:
                links[old] -= weight
