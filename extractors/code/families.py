"""Notice where a project treats many known operators alike. What it treats in the same way is an operator too.

A folder with `relu_compute.cc`, `softmax_compute.cc` and many more such files is a family, and so are the methods
`convert_relu`, `convert_softmax` and so on of one file, and all calls of one macro.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from extractors.code.languages import Definition, Form, is_registering
from extractors.code.names import Names, Parts, Template, is_telling, split_identifier, trimmed
from extractors.code.places import is_among_operators, words
from extractors.model.file_roles import folder_of
from extractors.operators.catalogue import snake_case
from extractors.operators.lexicon import Strength

MEMBERS = 4
"""Known operators that make a family. Their names must be more than English words."""
TELLING = 2
"""Of those, how many only deep learning has, if the path does not speak of operators."""
KNOWN_SHARE = 0.35
"""Of a family's members, how many must be known."""
TEACHING_SHARE = 0.5
"""The same, for its unknown members to count."""


class Site(NamedTuple):
    """A definition in a file, or the file itself."""

    path: str
    definition: Definition


class FamilyScope(NamedTuple):
    """The definitions that are compared with each other."""

    form: Form
    place: str


class FamilyMember(NamedTuple):
    core: Parts
    """The part of its identifier that differs from the others'."""
    scope: FamilyScope
    teaches: bool


def scope_of(site: Site) -> FamilyScope:
    form = site.definition.form
    if form is Form.MACRO:
        return FamilyScope(form, site.definition.context)
    if form is Form.FILE:
        return FamilyScope(form, folder_of(site.path))
    return FamilyScope(form, site.path)


def find_members(sites: Iterable[Site], names: Names) -> dict[Site, FamilyMember]:
    by_scope = defaultdict(list)
    for site in sites:
        by_scope[scope_of(site)].append(site)
    members: dict[Site, FamilyMember] = {}
    for scope, its_sites in by_scope.items():
        identifiers = {site.definition.name for site in its_sites}
        if len(identifiers) >= MEMBERS:
            found = dict(_members(scope, identifiers, names))
            members.update((site, found[site.definition.name]) for site in its_sites if site.definition.name in found)
    return members


def _members(scope: FamilyScope, identifiers: set[str], names: Names) -> Iterator[tuple[str, FamilyMember]]:
    """The template that says most comes last, and wins."""
    for template in _templates(identifiers, names, is_among_operators(scope.place)):
        cores = {identifier: template.core_of(split_identifier(identifier)) for identifier in identifiers}
        cores = {identifier: _plain(core, names) for identifier, core in cores.items() if core}
        distinct = set(cores.values()) - {()}
        share = sum(names.name_of(core) is not None for core in distinct) / max(1, len(distinct))
        if share >= KNOWN_SHARE:
            teaches = share >= TEACHING_SHARE
            yield from ((identifier, FamilyMember(core, scope, teaches)) for identifier, core in cores.items() if core)


def _plain(core: Parts, names: Names) -> Parts:
    return core if names.name_of(core) else trimmed(core)


def _templates(identifiers: set[str], names: Names, is_among_operators: bool) -> list[Template]:
    """Elsewhere, `visit_add` and `visit_mul` may treat the scalars of a compiler."""
    known = defaultdict(set)
    for identifier in identifiers:
        reading = names.read(identifier)
        if reading and reading.strength > Strength.PLAIN:
            known[reading.template].add(reading.name)
    frequent = []
    for template, its_names in known.items():
        is_about_tensors = is_among_operators or sum(map(is_telling, its_names)) >= TELLING
        is_handling = not words("handling").isdisjoint(template.before + template.after)
        if len(its_names) >= MEMBERS and is_about_tensors and not is_handling:
            frequent.append(template)
    return sorted(frequent, key=lambda template: (len(template.before + template.after), template))


def new_names(members: dict[Site, FamilyMember], sites: Iterable[Site], names: Names) -> set[str]:
    unknown = {
        site: member
        for site, member in members.items()
        if member.teaches and not names.name_of(member.core) and _may_be_a_name(member.core)
    }
    families: dict[str, set[FamilyMember]] = defaultdict(set)
    for member in (*unknown.values(), *_namesakes(unknown, sites)):
        families["".join(member.core)].add(member)
    return {_spelling(its_members) for its_members in families.values() if _is_believed(its_members)}


def _namesakes(members: dict[Site, FamilyMember], sites: Iterable[Site]) -> Iterator[FamilyMember]:
    """A class that is alone in its file has no family but the file's. One word, as in `Runner`, says too little."""
    files = {site.path: "".join(member.core) for site, member in members.items() if site.definition.form is Form.FILE}
    for site in sites:
        if site.path in files and site.definition.form is Form.CLASS and is_among_operators(site.path):
            core = trimmed(split_identifier(site.definition.name))
            if len(core) > 1 and "".join(core) == files[site.path]:
                yield FamilyMember(core, scope_of(site), teaches=True)


def _spelling(members: set[FamilyMember]) -> str:
    """A class shows where the words of a file's name begin."""
    _, core = max((len(member.core), member.core) for member in members)
    return snake_case(list(core))


def _is_believed(members: set[FamilyMember]) -> bool:
    """A registration's word is enough. Otherwise it takes two forms, and for what may be English, one is a file."""
    scopes = {member.scope for member in members}
    if any(scope.form is Form.MACRO and is_registering(scope.place) for scope in scopes):
        return True
    forms = {scope.form for scope in scopes}
    return len(forms) > 1 and (Form.FILE in forms or any(len(member.core) > 1 for member in members))


def _may_be_a_name(core: Parts) -> bool:
    name = snake_case(list(core))
    is_word = len(name) > 2 and name[0].isalpha()
    return is_word and name not in words("groups") and (words("no_operator") | words("handling")).isdisjoint(core)
