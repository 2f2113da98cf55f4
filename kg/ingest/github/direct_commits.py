"""Ask GitHub for the logins of the people whom no pull request names: those who pushed commits directly."""

import re
from collections import defaultdict

from extractors.model.addresses import repository_at, repository_url_of
from extractors.model.fields import Kind
from extractors.model.record import Evidence, Fact, Record
from extractors.readers.github_json.json_node import JsonNode
from kg.ingest.github.pulls import PullFetcher
from kg.ingest.github.synced_source import SyncedSource
from kg.pool import batches
from kg.store.snapshot import reading

COMMITS_PER_QUERY = 100
COMMITS_PER_PERSON = 3
"""One is enough to join a person to a login, but GitHub may know only some of their addresses."""

_WITHOUT_LOGIN = """SELECT ?commit ?hash ?author {{
  VALUES ?repository {{ {repositories} }}
  ?commit a kg:Commit ; kg:repository ?repository ; kg:mergeCommit ?hash ; kg:author ?author .
  FILTER NOT EXISTS {{ ?author kg:login [] }}
}} ORDER BY ?hash"""


def fetch_commit_authors(fetcher: PullFetcher, source: SyncedSource) -> None:
    """Stage a record with the author's login for a few commits of each person who has none in the published graph."""
    with reading(source.folder) as snapshot:
        rows = snapshot.select(_WITHOUT_LOGIN.format(repositories=" ".join(f"<{url}>" for url in source.all_urls)))
    by_author = defaultdict(list)
    for row in rows:
        if re.fullmatch("[0-9a-f]{40}", row["hash"]):
            by_author[row["author"]].append(row)
    iri_by_hash = {row["hash"]: row["commit"] for theirs in by_author.values() for row in theirs[:COMMITS_PER_PERSON]}
    for hashes in batches(iri_by_hash, COMMITS_PER_QUERY):
        records = []
        for commit, user in fetcher.authors_of_commits(hashes).items():
            node = JsonNode(user, f"commit {commit[:10]} /author/user")
            if author := node.person():
                repository = repository_at(repository_url_of(iri_by_hash[commit]))
                asked = Evidence(f"commit {commit[:10]}", "", "export")
                facts = (
                    Fact("mergeCommit", commit, asked),
                    Fact("repository", repository.name, asked),
                    Fact("host", repository.host, asked),
                    Fact("author", author, node.evidence()),
                )
                records.append(Record(source.url, facts, kind=Kind.COMMIT))
        if records:
            source.stage_records(records)
