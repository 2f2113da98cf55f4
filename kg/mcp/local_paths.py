"""Keep this machine's folders out of what an assistant is told, since that leaves the machine."""

import json
import re
from collections.abc import Iterable

from extractors.errors import KgError
from kg.rdf.source_names import shareable_source_name
from kg.server.workers import Reply, Task
from kg.store.snapshot import Snapshot


def run_without_source_paths(task: Task, snapshot: Snapshot) -> Reply:
    """Run a task. Its result or its error names each source as an export does."""
    sources = [*snapshot.records.paths(), *(source.path for source in snapshot.records.sources.all_staged())]
    try:
        reply = task(snapshot)
    except KgError as error:
        error.args = (with_short_names(str(error), sources),)
        raise
    return reply._replace(body=with_short_names(str(reply.body), sources))


def with_short_names(text: str, paths: Iterable[str]) -> str:
    """Put its last part in place of each of these paths, in plain text or in JSON."""
    names = {}
    for path in paths:
        for spell in (str, _as_in_json):
            if spell(path) in text:
                names[spell(path)] = spell(shareable_source_name(path))
    if not names:
        return text
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?<![\w/.-])(?:{longest_first})(?![\w-])", lambda found: names[found[0]], text)


def _as_in_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
