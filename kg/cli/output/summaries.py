"""Print the summary of an ingest, a clone or a sync, from its Report."""

import shlex
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import typer

from kg.api import DEFAULT_STORE
from kg.cli.output.terminal import say, short_path, utf8, warn, wrapped
from kg.ingest.report import Problem, Report
from kg.words import counted, counted_changes

MAX_LISTED_SOURCES = 3


def print_summary_and_exit(report: Report, headline: str, verbose: bool, store: Path, shard_totals: str = "") -> None:
    """Print what a run has done, and exit with 1 if a source failed.

    `shard_totals` replaces the store's totals when the run wrote shards and not the store.
    """
    for problem in report.failed:
        warn(f"{_location(problem)}: {problem.reason}")
    say(f"{headline}.")
    for source, remarks in groupby(report.remarks, key=lambda remark: remark.source):
        first, *others = (remark.reason for remark in remarks)
        say(wrapped(f"{short_path(source)}: {first}", later_indent="  "))
        for other in others:
            say(wrapped(other, "  ", "  "))
    if report.added or report.changed or report.removed:
        say(f"Pull requests: {report.added:,} added, {report.changed:,} changed, {report.removed:,} removed.")
    say(wrapped(shard_totals or _totals(report)))
    _list_problems(report, verbose)
    if (report.pull_requests or report.commits) and not shard_totals:
        option = "" if store == DEFAULT_STORE else f" --store {shlex.quote(utf8(str(store)))}"
        say(f"\nNext: kg view{option}\n      kg query pull-requests{option}\n      kg queries")
    raise typer.Exit(1 if report.failed else 0)


def _totals(report: Report) -> str:
    return (
        f"The store holds {counted_changes(report.pull_requests, report.commits)} in "
        f"{counted(report.repositories, 'repository', 'repositories')}, with "
        f"{counted(report.people, 'person', 'people')} and {counted(report.operators, 'operator')}."
    )


def _list_problems(report: Report, verbose: bool) -> None:
    by_reason = defaultdict(list)
    for problem in report.skipped:
        by_reason[problem.reason].append(problem)
    for reason, problems in by_reason.items():
        count = sum(problem.count for problem in problems)
        say(f"Skipped {count:,} ({reason}): {_list_sources([problem.source for problem in problems], verbose)}")
    if report.without_repository:
        say(f"No repository is known for pull requests in: {_list_sources(report.without_repository, verbose)}")
        say("  Ingest those again with --repo OWNER/NAME, or with --repo HOST/OWNER/NAME if they are not on GitHub.")
    if verbose:
        for problem in report.unread:
            say(f"Not understood: {_location(problem)}: {problem.reason}")
    elif report.unread:
        say(f"Not understood: {counted(len(report.unread), 'line')} with the shape of an event. --verbose lists them.")


def _location(problem: Problem) -> str:
    """Where a problem is, as in "notes/a.json:14"."""
    line = problem.place.partition(" ")[2] if problem.place.startswith("line") else problem.place
    return ":".join(filter(None, [short_path(problem.source), line]))


def _list_sources(sources: list[str], verbose: bool) -> str:
    shown = sources if verbose else sources[:MAX_LISTED_SOURCES]
    text = ", ".join(map(short_path, shown))
    if len(shown) < len(sources):
        text += f" and {len(sources) - len(shown):,} more (--verbose lists them)"
    return text
