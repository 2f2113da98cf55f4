"""Decide which names may stand in a pseudonymised export: those made only of words that are known to be harmless."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from extractors.data_files import data_path, load_list, load_table, word_list
from extractors.model.addresses import GITHUB, Repository
from extractors.model.people import is_common_name, is_placeholder_name
from extractors.operators.catalogue import Catalogue

MIN_LETTERS_WITHIN_A_NAME = 4
"""A shorter login, such as "max", is only hidden where it is a whole name. In `max_pool` it is a word."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\x00-\x7f]+")
_HARMLESS_NUMBER = re.compile(r"[0-9]{1,4}|20[0-9]{2}[01][0-9][0-3][0-9]")  # Any longer one may be an account's.
_CAPITALISED_WORDS = re.compile(r"[A-Z][a-z]+,? [A-Z]")  # "Max Power" is two operators, but more likely a person.
_VERSION_AT_THE_END = re.compile(r"(?:^|[-_@])v?[0-9]{1,4}(?:\.[0-9]{1,4}){1,3}$")


class SafeNames:
    """Keeps a name if all its words are harmless, and else gives the whole name a pseudonym.

    Keeping the harmless words of a name would leave "Max" of "Max Quuxworth". Harmless words may also spell a login,
    as in "deep-graph", so the store's own `people` and `repositories` are hidden whatever their words.
    """

    def __init__(self, pseudonym: Callable[[str], str], people: Iterable[str], repositories: Iterable[str]) -> None:
        self._pseudonym = pseudonym
        named = [name for name in people if not is_placeholder_name(name)]  # "ubuntu" is nobody, and in many paths.
        self._private = set(map(_letters, named))
        self._private |= set(map(_letters, repositories)) - _words_of_known_projects()
        full_names = [name for name in named if not is_common_name(name)]
        self._parts_of_names = {_letters(part) for name in full_names for part in name.split()}

    def name(self, name: str) -> str:
        """One name, such as a folder's or a label."""
        return name if self._is_safe(name) else self._pseudonym(name)

    def term(self, name: str) -> str:
        """The name of an operator, a framework, a back end or the like. One that kg ships always stays."""
        return name if name in _shipped_terms() else self.name(name)

    def path(self, path: str) -> str:
        """A path. Each folder is judged alone, and a known ending stays, so files can still be grouped by both."""
        return "/".join(map(self._file_name, path.split("/")))

    def tag(self, tag: str) -> str:
        """A release's tag. The version at its end stays."""
        version = _VERSION_AT_THE_END.search(tag)
        if not version:
            return self.path(tag)
        return self.path(tag[: version.start()]) + version[0]

    def keeps_repository(self, repository: Repository) -> bool:
        """Whether a repository is a known project, or has a harmless name and the owner of one."""
        if repository.host != GITHUB:
            return False
        if repository.name.lower() in _known_projects():
            return True
        is_of_known_owner = any(name.startswith(f"{repository.owner.lower()}/") for name in _known_projects())
        return is_of_known_owner and _has_only_harmless_words(repository.name.partition("/")[2])

    def _file_name(self, name: str) -> str:
        stem, dot, ending = name.rpartition(".")
        if dot and (ending.lower() in _endings() or ending in ("c", "h", "m", "S")):
            return f"{self._file_name(stem)}.{ending}"
        return self.name(name)

    def _is_safe(self, name: str) -> bool:
        return not name or (_has_only_harmless_words(name) and not self._spells_a_private_name(name))

    def _spells_a_private_name(self, name: str) -> bool:
        if _letters(name) in self._private or _letters(name) in self._parts_of_names:
            return True
        words = [word.lower() for word in _WORD.findall(name)]
        stretches = ("".join(words[start:stop]) for stop in range(len(words) + 1) for start in range(stop))
        return any(len(stretch) >= MIN_LETTERS_WITHIN_A_NAME and stretch in self._private for stretch in stretches)


def _has_only_harmless_words(name: str) -> bool:
    if _CAPITALISED_WORDS.search(name):
        return False
    return name.lower() in _harmless_words() or all(map(_is_harmless, _WORD.findall(name)))


def _is_harmless(word: str) -> bool:
    is_one_letter = len(word) == 1 and word.isascii()  # As in "conv2d", "3x3" and "v2".
    return is_one_letter or word.lower() in _harmless_words() or bool(_HARMLESS_NUMBER.fullmatch(word))


def _letters(name: str) -> str:
    """A name in lower case, without accents, spaces or punctuation: "josenunez" for "José Núñez"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name))).lower()


@cache
def _endings() -> frozenset[str]:
    return word_list("file_endings.toml", "only_files") | word_list("file_endings.toml", "also_domains")


@cache
def _known_projects() -> frozenset[str]:
    """The shipped list alone. A store's own may name somebody's personal repository."""
    return frozenset(name.lower() for name in load_list(data_path("projects.txt")))


def _words_of_known_projects() -> set[str]:
    return {_letters(part) for name in _known_projects() for part in name.split("/")}


@cache
def _shipped_terms() -> frozenset[str]:
    """Every operator, framework, back end, front end and data type that kg ships."""
    operators = Catalogue().entries.values()
    terms = {term for each in operators for term in (each.name, *each.spellings, *each.frameworks)}
    return frozenset(terms | {name for name, _ in _targets()})


def _targets() -> Iterator[tuple[str, str]]:
    """Yield each back end, front end and data type, with the words that show it."""
    for axis in ("backend", "frontend", "dtype"):
        for name, row in load_table("targets.toml")[axis].items():
            yield name, row["words"]


@cache
def _harmless_words() -> frozenset[str]:
    """The words of `data/harmless_words.toml`, and those of the shipped terms, projects and file endings."""
    texts = [*load_table("harmless_words.toml").values(), *_endings(), *_words_of_known_projects()]
    texts += [words for _, words in _targets()]
    texts += [*_shipped_terms(), *(term.replace("_", "").lower() for term in _shipped_terms())]
    return frozenset(word.lower() for text in texts for word in _WORD.findall(text))
