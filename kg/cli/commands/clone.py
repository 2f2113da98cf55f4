"""`kg clone`"""

from typing import Annotated

import typer

from kg.api import DEFAULT_STORE
from kg.cli.options import DiffsOption, JobsOption, RefOption, StoreOption
from kg.cli.output.summaries import print_summary_and_exit
from kg.cli.output.terminal import showing_progress


def clone(
    repository: Annotated[str, typer.Argument(metavar="OWNER/NAME|URL", help="On GitHub, or any URL that git takes.")],
    repo: Annotated[
        str | None, typer.Option(metavar="[HOST/]OWNER/NAME", help="Whose history it is, if the URL is a mirror's.")
    ] = None,
    ref: RefOption = None,
    diffs: DiffsOption = None,
    jobs: JobsOption = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Fetch a repository into the store, and read all of it. It needs no token.

    Run it again to fetch and read what is new.
    """
    from kg.ingest import cloning
    from kg.ingest.planning import IngestOptions, parse_repo_option
    from kg.pool import Pool

    options = IngestOptions(parse_repo_option(repo), ref, diffs=diffs)
    with showing_progress() as progress:
        report = cloning.clone(store, repository, options, progress, Pool(jobs))
    headline = "Nothing is new" if report.unchanged else "Fetched and read it"
    print_summary_and_exit(report, headline, verbose=False, store=store)
