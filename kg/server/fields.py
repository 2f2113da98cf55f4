"""The fields of a request's query string, none of which is dropped in silence."""

from collections.abc import Iterable, Iterator, Mapping

from kg.query.arguments import only_value


class Fields(Mapping[str, str]):
    """Each field's one value. Reading a field that has two different ones is a `UsageError`."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self.lists: dict[str, list[str]] = {}
        """All the values of each field, for those that take several."""
        for name, value in pairs:
            self.lists.setdefault(name, []).append(value)

    def __getitem__(self, name: str) -> str:
        value: str = only_value(name, self.lists[name])
        return value

    def __contains__(self, name: object) -> bool:
        return name in self.lists

    def __iter__(self) -> Iterator[str]:
        return iter(self.lists)

    def __len__(self) -> int:
        return len(self.lists)

    def refuse_repeats(self) -> None:
        """Raise `UsageError` if any field has two different values."""
        for name, values in self.lists.items():
            only_value(name, values)
