"""Learn which of a project's tags are its releases, from the families that their names form."""

import re
from collections import defaultdict
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from extractors.corrections import Corrections, mistake
from extractors.data_files import word_list
from extractors.git.clone import Clone
from extractors.git.commits import DAY
from extractors.model.safe_text import printable

_NUMBERS = r"\d{4}-\d\d-\d\d(?!\d)|\d+(?:[._]\d+)*"
_PLAIN_VERSION = re.compile(
    rf"(?P<start>(?P<name>.*?)[-_/@]?(?:v\.?)?)(?P<numbers>{_NUMBERS})"
    r"(?P<end>[.-]?post\d+|[._-](?:final|ga|lts|release|stable))?",
    re.IGNORECASE,
)
_FEWEST_UNDER_ANOTHER_NAME = 3
_LONGEST_PAUSE = 365 * DAY
"""A family of tags is in use for this long after its last one."""


class Release(NamedTuple):
    tag: str
    commit: str
    time: int
    package: str = ""
    """The folder that it releases, or "" for the whole project."""


class TagRole(StrEnum):
    """What a family of tags was taken for. The words are shown to the user."""

    PROJECT = "releases"
    PACKAGE = "releases of a package"
    FLOATING = "no releases, as they move along with a longer version"
    NOT_PLAIN = "no releases, as they are no plain versions"
    BESIDE = "no releases, as they stand beside the project's own versions"
    TOO_FEW = "no releases, as they have another name, and are too few to tell"
    OVERRULED = "no releases, by your correction"


class TagFamily(Struct, frozen=True):
    """Tags whose names differ only in their numbers, and that have one role."""

    pattern: str
    """Such as "v*-rc*"."""
    role: TagRole
    package: str
    count: int
    first: str
    last: str


class ProjectTags(NamedTuple):
    releases: list[Release]
    families: list[TagFamily]
    doubt_until: int = 0
    """The time of the last version that was not taken for a release. An older change may have shipped in that."""


class _Verdict(NamedTuple):
    role: TagRole
    package: str = ""


class _Series(NamedTuple):
    """What the plain versions of one product have in common."""

    name: str
    """In lower case, and "" for the project's own."""
    is_dotted: bool


def version_numbers(tag: str) -> tuple[int, ...]:
    plain = _PLAIN_VERSION.fullmatch(tag)
    return tuple(map(int, re.findall(r"\d+", tag[plain.start("numbers") :] if plain else tag)))


def pattern_of(tag: str) -> str:
    """A tag with `*` in place of its numbers."""
    plain = _PLAIN_VERSION.fullmatch(tag)
    start = plain["start"] if plain else ""  # A name may have digits, as in tf2onnx-1.0.
    return start + re.sub(_NUMBERS, "*", tag.removeprefix(start))


def all_tags(clone: Clone) -> list[Release]:
    """Every tag, as if it were a release, the oldest first."""
    refs = {name.removeprefix("refs/tags/"): ref for name, ref in clone.refs.items() if name.startswith("refs/tags/")}
    tags = [Release(name, ref.commit, ref.time) for name, ref in refs.items()]
    return sorted(tags, key=lambda tag: (tag.time, version_numbers(tag.tag), tag.tag))


def learn_tags(clone: Clone, project: str, overrules: Mapping[str, bool | str]) -> ProjectTags:
    """`overrules` says of a tag or a pattern that it is a release or none, or gives the folder of its package."""
    tags = all_tags(clone)
    verdicts = _judge(clone, project, tags)
    for tag in tags:
        overrule = overrules.get(tag.tag, overrules.get(pattern_of(tag.tag)))
        if isinstance(overrule, str):
            verdicts[tag] = _Verdict(TagRole.PACKAGE, overrule)
        elif overrule is not None:
            verdicts[tag] = _Verdict(TagRole.PROJECT if overrule else TagRole.OVERRULED)
    members = defaultdict(list)
    releases = []
    for tag in tags:
        verdict = verdicts.get(tag, _Verdict(TagRole.NOT_PLAIN))
        members[pattern_of(tag.tag), verdict].append(tag.tag)
        if verdict.role in (TagRole.PROJECT, TagRole.PACKAGE):
            releases.append(tag._replace(package=verdict.package))
    families = [
        TagFamily(pattern, verdict.role, verdict.package, len(names), names[0], names[-1])
        for (pattern, verdict), names in members.items()
    ]
    doubtful = [tag.time for tag, verdict in verdicts.items() if verdict.role in (TagRole.BESIDE, TagRole.TOO_FEW)]
    last_release = max((release.time for release in releases), default=0)
    return ProjectTags(releases, families, max((time for time in doubtful if time > last_release), default=0))


def check_release_corrections(clone: Clone, repository: str, corrections: Corrections) -> None:
    """Raise SourceError if the user's file names a tag or a package's folder that the project does not have."""
    for typed, overrule in corrections.releases.items():
        tags = all_tags(clone)
        meant = [tag for tag in tags if typed in (tag.tag, pattern_of(tag.tag))]
        if not meant:
            patterns = {pattern_of(tag.tag) for tag in tags}
            raise mistake(repository, f'has no tag "{typed}", in which * stands for a number', typed, patterns)
        if isinstance(overrule, str) and overrule not in (folders := _folders(clone, meant[-1])):
            raise mistake(repository, f'has no folder "{overrule}" at {meant[-1].tag}', overrule, set(folders))


def _judge(clone: Clone, project: str, tags: list[Release]) -> dict[Release, _Verdict]:
    """Give a verdict on each tag that is a plain version."""
    series = _plain_versions(project, tags)
    verdicts = {tag: _Verdict(TagRole.FLOATING) for tag in _floating(clone, series)}
    series = {key: kept for key, its in series.items() if (kept := [tag for tag in its if tag not in verdicts])}
    folders = {key: _package_folder(clone, project, key.name, its[-1]) for key, its in series.items() if key.name}
    folders = {key: folder for key, folder in folders.items() if folder and key.is_dotted}
    if len(folders) == 1 and all(key.name for key in series):  # The project's one package is the project.
        folders = {}

    own: list[Release] = []
    for key in sorted(series, key=lambda key: (not key.is_dotted, bool(key.name), -len(series[key]), key.name)):
        if key in folders:
            verdict = _Verdict(TagRole.PACKAGE, folders[key])
        else:
            verdict = _Verdict(_role_beside(own, key, series[key], project))
        if verdict.role is TagRole.PROJECT:
            own += series[key]
        verdicts |= dict.fromkeys(series[key], verdict)
    return verdicts


def _plain_versions(project: str, tags: list[Release]) -> dict[_Series, list[Release]]:
    """Candidates, betas and snapshots have more words, before their numbers or after them."""
    own_words = {*_words(project), *word_list("english.toml", "before_a_version")}
    series = defaultdict(list)
    for tag in tags:
        plain = _PLAIN_VERSION.fullmatch(tag.tag)
        if not plain or re.search(r"\d[._]\d|(?:^|[-_/])\d+$", plain["name"]):
            continue
        name = plain["name"].lower()
        if word_list("english.toml", "no_release").isdisjoint(set(_words(name)) - own_words):
            is_dotted = bool(re.search(r"[._]", plain["numbers"]))
            series[_Series("" if _is_name_of(project, name) else name, is_dotted)].append(tag)
    return series


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _is_name_of(project: str, name: str) -> bool:
    """Whether a tag's name is the project's or empty, but for words such as "release"."""
    words = [word for word in _words(name) if word not in word_list("english.toml", "before_a_version")]
    return "".join(words) in ("", "".join(_words(project)))


def _role_beside(own: list[Release], key: _Series, tags: list[Release], project: str) -> TagRole:
    """Judge a series by the project's releases that are known so far. A project may change how it names them."""
    is_named_after_project = key.name == "" or _words(project)[:1] == _words(key.name)[:1]
    if not own and is_named_after_project:
        return TagRole.PROJECT
    if len(tags) < _FEWEST_UNDER_ANOTHER_NAME:
        return TagRole.BESIDE if own else TagRole.TOO_FEW
    if not own:
        return TagRole.PROJECT
    if key.name and not key.is_dotted:
        return TagRole.BESIDE
    first, last = min(tag.time for tag in own), max(tag.time for tag in own)
    outside = [tag for tag in tags if not first <= tag.time <= last + (0 if key.is_dotted else _LONGEST_PAUSE)]
    # Dates beside versions are nightly builds, unless they mostly come before them, or long after.
    fewest = _FEWEST_UNDER_ANOTHER_NAME if key.is_dotted else len(tags) / 2
    return TagRole.PROJECT if len(outside) >= fewest else TagRole.BESIDE


def _floating(clone: Clone, series: dict[_Series, list[Release]]) -> list[Release]:
    """Tags such as v1 and v1.2 that stand at v1.2.1 or after it. A real v1.2 comes before v1.2.1."""
    longer: dict[tuple[str, tuple[int, ...]], list[Release]] = defaultdict(list)
    for key, tags in series.items():
        for tag in tags:
            numbers = version_numbers(tag.tag)
            for length in range(1, min(3, len(numbers))):
                if "post" not in tag.tag:
                    longer[key.name, numbers[:length]].append(tag)
    floating = []
    for key, tags in series.items():
        for tag in tags:
            others = longer.get((key.name, version_numbers(tag.tag)), [])
            if others and _has_any(clone, tag.commit, {other.commit for other in others}):
                floating.append(tag)
    return floating


def _has_any(clone: Clone, commit: str, others: set[str]) -> bool:
    """Whether a commit is one of the others, or descends from one."""
    lacking = clone.read("rev-list", "--ignore-missing", "--stdin", lines=[*others, f"^{commit}"]).split()
    return not others <= set(lacking)


def _package_folder(clone: Clone, project: str, name: str, latest: Release) -> str:
    """The folder that a name such as "heron-core" or "@heron/core" stands for, or "" if there is none."""
    words = _words(name.rpartition("/")[2])
    spellings = (words, [word for word in words if word not in _words(project)], _words(project) + words)
    folders = _folders(clone, latest)
    if name in folders:  # Go's modules are tagged with their whole path.
        return name
    fitting = [
        (folder.count("/"), spellings.index(spelling), folder)
        for folder in folders
        if folder.count("/") <= 1 and (spelling := _words(folder.rpartition("/")[2])) and spelling in spellings
    ]
    return min(fitting)[-1] if fitting else ""


def _folders(clone: Clone, tag: Release) -> list[str]:
    listing = clone.ask("ls-tree", "-r", "-d", "-z", "--name-only", tag.commit)
    return list(map(printable, listing.split("\0")[:-1]))
