"""`kg comment`"""

from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from kg.api import DEFAULT_STORE
from kg.cli.options import StoreOption, opened
from kg.cli.output.terminal import say, showing_progress, warn
from kg.errors import UsageError
from kg.query.sparql.user_query import to_day

DEFAULT_DAYS = 3


def comment(
    repository: Annotated[str, typer.Argument(metavar="[HOST/]OWNER/NAME")],
    numbers: Annotated[
        list[int] | None, typer.Argument(metavar="[NUMBER...]", min=1, help="Only these pull requests.")
    ] = None,
    post: Annotated[bool, typer.Option("--post", help="Write to GitHub. Without it, the text is printed.")] = False,
    mention: Annotated[bool, typer.Option("--mention", help="Have GitHub notify the suggested people.")] = False,
    since: Annotated[
        str | None,
        typer.Option(metavar="DAY", help=f"Those updated since this day. The default is {DEFAULT_DAYS} days ago."),
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many people to suggest.")] = 3,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Suggest reviewers in a comment on open pull requests.

    The comment also names the operators touched. Each pull request gets one, which is edited when the change is.
    Run "kg clone" and "kg sync" first. The token is that of "kg sync".
    """
    from kg.comment.run import CommentOptions, Outcome, comment_on_pulls

    if numbers and since:
        raise UsageError("Give numbers or --since, and not both.")
    day = to_day("since", since) if since else datetime.now(UTC).date() - timedelta(DEFAULT_DAYS)
    options = CommentOptions(numbers or [], day, limit, mention, post)
    with opened(store) as snapshot, showing_progress() as progress:
        results = list(comment_on_pulls(snapshot, repository, options, progress))
    for result in results:
        if result.outcome is Outcome.FAILED:
            warn(f"#{result.number}: {result.text}")
        elif result.outcome is Outcome.DRAFTED:
            say(f"#{result.number}:\n\n{result.text}\n")
        else:
            say(f"#{result.number}: {result.outcome}.")
    outcomes = {result.outcome for result in results}
    if not outcomes:
        say(f"No pull request that is ready for review has been updated since {day}.")
    if Outcome.DRAFTED in outcomes:
        warn("Nothing was written to GitHub. --post does that.")
    if Outcome.FAILED in outcomes or (numbers and Outcome.NOT_SYNCED in outcomes):
        raise typer.Exit(1)
