"""`kg schema`"""

from kg.api import DEFAULT_STORE
from kg.cli.options import FormatOption, StoreOption
from kg.cli.output.tables import Format, print_rows
from kg.rdf.vocabulary import terms


def schema(store: StoreOption = DEFAULT_STORE, form: FormatOption = Format.table) -> None:
    """List the classes and properties of the vocabulary."""
    print_rows(["term", "of", "value", "meaning"], terms().values(), form)
