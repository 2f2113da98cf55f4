"""Make a command of a question, and print an answer."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from kg.answers.parts.answer import LOGIN_COLUMN, Answer
from kg.answers.parts.question import Question, QuestionParameter
from kg.api import DEFAULT_STORE
from kg.cli.options import FormatOption, SparqlOption, StoreOption, WhyOption, argument, opened, option
from kg.cli.output.explanations import explanation_of
from kg.cli.output.tables import Format, print_rows
from kg.cli.output.terminal import say, styled, utf8, warn, wrapped


def command_for(question: Question[..., Any]) -> Callable[..., None]:
    """Make a function whose signature gives Typer the question's parameters, and the options that all share."""

    def command(
        *,
        why: WhyOption = False,
        sparql: SparqlOption = False,
        store: StoreOption = DEFAULT_STORE,
        form: FormatOption = Format.table,
        **typed: object,
    ) -> None:
        with opened(store) as snapshot:
            answer = question.answer(snapshot, {name: _decoded(value) for name, value in typed.items()})
        print_answer(answer, sparql, form, why)

    *common, _typed = inspect.signature(command).parameters.values()
    own = [_for_typer(parameter) for parameter in question.parameters]
    vars(command).update(__signature__=inspect.Signature([*own, *common]))
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *common)}
    command.__name__ = question.name
    command.__doc__ = question.__doc__
    return command


def _decoded(value: object) -> object:
    if isinstance(value, list):
        return list(map(_decoded, value))
    return utf8(value) if isinstance(value, str) else value


def _for_typer(parameter: QuestionParameter) -> inspect.Parameter:
    """Declare a parameter as an option if it is keyword-only, and otherwise as an argument."""
    declared = parameter.declared
    kind = str if parameter.takes_text else parameter.type
    if parameter.is_variadic:
        annotation = Annotated[list[str], argument(parameter.about)]
        return declared.replace(kind=declared.POSITIONAL_OR_KEYWORD, annotation=annotation)
    if parameter.takes_several:
        repeated = option(declared.name, parameter.about, repeats=True)
        return declared.replace(annotation=Annotated[list[str] | None, repeated])
    if declared.kind is declared.KEYWORD_ONLY:
        return declared.replace(annotation=Annotated[kind, option(declared.name, parameter.about)])
    return declared.replace(annotation=Annotated[kind, argument(parameter.about)])


def print_answer(answer: Answer, sparql: bool, form: Format, why: bool) -> None:
    """Print an answer's rows and its explanation, which is brief under a table unless `why`.

    With any other format, the whole explanation goes to standard error.
    """
    if sparql:
        say("\n\n".join(answer.queries))
    elif form == Format.table:
        _print_for_reading(answer, explanation_of(answer, why))
    elif form == Format.markdown:
        _print_markdown(answer)
        warn("\n".join(answer.explanation))
    else:
        print_rows(answer.columns, answer.cells, form)
        warn("\n".join(answer.explanation))


def _print_for_reading(answer: Answer, explanation: list[str]) -> None:
    if not answer.cells:
        say("\n".join(map(wrapped, [answer.in_place_of_rows, *explanation])))
        return
    answer = answer.for_reading()
    filled = [at for at in range(len(answer.columns)) if any(row[at] != "" for row in answer.cells)]
    rows = [["unknown" if row[at] is None else row[at] for at in filled] for row in answer.cells]
    print_rows([answer.columns[at] for at in filled], rows, Format.table)
    print(styled("\n".join(["", *map(wrapped, explanation)]), "dim"))


def _print_markdown(answer: Answer) -> None:
    """Print plain names, without the column of logins. Markdown gets pasted where "@" would notify everybody."""
    positions = [position for position, column in enumerate(answer.columns) if column != LOGIN_COLUMN]
    columns = [answer.columns[position] for position in positions]
    rows = ([row[position] for position in positions] for row in answer.cells)
    print_rows(columns, rows, Format.markdown)
