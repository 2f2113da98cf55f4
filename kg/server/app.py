"""The server's routes, and the checks on who may use them."""

import socket
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from kg.answers.questions import QUESTIONS
from kg.query.arguments import refuse_unknown
from kg.server import answers, editor, explorer, pages, parameter_values, protocol, support, suspects
from kg.server.fields import Fields
from kg.server.workers import Reply, Task, Workers
from kg.store.snapshot import Snapshot
from kg.view.thing_page import PAGE_FILTERS

_FieldsTask = Callable[[Fields, Snapshot], Reply]

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
    "Vary": "Accept",
    "X-Content-Type-Options": "nosniff",
}


def create_app(workers: Workers, origins: Sequence[str], megabytes: float) -> Starlette:
    """The application. Pages of the `origins` may use /sparql, and `megabytes` is the size of the largest result."""

    async def respond(request: Request, task: Task) -> Response:
        async def wait_for_disconnect() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass

        reply = await workers.answer(task, wait_for_disconnect)
        return _response(request, reply)

    def handler(task: _FieldsTask, takes: Sequence[str] | None = None) -> Callable[[Request], Awaitable[Response]]:
        """A route's function, which has a worker run the task on the fields of the query string.

        It refuses any field but those that it `takes`. Without that list, the task has to check them.
        """

        async def route(request: Request) -> Response:
            _check_origin(request, ())
            fields = Fields(request.query_params.multi_items())
            return await respond(request, partial(_with_known_fields, task, request.url.path, takes, fields))

        return route

    async def endpoint(request: Request) -> Response:
        _check_origin(request, origins)
        query, accept = await protocol.query_in(request), request.headers.get("accept", "")
        if query is not None:
            return await respond(request, partial(protocol.answer, query, accept, megabytes))
        if "text/html" in accept:
            return RedirectResponse("editor")
        return await respond(request, partial(protocol.describe_service, str(request.url_for("endpoint")), accept))

    cors = Middleware(
        CORSMiddleware, origins, allow_methods=["GET", "POST"], allow_headers=["*"], allow_private_network=True
    )
    routes = [
        Route("/", handler(explorer.picture_page)),
        Route("/about", handler(pages.about, ("thing", *PAGE_FILTERS))),
        Route("/report", handler(pages.report, (*pages.REPORT_FILTERS, "all"))),
        Route("/support", handler(support.matrix_page, (*support.SUPPORT_FILTERS, "name"))),
        Route("/suspects", handler(suspects.suspects_page, (*suspects.SUSPECTS_FIELDS, "all"))),
        Route("/search", handler(pages.search, ("words", "all"))),
        Route("/editor", handler(editor.editor_page)),
        Route("/sparql", endpoint, methods=["GET", "POST", "OPTIONS"], middleware=[cors]),
        Route("/internal/undrawn", handler(explorer.undrawn_pulls, ("thing", "node", "skip", "since", "until"))),
        Route("/internal/search", handler(explorer.search_matches, ("text",))),
        Route("/internal/picture", handler(explorer.picture_json)),
        Route("/internal/support", handler(support.cell_details, support.CELL_FIELDS)),
        Route("/internal/panel", handler(explorer.panel_answers, ("thing", "node", "since", "until"))),
        Route("/internal/table", handler(editor.table)),
        Route("/internal/check", handler(editor.check)),
        Route("/internal/download", handler(partial(editor.download, megabytes))),
        Route("/internal/suggestions", handler(parameter_values.suggestions, ("name", "text"))),
    ]
    routes += [Route(f"/answers/{name}", handler(partial(answers.answer, name))) for name in QUESTIONS]
    # Without this check, any site could point a name of its own at 127.0.0.1 and read the store.
    hosts = Middleware(TrustedHostMiddleware, ["localhost", "127.0.0.1"])
    return Starlette(routes=routes, middleware=[hosts], exception_handlers={404: _unknown_address})


def _response(request: Request, reply: Reply) -> Response:
    """An error is plain text for a program, and a page with the navigation for a browser."""
    destination = request.headers.get("sec-fetch-dest")  # A browser leaves it out behind a proxy without TLS.
    wants_html = request.headers.get("accept", "").startswith("text/html")
    is_shown_as_page = destination in ("document", "iframe") if destination else wants_html
    if reply.status != 200 and reply.media_type == "text/plain" and is_shown_as_page:
        reply = pages.error_page(reply, depth=request.scope["raw_path"].count(b"/") - 1)
    return Response(reply.body, reply.status, _HEADERS, reply.media_type)


def _unknown_address(request: Request, _error: Exception) -> Response:
    return _response(request, Reply(f"There is no page at {request.url.path}.", status=404))


def _with_known_fields(
    task: _FieldsTask, path: str, takes: Sequence[str] | None, fields: Fields, snapshot: Snapshot
) -> Reply:
    if takes is not None:
        refuse_unknown(path, fields, takes)
    return task(fields, snapshot)


def _check_origin(request: Request, allowed: Sequence[str]) -> None:
    """Refuse a request from another site's page, unless its origin is allowed or the user follows a link.

    Such a page could not read the answer, but it could keep the workers busy.
    """
    headers = request.headers
    origin, site = headers.get("origin"), headers.get("sec-fetch-site")
    is_other_origin = origin not in (None, f"http://{headers['host']}")
    is_foreign = site in ("cross-site", "same-site") if site else is_other_origin  # Not every client names the site.
    is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    if is_foreign and not is_link and origin not in allowed:
        raise HTTPException(403, "Another site may only use /sparql, once kg serve --allow-origin names it.")


def run(listener: socket.socket, workers: Workers, origins: Sequence[str], megabytes: float) -> None:
    """Serve on a socket that is already listening, until Ctrl-C."""

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            workers.cancel_all()  # Ctrl-C does not wait for a query.
            await super().shutdown(sockets)

    config = uvicorn.Config(
        create_app(workers, origins, megabytes),
        http="h11",
        ws="none",
        log_level="warning",
        proxy_headers=False,
        timeout_graceful_shutdown=5,
        h11_max_incomplete_event_size=protocol.MAX_REQUEST_BYTES,
    )
    Server(config).run([listener])
