import pytest

from extractors.model.fields import DETAILS, FIELDS, Policy, Type, UnknownFieldError
from extractors.model.record import Evidence, Fact, Record
from kg.merge.context import MergeContext
from kg.merge.values import merge
from kg.rdf.vocabulary import terms
from kg.store.records.rows import to_row

RANGES = {
    Type.TEXT: "xsd:string",
    Type.INTEGER: "xsd:integer",
    Type.BOOLEAN: "xsd:boolean",
    Type.ACCOUNT: "kg:Account",
    Type.REPOSITORY: "kg:Repository",
    Type.OPERATOR: "kg:Operator",
    Type.CHANGE: "kg:Change",
    Type.ISSUE: "kg:Issue",
    Type.RELEASE: "kg:Release",
}


@pytest.mark.parametrize(
    "field", [field for field in FIELDS.values() if field.policy is not Policy.INTERNAL], ids=lambda field: field.name
)
def test_field_has_words_and_a_term_of_its_type(field):
    assert field.words
    if field.type is Type.MOMENT:
        assert (terms()[f"{field.name}On"].value, terms()[f"{field.name}At"].value) == ("xsd:date", "xsd:dateTime")
    else:
        assert terms()[field.name].value == RANGES[field.type]


def test_each_detail_of_an_event_has_a_term_of_its_type():
    assert [detail for detail in DETAILS.values() if terms()[detail.term].value != RANGES[detail.type]] == []


@pytest.mark.parametrize(
    "use", [to_row, lambda record: merge("urn:x", [record], MergeContext()), lambda record: record.fact("colour")]
)
def test_unknown_field_is_an_error(use):
    seen = Evidence("line 1", "", "")
    with pytest.raises(UnknownFieldError, match="colour"):
        use(Record("page", (Fact("number", 1, seen), Fact("colour", "red", seen))))
