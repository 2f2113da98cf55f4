"""Ingest an invented crawl beside the floor, and then use its store: python benchmarks/scale.py [--small N] [--large N]

The small crawl is for ingests, saved queries and the view, and the large one for what a page and an answer cost then.
With only --large, the small one is left out. Writing and ingesting the large one is slow, so --pages takes a folder
that crawl.py has written, and --store takes the store of one, which is then only asked.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import crawl
import pyoxigraph as ox
from timing import KG, measure, seconds, show, show_beside_empty_query

import kg
from kg.query.sparql.saved import saved_queries
from kg.store.snapshot import reading

LOAD = "import sys, pyoxigraph as ox; ox.Store(sys.argv[1]).bulk_load(path=sys.argv[2], lenient=True)"
# The busiest of each kind.
VALUES = {
    "operator": "abs",
    "who": "dev0-x",
    "repo": "example-ml/project0",
    "other": "example-ml/project1",
    "pr": "5",
}
SMALL_INGESTS = 207
QUESTIONS = (
    "history abs",
    "history abs --kind fixed --since 2022",
    "history softmax",
    "experts abs",
    "experts abs --repo example-ml/project1",
    "experts softmax",
    "search abs",
    "search fix",
    "search 修复 abs",
    "search dev7-x tidy",
    "search sofmax",
    "status",
)


def ingest(scratch: Path, pages: int) -> float:
    """Returns the seconds for a page."""
    crawl.write(scratch / "pages", pages)
    ours, memory = measure([KG, "ingest", scratch / "pages", "--store", scratch / "store"])
    with reading(scratch / "store") as snapshot:
        snapshot.graph.dump(scratch / "all.nt", from_graph=ox.DefaultGraph())
        size = len(snapshot.graph)
    floor, floor_memory = measure([sys.executable, "-c", LOAD, scratch / "floor", scratch / "all.nt"])
    (scratch / "all.nt").unlink()
    floor_size = megabytes(scratch / "floor")
    shutil.rmtree(scratch / "floor")
    show(f"kg ingest, {pages:,} pages", ours, f"Oxigraph loading the {size:,} triples", floor)
    print(f"  {pages / ours:.0f} pages a second, in {memory:.2f} GB; Oxigraph alone holds {floor_memory:.2f} GB")
    print(f"  The store has {megabytes(scratch / 'store'):.0f} MB; Oxigraph's alone has {floor_size:.0f} MB")
    return ours / pages


def query_times(store: Path, runs: int) -> dict[str, float]:
    times = {}
    for name, query in saved_queries().items():
        if "version" in query.takes.split():  # A crawl has no releases.
            continue
        needed = [f"{each}={VALUES[each]}" for each in query.takes.split() if not each.startswith("[")]
        times[name] = seconds([KG, "query", name, *needed, "--store", store], runs)
    return times


def megabytes(store: Path) -> float:
    return sum(file.stat().st_size for file in store.rglob("*")) / 1e6


def use(scratch: Path, pages: int) -> None:
    store, empty = scratch / "store", scratch / "empty"
    again = seconds([KG, "ingest", scratch / "pages", "--store", store], 5)
    show("the same again, unchanged", again, "find -printf", seconds(["find", scratch / "pages", "-printf", "%s"], 5))
    floor = seconds([KG, "query", "ASK {}", "--store", store], 5)
    for name, time in query_times(store, 3).items():
        show(f"kg query {name}", time, "kg query 'ASK {}'", floor)

    show_beside_empty_query("view -o -", store)

    (scratch / "more").mkdir()
    more = []
    for story in crawl.stories(SMALL_INGESTS, seed=2):
        story.number += pages
        more.append(scratch / "more" / f"{story.number}.txt")
        more[-1].write_text(crawl.page(story), encoding="utf-8")
    added, alone = [], []
    for page in more[:16]:
        added.append(seconds([KG, "ingest", page, "--store", store]))
        alone.append(seconds([KG, "ingest", page, "--store", empty]))
        shutil.rmtree(empty)
    for name, pick in (("median", statistics.median), ("mean", statistics.mean), ("slowest", max)):
        show(f"adding a page, {name} of 16", pick(added), "to an empty store", pick(alone))

    fresh = kg.open(scratch / "fresh")
    fresh.ingest(scratch / "pages", scratch / "more")
    baseline = sum(query_times(fresh.path, 1).values())
    for count, page in enumerate(more[16:], 17):
        kg.open(store).ingest(page)
        if count in (200, SMALL_INGESTS):  # The last leaves the index at its worst, just before a compaction.
            show(f"all saved queries, after {count} ingests", sum(query_times(store, 1).values()), "fresh", baseline)
            print(f"  {megabytes(store):.0f} MB, against {megabytes(fresh.path):.0f} MB")


def ingest_large(folder: Path, store: Path, cost: float | None) -> None:
    """`cost` is the seconds for a page of the small crawl, if that was ingested."""
    pages = sum(1 for _ in folder.rglob("*.txt"))
    time, memory = measure([KG, "ingest", folder, "--store", store])
    if cost:
        show(f"kg ingest, {pages:,} pages", time, "at the small crawl's cost for a page", pages * cost)
    print(f"  {pages / time:.0f} pages a second, in {memory:.2f} GB; the store has {megabytes(store):.0f} MB")


def ask(store: Path) -> None:
    for question in QUESTIONS:
        show_beside_empty_query(question, store)
    show_beside_empty_query("report", store, runs=3)
    _, memory = measure([KG, "report", "--store", store])
    print(f"  in {memory:.2f} GB; the store has {megabytes(store):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, help="its pages; 20,000 if no option is given")
    large = parser.add_mutually_exclusive_group()
    large.add_argument("--large", type=int, help="its pages, such as 200000")
    large.add_argument("--pages", type=Path, help="the folder of a large crawl")
    large.add_argument("--store", type=Path, help="the store of a large crawl")
    chosen = parser.parse_args(sys.argv[1:] or ["--small", "20000"])
    cost = None
    if chosen.small:
        with tempfile.TemporaryDirectory() as folder:
            cost = ingest(Path(folder), chosen.small)
            use(Path(folder), chosen.small)
    if chosen.store:
        ask(chosen.store)
    elif chosen.large or chosen.pages:
        with tempfile.TemporaryDirectory() as folder:
            pages, store = chosen.pages or Path(folder, "pages"), Path(folder, "store")
            if chosen.large:
                crawl.write(pages, chosen.large)
            ingest_large(pages, store, cost)
            ask(store)


if __name__ == "__main__":
    main()
