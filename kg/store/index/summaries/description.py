"""The triples of one entity or thing, arranged for looking its values up."""

from collections import defaultdict
from collections.abc import Iterable

from kg.rdf.terms import Triple, term, value_of


class Description:
    """The values of one subject. A property is given by its `kg:` name, and a value comes back as text."""

    def __init__(self, iri: str, objects: dict[str, dict[str, list[str]]]) -> None:
        """`objects` are by subject and then by predicate, all as N-Triples writes them."""
        self.iri = iri
        self._objects = objects
        self._own = objects.get(f"<{iri}>", {})

    @classmethod
    def of(cls, iri: str, triples: Iterable[Triple]) -> "Description":
        objects: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for subject, predicate, value in triples:
            objects[subject].setdefault(predicate, []).append(value)
        return cls(iri, objects)

    def has(self, name: str) -> bool:
        return term(name) in self._own

    def says(self, predicate: str, name: str) -> bool:
        """Whether a predicate's object is the `kg:` term `name`, such as a class."""
        return term(name) in self._own.get(predicate, ())

    def value(self, name: str) -> str:
        """The value of a property that has at most one, or ""."""
        objects = self._own.get(term(name))
        return value_of(objects[0]) if objects else ""

    def moment(self, name: str) -> str:
        """An instant if it is known, and else a day or "": for "merged", `kg:mergedAt` or `kg:mergedOn`."""
        return self.value(f"{name}At") or self.value(f"{name}On")

    def values(self, name: str) -> tuple[str, ...]:
        return self.objects(term(name))

    def objects(self, predicate: str) -> tuple[str, ...]:
        """Sorted, since the order of triples means nothing."""
        objects = self._own.get(predicate)
        return tuple(sorted(map(value_of, objects))) if objects else ()

    def parts(self, name: str) -> list["Description"]:
        """Its own nodes that a property leads to, such as its reviews."""
        return [Description(iri, self._objects) for iri in self.values(name)]
