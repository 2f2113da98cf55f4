"""Read the store's `people.txt`."""

import re
from pathlib import Path

from extractors.data_files import load_numbered_list
from extractors.errors import KgError
from extractors.model.addresses import LOGIN
from extractors.model.people import name_key, signer
from kg.merge.people.links import Alias, AliasKind, alias_of
from kg.merge.people.overrules import PEOPLE_FILE, Overrule

_LINE = re.compile(
    r'(?:"(?P<quoted>.+)"(?: +in +(?P<repository>\S+))?|(?P<bare>[^"=]+?)) *= *'
    rf"(?:@?(?P<login>{LOGIN})|-)"
)
_FORMS = 'Write ADDRESS = LOGIN, OLD_LOGIN = LOGIN or "NAME" = LOGIN, or - for nobody after the "=".'


def read_overrules(folder: Path) -> list[Overrule]:
    """Parse `people.txt` in a store's folder. Raises KgError for a bad line, a conflict or a cycle."""
    path = folder / PEOPLE_FILE
    overrules: dict[object, Overrule] = {}
    for number, text in load_numbered_list(path):
        overrule = _parse(number, text)
        if not overrule:
            raise KgError(f'{path}, line {number}: cannot use "{text}". {_FORMS}')
        who = overrule.alias or (name_key(overrule.name), overrule.repository)
        earlier = overrules.setdefault(who, overrule)
        if (earlier.login or "").lower() != (overrule.login or "").lower():
            raise KgError(f'{path}, line {number}: "{text}" conflicts with line {earlier.line}, "{earlier.text}".')
    return [_follow_chain(overrule, overrules, path) for overrule in overrules.values()]


def _parse(number: int, text: str) -> Overrule | None:
    found = _LINE.fullmatch(text)
    if not found:
        return None
    overrule = Overrule(number, text, None, found["quoted"] or "", (found["repository"] or "").lower(), found["login"])
    who = (found["bare"] or "").removeprefix("@")
    if "@" in who:
        person = signer("", who)
        return overrule._replace(alias=alias_of(person, "")) if person.address or person.login else None
    if re.fullmatch(LOGIN, who):  # Many people sign with their login.
        return overrule._replace(alias=Alias(AliasKind.LOGIN, who.lower()), name=who)
    return overrule._replace(name=overrule.name or who)


def _follow_chain(overrule: Overrule, overrules: dict[object, Overrule], path: Path) -> Overrule:
    """Return an overrule with the login at the end of its chain: "a = b" and "b = c" give "a = c"."""
    chain = [overrule]
    while login := chain[-1].login:
        step = overrules.get(Alias(AliasKind.LOGIN, login.lower()))
        if not step or not step.login or step.login.lower() == login.lower():
            break
        if step in chain:
            lines = ", ".join(str(each.line) for each in chain[chain.index(step) :])
            raise KgError(f'{path}, line {step.line}: "{step.text}" is part of a cycle, with the lines {lines}.')
        chain.append(step)
    return overrule._replace(login=chain[-1].login)
