"""Send requests to a SPARQL server. It logs in as the server asks, and returns whole answers or none."""

import html
import os
import re
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager

import httpx

from extractors.errors import KgError
from kg.errors import UsageError

USER, PASSWORD = "KG_SPARQL_USER", "KG_SPARQL_PASSWORD"

# Virtuoso's errors for a limit do not name its setting.
_SETTINGS = {
    "D1CTX": "ResultSetMaxRows and MaxConstructTriples",
    "SR325": "TransactionAfterImageLimit",
}


class ServerError(KgError):
    """A server did not do what it was asked."""


class NoEndpointError(ServerError):
    """The server has no such service at this path."""


class NoAnswerError(ServerError):
    """The answer never came, so the server may still be at work."""


class OutOfTimeError(ServerError):
    """Virtuoso stopped halfway, and kept or sent what it had done by then."""


class Login(httpx.Auth):
    """Basic or Digest. The password is only used once a host has asked for it, and in the way that it asked."""

    def __init__(self, user: str, password: str) -> None:
        self._user, self._password = os.fsencode(user), os.fsencode(password)
        self._by_origin: dict[tuple[str, bytes], httpx.Auth] = {}

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        origin = request.url.scheme, request.url.netloc
        if origin not in self._by_origin:
            response = yield request
            offered = _schemes(response) if response.status_code == 401 else []
            if "digest" in offered:
                self._by_origin[origin] = httpx.DigestAuth(self._user, self._password)
            elif "basic" in offered:
                self._by_origin[origin] = httpx.BasicAuth(self._user, self._password)
            else:
                return
        try:
            yield from self._by_origin[origin].auth_flow(request)
        except (KeyError, NotImplementedError) as error:
            raise ServerError(
                f"{request.url} asks for a kind of Digest login that is not supported ({error}). "
                "Have it offer MD5 or SHA-256 with qop=auth, or Basic."
            ) from error


class Connection:
    def __init__(self, http: httpx.Client, password: str) -> None:
        self._http, self._password = http, password

    @property
    def has_login(self) -> bool:
        return self._http.auth is not None

    def post(
        self, url: str, body: Mapping[str, str] | bytes, headers: Mapping[str, str], seconds: float | None = None
    ) -> httpx.Response:
        """A form, or bytes. There is no time limit by default, as a swap or a query may take minutes."""
        form, content = (None, body) if isinstance(body, bytes) else (body, None)
        timeout = httpx.Timeout(seconds, connect=10)
        try:
            response = self._http.post(url, data=form, content=content, headers=headers, timeout=timeout)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise ServerError(
                f"Cannot connect to {url}: {error}. Check the address, and that the server is running."
            ) from error
        except httpx.RequestError as error:
            reason = str(error).rstrip(".") or type(error).__name__
            raise NoAnswerError(f"No whole answer came from {url}: {reason}. See the server's log.") from error
        if response.headers.get("x-sql-state") == "S1TAT" or (response.is_error and "S1TAT" in response.text):
            raise OutOfTimeError(f"{url} ran out of time. Raise MaxQueryExecutionTime in virtuoso.ini.")
        if not response.is_success:
            raise self._refusal(url, response)
        if rows := response.headers.get("x-sparql-maxrows"):
            raise ServerError(
                f"{url} cut the answer off at its limit of {rows} rows. "
                "Ask for fewer with LIMIT, or raise ResultSetMaxRows in virtuoso.ini."
            )
        return response

    def quote(self, response: httpx.Response, end: bool = False) -> str:
        """The start or the end of what the server said, on one line."""
        text = response.text
        if is_page(response):
            text = html.unescape(re.sub(r"(?s)<head>.*</head>|<[^<>]*>", " ", text))
        # An error page may echo the request.
        for secret in filter(
            None, (response.request.headers.get("authorization", "").partition(" ")[2], self._password)
        ):
            text = text.replace(secret, "[hidden]")
        text = " ".join(text.partition("SPARQL query:")[0].split())  # Virtuoso repeats the query.
        return (text[-200:] if end else text[:300]).rstrip(".") or response.reason_phrase

    def _refusal(self, url: str, response: httpx.Response) -> ServerError:
        status = response.status_code
        if response.has_redirect_location:
            return ServerError(
                f"{url} redirects to {response.headers['location']}. "
                "Redirects are not followed, so that a login goes nowhere else. If you trust that address, give it."
            )
        if status == 401:
            offered = _schemes(response)
            if offered and not {"basic", "digest"} & set(offered):
                return ServerError(f"{url} asks for a {offered[0].title()} login. Only Basic and Digest are supported.")
            if self.has_login:
                return ServerError(f"{url} does not accept the login (HTTP 401). Check {USER} and {PASSWORD}.")
            return ServerError(f"{url} needs a login (HTTP 401). Set {USER} and {PASSWORD}.")
        said = f"HTTP {status}: {self.quote(response)}"
        if status == 403 or ":SECURITY:" in said:  # Virtuoso's SPARQL endpoint gives that with 500.
            return ServerError(
                f"{url} does not permit this ({said}). "
                f"Check that the server is not read-only, and that {USER} names a user with the right."
            )
        if status in (404, 405, 406):
            return NoEndpointError(f"{url} is not an endpoint for this ({said}). Check the path.")
        if status == 413:
            return ServerError(f"{url} takes no request of this size (HTTP 413). Push with a smaller --chunk.")
        if status in (502, 504):
            return NoAnswerError(f"The proxy at {url} got no answer ({said}). Check the server, and the time limit.")
        remedies = (f" Raise {setting} in virtuoso.ini." for code, setting in _SETTINGS.items() if code in said)
        return ServerError(f"{url} failed ({said}).{next(remedies, '')}")


@contextmanager
def connected() -> Iterator[Connection]:
    user, password = os.environ.get(USER, ""), os.environ.get(PASSWORD, "")
    if password and not user:
        raise UsageError(f"{PASSWORD} is set, but {USER} is not. Set both.")
    login = Login(user, password) if user else None
    with httpx.Client(auth=login, follow_redirects=False, headers={"User-Agent": "pullgraph"}) as http:
        yield Connection(http, password)


def is_page(response: httpx.Response) -> bool:
    return "html" in response.headers.get("content-type", "")


def _schemes(response: httpx.Response) -> list[str]:
    """The kinds of login that the server offers. One header may list several."""
    challenges = re.sub(r'"[^"]*"', "", response.headers.get("www-authenticate", "")).lower()
    return re.findall(r"(?:^|,)\s*([\w-]+)(?=\s+[^=\s]|\s*,|\s*$)", challenges)
