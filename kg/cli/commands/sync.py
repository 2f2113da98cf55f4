"""`kg sync`"""

from typing import Annotated

import typer

from kg.api import DEFAULT_STORE
from kg.cli.options import StoreOption
from kg.cli.output.summaries import print_summary_and_exit
from kg.cli.output.terminal import showing_progress
from kg.query.sparql.user_query import to_day
from kg.words import counted


def sync(
    repository: Annotated[str, typer.Argument(metavar="[HOST/]OWNER/NAME")],
    since: Annotated[
        str | None, typer.Option(metavar="DAY", help="Only the pull requests that were updated since this day or year.")
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Stop after the reviews, and leave out comments, labels and timelines.")
    ] = False,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Read what is new from the GitHub API.

    Reviews and logins come first, and other commands can use them while it runs.

    The token comes from GH_TOKEN, GITHUB_TOKEN or gh's login; for GitHub Enterprise Server, from GH_ENTERPRISE_TOKEN.
    """
    from kg.ingest.github import sync as github

    with showing_progress() as progress:
        report = github.sync(store, repository, progress, to_day("since", since) if since else None, quick)
    print_summary_and_exit(report, f"Fetched {counted(report.read, 'pull request')}", verbose=False, store=store)
