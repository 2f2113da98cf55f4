"""The page that asks what broke, and between which versions, and lists the suspects. It is a worker's task."""

from extractors.errors import KgError
from kg.answers.suspects.request import find_suspects
from kg.query.lookup import find_thing
from kg.server.fields import Fields
from kg.server.filters import check_filters
from kg.server.pages import filtered_page, repository_names
from kg.server.workers import Reply
from kg.store.snapshot import Snapshot
from kg.view.links import Linker
from kg.view.sections import Section
from kg.view.things.builder import versions_in
from kg.view.urls import page_url

SUSPECTS_FIELDS = ("repo", "words", "good", "bad")
SUSPECTS_SHOWN = 10

_HEADING = "The likeliest changes"


def suspects_page(fields: Fields, snapshot: Snapshot) -> Reply:
    form = check_filters(snapshot, fields, SUSPECTS_FIELDS)
    repo, words, good, bad = (fields[name].strip() if name in form.usable else "" for name in SUSPECTS_FIELDS)
    section = None
    if words and good and bad and not form.errors:
        limit = None if "all" in fields else SUSPECTS_SHOWN
        try:
            answer = find_suspects(snapshot, words, good=good, bad=bad, repo=repo, limit=limit)
            whole_url = page_url("suspects", **form.typed, all="yes")
            section = Section(_HEADING, Linker(snapshot).linked(answer), whole_url=whole_url)
        except KgError as error:
            option, _, message = str(error).partition(": ")
            if option in ("--good", "--bad"):
                form.errors[option.removeprefix("--")] = message
            else:
                section = Section(_HEADING, None, error=str(error))
    versions = versions_in(snapshot, find_thing(snapshot, repo, "Repository") if repo else "")
    choices = {"repo": repository_names(snapshot)}
    return filtered_page("suspects.html", form, title="Suspects", section=section, choices=choices, versions=versions)
