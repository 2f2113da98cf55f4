"""Prepare the search of an offline file: each thing's words and their order, so that the script only filters."""

from typing import Any

from kg.query.search import words_of
from kg.store.index.summaries.words import folded
from kg.store.snapshot import Snapshot
from kg.view.scene import Scene

_KIND_NAMES = {"PullRequest": "pull request", "Account": "person"}


def search_entries(snapshot: Snapshot, scenes: list[Scene]) -> list[dict[str, Any]]:
    """An entry for each thing in the scenes: first those with the most pull requests, then the latest pull requests.

    A typed word may be any part of an entry's `searchText`, or one of its `wholeWords`. It may also start with one of
    its `prefixes`, as a pasted address or hash does. One of its `exactNames` moves it to the top. Its `row` is what the
    list shows. Its `crowd` is the node to go to, if it has none of its own.
    """
    nodes: dict[str, dict[str, Any]] = {}
    for scene in scenes:
        for iri, node in scene.nodes.items():
            if node["kind"] != "Group":
                nodes.setdefault(iri, node)
    for scene in scenes:
        for crowd_id, crowd in scene.nodes.items():
            for member in crowd.get("members", ()):
                nodes.setdefault(member["id"], member | {"crowd": {"id": crowd_id, "name": crowd["name"]}})

    def order(iri: str) -> tuple[int, str]:
        return nodes[iri].get("pulls", 0), nodes[iri].get("day", "")

    return [_entry(snapshot, iri, nodes[iri]) for iri in sorted(nodes, key=order, reverse=True)]


def _entry(snapshot: Snapshot, iri: str, node: dict[str, Any]) -> dict[str, Any]:
    is_pull = node["kind"] == "PullRequest"
    row = {
        "id": iri,
        "match": node["name"] if is_pull else node["caption"],
        "kind": _KIND_NAMES.get(node["kind"], node["kind"].lower()),
        "changes": node.get("pulls"),
        "day": node.get("day"),
        "text": node.get("heading"),
    }
    words = _words_of_pull(snapshot, iri, node) if is_pull else _words_of_thing(snapshot, iri)
    return {"row": row, "crowd": node.get("crowd"), **words}


def _words_of_pull(snapshot: Snapshot, iri: str, node: dict[str, Any]) -> dict[str, Any]:
    """A pull request is found by its titles, old ones too, and by its number, its repository and its author."""
    [pull] = snapshot.changes.rows([iri])
    titles = [node["heading"], *sorted(pull.old_titles)]
    label = words_of(node["name"])  # Such as ["acme/engine", "12"].
    repository_parts = [part for word in label for part in word.split("/")]
    authors = [folded(fact["value"]) for fact in node["facts"] if fact["field"] == "author"]
    commits = [*snapshot.values(iri, "mergeCommit"), *snapshot.values(iri, "includesCommit")]
    short_hashes = sorted(commit[:7] for commit in commits)
    return {
        "prefixes": [f"{_address(iri)}/", *short_hashes],
        "searchText": folded("\n".join(titles)),
        "wholeWords": sorted({*label, *repository_parts, *authors}),
        "exactNames": label[-1:],
    }


def _words_of_thing(snapshot: Snapshot, iri: str) -> dict[str, Any]:
    """An account, an operator or a repository is found by any of its names. A repository's owner may be left out."""
    names = {snapshot.label(iri)}.union(*(thing.names for thing in snapshot.words.names_of([iri])))
    short_names = {name.rpartition("/")[2] for name in names}
    return {
        "searchText": folded("\n".join(sorted(names))),
        "wholeWords": [_address(iri)],
        "prefixes": [],
        "exactNames": sorted({"".join(words_of(name)) for name in names | short_names}),
    }


def _address(iri: str) -> str:
    return folded(iri.removeprefix("https://"))
