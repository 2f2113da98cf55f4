"""What a path says about its file: whether it is the product, a test, documentation or the build."""

import re
from enum import Enum, auto
from functools import cache, lru_cache, partial

from extractors.data_files import word_list

_words = partial(word_list, "paths.toml")
_BETWEEN_WORDS = re.compile(r"[-_. ]+|(?<=[a-z0-9])(?=[A-Z])")


class FileRole(Enum):
    """What a file is for."""

    PRODUCT = auto()
    TEST = auto()
    DOCS = auto()
    BUILD = auto()
    FOREIGN = auto()
    """Vendored or generated."""


@lru_cache(maxsize=2**16)
def role_of(path: str) -> FileRole:
    """The role of a file, judged from its path with the lists in `data/paths.toml`."""
    *folders, name = path.lower().split("/")
    suffix = name.rpartition(".")[2]
    words = [word.lower() for word in _BETWEEN_WORDS.split(stem_of(path).strip("_"))]
    if suffix in _words("doc_suffixes") or (stem_of(name) in _words("doc_files") and suffix in (name, "txt")):
        return FileRole.DOCS
    if _any_listed(folders, "foreign_folders") or _any_listed([*words, *name.split(".")[1:]], "generated_names"):
        return FileRole.FOREIGN
    last_words = [_BETWEEN_WORDS.split(folder)[-1] for folder in folders]
    if _any_listed(folders, "doc_folders") or _any_listed(last_words, "example_names"):
        return FileRole.DOCS
    if suffix in _words("build_suffixes") or name in _words("build_files") or _any_listed(folders, "build_folders"):
        return FileRole.BUILD
    if name.startswith((".", "dockerfile", "jenkinsfile", "requirements")):
        return FileRole.BUILD
    if _any_listed(folders, "test_folders") or _any_listed([words[0], words[-1], *last_words], "test_names"):
        return FileRole.TEST
    return FileRole.PRODUCT


@cache
def folders_outside_the_product() -> frozenset[str]:
    """The names of folders that hold tests, documentation or vendored code."""
    return _words("test_folders") | _words("doc_folders") | _words("foreign_folders")


def _any_listed(words: list[str], list_name: str) -> bool:
    return not _words(list_name).isdisjoint(words)


def stem_of(path: str) -> str:
    """The file's name up to its first dot: `relu` for `ops/relu.cu.h`."""
    return path.rpartition("/")[2].partition(".")[0]


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]
