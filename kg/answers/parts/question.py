"""Turn a function that answers from a snapshot into a method of `Store` that every interface can describe."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, Protocol, Self, TypeVar, get_args, overload

from kg.answers.parts.answer import Answer
from kg.answers.parts.parameters import About
from kg.query.arguments import is_several, only_value
from kg.store.snapshot import Snapshot

Arguments = ParamSpec("Arguments")
AnswerType = TypeVar("AnswerType", bound=Answer)


class Readable(Protocol):
    """Whatever can open a snapshot: in practice, a `Store`."""

    def _reading(self) -> AbstractContextManager[Snapshot]: ...


class QuestionParameter(NamedTuple):
    """One parameter of a question, with the type and the `About` from its annotation."""

    declared: inspect.Parameter
    type: Any
    about: About

    @property
    def is_variadic(self) -> bool:
        """Whether it takes all the positional arguments, as `*words` does."""
        return self.declared.kind is self.declared.VAR_POSITIONAL

    @property
    def takes_several(self) -> bool:
        return self.is_variadic or Sequence[str] in get_args(self.type)

    @property
    def takes_text(self) -> bool:
        """Whether it accepts a string.

        If so, an interface passes on what the user typed, and the question parses it.
        """
        return str in (self.type, *get_args(self.type))


class Question(Generic[Arguments, AnswerType]):
    """A descriptor that makes a function a method of a store, and opens a snapshot for each call.

    The function takes the snapshot first, and each further parameter is `Annotated` with an `About`. The first line of
    its docstring is the command's help.
    """

    def __init__(self, function: Callable[Concatenate[Snapshot, Arguments], AnswerType]) -> None:
        self._function = function
        self.__doc__ = function.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, store: None, owner: type) -> Self: ...
    @overload
    def __get__(self, store: Readable, owner: type) -> Callable[Arguments, AnswerType]: ...
    def __get__(self, store: Readable | None, owner: type) -> Self | Callable[Arguments, AnswerType]:
        if store is None:
            return self

        def ask(*arguments: Arguments.args, **options: Arguments.kwargs) -> AnswerType:
            values = self.signature.bind(*arguments, **options).arguments
            with store._reading() as snapshot:
                return self.answer(snapshot, values)

        vars(ask).update(__signature__=self.signature)  # For help() and for a notebook's completion.
        ask.__name__, ask.__doc__ = self.name, self.__doc__
        return ask

    @cached_property
    def signature(self) -> inspect.Signature:
        """The function's signature without the snapshot, as callers of the method see it."""
        whole = inspect.signature(self._function)
        _snapshot, *parameters = whole.parameters.values()
        return whole.replace(parameters=parameters)

    @property
    def parameters(self) -> list[QuestionParameter]:
        return [QuestionParameter(each, *get_args(each.annotation)) for each in self.signature.parameters.values()]

    def answer(self, snapshot: Snapshot, values: Mapping[str, Any]) -> AnswerType:
        """Call the function on an open snapshot, with every argument given by name.

        Any value may be a list. Two different values for a parameter that takes one are a `UsageError`.
        """
        named = dict(values)
        positional: list[object] = []
        for parameter in self.parameters:
            name = parameter.declared.name
            if parameter.is_variadic:
                positional = _flattened(named.pop(name, None))
            elif name in named and not parameter.takes_several:
                named[name] = only_value(name, named[name])
        function: Callable[..., AnswerType] = self._function
        return function(snapshot, *positional, **named)


def _flattened(given: Any) -> list[object]:
    """The values of a variadic parameter, so that `reviewers(["a.c", "b.c"])` is `reviewers("a.c", "b.c")`."""
    if is_several(given):
        return [value for each in given for value in _flattened(each)]
    return [] if given is None else [given]
