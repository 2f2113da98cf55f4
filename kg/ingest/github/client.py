"""Send GraphQL queries, one at a time, and wait out GitHub's limits."""

import re
import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple

import httpx

from extractors.errors import KgError

MAX_ATTEMPTS = 6
_MAX_ATTEMPTS_TO_CONNECT = 3
Wait = Callable[[float, str], None]
"""Called with the seconds to wait, and the reason."""

_REFUSED_NAME = re.compile(
    r"^(?:Field|Cannot query field|The|No such type|Unknown type) '?(\w+)(?:' (?:doesn|on|field)|'\.|, so)"
)
_NEEDED_SCOPES = re.compile(r"requires[^\[]*\[([^\]]*)\]")
_TOO_HEAVY_TYPES = ("MAX_NODE_LIMIT_EXCEEDED", "RESOURCE_LIMITS_EXCEEDED")


class GitHubError(KgError):
    """GitHub will not give the answer."""


class TooHeavyError(GitHubError):
    """GitHub gave up on the query. A smaller page may do."""


class RefusedFieldError(GitHubError):
    """The query names fields or types that the server lacks, or that the token's scopes do not cover."""

    def __init__(self, message: str, names: list[str], lacks_scopes: bool, needed_scopes: list[str]) -> None:
        """`needed_scopes` has, for each refused field, GitHub's list of the scopes that would do."""
        super().__init__(message)
        self.names, self.lacks_scopes, self.needed_scopes = names, lacks_scopes, needed_scopes


class FieldError(NamedTuple):
    """A field that GitHub left empty in an otherwise good reply."""

    path: list[str | int]
    kind: str | None
    """GitHub's type of error. After "FORBIDDEN" and "NOT_FOUND", asking again will not help."""


class GraphqlReply(NamedTuple):
    data: dict[str, Any]
    field_errors: list[FieldError]


class GraphqlClient:
    def __init__(self, http: httpx.Client, endpoint: str, token: str, wait: Wait) -> None:
        self._http, self._endpoint, self._token, self.wait = http, endpoint, token, wait

    def ask(self, query: str, variables: dict[str, object]) -> GraphqlReply:
        """Send a query, and send it again after a rate limit, an outage or a failed connection. Raises GitHubError."""
        headers = {"Authorization": f"Bearer {self._token}", "User-Agent": "pullgraph"}
        for attempt in range(MAX_ATTEMPTS):
            try:
                response = self._http.post(
                    self._endpoint, json={"query": query, "variables": variables}, headers=headers
                )
            except httpx.ReadTimeout as error:
                raise TooHeavyError("GitHub did not answer in time") from error
            except (httpx.RemoteProtocolError, httpx.ReadError, httpx.DecodingError) as error:
                raise TooHeavyError("GitHub's answer was cut off") from error
            except httpx.RequestError as error:
                trouble = f"Cannot reach {self._endpoint}: {error}"
                if "CERTIFICATE_VERIFY_FAILED" in trouble:
                    advice = "Add its authority's certificate to the system's store, or name it in SSL_CERT_FILE"
                    raise GitHubError(f"{trouble}. {advice}") from error
                seconds = 2.0**attempt
                if attempt == _MAX_ATTEMPTS_TO_CONNECT - 1:
                    break
            else:
                body = _body(response)
                if response.status_code >= 500 and "retry-after" in response.headers:
                    trouble = "GitHub is unavailable"
                elif _is_rate_limited(response, body):
                    trouble = "GitHub's rate limit is reached"
                else:
                    return self._parse_reply(response, body)
                if response.status_code >= 500 and query.startswith("mutation"):
                    break  # It may have been carried out.
                seconds = _seconds_to_wait(response, attempt)
            if attempt < MAX_ATTEMPTS - 1:
                self.wait(seconds, trouble)
        raise GitHubError(trouble)

    def _parse_reply(self, response: httpx.Response, body: dict[str, Any]) -> GraphqlReply:
        """Return the data of a response, or raise the kind of GitHubError that tells the caller what to try next."""
        status, errors = response.status_code, _errors(body)
        kinds = {error.get("type") for error in errors}
        message = _message(body).replace(self._token, "[token]")[:300] or f"HTTP {status}"
        if status == 401:
            raise GitHubError(f"GitHub does not accept the token ({message}). Renew it")
        if status >= 500 or kinds & set(_TOO_HEAVY_TYPES):
            raise TooHeavyError(f"GitHub gave no whole answer ({message})")
        data = body.get("data")
        has_data = isinstance(data, dict) and any(data.values())
        if status == 200 and has_data and all(map(_is_field_error, errors)):
            field_errors = [FieldError(error["path"], error.get("type")) for error in errors]
            return GraphqlReply(body["data"], field_errors)
        if "NOT_FOUND" in kinds or status == 404:
            raise GitHubError(f"Not found ({message}). Check the name, and that the token may read the repository")
        names = [found[1] for error in errors if (found := _REFUSED_NAME.search(str(error.get("message"))))]
        if names or "INSUFFICIENT_SCOPES" in kinds:
            needed = _NEEDED_SCOPES.findall(_message(body))
            raise RefusedFieldError(
                f"GitHub refused the query ({message})", names, "INSUFFICIENT_SCOPES" in kinds, needed
            )
        # A time-out comes as a 502, as an error with no type, or as a body with no data.
        is_invalid_query = "data" not in body and any(error.get("locations") for error in errors)
        if status == 200 and not is_invalid_query and kinds <= {None, "SERVICE_UNAVAILABLE", "INTERNAL"}:
            raise TooHeavyError(f"GitHub gave no whole answer ({message})")
        raise GitHubError(f"GitHub refused the query ({message})")


def _is_field_error(error: dict[str, Any]) -> bool:
    """Whether an error is about a field below the repository, rather than about the whole query."""
    path = error.get("path")
    return isinstance(path, list) and len(path) > 1


def _body(response: httpx.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:  # A 502 may be a page of HTML.
        return {}
    return body if isinstance(body, dict) else {}


def _errors(body: dict[str, Any]) -> list[dict[str, Any]]:
    return [error if isinstance(error, dict) else {"message": error} for error in body.get("errors") or ()]


def _message(body: dict[str, Any]) -> str:
    """All the messages in a reply's body, each once."""
    messages = [str(part["message"]) for part in (body, *_errors(body)) if part.get("message")]
    return "; ".join(dict.fromkeys(messages))


def _is_rate_limited(response: httpx.Response, body: dict[str, Any]) -> bool:
    """Whether a primary or secondary rate limit was hit. GraphQL reports both with HTTP 200 too."""
    if any(error.get("type") in ("RATE_LIMITED", "RATE_LIMIT") for error in _errors(body)):
        return True
    signalled = "retry-after" in response.headers or response.headers.get("x-ratelimit-remaining") == "0"
    return (
        response.status_code == 429
        or (response.status_code == 403 and signalled)
        or "rate limit" in _message(body).lower()
    )


def _seconds_to_wait(response: httpx.Response, attempt: int) -> float:
    headers = response.headers
    if headers.get("retry-after", "").isdecimal():
        return float(headers["retry-after"])
    if moment := parsedate_tz(headers.get("retry-after", "")):
        return max(0, mktime_tz(moment) - time.time()) + 1
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(0, int(headers["x-ratelimit-reset"]) - time.time()) + 1
    return 60.0 * 2.0**attempt
