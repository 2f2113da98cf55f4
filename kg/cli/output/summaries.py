"""Print what an ingest or a sync has done."""

import shlex
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import typer

from kg.api import DEFAULT_STORE
from kg.cli.output.terminal import say, short_path, utf8, warn, wrapped
from kg.ingest.report import Problem, Report
from kg.words import counted, counted_changes

SHOWN = 3


def finish(summary: Report, done: str, verbose: bool, store: Path, in_shards: str = "") -> None:
    """It ends the command, with the status that its failures call for."""
    for problem in summary.failed:
        warn(f"{_where(problem)}: {problem.reason}")
    say(f"{done}.")
    for source, remarks in groupby(summary.remarks, key=lambda remark: remark.source):
        first, *others = (remark.reason for remark in remarks)
        say(wrapped(f"{short_path(source)}: {first}", later="  "))
        for other in others:
            say(wrapped(other, "  ", "  "))
    if summary.added or summary.changed or summary.removed:
        say(f"Pull requests: {summary.added:,} added, {summary.changed:,} changed, {summary.removed:,} removed.")
    say(wrapped(in_shards or _totals(summary)))
    _list_problems(summary, verbose)
    if (summary.pull_requests or summary.commits) and not in_shards:
        option = "" if store == DEFAULT_STORE else f" --store {shlex.quote(utf8(str(store)))}"
        say(f"\nNext: kg view{option}\n      kg query pull-requests{option}\n      kg queries")
    raise typer.Exit(1 if summary.failed else 0)


def _totals(summary: Report) -> str:
    return (
        f"The store holds {counted_changes(summary.pull_requests, summary.commits)} in "
        f"{counted(summary.repositories, 'repository', 'repositories')}, with "
        f"{counted(summary.people, 'person', 'people')} and {counted(summary.operators, 'operator')}."
    )


def _list_problems(summary: Report, verbose: bool) -> None:
    by_reason = defaultdict(list)
    for problem in summary.skipped:
        by_reason[problem.reason].append(problem)
    for reason, problems in by_reason.items():
        count = sum(problem.count for problem in problems)
        say(f"Skipped {count:,} ({reason}): {_some([problem.source for problem in problems], verbose)}")
    if summary.without_repository:
        say(f"No repository is known for pull requests in: {_some(summary.without_repository, verbose)}")
        say("  Ingest those again with --repo OWNER/NAME, or with --repo HOST/OWNER/NAME if they are not on GitHub.")
    if verbose:
        for problem in summary.unread:
            say(f"Not understood: {_where(problem)}: {problem.reason}")
    elif summary.unread:
        say(f"Not understood: {counted(len(summary.unread), 'line')} with the shape of an event. --verbose lists them.")


def _where(problem: Problem) -> str:
    line = problem.place.partition(" ")[2] if problem.place.startswith("line") else problem.place
    return ":".join(filter(None, [short_path(problem.source), line]))


def _some(sources: list[str], verbose: bool) -> str:
    shown = sources if verbose else sources[:SHOWN]
    more = f" and {len(sources) - len(shown):,} more (--verbose lists them)" if shown != sources else ""
    return ", ".join(map(short_path, shown)) + more
