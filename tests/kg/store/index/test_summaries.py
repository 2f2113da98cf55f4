"""The tables beside the index: a patch leaves what a rebuild would, and they say what the graph says."""

import json
from collections import Counter

import pytest
from backends import kernels, three_backends
from helpers import node, pick

import kg
from kg.answers.parts.filters import Filters
from kg.answers.parts.scope import Scope
from kg.query.lookup import ANY_CHANGE, count_changes_naming
from kg.store.index.summaries.writing import SUMMARY_TABLES
from kg.store.snapshot import reading

BOT = "lander[bot] <3+lander[bot]@users.noreply.github.com>"
ODD_TITLE = 'Fix "gelu" in C:\\ops, ask ｅｖｅ＠ｑｕｉｌｌ．ｔｅｓｔ'


def pulls():
    people = ["ada", "bo", "cy", "tidy[bot]"]
    nodes = []
    for number in range(1, 28):
        author, reviewer = people[number % 4], people[number % 3]
        title = "Fix gelu" if number % 2 else "Add relu op"
        nodes.append(node(number, title, author, number, [reviewer], [f"ops/{number % 5}.cc"]))
    nodes[0] |= {"title": ODD_TITLE, "body": "Fixes #100.", "labels": [{"name": "bug"}]}
    nodes[1] |= {"title": 'Revert "Tidy"', "body": "Reverts apache/tvm#5"}
    nodes[2] |= {"state": "OPEN", "mergedAt": None, "reviews": []}
    return nodes


def contents(store):
    with reading(store.path) as snapshot:
        return {table: sorted(snapshot.records.db.execute(f"SELECT * FROM {table}")) for table in SUMMARY_TABLES}


@pytest.fixture(scope="module")
def patched(tmp_path_factory):
    """A store in which pull requests have come, changed and gone one at a time, and its sources."""
    folder = tmp_path_factory.mktemp("patched")
    first, *others = pulls()
    many, one, fuller, gone = (folder / f"{name}.json" for name in ("many", "one", "fuller", "gone"))
    many.write_text(json.dumps(others))
    clone = three_backends(folder / "clone")
    [(path, code)] = kernels("cpu", "Gelu").items()
    clone.git("tag", "v1.0.0")
    clone.write("Fix gelu (#8)\n\nCo-authored-by: Di <di@quill.test>", {path: code.replace("load", "get")}, author=BOT)
    store = kg.open(folder / "store")
    store.ingest(many, clone.path)
    for file, pull in (
        (one, first),
        (fuller, node(4, "Speed up softmax", "eve", 28, ["finn"], ["old.cc"]) | {"body": "Closes #7"}),
        (gone, node(1, ODD_TITLE, "gus", 2, ["ada"], ["gone.cc"], repository="acme/other")),
    ):
        file.write_text(json.dumps([pull]))
        store.ingest(file)
    store.forget(fuller, gone)
    return store, [many, one, clone.path]


def test_patches_leave_the_tables_of_a_rebuild(patched, store):
    with reading(patched[0].path) as snapshot:
        assert snapshot.records.meta("patches") == "4"
    store.ingest(*patched[1])
    assert contents(patched[0]) == contents(store)
    assert all(contents(store).values())


def test_folding_makes_no_address_of_wide_letters(patched):
    assert "eve@quill.test" not in str(contents(patched[0]))
    assert pick(patched[0].search("quill.test"), "text") == [(ODD_TITLE,)]


@pytest.mark.parametrize("options", [{}, {"repo": "tvm", "since": "2022-03-09"}, {"kind": "fixed"}, {"path": "ops"}])
def test_shown_sparql_gives_the_data_of_history_and_experts(patched, options):
    store, _ = patched
    history = store.history("gelu", **options)
    rows = store.query(history.queries[0])
    assert sorted(pick(rows, "day", "title"), key=str) == sorted(pick(history, "day", "title"), key=str)

    experts = store.experts("gelu", limit=None, **options)
    rows = store.query(experts.queries[0])
    with reading(store.path) as snapshot:
        roles = Counter((snapshot.label(row["person"]), row["role"]) for row in rows if row["person"])
    assert experts.basis == len({row["pr"] for row in rows}) > 0
    assert {who for who, _ in roles} == {row["person"] for row in experts}
    for row in experts:
        assert (row["wrote"], row["reviewed"] or 0) == (roles[row["person"], "wrote"], roles[row["person"], "reviewed"])


def test_shown_sparql_gives_the_data_of_the_status(patched):
    store, _ = patched
    status = store.status()
    spans, *counts = map(store.query, status.queries)
    assert sorted(pick(spans, "first", "last")) == sorted(pick(status, "first", "last"))
    filled = [column for column in status.columns[3:-2] if any(row[column] for row in status)]
    for column, rows in zip(filled, counts, strict=True):
        assert sorted(row["count"] for row in rows) == sorted(row[column] for row in status if row[column])


def test_shown_sparql_gives_the_data_of_the_review_load(patched):
    store, _ = patched
    load = store.report(section="load")
    changes, reviews, _ = map(store.query, load.queries)
    authors = dict(pick(changes, "pr", "author"))
    counted = [row for row in reviews if row["pr"] in authors and row["reviewer"] != authors[row["pr"]]]
    logins = Counter(row["reviewer"].rpartition("/")[2] for row in counted)
    assert dict(pick(load, "login", "reviewed")) == logins != {}


@pytest.mark.parametrize(
    ("repo", "since", "until", "kind"),
    [("tvm", None, "2022-03-09", None), (None, "2022-03-09", None, "added"), (None, "v1.0.0", None, None)],
)
def test_scope_keeps_the_rows_that_its_sparql_does(patched, repo, since, until, kind):
    with reading(patched[0].path) as snapshot:
        filters = Filters.of(snapshot, None, None, None, None, kind)
        scope = Scope.of(snapshot, repo, since, until).narrowed(snapshot, filters)
        expected = {row["pr"] for row in snapshot.select(f"SELECT ?pr {{ {ANY_CHANGE} {scope.pattern()} }}")}
        assert {change.iri for change in scope.changes(snapshot)} == expected != set()


def test_each_thing_is_named_by_as_many_changes_as_in_the_graph(patched):
    with reading(patched[0].path) as snapshot:
        things = [row["thing"] for row in snapshot.select("SELECT DISTINCT ?thing { ?thing a [] }")]
        expected = Counter({thing: count_changes_naming(snapshot, thing) for thing in things})
        assert snapshot.tallies.changes_naming(things) == expected
