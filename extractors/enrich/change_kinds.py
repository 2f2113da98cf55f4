"""What kind of change a pull request makes, from its paths, its words, its labels and the shape of its diff."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from extractors.data_files import load_table
from extractors.enrich.title_verbs import clauses, opening_word, plain_title
from extractors.model.file_roles import FileRole, role_of
from extractors.model.record import Evidence, Fact, Record

CHANGE_KINDS = ("added", "fixed", "optimised", "refactored", "removed", "reverted", "tested", "documented", "built")
_MAX_SMALL_CHANGE_LINES = 12
"""A change of up to this many lines of code is small. If nothing else explains it, it is taken for a fix."""
_MIN_SPEED_WEIGHT = 2
"""Signs of speed that weigh this much together make a change "optimised"."""
_MANY_DEFINITIONS = 3
"""A change with this many new definitions brings something new, even if it also rewrites much."""

_KIND_BY_ROLE = {
    FileRole.TEST: "tested",
    FileRole.BUILD: "built",
    FileRole.FOREIGN: "built",
    FileRole.DOCS: "documented",
}
_OUTSIDE_THE_PRODUCT = ("built", "tested", "documented")
_PREFIX = re.compile(r"([A-Za-z]+)(?:\([^()]*\))?!?:")
_LABEL_GROUP = re.compile(r"^(?:type|kind|t|c)\s*[:/-]\s*")
_ADDS_MISSING = re.compile(r"\badd\w* (?:a |the |some )?missing\b")
_WORD = re.compile(r"[a-z]+")
_UNTICKED_BOX = re.compile(r"^ {0,8}[-*] \[ \].*", re.MULTILINE)
_SQUASHED_SUBJECT = re.compile(r"^\* .*", re.MULTILINE)


class SpeedSign(NamedTuple):
    """A reason to believe that a change makes code faster or, if its weight is negative, to doubt it."""

    name: str
    weight: int
    evidence: Evidence


class DiffShape(NamedTuple):
    """How much a diff adds to the product's files, and how much it removes."""

    added: int
    """Lines of code, as is `removed`."""
    removed: int
    definitions: int
    """How many more there are afterwards, as is `files`. Both may be negative."""
    files: int

    @classmethod
    def of(cls, record: Record) -> "DiffShape | None":
        """The shape of a record's diff, or None if less than a third of its product files were read."""
        product = sum(role_of(str(fact.value)) is FileRole.PRODUCT for fact in record.all("file"))
        read = int(record.text("filesRead") or 0)
        if not read or 3 * read < product:
            return None
        fields = ("linesAdded", "linesRemoved", "newDefinitions", "newFiles")
        return cls(*(int(record.text(field) or 0) for field in fields))

    @property
    def grows(self) -> bool:
        return (self.files > 0 or self.definitions > 0) and self.added >= 2 * self.removed

    @property
    def mostly_adds(self) -> bool:
        """Weaker than `grows`: it adds far more lines than it removes, or somewhat more with many definitions."""
        if self.definitions >= _MANY_DEFINITIONS:
            return self.added > self.removed
        return self.added > 3 * self.removed

    @property
    def shrinks(self) -> bool:
        return (self.files < 0 or self.definitions < 0) and self.removed >= 3 * self.added


def change_kinds(record: Record) -> Iterator[Fact]:
    """The `changeKind` facts of a record, from the first rule that gives any."""
    rules = (
        _reverted,
        _outside_the_product,
        _about_the_build,
        _faster,
        _by_verbs,
        _by_tags_and_labels,
        _by_hints,
        _by_description,
        _by_opening_word,
        _by_shape,
    )
    for rule in rules:
        if facts := list(rule(record)):
            yield from facts
            return


def _kinds_in_title(record: Record) -> list[str]:
    return list(dict.fromkeys(clause.kind for clause in clauses(record.text("title"))))


def _from_title(record: Record, kind: str, rule: str = "the title's words") -> Iterator[Fact]:
    """A kind of change with the title as its evidence, if the record has a title."""
    if title := record.fact("title"):
        yield Fact("changeKind", kind, title.evidence.infer(rule))


def _file_roles(record: Record) -> dict[FileRole, Evidence]:
    """The roles of the changed files, each with the evidence of one such file."""
    return {role_of(str(fact.value)): fact.evidence for fact in record.facts if fact.field == "file"}


def _reverted(record: Record) -> Iterator[Fact]:
    if _kinds_in_title(record) == ["reverted"]:
        yield from _from_title(record, "reverted")


def _outside_the_product(record: Record) -> Iterator[Fact]:
    """The kind of a change that edits no file of the product. A fix to a test is no fix of the product."""
    roles = _file_roles(record)
    if not roles or FileRole.PRODUCT in roles:
        return
    kinds = {_KIND_BY_ROLE[role]: roles[role] for role in _KIND_BY_ROLE if role in roles}
    said = [fact.value for rule in (_about_the_build, _by_tags_and_labels, _by_verbs) for fact in rule(record)]
    confirmed = [str(kind) for kind in said if kind in kinds]
    kind = confirmed[0] if confirmed else next(iter(kinds))
    yield Fact("changeKind", kind, kinds[kind].infer("it changes no file of the product"))


def _about_the_build(record: Record) -> Iterator[Fact]:
    """The kind "built", if the title's words, prefix or tags say so."""
    roles = _file_roles(record)
    if (
        FileRole.TEST in roles
        and FileRole.PRODUCT in roles
        and FileRole.BUILD not in roles
        and "fixed" in _kinds_in_title(record)
    ):
        return  # A compiler's own "compile error" comes with a test.
    if _build_words().search(plain_title(record.text("title"))):
        yield from _from_title(record, "built")
        return
    for fact in _kinds_in_prefix_and_tags(record):
        # A product's own fix may be tagged "[CI]" because that is where it showed.
        if fact.value == "built" and (FileRole.BUILD in roles or not roles):
            yield fact
            return


def _faster(record: Record) -> Iterator[Fact]:
    """The kind "optimised", if the signs of speed weigh enough.

    Faster code is often announced as an addition ("Add a vec4 conv2d") or as a refactoring. Any other kind that the
    title, a tag or a label states is believed.
    """
    named = {str(fact.value): fact.evidence for fact in _by_tags_and_labels(record)}
    stated = set(_kinds_in_title(record)) | (named.keys() - {"optimised"})
    if stated - {"added", "refactored", "removed"} or _says_fix(record):
        return
    shape = DiffShape.of(record)
    if "removed" in stated and (not shape or shape.shrinks):
        return
    signs = [*_speed_signs_in_words(record), *_speed_signs_in_code(record)]
    if "optimised" in named:
        signs.append(SpeedSign("a tag or a label names speed", 3, named["optimised"]))
    weight = sum(sign.weight for sign in signs)
    if stated & {"refactored", "removed"} or _leaning(record) == "refactored":
        weight -= 1  # "Split the winograd kernel" only moves code that was fast already.
    if weight >= _MIN_SPEED_WEIGHT:
        strongest = max(signs, key=lambda sign: sign.weight)
        reasons = ", and ".join(sign.name for sign in signs if sign.weight > 0)
        yield Fact("changeKind", "optimised", strongest.evidence.infer(reasons))


def _speed_signs_in_words(record: Record) -> Iterator[SpeedSign]:
    for row in load_table("changes.toml")["speed"]:
        if evidence := _find(record, row["field"], row["patterns"], ignored=_UNTICKED_BOX):
            yield SpeedSign(row["name"], row["weight"], evidence)


def _speed_signs_in_code(record: Record) -> Iterator[SpeedSign]:
    """Only code that was there can become faster. A new file may well be an operator's first code for a back end."""
    shape = DiffShape.of(record)
    if added := record.fact("addsOperator"):
        yield SpeedSign("it adds an operator", -2, added.evidence)
    elif shape and shape.files <= 0 and (changed := record.fact("changedOperator")):
        yield SpeedSign("it edits an operator's existing code", 1, changed.evidence)


def _find(record: Record, field: str, patterns: list[str], ignored: re.Pattern[str]) -> Evidence | None:
    """The evidence of the title or the description, if one of the patterns occurs outside its `ignored` lines."""
    fact = record.fact(field)
    if not fact:
        return None
    text = plain_title(str(fact.value)) if field == "title" else ignored.sub("", str(fact.value)).lower()
    found = re.search("|".join(patterns), text, re.MULTILINE)
    if not found:
        return None
    return fact.evidence if field == "title" else Evidence(fact.evidence.place, found[0].strip(), fact.evidence.rule)


def _by_verbs(record: Record) -> Iterator[Fact]:
    """The kinds that the title's verbs announce, corrected by its tags, the changed files and the diff's shape."""
    shape, roles = DiffShape.of(record), _file_roles(record)
    named = {fact.value for fact in _kinds_in_prefix_and_tags(record)}
    kinds = _kinds_in_title(record)
    if "fixed" in named and not set(kinds) & {"fixed", *_OUTSIDE_THE_PRODUCT}:
        kinds = ["fixed"]
    if kinds == ["documented"] and shape and shape.added and _says_fix(record) and not _speaks_of_docs(record):
        kinds = ["fixed"]  # The typo is in the code.
    if shape and not shape.added + shape.removed and _speaks_of_docs(record):
        kinds = ["documented"]  # Only comments and docstrings have changed.
    if kinds == ["added"] and shape and _is_an_oversight(record, shape):
        kinds = ["fixed"]
    if FileRole.PRODUCT in roles and FileRole.TEST not in roles:
        kinds = [kind for kind in kinds if kind != "tested"]
    if (
        shape and shape.added + shape.removed > _MAX_SMALL_CHANGE_LINES
    ):  # Tests and docs come along with most work on the product.
        kinds = [kind for kind in kinds if kind not in _OUTSIDE_THE_PRODUCT]
    if shape and not shape.shrinks:  # "Remove a special case" takes nothing away from users.
        kinds = ["refactored" if kind == "removed" else kind for kind in kinds]
    if kinds == ["refactored"] and _says_fix(record):
        kinds = ["fixed"]
    if shape and set(kinds) - {"refactored", "tested"}:
        kinds = [kind for kind in kinds if kind not in ("refactored", "tested")]
    for kind in dict.fromkeys(kinds):
        yield from _from_title(record, kind)


def _says_fix(record: Record) -> bool:
    return not _hints("fixed").isdisjoint(_WORD.findall(plain_title(record.text("title"))))


def _is_an_oversight(record: Record, shape: DiffShape) -> bool:
    """Whether a small change only adds what was forgotten, as in "Add a missing check"."""
    is_small = shape.added + shape.removed <= _MAX_SMALL_CHANGE_LINES and shape.definitions <= 0
    return is_small and bool(_ADDS_MISSING.search(plain_title(record.text("title"))))


def _speaks_of_docs(record: Record) -> bool:
    return any(word.startswith(("doc", "comment")) for word in _WORD.findall(record.text("title").lower()))


def _hints(kind: str) -> frozenset[str]:
    return frozenset(load_table("changes.toml")["hints"][kind].split())


def _kinds_in_prefix_and_tags(record: Record) -> Iterator[Fact]:
    """The kinds that a prefix such as `fix:` or a tag such as `[BugFix]` names."""
    title = record.fact("title")
    prefix = _PREFIX.match(str(title.value)) if title else None
    if title and prefix and (kind := _kind_by_name().get(prefix[1].lower())):
        yield Fact("changeKind", kind, title.evidence.infer("the title's prefix"))
    for fact in record.facts:
        if fact.field == "tag" and (kind := _kind_by_name().get(str(fact.value).lower())):
            yield Fact("changeKind", kind, fact.evidence.infer("a tag or a template field"))


def _by_tags_and_labels(record: Record) -> Iterator[Fact]:
    facts = [
        fact
        for fact in _kinds_in_prefix_and_tags(record)
        if fact.value != "built" or FileRole.PRODUCT not in _file_roles(record)
    ]
    for fact in record.facts:
        if fact.field != "label":
            continue
        name = _LABEL_GROUP.sub("", str(fact.value).lower())
        if kind := _kind_by_name().get(name):
            facts.append(Fact("changeKind", kind, fact.evidence.infer("a label")))
    yield from {fact.value: fact for fact in facts}.values()


def _by_hints(record: Record) -> Iterator[Fact]:
    """The kind that a weaker word of the title hints at."""
    words = _WORD.findall(plain_title(record.text("title")))
    for kind in load_table("changes.toml")["hints"]:
        if not _hints(kind).isdisjoint(words):
            yield from _from_title(record, kind)
            return


def _by_description(record: Record) -> Iterator[Fact]:
    """The kind "fixed", if the description tells of a defect and the diff brings little that is new."""
    shape = DiffShape.of(record)
    if not shape or shape.files > 0 or shape.definitions >= _MANY_DEFINITIONS or _leaning(record) == "added":
        return
    patterns = load_table("changes.toml")["description"]["defects"]
    if evidence := _find(record, "description", patterns, ignored=_SQUASHED_SUBJECT):
        yield Fact("changeKind", "fixed", evidence.infer("the description tells of a defect"))


def _by_opening_word(record: Record) -> Iterator[Fact]:
    shape, kind = DiffShape.of(record), _leaning(record)
    if shape and kind and _fits_shape(kind, shape):
        yield from _from_title(record, kind, "the title's first word, and the shape of the diff")


def _leaning(record: Record) -> str:
    """The kind towards which the title's opening word leans, or "" if there is none."""
    word = opening_word(record.text("title"))
    for kind, verbs in load_table("changes.toml")["leanings"].items():
        if word in verbs.split():
            return str(kind)
    return ""


def _fits_shape(kind: str, shape: DiffShape) -> bool:
    if kind == "removed":
        return shape.shrinks
    if kind == "added":
        return shape.added >= shape.removed
    return not shape.grows


def _by_shape(record: Record) -> Iterator[Fact]:
    """The kind that the diff's shape alone suggests."""
    shape, roles = DiffShape.of(record), _file_roles(record)
    if not shape or FileRole.PRODUCT not in roles:
        return
    kind = None
    if shape.grows:
        kind = "added"
    elif shape.shrinks:
        kind = "removed"
    elif 0 < shape.added + shape.removed <= _MAX_SMALL_CHANGE_LINES:
        kind = "fixed"
    elif shape.mostly_adds:
        kind = "added"
    elif shape.removed > shape.added:
        kind = "refactored"
    if kind:
        words = f"{shape.added:,} lines of code added, {shape.removed:,} removed"
        evidence = Evidence(roles[FileRole.PRODUCT].place, words, "the shape of the diff", inferred=True)
        yield Fact("changeKind", kind, evidence)


@cache
def _kind_by_name() -> dict[str, str]:
    table = load_table("changes.toml")["names"]
    return {name: kind for kind, names in table.items() for name in names.split(", ")}


@cache
def _build_words() -> re.Pattern[str]:
    return re.compile("|".join(load_table("changes.toml")["about_the_build"]))
