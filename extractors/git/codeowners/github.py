"""GitHub's syntax of CODEOWNERS: most of that of .gitignore, with inline comments. An invalid line is skipped."""

import re

from extractors.git.codeowners.globs import ANY_FOLDERS, EVERYTHING, Glob, PatternError, split_pattern
from extractors.git.codeowners.rules import EMAIL_ADDRESS, FaultyLine, OwnerRule, ParsedFile, numbered_lines, split_line
from extractors.model.addresses import LOGIN, PROJECT

_OWNER = re.compile(rf"@{LOGIN}(?:/{PROJECT})?|{EMAIL_ADDRESS.pattern}")


def parse_for_github(text: str) -> ParsedFile:
    parsed = ParsedFile()
    for number, line in numbered_lines(text):
        pattern, rest = split_line(line)
        owners = tuple(rest.partition("#")[0].split())
        try:
            globs = _globs_of(pattern)
        except PatternError as error:
            parsed.problems.append(FaultyLine(number, f"skipped, because {error}"))
            continue
        if all(map(_OWNER.fullmatch, owners)):
            parsed.rules.append(OwnerRule(globs, owners))
        else:
            parsed.problems.append(FaultyLine(number, "skipped, because an owner is no @login, @org/team or address"))
    return parsed


def _globs_of(pattern: str) -> tuple[Glob, ...]:
    _check(pattern)
    names = split_pattern(pattern)
    if "/" not in pattern.removesuffix("/"):
        names = (ANY_FOLDERS, *names)
    if pattern.endswith("/"):
        folder = (*names, "*") if names[-1] == ANY_FOLDERS else names
        return (folder + EVERYTHING,)
    if names[-1] == ANY_FOLDERS:
        return ((*names, "*"),)
    if names[-1] == "*":  # Unlike in .gitignore, docs/* does not reach into the folders of docs.
        return (names,)
    return names, names + EVERYTHING


def _check(pattern: str) -> None:
    """Raise PatternError for the parts of .gitignore's syntax that GitHub refuses."""
    unescaped = re.sub(r"\\.", "_", pattern)
    if pattern.startswith("!"):
        raise PatternError("GitHub has no negation with !")
    if pattern.startswith(r"\#"):
        raise PatternError(r"GitHub lets no pattern start with \#")
    if "[" in unescaped or "]" in unescaped:
        raise PatternError(r"GitHub has no ranges or sections, and brackets in a name must be written \[ and \]")
    if "***" in unescaped:
        raise PatternError("the pattern has three asterisks in a row")
