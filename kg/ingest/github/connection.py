"""Open a connection to a host's API, with the user's token, proxy and certificates."""

import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import httpx
import truststore

from extractors.errors import KgError
from kg.ingest.github.client import GraphqlClient
from kg.ingest.github.hosts import endpoint_of, token_for
from kg.progress import Progress


@contextmanager
def connected(host: str, progress: Progress) -> Iterator[GraphqlClient]:
    token = token_for(host)
    try:
        # HTTPX alone trusts only its own list of authorities, which lacks a company's.
        http = httpx.Client(timeout=60, verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    except (ValueError, httpx.InvalidURL) as error:  # Its message would quote the proxy's password.
        raise KgError("The proxy in the environment must start with http://, https:// or socks5://.") from error
    with http:
        yield GraphqlClient(http, endpoint_of(host), token, partial(_wait, progress))


def _wait(progress: Progress, seconds: float, reason: str) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        progress(f"{reason}. Trying again in {left:.0f} s", 0, 0)
        time.sleep(min(1, left))
