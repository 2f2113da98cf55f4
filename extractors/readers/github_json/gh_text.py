"""What `gh pr view` prints into a pipe: lines of `key:<TAB>value`, then `--`, then the description."""

import re
from collections.abc import Iterator

from extractors.model.addresses import match_pull_in_export
from extractors.model.record import Event, Evidence, Fact, Note, Passage, Record, Value
from extractors.model.safe_text import prose, quote
from extractors.readers.github_json.json_node import JsonNode
from extractors.readers.page.text import place
from extractors.readers.source_file import SourceFile

_HEADER_BLOCK = re.compile(r"(?m)^title:\t.*\nstate:\t.*\n(?:[\w-]+:(?:\t.*)?\n){1,30}--$")
_COMMENTS = re.compile(r"author:\t.*\r?\nassociation:\t")
_REVIEWER = re.compile(r"(\S+) \((Approved|Changes requested|Commented|Requested)\)")
_FIELD_OF_LIST = {"labels": "label", "assignees": "assignee"}
_MORE = ", …"
_STATES = {"OPEN": "open", "DRAFT": "open", "MERGED": "merged", "CLOSED": "closed"}


def fits(source: SourceFile) -> bool:
    start = source.start[:4000]
    return ":\t" in start and bool(_HEADER_BLOCK.search(start.replace("\r\n", "\n")) or _COMMENTS.match(start))


def read(source: SourceFile) -> Iterator[Record | Note]:
    text = source.text()
    blocks = list(_HEADER_BLOCK.finditer(text))
    if not blocks:
        advice = 'Save "gh pr view N --json url,comments,reviews" instead.'
        yield Note("skipped", f"comments from gh, which do not say whose they are. {advice}")
        return
    body_ends = [*(later.start() for later in blocks[1:]), len(text)]
    line, counted_to = 1, 0
    for block, body_end in zip(blocks, body_ends, strict=True):
        line += text.count("\n", counted_to, block.start())
        counted_to = block.start()
        header_lines = block[0].split("\n")[:-1]
        yield _read_block(source.name, header_lines, text[block.end() + 1 : body_end], line)


def _read_block(source: str, lines: list[str], body: str, first_line: int) -> Record | Note:
    rows = {}
    for at, line in enumerate(lines, first_line):
        key, _, value = line.partition(":")
        rows[key] = prose(value), Evidence(place(at, at), quote(line), "gh pr view")
    url, url_evidence = rows.get("url", ("", None))
    link = match_pull_in_export(url)
    if not link or not url_evidence:
        return Note("skipped", "gh's view of an issue, not of a pull request")
    facts = [Fact("number", link.number, url_evidence), Fact("repository", link.name, url_evidence)]
    if link.host:
        facts.append(Fact("host", link.host, url_evidence))
    for key, (text, evidence) in rows.items():
        facts += [Fact(field, value, evidence) for field, value in _facts(key, text)]
    events: tuple[Event, ...] = ()
    if "reviewers" in rows:
        text, evidence = rows["reviewers"]
        events = tuple(_reviews(text, evidence))
        if not text:  # Otherwise it has only each reviewer's last word, and a new request hides even that.
            facts.append(Fact("reviewsKnown", True, evidence))
    passages = []
    if description := prose(body):
        start = first_line + len(lines) + 1
        where = place(start, start + body.rstrip().count("\n"))
        passages.append(Passage("description", description, Evidence(where, quote(body), "description")))
    return Record(source, tuple(facts), events, tuple(passages))


def _facts(key: str, text: str) -> Iterator[tuple[str, Value]]:
    """The fields and values that one `key:<TAB>value` line states."""
    if key in _FIELD_OF_LIST and text.endswith(_MORE):
        text = text.removesuffix(_MORE)
        yield "cutList", _FIELD_OF_LIST[key]
    if key == "title" and text:
        yield "title", text
    elif key == "state" and text in _STATES:
        yield "state", _STATES[text]
        yield "draft", text == "DRAFT"
    elif key == "labels":
        yield from (("label", label) for label in text.split(", "))
    elif key in ("author", "assignees"):
        field = "author" if key == "author" else "assignee"
        for name in text.split(", "):
            login = name.partition(" ")[0]
            if person := JsonNode(login, "").person():
                yield field, person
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
