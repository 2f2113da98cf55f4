"""What a store holds, and what it lacks."""

import json
from collections import defaultdict

from kg.store.snapshot import Snapshot

COLUMNS = {
    "pull requests": "a kg:PullRequest",
    "with author": "kg:author []",
    "with reviews": "kg:review []",
    "with opening day": "kg:createdOn []",
    "with files": "kg:file []",
    "with operator": "kg:operator []",
}


def coverage(snapshot: Snapshot) -> list[dict[str, str | int | None]]:
    """A row for each repository, the largest first: its span of days, and how many pull requests have each fact."""
    repository = "OPTIONAL { ?pr kg:repository ?repository }"
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for column, pattern in COLUMNS.items():
        query = (
            f"SELECT ?repository (COUNT(DISTINCT ?pr) AS ?count) {{ ?pr {pattern} {repository} }} GROUP BY ?repository"
        )
        for row in snapshot.select(query):
            if row["count"] != "0":
                counts[row.get("repository", "")][column] = int(row["count"])
    spans = snapshot.select(f"""SELECT ?repository (MIN(STR(?day)) AS ?first) (MAX(STR(?day)) AS ?last) {{
        ?pr kg:createdOn|kg:mergedOn|kg:closedOn ?day {repository} }} GROUP BY ?repository""")
    span = {row.get("repository", ""): row for row in spans}
    return [
        {"repository": snapshot.label(iri) if iri else "(unknown)"}
        | {end: span.get(iri, {}).get(end) for end in ("first", "last")}
        | {column: counts[iri].get(column, 0) for column in COLUMNS}
        for iri in sorted(counts, key=lambda iri: (-counts[iri]["pull requests"], iri))
    ]


def last_syncs(snapshot: Snapshot) -> dict[str, str]:
    positions = {source: json.loads(text) for source, text in snapshot.records.positions("https://").items()}
    return {
        source: "interrupted; run it again to go on" if position["after"] else position["finished"]
        for source, position in sorted(positions.items())
    }
