"""Learn the weights for undecided words in titles from a store of clones: python benchmarks/train_titles.py STORE

A word counts as an operator if the change's diff edits that operator. It rewrites data/operators/weights.tsv.
"""

import random
import sys
from collections import Counter, defaultdict

import kg
from extractors.data_files import data_path
from extractors.operators import learned_scorer, pipeline
from extractors.operators.equivalents import are_related
from extractors.operators.sentence import Sentence
from kg.store.snapshot import reading

EPOCHS = 30
LEARNING_RATE = 0.05
WEIGHT_DECAY = 0.01
MIN_FEATURE_COUNT = 4
MIN_WEIGHT = 0.1

# A change to tests or docs may name an operator, and edits none.
TITLES = """SELECT ?pr ?title ?repository {
  ?pr kg:title ?title ; kg:repository/kg:fullName ?repository .
  MINUS { ?pr kg:changeKind ?kind VALUES ?kind { "tested" "documented" } }
}"""


def examples(store):
    """The features of each undecided word in the store's titles, and whether its change edits that operator."""
    nlp = pipeline.load()
    component = nlp.get_pipe("tensor_operators")
    edited = edited_operators(store)
    for row in sorted(store.query(TITLES), key=lambda row: row["pr"]):
        words = [token.text for token in nlp.make_doc(row["title"]) if not token.text.isspace()]
        sentence = Sentence(words, prose=False)
        candidates = component.candidates(sentence)
        accepted = sentence.accept(candidates)
        for candidate in learned_scorer.undecided(sentence, candidates, accepted):
            is_operator = any(are_related(candidate.sense.name, name) for name in edited[row["pr"]])
            yield learned_scorer.features(sentence, candidate, accepted), is_operator


def edited_operators(store):
    """The operators that each change's diff edits. kg:touchesOperator will not do: it depends on the weights."""
    edited = defaultdict(set)
    with reading(store.path) as snapshot:
        for row in snapshot.select("SELECT DISTINCT ?pr { ?pr kg:touchesOperator [] }"):
            for record in snapshot.records.stored(row["pr"]).records():
                edited[row["pr"]].update(fact.value for fact in record.all("changedOperator"))
    return edited


def train(labelled):
    """Fit a logistic regression by stochastic gradient descent, and return the weights that matter."""
    counts = Counter(feature for features, _ in labelled for feature in features)
    weights = {feature: 0.0 for feature, count in counts.items() if count >= MIN_FEATURE_COUNT}
    order = random.Random(0)
    for epoch in range(EPOCHS):
        order.shuffle(labelled)
        step = LEARNING_RATE / (1 + epoch / 5)
        for features, is_operator in labelled:
            error = is_operator - learned_scorer.likelihood(features, weights)
            for feature in filter(weights.__contains__, features):
                weights[feature] += step * (error - WEIGHT_DECAY * weights[feature])
    return {feature: weight for feature, weight in weights.items() if abs(weight) >= MIN_WEIGHT}


if __name__ == "__main__":
    store = kg.open(sys.argv[1])
    labelled = list(examples(store))
    weights = train(labelled)
    repositories = sorted({row["repository"] for row in store.query(TITLES)})
    lines = ["# Written by benchmarks/train_titles.py, from the histories of:"]
    lines += [f"#   {repository}" for repository in repositories]
    lines += [f"{weight:.2f}\t{feature}" for feature, weight in sorted(weights.items())]
    data_path(learned_scorer.WEIGHTS_FILE).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    operators = sum(is_operator for _, is_operator in labelled)
    print(f"{len(weights):,} weights, from {len(labelled):,} words, of which {operators:,} are operators")
