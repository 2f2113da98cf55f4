"""What `gh pr view` prints into a pipe: lines of `key:<TAB>value`, then `--`, then the description."""

import re
from collections.abc import Iterator

from extractors.clean import prose, quote
from extractors.exports.draft import GITHUB
from extractors.exports.node import Node
from extractors.model import Event, Evidence, Fact, Note, Passage, Record, Value
from extractors.page.text import place
from extractors.readers.source import Source

_BLOCK = re.compile(r"(?m)^title:\t.*\nstate:\t.*\n(?:[\w-]+:(?:\t.*)?\n){1,30}--$")
_COMMENTS = re.compile(r"author:\t.*\r?\nassociation:\t")
_REVIEWER = re.compile(r"(\S+) \((Approved|Changes requested|Commented|Requested)\)")
_STATES = {"OPEN": "open", "DRAFT": "open", "MERGED": "merged", "CLOSED": "closed"}


def fits(source: Source) -> bool:
    start = source.start[:4000]
    return ":\t" in start and bool(_BLOCK.search(start.replace("\r\n", "\n")) or _COMMENTS.match(start))


def read(source: Source) -> Iterator[Record | Note]:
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
    rows = {
        line.partition(":")[0]: (prose(line.partition(":")[2]), Evidence(place(at, at), quote(line), "gh pr view"))
        for at, line in enumerate(lines, first)
    }
    url, located = rows.get("url", ("", rows["title"][1]))
    if not (found := Node({"url": url}, "").address()):
        return Note("skipped", "gh's view of an issue, not of a pull request")
    host, repository, number = found[0]
    facts = [Fact("number", number, located), Fact("repository", repository, located)]
    facts += [Fact("host", host, located)] * (host != GITHUB)
    facts += [
        Fact(field, value, evidence) for key, (text, evidence) in rows.items() for field, value in _facts(key, text)
    ]
    events = list(_reviews(*rows["reviewers"])) if "reviewers" in rows else []
    start = first + len(lines) + 1
    evidence = Evidence(place(start, start + body.rstrip().count("\n")), quote(body), "description")
    return Record(
        source, tuple(facts), tuple(events), (Passage("description", prose(body), evidence),) * bool(prose(body))
    )


def _facts(key: str, text: str) -> Iterator[tuple[str, Value]]:
    if key == "title" and text:
        yield "title", text
    elif key == "state" and text in _STATES:
        yield from (("state", _STATES[text]), ("draft", text == "DRAFT"))
    elif key == "labels":
        yield from (("label", label) for label in text.split(", "))
    elif key in ("author", "assignees"):
        people = [person for name in text.split(", ") if (person := Node(name.partition(" ")[0], "").person())]
        yield from ((key.removesuffix("s"), person) for person in people)
        if key == "assignees" and not text:
            yield "assignee", ""


def _reviews(text: str, evidence: Evidence) -> Iterator[Event]:
    summary = Evidence(evidence.place, evidence.quote, "summary")
    for login, state in _REVIEWER.findall(text):
        person = Node(login, "").person() or Node({"slug": login}, "").person()
        if state == "Requested":
            yield Event("review_requested", summary, target=person)
        else:
            yield Event("reviewed", summary, person, details={"verdict": state.lower().replace(" ", "_")})
