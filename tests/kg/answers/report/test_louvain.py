"""Our Louvain finds the communities that networkx does."""

import random
from collections import Counter

import networkx as nx
import pytest

from kg.answers.report.louvain import find_communities


@pytest.mark.parametrize(("people", "reviews"), [(2, 1), (6, 8), (30, 40), (30, 400), (300, 500), (300, 2000)])
def test_communities_are_those_of_networkx(people, reviews):
    for seed in range(5):
        dice = random.Random(seed)
        pairs = Counter(tuple(f"dev{number}" for number in dice.sample(range(people), 2)) for _ in range(reviews))
        graph = nx.Graph()
        for one, other in sorted(pairs):
            graph.add_edge(one, other, weight=pairs[one, other] + pairs[other, one])
        ours = find_communities((*pair, pairs[pair]) for pair in sorted(pairs))
        assert sorted(map(sorted, ours)) == sorted(map(sorted, nx.community.louvain_communities(graph, seed=0)))
