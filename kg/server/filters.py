"""Check the filters of a page one by one, so that a bad value marks its field and the page still shows."""

from typing import NamedTuple

from extractors.errors import KgError
from kg.answers.parts.filters import Filters
from kg.answers.parts.scope import Scope
from kg.errors import UsageError
from kg.query.arguments import all_values, only_value
from kg.server.fields import Fields
from kg.store.snapshot import Snapshot


class CheckedFilters(NamedTuple):
    typed: dict[str, list[str]]
    """The values of the fields that have any, as the form shows them."""
    errors: dict[str, str]
    """What is wrong with a field, by its name."""

    @property
    def usable(self) -> dict[str, list[str]]:
        return {name: values for name, values in self.typed.items() if name not in self.errors}

    @property
    def status(self) -> int:
        return 400 if self.errors else 200


def check_filters(snapshot: Snapshot, fields: Fields, names: tuple[str, ...], repository: str = "") -> CheckedFilters:
    """Check the fields of these names, of which `repo` comes first. A page about one `repository` has its versions."""
    values = {name: all_values([value.strip() for value in fields.lists.get(name, [])]) for name in names}
    checked = CheckedFilters({name: values[name] for name in names if values[name]}, {})
    for name in checked.typed:
        try:
            _check(snapshot, name, checked.usable, repository)
        except KgError as error:
            checked.errors[name] = str(error).removeprefix(f"{name}: ")
    return checked


def _check(snapshot: Snapshot, name: str, filters: dict[str, list[str]], repository: str) -> None:
    values, repositories = filters[name], repository or filters.get("repo")
    if name == "repo":
        Scope.of(snapshot, values, None, None)
    elif name == "not_in":
        Scope.of(snapshot, only_value(name, values), None, None)
    elif name == "since":
        Scope.of(snapshot, repositories, only_value(name, values), None)
    elif name == "until":
        since = only_value("since", filters.get("since"))
        scope = Scope.of(snapshot, repositories, since, only_value(name, values))
        if _ends_before_it_starts(scope):
            raise UsageError(f'"{values[0]}" is before "{since}", where the period starts.')
    elif name == "lacks" or name in Filters._fields:
        Filters.of(snapshot, **dict.fromkeys(Filters._fields) | {"backend" if name == "lacks" else name: values})


def _ends_before_it_starts(scope: Scope) -> bool:
    if scope.after and scope.up_to:
        return set(scope.up_to.ancestors) < {*scope.after.ancestors, *scope.after.followed}
    return bool(scope.since and scope.until and scope.until < scope.since)
