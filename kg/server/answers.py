"""The route of each question: `/answers/NAME`, with its arguments in the query string."""

import json

import msgspec

from kg.answers.question import Parameter
from kg.answers.questions import QUESTIONS
from kg.api import HeldStore
from kg.errors import UsageError
from kg.server.workers import Reply
from kg.store.snapshot import Snapshot


def answer(name: str, fields: dict[str, str], snapshot: Snapshot) -> Reply:
    parameters = {parameter.declared.name: parameter for parameter in QUESTIONS[name].parameters}
    if unknown := fields.keys() - parameters.keys():
        raise UsageError(f'{name} has no parameter "{min(unknown)}". It takes: {", ".join(parameters)}.')
    arguments = []
    options = {}
    for key, parameter in parameters.items():
        declared = parameter.declared
        if key in fields and declared.kind is declared.KEYWORD_ONLY:
            options[key] = _value(parameter, fields[key])
        elif key in fields:
            arguments.append(_value(parameter, fields[key]))
        elif declared.default is declared.empty and declared.kind is not declared.VAR_POSITIONAL:
            raise UsageError(f'{name} needs the parameter "{key}".')
    result = getattr(HeldStore(snapshot), name)(*arguments, **options)
    return Reply(json.dumps(result.as_json(), default=str), "application/json")


def _value(parameter: Parameter, text: str) -> object:
    if parameter.takes_text:
        return text
    try:
        return msgspec.convert(text, parameter.type, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f'{parameter.declared.name}: cannot use "{text}". {error}.') from error
