"""Send requests to a SPARQL server, log in as it asks, and turn each refusal or partial answer into an error."""

import html
import os
import re
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager

import httpx

from extractors.errors import KgError
from kg.errors import UsageError

USER_VARIABLE = "KG_SPARQL_USER"
PASSWORD_VARIABLE = "KG_SPARQL_PASSWORD"

# Virtuoso's errors for a limit do not name its setting.
_SETTING_OF_ERROR_CODE = {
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


class BasicOrDigestAuth(httpx.Auth):
    """A login that is only sent once a host has asked for it, and in the scheme that it asked for."""

    def __init__(self, user: str, password: str) -> None:
        self._user, self._password = os.fsencode(user), os.fsencode(password)
        self._by_origin: dict[tuple[str, bytes], httpx.Auth] = {}

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        origin = request.url.scheme, request.url.netloc
        if origin not in self._by_origin:
            response = yield request
            offered = _login_schemes(response) if response.status_code == 401 else []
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
    """An HTTP client whose errors say what the server refused and what to try."""

    def __init__(self, http: httpx.Client, password: str) -> None:
        self._http, self._password = http, password

    @property
    def has_login(self) -> bool:
        return self._http.auth is not None

    def post(
        self, url: str, body: Mapping[str, str] | bytes, headers: Mapping[str, str], seconds: float | None = None
    ) -> httpx.Response:
        """Post a form or bytes, and return the response if it is successful and whole. Raises ServerError.

        There is no time limit by default, as a swap or a query may take minutes.
        """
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
        """The start or the end of a response's text, on one line and without the login, for an error message."""
        text = response.text
        if is_html(response):
            text = html.unescape(re.sub(r"(?s)<head>.*</head>|<[^<>]*>", " ", text))
        credentials = response.request.headers.get("authorization", "").partition(" ")[2]
        for secret in filter(None, (credentials, self._password)):  # An error page may echo the request.
            text = text.replace(secret, "[hidden]")
        text = " ".join(text.partition("SPARQL query:")[0].split())  # Virtuoso repeats the query.
        excerpt = text[-200:] if end else text[:300]
        return excerpt.rstrip(".") or response.reason_phrase

    def _refusal(self, url: str, response: httpx.Response) -> ServerError:
        """The error that explains an unsuccessful response."""
        status = response.status_code
        if response.has_redirect_location:
            return ServerError(
                f"{url} redirects to {response.headers['location']}. "
                "Redirects are not followed, so that a login goes nowhere else. If you trust that address, give it."
            )
        if status == 401:
            offered = _login_schemes(response)
            if offered and not {"basic", "digest"} & set(offered):
                return ServerError(f"{url} asks for a {offered[0].title()} login. Only Basic and Digest are supported.")
            if self.has_login:
                return ServerError(
                    f"{url} does not accept the login (HTTP 401). Check {USER_VARIABLE} and {PASSWORD_VARIABLE}."
                )
            return ServerError(f"{url} needs a login (HTTP 401). Set {USER_VARIABLE} and {PASSWORD_VARIABLE}.")
        said = f"HTTP {status}: {self.quote(response)}"
        if status == 403 or ":SECURITY:" in said:  # Virtuoso's SPARQL endpoint gives that with 500.
            return ServerError(
                f"{url} does not permit this ({said}). "
                f"Check that the server is not read-only, and that {USER_VARIABLE} names a user with the right."
            )
        if status in (404, 405, 406):
            return NoEndpointError(f"{url} is not an endpoint for this ({said}). Check the path.")
        if status == 413:
            return ServerError(f"{url} takes no request of this size (HTTP 413). Push with a smaller --chunk.")
        if status in (502, 504):
            return NoAnswerError(f"The proxy at {url} got no answer ({said}). Check the server, and the time limit.")
        for code, setting in _SETTING_OF_ERROR_CODE.items():
            if code in said:
                return ServerError(f"{url} failed ({said}). Raise {setting} in virtuoso.ini.")
        return ServerError(f"{url} failed ({said}).")


@contextmanager
def open_connection() -> Iterator[Connection]:
    """Open a connection with the login that the environment gives, if any."""
    user, password = os.environ.get(USER_VARIABLE, ""), os.environ.get(PASSWORD_VARIABLE, "")
    if password and not user:
        raise UsageError(f"{PASSWORD_VARIABLE} is set, but {USER_VARIABLE} is not. Set both.")
    login = BasicOrDigestAuth(user, password) if user else None
    with httpx.Client(auth=login, follow_redirects=False, headers={"User-Agent": "pullgraph"}) as http:
        yield Connection(http, password)


def is_html(response: httpx.Response) -> bool:
    return "html" in response.headers.get("content-type", "")


def _login_schemes(response: httpx.Response) -> list[str]:
    """The kinds of login that the server offers. One header may list several."""
    challenges = re.sub(r'"[^"]*"', "", response.headers.get("www-authenticate", "")).lower()
    return re.findall(r"(?:^|,)\s*([\w-]+)(?=\s+[^=\s]|\s*,|\s*$)", challenges)
