"""`kg ingest`"""

from contextlib import ExitStack
from typing import Annotated

import typer

from kg.api import DEFAULT_STORE
from kg.cli.options import DiffsOption, JobsOption, RefOption, StoreOption
from kg.cli.output.summaries import print_summary_and_exit
from kg.cli.output.terminal import showing_progress
from kg.errors import UsageError
from kg.ingest.report import Report
from kg.words import counted


def ingest(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files, folders, git clones, URLs, or - for standard input.")
    ],
    repo: Annotated[
        str | None, typer.Option(metavar="[HOST/]OWNER/NAME", help="The repository of sources that do not state one.")
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="List all that was skipped, and lines that were not understood.")
    ] = False,
    commits: Annotated[
        bool | None,
        typer.Option(
            "--commits/--no-commits",
            help="Whether to read a clone's commits that no pull request claims. At first they are read.",
        ),
    ] = None,
    ref: RefOption = None,
    diffs: DiffsOption = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of text that is not UTF-8 or UTF-16, such as gb18030.")
    ] = None,
    jobs: JobsOption = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Do the work on this Dask scheduler's workers.")
    ] = None,
    shards: Annotated[
        str | None, typer.Option(metavar="DIR|URL", help="With --cluster, write N-Triples there and not to the store.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Read pull requests into the graph.

    Formats are told apart by content: pages as text, Markdown, HTML or MHTML; crawl dumps in JSON Lines or Parquet;
    JSON from REST, GraphQL, gh, GH Archive, Perceval and webhooks; the text of "gh pr view"; CSV or TSV tables; and
    lists of addresses. Files may be compressed, or in a zip or tar archive. What kg itself wrote is not read.
    """
    from kg.ingest import run
    from kg.ingest.cluster.connection import connect_to_cluster
    from kg.ingest.planning import IngestOptions, checked_encoding, parse_repo_option
    from kg.pool import Pool

    ingest_options = IngestOptions(parse_repo_option(repo), ref, commits, diffs, checked_encoding(encoding))
    if shards and not cluster:
        raise UsageError("--shards needs --cluster.")
    if jobs and cluster:
        raise UsageError("--jobs is not for a cluster. Leave it out.")
    shard_totals = ""
    with showing_progress() as progress, ExitStack() as stack:
        workers = stack.enter_context(connect_to_cluster(cluster, progress)) if cluster else None
        if workers and shards:
            from kg.ingest.cluster.shards import write_shards

            report, count = write_shards(workers, paths, ingest_options, shards, store, progress)
            shard_totals = f"{counted(count, 'shard')} hold {counted(report.pull_requests, 'pull request')}."
        else:
            report = run.ingest(store, paths, ingest_options, progress, workers or Pool(jobs))
    print_summary_and_exit(report, _headline(report), verbose, store, shard_totals)


def _headline(report: Report) -> str:
    parts = [f"Read {counted(report.read, 'source')}"]
    if failed := {problem.source for problem in report.failed}:
        parts.append(f"{len(failed):,} failed")
    if report.unchanged:
        parts.append(f"{report.unchanged:,} unchanged")
    return ", ".join(parts)
