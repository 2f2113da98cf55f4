"""What `gh pr view` prints into a pipe: lines of `key:<TAB>value`, then `--`, then the description."""

import re
from collections.abc import Iterator

from extractors.model.addresses import match_pull_in_export
from extractors.model.record import Event, Evidence, Fact, Note, Passage, Record, Value
from extractors.model.safe_text import prose, quote
from extractors.readers.github_json.json_node import JsonNode
from extractors.readers.page.text import place
from extractors.readers.source_file import SourceFile

_BLOCK = re.compile(r"(?m)^title:\t.*\nstate:\t.*\n(?:[\w-]+:(?:\t.*)?\n){1,30}--$")
_COMMENTS = re.compile(r"author:\t.*\r?\nassociation:\t")
_REVIEWER = re.compile(r"(\S+) \((Approved|Changes requested|Commented|Requested)\)")
_STATES = {"OPEN": "open", "DRAFT": "open", "MERGED": "merged", "CLOSED": "closed"}


def fits(source: SourceFile) -> bool:
    start = source.start[:4000]
    return ":\t" in start and bool(_BLOCK.search(start.replace("\r\n", "\n")) or _COMMENTS.match(start))


def read(source: SourceFile) -> Iterator[Record | Note]:
    text = source.text()
    blocks = list(_BLOCK.finditer(text))
    if not blocks:
        advice = 'Save "gh pr view N --json url,comments,reviews" instead.'
        yield Note("skipped", f"comments from gh, which do not say whose they are. {advice}")
    line, done = 1, 0
    for block, end in zip(blocks, [*(later.start() for later in blocks[1:]), len(text)], strict=False):
        line, done = line + text.count("\n", done, block.start()), block.start()
        yield _read_block(source.name, block[0].split("\n")[:-1], text[block.end() + 1 : end], line)


def _read_block(source: str, lines: list[str], body: str, first: int) -> Record | Note:
    rows = {}
    for at, line in enumerate(lines, first):
        key, _, value = line.partition(":")
        rows[key] = prose(value), Evidence(place(at, at), quote(line), "gh pr view")
    url, located = rows.get("url", ("", None))
    link = match_pull_in_export(url)
    if not link or not located:
        return Note("skipped", "gh's view of an issue, not of a pull request")
    facts = [Fact("number", link.number, located), Fact("repository", link.name, located)]
    if link.host:
        facts.append(Fact("host", link.host, located))
    for key, (text, evidence) in rows.items():
        facts += [Fact(field, value, evidence) for field, value in _facts(key, text)]
    events = tuple(_reviews(*rows["reviewers"])) if "reviewers" in rows else ()
    if "reviewers" in rows:
        facts.append(Fact("reviewsKnown", True, rows["reviewers"][1]))
    passages = []
    if description := prose(body):
        start = first + len(lines) + 1
        where = place(start, start + body.rstrip().count("\n"))
        passages.append(Passage("description", description, Evidence(where, quote(body), "description")))
    return Record(source, tuple(facts), events, tuple(passages))


def _facts(key: str, text: str) -> Iterator[tuple[str, Value]]:
    if key == "title" and text:
        yield "title", text
    elif key == "state" and text in _STATES:
        yield from (("state", _STATES[text]), ("draft", text == "DRAFT"))
    elif key == "labels":
        yield from (("label", label) for label in text.split(", "))
    elif key in ("author", "assignees"):
        people = [person for name in text.split(", ") if (person := JsonNode(name.partition(" ")[0], "").person())]
        yield from ((key.removesuffix("s"), person) for person in people)
        if key == "assignees" and not text:
            yield "assignee", ""


def _reviews(text: str, evidence: Evidence) -> Iterator[Event]:
    summary = Evidence(evidence.place, evidence.quote, "summary")
    for login, state in _REVIEWER.findall(text):
        person = JsonNode(login, "").person() or JsonNode({"slug": login}, "").person()
        if state == "Requested":
            yield Event("review_requested", summary, target=person, summary=True)
        else:
            verdict = state.lower().replace(" ", "_")
            yield Event("reviewed", summary, person, details={"verdict": verdict}, summary=True)
