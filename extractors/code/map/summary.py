"""What the store keeps of a project's map: for `kg project`, and for telling "no" from "unknown"."""

from msgspec import Struct


class RegistrySummary(Struct, frozen=True):
    shape: str
    """In words, such as "argument of REGISTER_OP"."""
    place: str
    """The file or the folder that holds its entries."""
    operators: int


class MappedPart(Struct, frozen=True, omit_defaults=True):
    """The project's definitions, one back end, or one importer."""

    role: str
    name: str
    operators: int
    registries: list[RegistrySummary]
    """The main one first."""
    place: str
    """The file or the folder of the registry that says what it lacks."""
    hardware: str = ""
    doubt: str = ""
    """Why an operator that its registries lack may still be there. Empty if they can be trusted to be complete."""
    lacks: list[str] = []
    """The operators that it surely lacks: its main registry does not have them, and its code never names them."""
    refuses: dict[str, str] = {}
    """The place of the stub, for each operator that has only a stub here."""


class UnreadCode(Struct, frozen=True):
    """Some files of the product that were not read."""

    why: str
    place: str
    files: int


class MapSummary(Struct, frozen=True):
    parts: list[MappedPart]
    unread: list[UnreadCode]
