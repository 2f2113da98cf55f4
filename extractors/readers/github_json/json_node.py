"""A JSON value that knows where it stands, and gives nothing where a field is absent or of the wrong type."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from extractors.model.addresses import LOGIN, PROJECT, REPOSITORY, PullLink, match_pull_in_export
from extractors.model.dates import parse_date
from extractors.model.people import account
from extractors.model.record import Evidence, Person
from extractors.model.safe_text import prose, quote

_KEYS_TO_QUOTE = ("login", "name", "path", "filename", "slug", "oid", "state", "event", "action", "body", "__typename")
_WHOLE_NUMBER = re.compile(r"([0-9]{1,19})(?:\.0)?")
_ACCOUNT = re.compile(rf"(?P<app>app/)?(?P<login>{LOGIN}(?:\[bot\])?)")


class PullAddressField(NamedTuple):
    """A pull request's address, and the field that gives it."""

    link: PullLink
    node: "JsonNode"


class JsonNode:
    """A JSON value with its place in the file. It is false if the value is absent or null.

    REST and GraphQL name most fields alike, so `get` takes several keys and uses the first that is there.
    """

    __slots__ = ("place", "value")

    def __init__(self, value: Any, place: str) -> None:
        self.value, self.place = value, place

    def __bool__(self) -> bool:
        return self.value is not None

    def has(self, *keys: str) -> bool:
        """Whether this is an object with any of the keys, even if its value is null."""
        return isinstance(self.value, dict) and not self.value.keys().isdisjoint(keys)

    def get(self, *keys: str) -> "JsonNode":
        if isinstance(self.value, dict):
            for key in keys:
                if (value := self.value.get(key)) is not None:
                    return JsonNode(value, f"{self.place}/{key}")
        return _ABSENT

    def items(self) -> Iterator["JsonNode"]:
        """The members of a list, or of a GraphQL connection."""
        if nodes := self.get("nodes"):
            return nodes._members()
        if edges := self.get("edges"):
            return (node for edge in edges._members() if (node := edge.get("node")))
        return self._members()

    def parsed_if_string(self) -> "JsonNode":
        """The value that a string of JSON holds, as in BigQuery's tables. Any other node is returned as it is."""
        if not isinstance(self.value, str):
            return self
        try:
            return JsonNode(json.loads(self.value), self.place)
        except (ValueError, RecursionError):
            return _ABSENT

    def _members(self) -> Iterator["JsonNode"]:
        if isinstance(self.value, list):
            for position, value in enumerate(self.value):
                if value is not None:
                    yield JsonNode(value, f"{self.place}/{position}")

    @property
    def text(self) -> str:
        return prose(self.value) if isinstance(self.value, str) else ""

    @property
    def count(self) -> int | None:
        """The value if it is a whole number from 0 up that fits in 64 bits. Some tools write it as 12.0 or "12"."""
        number = self.value
        if isinstance(number, float | str) and (found := _WHOLE_NUMBER.fullmatch(str(number))):
            number = int(found[1])
        return number if type(number) is int and 0 <= number < 2**63 else None

    @property
    def when(self) -> str:
        """The value as an ISO date or time, or "" if it is none."""
        # gh writes the year 1 for a date that is not set.
        return parse_date(self.value) if isinstance(self.value, str) and not self.value.startswith("0001") else ""

    @property
    def commit(self) -> str:
        """The commit's hash, from a string or from an object's `oid`, or "" if it is none."""
        text = self.get("oid").text or self.text
        return text if re.fullmatch("[0-9a-f]{7,64}", text) else ""

    @property
    def repository(self) -> str:
        """The `owner/name` of a repository object, or "" if it has none."""
        name = self.get("full_name", "nameWithOwner").text
        return name if re.fullmatch(REPOSITORY, name) else ""

    @property
    def login(self) -> str:
        """The login as it is written, from an object or a bare string. It may be one that GitHub does not allow."""
        return self.get("login").text or self.text

    @property
    def has_impossible_login(self) -> bool:
        return bool(self.login) and not _ACCOUNT.fullmatch(self.login)

    def person(self, organisation: str = "") -> Person | None:
        """The account that this names, or the team of `organisation`. None if it names neither."""
        if (slug := self.get("combinedSlug", "slug").text) and not self.has("login"):
            owner, _, name = slug.rpartition("/")  # An enterprise's team may be written as "/ent:name".
            team = f"{owner or organisation}/{name}"
            return Person(team) if re.fullmatch(f"{LOGIN}/(?:ent:)?{PROJECT}", team) else None
        found = _ACCOUNT.fullmatch(self.login)
        if not found:
            return None
        kind = self.get("type", "__typename").value
        is_bot = self.get("is_bot").value
        who = account(found["login"], bot=kind == "Bot" or is_bot is True or bool(found["app"]))
        if not who or who.bot:
            return who
        number = self.get("databaseId", "id").count
        return replace(who, id=str(number or ""), is_user=kind == "User" or is_bot is False)

    def address(self) -> PullAddressField | None:
        """The pull request that this object's own URL fields point at, if any."""
        for key in ("html_url", "url", "pull_request_url", "permalink"):
            url = self.get(key)
            if isinstance(url.value, str) and (link := match_pull_in_export(url.value)):
                return PullAddressField(link, url)
        return None

    def evidence(self, rule: str = "export") -> Evidence:
        """Evidence that quotes this value. Of an object it quotes one field, such as the login or the name."""
        shown = (self.get(*_KEYS_TO_QUOTE) or self).value
        if isinstance(shown, dict):
            return Evidence(self.place, "", rule)
        text = shown if isinstance(shown, str) else json.dumps(shown)
        return Evidence(self.place, quote(text), rule)


_ABSENT = JsonNode(None, "")
