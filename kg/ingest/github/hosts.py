"""Where a repository's API is, and the token for it, found as gh finds them."""

import os
import re
import subprocess
from typing import NamedTuple

from extractors.errors import KgError
from extractors.names import LOGIN, PROJECT
from kg.errors import UsageError
from kg.rdf.iris import GITHUB

_NAME = re.compile(
    rf"(?:(?:https?://)?(?P<host>[A-Za-z0-9.-]+(?::[0-9]{{1,5}})?)/)?(?P<name>{LOGIN}/{PROJECT}?)(?:\.git)?/?"
)
_LOOPBACK = ("localhost", "127.0.0.1")


class Remote(NamedTuple):
    host: str
    name: str

    @property
    def endpoint(self) -> str:
        if self._is_cloud:
            return f"https://api.{self.host}/graphql"
        return f"{'http' if self.host.partition(':')[0] in _LOOPBACK else 'https'}://{self.host}/api/graphql"

    @property
    def _is_cloud(self) -> bool:
        return self.host == GITHUB or self.host.endswith(".ghe.com")

    def token(self) -> str:
        """A token for github.com is never sent to another host."""
        names = ("GH_TOKEN", "GITHUB_TOKEN") if self._is_cloud else ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
        token = next(filter(None, (os.environ.get(name, "").strip() for name in names)), "") or self._stored_token()
        if not token:
            raise KgError(
                f'No token for {self.host}. Set {names[0]}, or run "gh auth login". '
                'Without one, "kg ingest" reads a clone or an export.'
            )
        if not re.fullmatch(r"[!-~]+", token):  # An HTTP library would quote it in its complaint.
            raise KgError(
                f"The token for {self.host} has a space or another character that no token has. Set it again."
            )
        return token

    def _stored_token(self) -> str:
        try:
            done = subprocess.run(["gh", "auth", "token", "--hostname", self.host], capture_output=True, text=True)
        except FileNotFoundError:
            return ""
        return done.stdout.strip() if done.returncode == 0 else ""


def parse_remote(text: str) -> Remote:
    found = _NAME.fullmatch(text)
    if found and not found["host"] and os.environ.get("GH_HOST"):
        text = f"{os.environ['GH_HOST'].rstrip('/')}/{text}"
        found = _NAME.fullmatch(text)
    if not found:
        raise UsageError(f'"{text}" is not a repository. Write it as OWNER/NAME or HOST/OWNER/NAME.')
    return Remote((found["host"] or GITHUB).lower().removeprefix("www."), found["name"])
