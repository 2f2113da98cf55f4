"""The route of each question: `/answers/NAME`, with its arguments in the query string."""

import msgspec

from kg.answers.parts.question import QuestionParameter
from kg.answers.questions import QUESTIONS
from kg.errors import UsageError
from kg.query.arguments import refuse_unknown
from kg.server.fields import Fields
from kg.server.workers import Reply, json_reply
from kg.store.snapshot import Snapshot


def answer(name: str, fields: Fields, snapshot: Snapshot) -> Reply:
    """Answer the question `name` as JSON. The fields of the query string are its arguments."""
    parameters = {parameter.declared.name: parameter for parameter in QUESTIONS[name].parameters}
    refuse_unknown(name, fields, parameters)
    values = {}
    for key, parameter in parameters.items():
        if key in fields:
            values[key] = [_parse_argument(parameter, text) for text in fields.lists[key]]
        elif parameter.declared.default is parameter.declared.empty and not parameter.takes_several:
            raise UsageError(f'{name} needs the parameter "{key}".')
    return json_reply(QUESTIONS[name].answer(snapshot, values).as_json())


def _parse_argument(parameter: QuestionParameter, text: str) -> object:
    if parameter.takes_text:
        return text
    try:
        return msgspec.convert(text, parameter.type, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f'{parameter.declared.name}: cannot use "{text}". {error}.') from error
