"""The addresses of the served pages. They are relative, so that a proxy may serve them below any path."""

from urllib.parse import urlencode

from extractors.model.addresses import repository_at
from kg.query.paths import path_at


def page_url(route: str, anchor: str = "", /, **fields: object) -> str:
    """The address of a route. A field may have several values, and an empty one is left out."""
    query = urlencode({name: value for name, value in fields.items() if value}, doseq=True)
    return route + (f"?{query}" if query else "") + (f"#{anchor}" if anchor else "")


def thing_fields(iri: str) -> dict[str, str]:
    """The fields that name a thing at /about. A path is given as a user would type it."""
    place = path_at(iri)
    if not place or not place.repository:
        return {"thing": iri}
    return {"thing": f"./{place.path}", "repo": str(repository_at(place.repository))}


def thing_url(iri: str, anchor: str = "", /, **fields: object) -> str:
    named = thing_fields(iri)
    others = {name: value for name, value in fields.items() if name not in named}
    return page_url("about", anchor, **named, **others)
