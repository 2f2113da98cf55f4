"""The bare copies that `kg clone` keeps inside a store, and the names by which they are its sources."""

import hashlib
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from extractors.model.addresses import parse_repository
from kg.errors import UsageError

_URL = re.compile(r"(?P<scheme>https?|ssh|git|file)://(?:(?P<login>[^/]*)@)?(?P<rest>[^\s@]\S*)")
_SCP_LIKE = re.compile(r"(?:\w[\w.-]*@)?\w[\w.-]*:(?!//)[^\s@]+")


class CloneUrl(NamedTuple):
    url: str
    """Without credentials, so that it can be stored and shown."""
    secret_url: str = ""
    """The same with them, if the user gave any."""

    @property
    def name(self) -> str:
        """It ends in `.git`, since a synced repository goes by its address without that."""
        return self.url.rstrip("/").removesuffix(".git") + ".git"


def parse_origin(text: str) -> CloneUrl:
    """The message never repeats the text, which may hold a secret."""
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


def copy_of(store: Path, name: str) -> Path:
    """One folder for a source's name, with a part that people can read."""
    readable = re.sub(r"[^A-Za-z0-9._-]", "_", name.removesuffix(".git").rpartition("/")[2])[:40]
    return store.absolute() / "clones" / f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:12]}.git"


def names_of_copies(store: Path, typed: str) -> set[str]:
    """The copy that a user means by what they gave to `kg clone`, even if it was never read."""
    try:
        name = parse_origin(typed).name
    except UsageError:
        return set()
    return {name} if copy_of(store, name).is_dir() else set()


def remove_copy(store: Path, name: str) -> None:
    copy = copy_of(store, name)
    if copy.is_dir():
        shutil.rmtree(copy)
        copy.with_suffix(".lock").unlink(missing_ok=True)
