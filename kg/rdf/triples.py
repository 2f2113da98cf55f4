"""The one place where pull requests become RDF. It writes N-Triples text, which is four times as fast as terms."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from extractors.dates import days_between, is_instant
from extractors.model import Event, Person, Value
from extractors.operators import STRENGTHS, equivalents
from extractors.operators.catalogue import Catalogue
from extractors.settings import Settings
from kg.merge.entity import Finding, Pull
from kg.merge.values import DATES
from kg.rdf import iris
from kg.rdf.iris import KG, PREFIXES

Triple = tuple[str, str, str]
"""Each part as N-Triples writes it."""

TYPE = f"<{PREFIXES['rdf']}type>"
LABEL = f"<{PREFIXES['rdfs']}label>"
REPOSITORY_FIELDS = ("repository", "referencedFrom")

_ENTRY = "has its catalogue entry"
_XSD = PREFIXES["xsd"]
_ONE_VALUE = {LABEL, *(f"<{KG}{name}>" for name in ("login", "name", "fullName", "forkOf"))}
# An event's details, where the plain word already means something about a pull request.
_DETAILS = {"label": "labelName", "repository": "inRepository"}
_VERDICTS = {
    "approved": "approved",
    "changes_requested": "requested changes",
    "commented": "reviewed",
    "dismissed": "reviewed (dismissed)",
}
_VERBS = {
    "review_requested": "asked for a review from",
    "review_request_removed": "withdrew the request for",
    "review_dismissed": "dismissed the review of",
    "force_pushed": "force-pushed",
    "branch_deleted": "deleted the branch",
    "referenced": "referenced it",
    "mentioned": "mentioned it",
    "renamed": "changed the title",
}


@cache
def term(name: str) -> str:
    return f"<{KG}{name}>"


def literal(value: str | int | bool) -> str:
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r") + '"'
    return f'"{str(value).lower()}"^^<{_XSD}{"boolean" if isinstance(value, bool) else "integer"}>'


def iri_of(finding: Finding, pull: Pull) -> str | None:
    """The entity that a finding points at, or None if its value is a literal."""
    if isinstance(finding.value, Person):
        return iris.person(finding.value, pull.iri, pull.host)
    if finding.field in STRENGTHS:
        return iris.operator(str(finding.value))
    if finding.field == "reverts" and pull.text("repository"):
        return iris.pull_request(pull.text("repository"), str(finding.value), pull.host)
    return iris.repository(str(finding.value), pull.host) if finding.field in REPOSITORY_FIELDS else None


def lines(triples: Iterable[Triple]) -> str:
    return "".join([f"{subject} {predicate} {value} .\n" for subject, predicate, value in triples])


def settle(claims: Iterable[tuple[Triple, int]]) -> list[Triple]:
    """An entity's triples, from what its pull requests claim and how many claim it.

    Of several spellings, one with capitals wins, since an address has lost them; then the commonest.
    """
    chosen: dict[object, Triple] = {}
    for triple, _ in sorted(claims, key=lambda claim: (not claim[0][2].islower(), claim[1], claim[0][2])):
        chosen[triple[:2] if triple[1] in _ONE_VALUE else triple] = triple
    return list(chosen.values())


class Description:
    """The triples of one pull request.

    `own` are about itself, its reviews and its events. `claims` are about entities that it shares with others, and
    are triples once they have been `spelled_out`.
    """

    def __init__(self, pull: Pull, settings: Settings) -> None:
        self._pull, self._settings = pull, settings
        self._node = f"<{pull.iri}>"
        self._accounts: dict[Person, str] = {}
        self.claims: set[Triple] = set()
        self.own: list[Triple] = [*dict.fromkeys(self._facts()), *self._durations(), *self._events()]

    def _facts(self) -> Iterator[Triple]:
        node, pull = self._node, self._pull
        yield node, TYPE, term("PullRequest")
        yield node, LABEL, literal(pull.label)
        for finding in pull.findings:
            if finding.field in DATES:
                values = list(_dates(finding.field, str(finding.value)))
            elif finding.field == "reverts":
                values = [(term("reverts"), f"<{iri}>") for iri in [iri_of(finding, pull)] if iri]
            else:
                values = [(term(finding.field), self._value(finding.field, finding.value))]
            inferred = finding.inferred
            for predicate, value in values:
                yield node, predicate, value
                if inferred:
                    yield node, term("inferred"), predicate
        for path in pull.sources:
            yield (
                node,
                term("source"),
                self._entity(iris.source(path), "Source", re.split(r"[\\/]", path)[-1] or path, path=path),
            )

    def _durations(self) -> Iterator[Triple]:
        pull = self._pull
        reviewers = {str(found.value).lower() for found in pull.findings if found.field == "reviewedBy"}
        events = (happening.event for happening in pull.happenings)
        reviews = [
            event.when
            for event in events
            if event.kind == "reviewed"
            and event.actor
            and str(event.actor).lower() in reviewers
            and not self._settings.is_bot(event.actor)
        ]
        # An undated review may have been the first.
        ends = {"daysToMerge": pull.text("merged"), "daysToFirstReview": min(reviews, default="")}
        for name, end in ends.items():
            if end and pull.text("created") and (days := round(days_between(pull.text("created"), end), 4)) >= 0:
                whole = days == int(days)
                yield self._node, term(name), literal(int(days)) if whole else f'"{days:.4f}"^^<{_XSD}decimal>'

    def _events(self) -> Iterator[Triple]:
        seen: Counter[object] = Counter()
        for happening in self._pull.happenings:
            event = happening.event
            what = (event.kind, event.when, str(event.actor), str(event.target), *sorted(event.details.items()))
            seen[what] += 1
            kind = "review" if event.kind == "reviewed" else "event"
            node = f"<{iris.digest(kind, self._pull.iri, what, seen[what])}>"
            yield self._node, term(kind), node
            yield node, TYPE, term(kind.title())
            yield node, LABEL, literal(describe_event(event))
            yield from ((node, predicate, value) for predicate, value in self._event_values(event))

    def _event_values(self, event: Event) -> Iterator[tuple[str, str]]:
        review = event.kind == "reviewed"
        if not review:
            yield term("kind"), literal(event.kind)
        if event.actor:
            yield term("reviewer" if review else "actor"), self._account(event.actor)
        if event.target:
            yield term("target"), self._account(event.target)
        if event.when:
            yield from _dates("submitted" if review else "happened", event.when)
        for name, text in event.details.items():
            value: Value = int(text) if name == "count" else True if name == "codeOwner" else text
            yield term(_DETAILS.get(name, name)), self._value(name, value)

    def _value(self, field: str, value: Value) -> str:
        if isinstance(value, Person):
            return self._account(value)
        if field in STRENGTHS:
            return self._operator(str(value))
        return self._repository(str(value)) if field in REPOSITORY_FIELDS else literal(value)

    def _entity(self, iri: str, kind: str, label: str, **properties: str) -> str:
        self.claims.update(_naming(iri, kind, label, **properties))
        return f"<{iri}>"

    def _account(self, who: Person) -> str:
        if who not in self._accounts:
            iri = iris.person(who, self._pull.iri, self._pull.host)
            node = self._accounts[who] = self._entity(iri, "Account", str(who), login=who.login, name=who.name)
            if self._settings.is_bot(who) or "/" in who.login:
                self.claims.add((node, TYPE, term("Team" if "/" in who.login else "Bot")))
        return self._accounts[who]

    def _repository(self, name: str) -> str:
        node = self._entity(iris.repository(name, self._pull.host), "Repository", name, fullName=name)
        base = self._pull.text("repository").lower()
        if base != name.lower() and base.partition("/")[2] == name.lower().partition("/")[2]:
            self.claims.add((node, term("forkOf"), f"<{iris.repository(base, self._pull.host)}>"))
            self.claims.add((node, term("inferred"), term("forkOf")))
        return node

    def _operator(self, name: str) -> str:
        self.claims.add((name, _ENTRY, ""))
        return self._entity(iris.operator(name), "Operator", name, name=name)


def spelled_out(counts: Counter[Triple], catalogue: Catalogue) -> Counter[Triple]:
    """Counts of claims, with the triples of each catalogue entry in the place of the one claim that stands for them."""
    plain = Counter({claim: count for claim, count in counts.items() if claim[1] != _ENTRY})
    for claim in counts.keys() - plain.keys():
        plain.update(dict.fromkeys(_about_operator(claim[0], catalogue), counts[claim]))
    return plain


@lru_cache(maxsize=2**12)
def _about_operator(name: str, catalogue: Catalogue) -> list[Triple]:
    """Its catalogue entry. Names that it links to are only concepts until a pull request names them too."""
    node, skos = f"<{iris.operator(name)}>", PREFIXES["skos"]
    triples = [(node, TYPE, f"<{skos}Concept>")]
    if operator := catalogue.get(name):
        triples += [(node, term("framework"), literal(framework)) for framework in operator.frameworks]
        triples += [(node, f"<{skos}altLabel>", literal(other)) for other in operator.spellings]
    triples += [(node, f"<{skos}closeMatch>", f"<{iris.operator(other)}>") for other in equivalents.close_matches(name)]
    linked = {name}
    for meaning in equivalents.meanings(name):
        computation = iris.digest("computation", meaning.computation)
        triples += _naming(computation, "Computation", meaning.computation)
        linked.update(meaning.names)
        for other, frameworks in meaning.names.items():
            where = [framework for framework in frameworks if framework != equivalents.ANY] * equivalents.is_ambiguous(
                other
            )
            sense = iris.digest("meaning", other, meaning.computation)
            triples += _naming(sense, "Meaning", meaning.computation + f" (in {', '.join(where)})" * bool(where))
            triples += [
                (f"<{iris.operator(other)}>", term("meaning"), f"<{sense}>"),
                (f"<{sense}>", term("computation"), f"<{computation}>"),
            ]
            triples += [(f"<{sense}>", term("holdsIn"), literal(framework)) for framework in where]
    for other in linked:
        values = (
            (TYPE, f"<{skos}Concept>"),
            (LABEL, literal(other)),
            (term("name"), literal(other)),
            (f"<{skos}prefLabel>", literal(other)),
        )
        triples += [(f"<{iris.operator(other)}>", predicate, value) for predicate, value in values]
    return triples


@lru_cache(maxsize=2**14)
def _naming(iri: str, kind: str, label: str, **properties: str) -> list[Triple]:
    values = [(term(name), literal(value)) for name, value in properties.items() if value]
    return [
        (f"<{iri}>", predicate, value) for predicate, value in ((TYPE, term(kind)), (LABEL, literal(label)), *values)
    ]


def describe_event(event: Event) -> str:
    """Such as "ada approved" or "ada labelled bug"."""
    details = event.details
    verb = (
        _VERDICTS[details["verdict"]]
        if event.kind == "reviewed"
        else _VERBS.get(event.kind, event.kind.replace("_", " "))
    )
    what = event.target or details.get("label") or details.get("milestone")
    what = f"in {details['repository']}" if "repository" in details else what
    return " ".join(str(part) for part in (event.actor, verb, what) if part)


def _dates(name: str, when: str) -> Iterator[tuple[str, str]]:
    yield term(f"{name}On"), f'"{when[:10]}"^^<{_XSD}date>'
    if is_instant(when):
        yield term(f"{name}At"), f'"{when}"^^<{_XSD}dateTime>'
