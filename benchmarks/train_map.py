"""Fit the weights of a project's map, and judge them by leaving out one project at a time.

    python benchmarks/train_map.py MIRRORS CACHE [--errors]

MIRRORS holds bare clones as OWNER+NAME/repo, and CACHE is a folder that keeps their outlines for the next run.
It rewrites data/code/weights.tsv. The projects of keys/held-out-*.jsonl take no part.
"""

import gc
import json
import pickle
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from extractors.code.map import scorer
from extractors.code.map.names import KnownNames
from extractors.code.map.project_map import Part, ProjectMap, Role
from extractors.code.map.scorer import Features, Judgement, is_likely_enough
from extractors.corrections import Corrections
from extractors.git.clone import Clone
from extractors.git.code_reader import CodeReader, CodeTask
from extractors.git.outlines import list_sources
from extractors.operators.catalogue import Catalogue, key
from extractors.operators.equivalents import close_matches

ROOT = Path(__file__).parent.parent
KEYS = [ROOT.parent / "shared/clones/inventory.jsonl", ROOT / "benchmarks/keys/inventory.jsonl"]
ALLOWED_WEIGHT = 0.25
"""What a name counts for that a key neither requires nor calls wrong."""


class Example(NamedTuple):
    """The candidates of one project or one back end, and the key's row for it."""

    repository: str
    name: str
    candidates: dict[str, Features]
    required: set[str]
    allowed: set[str]


def example(repository: str, name: str, candidates: dict[str, Features], row: dict) -> Example:
    required = set(map(key, row["operators"]))
    return Example(repository, name, candidates, required, required | set(map(key, row["allowed"])))


def spellings(name: str) -> set[str]:
    return set(map(key, [name, *close_matches(name)]))


def fit(examples: list[Example]) -> dict[str, float]:
    """A logistic regression with a ridge, by Newton's method. Each example counts about the same."""
    rows, labels, counts = [], [], []
    for each in examples:
        for name, features in each.candidates.items():
            is_right = bool(spellings(name) & each.allowed)
            is_optional = is_right and not spellings(name) & each.required
            rows.append(features)
            labels.append(is_right)
            counts.append((ALLOWED_WEIGHT if is_optional else 1) / (len(each.required) + 30))
    names = sorted({name for row in rows for name in row})
    x = np.array([[row.get(name, 0) for name in names] for row in rows], float)
    importance = np.array(counts) / np.mean(counts)
    weights = np.zeros(len(names))
    for _ in range(12):
        predicted = 1 / (1 + np.exp(-x @ weights))
        gradient = x.T @ (importance * (predicted - labels)) + weights
        curvature = (x.T * (importance * predicted * (1 - predicted))) @ x + np.eye(len(names))
        weights -= np.linalg.solve(curvature, gradient)
    return dict(zip(names, weights, strict=True))


def judge(judgement: Judgement, examples: list[Example], show_errors: bool) -> None:
    """Print each project's score under weights that were fitted without it."""
    print(f"{judgement:34} candidates  precision  recall")
    total = Counter()
    for repository in dict.fromkeys(each.repository for each in examples):
        weights = fit([each for each in examples if each.repository != repository])
        tally = Counter()
        for each in (each for each in examples if each.repository == repository):
            accepted = [name for name, features in each.candidates.items() if is_likely_enough(features, weights)]
            wrong = [name for name in accepted if not spellings(name) & each.allowed]
            missed = each.required - set().union(*map(spellings, accepted))
            reached = each.required & set().union(*map(spellings, each.candidates))
            tally.update(required=len(each.required), wrong=len(wrong), missed=len(missed), reached=len(reached))
            if show_errors and (wrong or missed):
                print(f"    {each.name}: wrong {' '.join(sorted(wrong))}; missed {' '.join(sorted(missed))}")
        print_tally(repository, tally)
        total += tally
    print_tally("all", total)


def print_tally(name: str, tally: Counter) -> None:
    found = tally["required"] - tally["missed"]
    precision = found / max(1, found + tally["wrong"])
    print(f"{name:34} {tally['reached'] / tally['required']:10.3f} {precision:10.3f} {found / tally['required']:7.3f}")


def run_with_cache(cache: Path, task: CodeTask, keys: list[str]) -> list[bytes]:
    bodies = pickle.loads(cache.read_bytes()) if cache.exists() else {}
    if new := [each for each in keys if each not in bodies]:
        bodies.update(zip(new, task.run(new), strict=True))
        cache.write_bytes(pickle.dumps(bodies))
    return [bodies[each] for each in keys]


def make_map(row: dict, mirrors: Path, cache: Path) -> ProjectMap:
    folder = row["repo"].replace("/", "+")
    clone = Clone(mirrors / folder / "repo")
    reader = CodeReader(clone, partial(run_with_cache, cache / folder))
    outlines = reader.outlines(list_sources(clone, row["head"]).blobs)
    return ProjectMap(outlines, KnownNames(Catalogue()), row["repo"].partition("/")[2], Corrections())


def main(mirrors: Path, cache: Path, show_errors: bool) -> None:
    """The kernels' candidates are the operators under the present weights, so run it twice after a large change."""
    gc.disable()
    cache.mkdir(exist_ok=True)
    examples = {judgement: [] for judgement in Judgement}
    for row in (json.loads(line) for path in KEYS for line in path.read_text().splitlines()):
        project_map = make_map(row, mirrors, cache)
        candidates = project_map.inventory.candidates
        features = {name: candidates.operator_features(name) for name in candidates.names_with_code}
        examples[Judgement.OPERATOR].append(example(row["repo"], row["repo"], features, row))
        for name, backend in row["backends"].items():
            parts = (Part(Role.KERNEL, each) for each in (name, *backend["also"]))
            part = next((part for part in parts if part in project_map.candidates_by_part), None)
            features = project_map.kernel_features(part) if part else {}
            examples[Judgement.KERNEL].append(example(row["repo"], name, features, backend))
    lines = ["# Written by benchmarks/train_map.py: what is judged, a feature of the evidence, and its weight."]
    for judgement, its_examples in examples.items():
        judge(judgement, its_examples, show_errors)
        lines += [f"{judgement}\t{name}\t{weight:.2f}" for name, weight in fit(its_examples).items()]
    (ROOT / "data" / scorer.MAP_WEIGHTS_FILE).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), "--errors" in sys.argv)
