"""Find a clone's CODEOWNERS file, and count whose the files of each folder are."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec import Struct

from extractors.git.clone import Clone
from extractors.git.codeowners.github import parse_for_github
from extractors.git.codeowners.gitlab import parse_for_gitlab
from extractors.git.codeowners.matching import deciding_rules
from extractors.git.codeowners.rules import FaultyLine, OwnerRule, ParsedFile, RuleSection
from extractors.model.addresses import Forge
from extractors.model.people import noreply_digest, signer
from extractors.model.safe_text import name_without_addresses, printable


class _Dialect(NamedTuple):
    """How a forge reads CODEOWNERS."""

    name: str
    places: tuple[str, ...]
    """The first of these files that exists is the only one that counts."""
    parse: Callable[[str], ParsedFile]
    max_megabytes: int | None = None


DIALECTS = {
    Forge.GITHUB: _Dialect("GitHub", (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"), parse_for_github, 3),
    Forge.GITLAB: _Dialect("GitLab", ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"), parse_for_gitlab),
}


class CodeOwner(Struct, frozen=True, array_like=True):
    """Somebody whom CODEOWNERS names. Both fields are empty for an address that identifies nobody."""

    mention: str = ""
    """`@ada`, `@acme/core` or `@@maintainer`."""
    address: str = ""
    """A digest of the e-mail address, as in `Person`. With a mention too, it is one of GitHub's noreply addresses."""


class OwnerGroup(Struct, frozen=True, array_like=True):
    """The owners that one line names."""

    owners: tuple[CodeOwner, ...]
    section: RuleSection


class FileCounts(Struct, frozen=True, array_like=True):
    """Whose the files directly in one folder are."""

    total: int
    unowned: int
    by_group: dict[int, int]
    """By the position in `Ownership.groups`. A file has at most one group from each section."""
    by_name: dict[str, list[int]] = {}
    """The groups of each file, by its name. It is empty if all the files have the same."""


class Ownership(Struct, frozen=True):
    """What a project's CODEOWNERS comes to. It holds no e-mail address."""

    forge: Forge
    place: str = ""
    """The path of the file, or "" if the forge finds none."""
    groups: list[OwnerGroup] = []
    counts: dict[str, FileCounts] = {}
    """By folder. It is empty if the file's content is unknown."""
    problems: list[FaultyLine] = []
    remarks: list[str] = []
    """Sentences about whole files: one that is too large, absent from the clone, or in a place that does not count."""


def stored_folder(folder: str) -> str:
    """A folder's path as it stands in the graph's paths: without control characters and e-mail addresses."""
    return name_without_addresses(printable(f"{folder}/")).removesuffix("/")


def read_ownership(clone: Clone, head: str, files: list[str], forge: Forge) -> Ownership:
    """Apply the CODEOWNERS of the commit `head` to its `files`."""
    dialect = DIALECTS[forge]
    present = {place for each in DIALECTS.values() for place in each.places}.intersection(files)
    place = next((place for place in dialect.places if place in present), "")
    remarks = [f"{dialect.name} does not read {ignored}." for ignored in sorted(present - {place})]
    if not place:
        return Ownership(forge, remarks=remarks)

    blob = clone.run("cat-file", "blob", f"{head}:{place}")
    if blob.returncode:
        remarks.append(f'The clone lacks the content of {place}; "kg clone" fetches the whole.')
        return Ownership(forge, place, remarks=remarks)
    if b"\0" in blob.stdout:
        remarks.append(f"{place} cannot be read, because it is not UTF-8 text.")
        return Ownership(forge, place, remarks=remarks)
    if dialect.max_megabytes and len(blob.stdout) >= dialect.max_megabytes * 2**20:
        remarks.append(f"{dialect.name} does not load {place}, because it is not under {dialect.max_megabytes} MB.")
        parsed = ParsedFile()
    else:
        parsed = dialect.parse(blob.stdout.decode("utf-8-sig", "replace"))
    groups, counts = count_files(parsed, files, _owners_by_address(clone, parsed))
    return Ownership(forge, place, groups, counts, parsed.problems, remarks)


def _owners_by_address(clone: Clone, parsed: ParsedFile) -> dict[str, CodeOwner]:
    """The owner for each e-mail address in the file. It goes through .mailmap, as the addresses of commits do."""
    addresses = sorted({owner for rule in parsed.rules for owner in rule.owners if not owner.startswith("@")})
    if not addresses:
        return {}
    contacts = clone.read("check-mailmap", "--stdin", lines=[f"<{address}>" for address in addresses])
    owners = {}
    for address, contact in zip(addresses, contacts.split(">\n"), strict=False):
        person = signer("", contact.rpartition("<")[2])
        if person.login:
            owners[address] = CodeOwner(f"@{person.login}", noreply_digest(person.login))
        else:
            owners[address] = CodeOwner(address=person.address)
    return owners


def count_files(
    parsed: ParsedFile, files: Iterable[str], by_address: dict[str, CodeOwner]
) -> tuple[list[OwnerGroup], dict[str, FileCounts]]:
    """The `groups` and `counts` of an Ownership."""

    def group_of(rule: OwnerRule) -> OwnerGroup:
        owners = (CodeOwner(owner) if owner.startswith("@") else by_address[owner] for owner in rule.owners)
        return OwnerGroup(tuple(owners), parsed.sections[rule.section])

    totals: Counter[str] = Counter()
    unowned: Counter[str] = Counter()
    by_rule: dict[str, Counter[OwnerRule]] = defaultdict(Counter)
    rules_by_name: dict[str, dict[str, list[OwnerRule]]] = defaultdict(dict)
    for path, rules in deciding_rules(parsed.rules, files):
        folder = stored_folder(path.rpartition("/")[0])
        with_owners = [rule for rule in rules if rule.owners]
        totals[folder] += 1
        by_rule[folder].update(with_owners)
        rules_by_name[folder][stored_folder(path).rpartition("/")[2]] = with_owners
        if not with_owners:
            unowned[folder] += 1

    groups = list(dict.fromkeys(map(group_of, parsed.rules)))
    positions = {group: position for position, group in enumerate(groups)}
    counts = {}
    for folder, total in totals.items():
        by_group: Counter[int] = Counter()
        for rule, count in by_rule[folder].items():
            by_group[positions[group_of(rule)]] += count
        by_name = {}
        if any(count < total for count in by_group.values()):
            for name, deciding in rules_by_name[folder].items():
                by_name[name] = [positions[group_of(rule)] for rule in deciding]
        counts[folder] = FileCounts(total, unowned[folder], dict(by_group), by_name)
    return groups, counts
