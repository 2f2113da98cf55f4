"""Find a repository's API and the token for it, in the way that gh does."""

import os
import re
import subprocess

from extractors.errors import KgError
from extractors.model.addresses import GITHUB, Repository, parse_repository
from kg.errors import UsageError

_LOOPBACK = ("localhost", "127.0.0.1")


def repository_to_sync(text: str) -> Repository:
    """Parse the argument of `kg sync`. Without a host, the repository is on GH_HOST, or else on GitHub."""
    default_host = re.sub(r"^https?://|/+$", "", os.environ.get("GH_HOST") or GITHUB)
    repository = parse_repository(text, default_host)
    if not repository or not parse_repository(str(repository)):
        raise UsageError(f'"{text}" is not a repository. Write it as OWNER/NAME or HOST/OWNER/NAME.')
    return repository


def endpoint_of(host: str) -> str:
    """The URL of a host's GraphQL API."""
    if _is_cloud(host):
        return f"https://api.{host}/graphql"
    scheme = "http" if host.partition(":")[0] in _LOOPBACK else "https"
    return f"{scheme}://{host}/api/graphql"


def token_for(host: str) -> str:
    """The token for a host, from the environment or else from gh's login.

    A token for GitHub's own cloud is never sent to another host.
    """
    names = ("GH_TOKEN", "GITHUB_TOKEN") if _is_cloud(host) else ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
    tokens = (os.environ.get(name, "").strip() for name in names)
    token = next(filter(None, tokens), "") or _token_from_gh(host)
    if not token:
        raise KgError(
            f'No token for {host}. Set {names[0]}, or run "gh auth login". '
            'Without one, "kg clone OWNER/NAME" reads all that git knows.'
        )
    if not re.fullmatch(r"[!-~]+", token):  # An HTTP library would quote it in its complaint.
        raise KgError(f"The token for {host} has a space or another character that no token has. Set it again.")
    return token


def _is_cloud(host: str) -> bool:
    return host == GITHUB or host.endswith(".ghe.com")


def _token_from_gh(host: str) -> str:
    try:
        done = subprocess.run(["gh", "auth", "token", "--hostname", host], capture_output=True, text=True)
    except FileNotFoundError:
        return ""
    return done.stdout.strip() if done.returncode == 0 else ""
