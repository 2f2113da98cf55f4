"""A JSON value that knows where it stands, and gives nothing where a field is absent or of the wrong type."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from extractors.clean import prose, quote
from extractors.dates import parse_date
from extractors.model import Evidence, Person
from extractors.names import LOGIN, NUMBER, PROJECT, REPOSITORY, account

_ADDRESS = re.compile(
    rf"https?://(?:api\.|www\.)?(?P<host>[A-Za-z0-9.:-]+)(?:/api/v3)?(?:/repos)?/(?P<repository>{REPOSITORY})"
    rf"/(?P<kind>pulls?|issues)/(?P<number>{NUMBER})(?![0-9])"
)
_ACCOUNT = re.compile(rf"(?P<app>app/)?(?P<login>{LOGIN}(?:\[bot\])?)")


class Address(NamedTuple):
    host: str
    repository: str
    number: int


class Node:
    """REST and GraphQL name most fields alike, so each getter takes several keys and uses the first that is there."""

    __slots__ = ("place", "value")

    def __init__(self, value: Any, place: str) -> None:
        self.value, self.place = value, place

    def __bool__(self) -> bool:
        return self.value is not None

    def has(self, *keys: str) -> bool:
        return isinstance(self.value, dict) and not self.value.keys().isdisjoint(keys)

    def get(self, *keys: str) -> "Node":
        if isinstance(self.value, dict):
            for key in keys:
                if (value := self.value.get(key)) is not None:
                    return Node(value, f"{self.place}/{key}")
        return _ABSENT

    def items(self) -> Iterator["Node"]:
        """The members of a list, or of a GraphQL connection."""
        members = self.get("nodes", "edges") or self
        for position, value in enumerate(members.value if isinstance(members.value, list) else ()):
            member = Node(value, f"{members.place}/{position}")
            if member := member.get("node") if members.place.endswith("/edges") else member:
                yield member

    @property
    def text(self) -> str:
        return prose(self.value) if isinstance(self.value, str) else ""

    @property
    def count(self) -> int | None:
        return self.value if type(self.value) is int and 0 <= self.value < 2**63 else None

    @property
    def when(self) -> str:
        # gh writes the year 1 for a date that is not set.
        return parse_date(self.value) if isinstance(self.value, str) and not self.value.startswith("0001") else ""

    @property
    def commit(self) -> str:
        text = self.get("oid").text or self.text
        return text if re.fullmatch("[0-9a-f]{7,64}", text) else ""

    @property
    def repository(self) -> str:
        name = self.get("full_name", "nameWithOwner").text
        return name if re.fullmatch(REPOSITORY, name) else ""

    def person(self, organisation: str = "") -> Person | None:
        """An account, or a team of the organisation."""
        if (slug := self.get("combinedSlug", "slug").text) and not self.has("login"):
            team = slug if "/" in slug else f"{organisation}/{slug}"
            return Person(team) if re.fullmatch(f"{LOGIN}/{PROJECT}", team) else None
        found = _ACCOUNT.fullmatch(self.get("login").text or self.text)
        bot = self.get("type", "__typename").value == "Bot" or self.get("is_bot").value is True
        return account(found["login"], bot=bot or bool(found["app"])) if found else None

    def address(self) -> "tuple[Address, Node] | None":
        """The pull request that its own links point at."""
        for key in ("html_url", "url", "pull_request_url", "permalink"):
            link = self.get(key)
            if isinstance(link.value, str) and (found := _ADDRESS.match(link.value)) and found["kind"] != "issues":
                return Address(found["host"].lower(), found["repository"], int(found["number"])), link
        return None

    def evidence(self, rule: str = "export") -> Evidence:
        """An object is quoted by its most telling field."""
        shown = (
            self.get(
                "login", "name", "path", "filename", "slug", "oid", "state", "event", "action", "body", "__typename"
            )
            or self
        )
        text = (
            shown.value
            if isinstance(shown.value, str)
            else ""
            if isinstance(shown.value, dict)
            else json.dumps(shown.value)
        )
        return Evidence(self.place, quote(text), rule)


_ABSENT = Node(None, "")
