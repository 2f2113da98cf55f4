"""The commands that change or check a store."""

import shlex
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from kg.cli.options import DEFAULT_STORE, FormatOption, StoreOption, opened
from kg.cli.tables import Format, print_rows
from kg.cli.terminal import say, short_path, showing_progress, utf8, warn
from kg.errors import UsageError
from kg.ingest.summary import Problem, Report
from kg.words import counted

SHOWN = 3


def ingest(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files, folders, git clones, URLs, or - for standard input.")
    ],
    repo: Annotated[
        str | None, typer.Option(metavar="OWNER/NAME", help="The repository of sources that do not state one.")
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="List all that was skipped, and lines that were not understood.")
    ] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes for large inputs. By default one a core, up to 8.")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Do the work on this Dask scheduler's workers.")
    ] = None,
    shards: Annotated[
        str | None, typer.Option(metavar="DIR|URL", help="With --cluster, write N-Triples there and not to the store.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Read pull requests into the graph.

    Formats are told apart by content, and may be gzipped: pages as text, Markdown or HTML; crawl dumps in JSON
    Lines or Parquet; JSON from REST, GraphQL, gh, GH Archive, Perceval and webhooks; and the text of "gh pr view".
    """
    from kg.ingest import run
    from kg.ingest.cluster.connection import connected
    from kg.pool import Pool

    if (shards and not cluster) or (jobs and cluster):
        raise UsageError("--shards needs --cluster." if not cluster else "--jobs is not for a cluster. Leave it out.")
    with showing_progress() as progress, connected(cluster, progress) if cluster else nullcontext() as workers:
        if workers and shards:
            from kg.ingest.cluster.shards import write_shards

            report, count = write_shards(workers, paths, repo, shards, store, progress)
            holding = f"{counted(count, 'shard')} hold {counted(report.pull_requests, 'pull request')}."
        else:
            report, holding = run.ingest(store, paths, repo, progress, workers or Pool(jobs)), ""
    others = {"failed": len({problem.source for problem in report.failed}), "unchanged": report.unchanged}
    done = [f"Read {counted(report.read, 'source')}", *(f"{count:,} {what}" for what, count in others.items() if count)]
    _finish(report, ", ".join(done), verbose, store, holding)


def sync(
    repository: Annotated[str, typer.Argument(metavar="[HOST/]OWNER/NAME")],
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Read what is new from the GitHub API.

    The token comes from GH_TOKEN, GITHUB_TOKEN or gh's login; for GitHub Enterprise Server, from GH_ENTERPRISE_TOKEN.
    """
    from kg.ingest.github import sync as github

    with showing_progress() as progress:
        report = github.sync(store, repository, progress)
    _finish(report, f"Fetched {counted(report.read, 'pull request')}", False, store)


def _finish(report: Report, done: str, verbose: bool, store: Path, in_shards: str = "") -> None:
    for problem in report.failed:
        warn(f"{_where(problem)}: {problem.reason}")
    say(f"{done}.")
    say(in_shards or _totals(report))
    _list_problems(report, verbose)
    if report.pull_requests and not in_shards:
        option = "" if store == DEFAULT_STORE else f" --store {shlex.quote(utf8(str(store)))}"
        say(f"\nNext: kg view{option}\n      kg query pull-requests{option}\n      kg queries")
    raise typer.Exit(1 if report.failed else 0)


def _totals(report: Report) -> str:
    return (
        f"The store holds {counted(report.pull_requests, 'pull request')} in "
        f"{counted(report.repositories, 'repository', 'repositories')}, with "
        f"{counted(report.people, 'person', 'people')} and {counted(report.operators, 'operator')}."
    )


def _list_problems(report: Report, verbose: bool) -> None:
    by_reason = defaultdict(list)
    for problem in report.skipped:
        by_reason[problem.reason].append(problem)
    for reason, problems in by_reason.items():
        count = sum(problem.count for problem in problems)
        say(f"Skipped {count:,} ({reason}): {_some([problem.source for problem in problems], verbose)}")
    if report.without_repository:
        say(f"No repository is known for pull requests in: {_some(report.without_repository, verbose)}")
        say("  Ingest those again with --repo OWNER/NAME.")
    if verbose:
        for problem in report.unread:
            say(f"Not understood: {_where(problem)}: {problem.reason}")
    elif report.unread:
        say(f"Not understood: {counted(len(report.unread), 'line')} with the shape of an event. --verbose lists them.")


def _where(problem: Problem) -> str:
    line = problem.place.partition(" ")[2] if problem.place.startswith("line") else problem.place
    return ":".join(filter(None, [short_path(problem.source), line]))


def _some(sources: list[str], verbose: bool) -> str:
    shown = sources if verbose else sources[:SHOWN]
    more = f" and {len(sources) - len(shown):,} more (--verbose lists them)" if shown != sources else ""
    return ", ".join(map(short_path, shown)) + more


def forget(
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH...", help="Sources, or their folders.")] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Only drop what unfinished runs have staged.")] = False,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Take sources out of the graph, with all that only they named."""
    from kg.ingest import run

    if staged == bool(paths):
        raise UsageError("Give the sources to forget, or else --staged.")
    with showing_progress() as progress:
        names = run.forget(store, paths, progress) if paths else run.forget_staged(store, progress)
    say(f"Forgot {counted(len(names), 'staged source' if staged else 'source')}.")


def check(store: StoreOption = DEFAULT_STORE, form: FormatOption = Format.table) -> None:
    """Validate the graph against its SHACL shapes."""
    from kg.query import rdf

    with opened(store) as snapshot:
        violations, size = rdf.check(snapshot), len(snapshot.graph)
    if violations or form != Format.table:
        print_rows(rdf.Violation._fields, violations, form)
    else:
        say(f"The graph is valid: {counted(size, 'triple')}.")
    raise typer.Exit(1 if violations else 0)
