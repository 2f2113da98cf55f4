"""The bare copies that `kg clone` keeps inside a store, and the names by which they are its sources."""

import hashlib
import re
import shutil
import stat
from pathlib import Path
from typing import NamedTuple

from extractors.git.clone import Clone, is_clone
from extractors.model.addresses import parse_repository
from kg.errors import UsageError

_URL = re.compile(r"(?P<scheme>https?|ssh|git|file)://(?:(?P<login>[^/]*)@)?(?P<rest>[^\s@]\S*)")
_SCP_LIKE = re.compile(r"(?:\w[\w.-]*@)?\w[\w.-]*:(?!//)[^\s@]+")


class CloneUrl(NamedTuple):
    """The address that git fetches a repository from."""

    url: str
    """The URL without credentials, so that it can be stored and shown."""
    secret_url: str = ""
    """The URL with its credentials, if the user gave any."""

    @property
    def name(self) -> str:
        """The source's name in the store.

        It ends in `.git`, because the address without that names the same repository as a synced source.
        """
        return self.url.rstrip("/").removesuffix(".git") + ".git"


def parse_clone_url(text: str) -> CloneUrl:
    """Parse the argument of `kg clone`: a URL, a path, OWNER/NAME or USER@HOST:PATH.

    The error never repeats the text, which may hold a secret.
    """
    if found := _URL.fullmatch(text):
        user, _, password = (found["login"] or "").partition(":")
        if found["scheme"] == "ssh" and user and not password:
            return CloneUrl(text)
        url = f"{found['scheme']}://{found['rest']}"
        if "?" not in url:
            return CloneUrl(url, text if found["login"] else "")
    elif text.startswith(("/", "./", "../")):
        return CloneUrl(Path(text).resolve().as_uri())
    elif repository := parse_repository(text):
        return CloneUrl(f"{repository.url}.git")
    elif _SCP_LIKE.fullmatch(text):
        return CloneUrl(text)
    raise UsageError(
        "That is not a repository. Write it as OWNER/NAME, such as apache/tvm, or give the URL that git takes."
    )


def path_of_copy(store: Path, name: str) -> Path:
    """The folder of a source's bare copy, such as `clones/tvm-0123456789ab.git`."""
    readable = re.sub(r"[^A-Za-z0-9._-]", "_", name.removesuffix(".git").rpartition("/")[2])[:40]
    digest = hashlib.sha256(name.encode()).hexdigest()[:12]
    return store.absolute() / "clones" / f"{readable}-{digest}.git"


def clone_of_source(store: Path, name: str) -> Clone | None:
    """The store's own copy of a source, or else the user's clone. None if neither is on this machine."""
    for path in (path_of_copy(store, name), Path(name)):
        if is_clone(path):
            return Clone(path)
    return None


def name_of_copy(store: Path, typed: str) -> str | None:
    """The source name of the bare copy that `kg clone` made for this argument, even if it was never read."""
    try:
        name = parse_clone_url(typed).name
    except UsageError:
        return None
    return name if path_of_copy(store, name).is_dir() else None


def remove_copy(store: Path, name: str) -> None:
    copy = path_of_copy(store, name)
    if copy.is_dir():
        delete(copy)
        copy.with_suffix(".lock").unlink(missing_ok=True)


def delete(path: Path) -> None:
    """Delete a file or a folder that git made. Its packs are read-only, and Windows refuses to delete such files."""
    for each in (path, *path.rglob("*")):
        if not each.is_symlink():
            each.chmod(each.stat().st_mode | stat.S_IWUSR)
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
