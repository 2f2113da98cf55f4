"""The tags of a title, and the fields of a description's template."""

import re
from collections.abc import Iterator

from extractors.model.record import Evidence, Fact, Record

TITLE_TAG = re.compile(r"\[([^\[\]\n]{1,60})\]|【([^【】\n]{1,60})】")
_LEADING_TAG = re.compile(rf"\s*(?:{TITLE_TAG.pattern})")
_FIELD = re.compile(r"(?im)^(?:#+ *)?PR (?:types?|category|changes|devices) *:?\s*\n(?P<values>[^\n]{1,80})$")
_HEADING = re.compile(r"(?i)#|PR \w+$|descri")


def read_tags(record: Record) -> Iterator[Fact]:
    """The `tag` facts of a record: `[ONNX]` at the start of its title, or the values under "PR types"."""
    if title := record.fact("title"):
        at = 0
        while tag := _LEADING_TAG.match(str(title.value), at):
            at = tag.end()
            if name := (tag[1] or tag[2]).strip():
                yield Fact("tag", name, Evidence(title.evidence.place, tag[0].strip(), "title tag"))
    for passage in record.passages:
        if passage.role == "description" and "PR " in passage.text:
            for field in _FIELD.finditer(without_html_comments(passage.text)):
                if _HEADING.match(field["values"]):  # The field was left empty.
                    continue
                evidence = Evidence(passage.evidence.place, " ".join(field[0].split()), "template field")
                for value in re.split(r"[,|，]", field["values"].strip("[] ")):
                    if value.strip():
                        yield Fact("tag", value.strip(), evidence)


def without_html_comments(text: str) -> str:
    """The text without its `<!-- comments -->`, which GitHub does not show. Templates keep instructions there."""
    first, *rest = text.split("<!--")
    return first + "".join(part.partition("-->")[2] for part in rest)
