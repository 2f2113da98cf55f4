"""The one list of questions. Each is a method of `Store`, a command, a route of the server and an MCP tool."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from typing import Any

from kg.answers.experts import find_experts
from kg.answers.history import trace_history
from kg.answers.owners.folders import find_owners
from kg.answers.parts.question import Question
from kg.answers.people import list_people
from kg.answers.project import describe_project
from kg.answers.release.notes import write_release_notes
from kg.answers.report.sections import make_report
from kg.answers.reviewers.request import rank_reviewers
from kg.answers.search import search_words
from kg.answers.show import show_thing
from kg.answers.status import summarise_store
from kg.answers.support.request import find_support
from kg.answers.suspects.request import find_suspects
from kg.answers.work import sum_up_work
from kg.store.snapshot import Snapshot


class Questions(ABC):
    """The questions as methods. A subclass supplies the snapshot that they are answered from."""

    search = Question(search_words)
    experts = Question(find_experts)
    history = Question(trace_history)
    release = Question(write_release_notes)
    suspects = Question(find_suspects)
    support = Question(find_support)
    project = Question(describe_project)
    reviewers = Question(rank_reviewers)
    owners = Question(find_owners)
    people = Question(list_people)
    work = Question(sum_up_work)
    report = Question(make_report)
    show = Question(show_thing)
    status = Question(summarise_store)

    @abstractmethod
    def _reading(self) -> AbstractContextManager[Snapshot]: ...


QUESTIONS: dict[str, Question[..., Any]] = {
    name: value for name, value in vars(Questions).items() if isinstance(value, Question)
}
