"""`kg status`"""

from typing import Annotated

from kg.answers.status import ABOUT_SOURCES
from kg.api import DEFAULT_STORE, SnapshotStore
from kg.cli.options import FormatOption, StoreOption, opened, option
from kg.cli.output.tables import Format, print_rows
from kg.cli.output.terminal import say, short_path, utf8, wrapped
from kg.store.records.schema import STORE_FORMAT
from kg.words import counted


def status(
    sources: Annotated[bool, option("sources", ABOUT_SOURCES)] = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Say what the store holds, and what it lacks."""
    with opened(store) as snapshot:
        answer = SnapshotStore(snapshot).status(sources=sources)
    if sources or form != Format.table:
        print_rows(answer.columns, answer.cells, form)
        return
    holds = f"holds {counted(answer.sources, 'source')}; --sources lists them."
    say(wrapped(f"{utf8(str(store))} (format {STORE_FORMAT}) {holds}") + "\n")
    print_rows(answer.columns, answer.cells, form)
    for note in answer.notes:
        say(wrapped(note))
    for source, when in answer.syncs.items():
        say(f"Last sync of {source}: {when}")
    if answer.staged:
        waiting = f"{counted(len(answer.staged), 'source')}, such as {short_path(answer.staged[0])}"
        say(wrapped(f"An unfinished run has staged {waiting}. Run it again to go on, or drop it: kg forget --staged"))
