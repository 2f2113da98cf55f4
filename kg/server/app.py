"""The routes, and who may use them."""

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
from kg.server import answers, editor, explorer, pages, protocol
from kg.server.workers import Reply, Task, Workers
from kg.store.snapshot import Snapshot

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
    "Vary": "Accept",
    "X-Content-Type-Options": "nosniff",
}


def create_app(workers: Workers, origins: Sequence[str], megabytes: float) -> Starlette:
    async def respond(request: Request, task: Task) -> Response:
        async def abandoned() -> None:
            while (await request.receive())["type"] != "http.disconnect":
                pass

        reply = await workers.answer(task, abandoned)
        is_for_a_person = request.headers.get("sec-fetch-dest") in ("document", "iframe")
        if reply.status != 200 and reply.media_type == "text/plain" and is_for_a_person:
            reply = pages.trouble(reply)
        return Response(reply.body, reply.status, _HEADERS, reply.media_type)

    def page(task: Callable[[dict[str, str], Snapshot], Reply]) -> Callable[[Request], Awaitable[Response]]:
        async def route(request: Request) -> Response:
            _check_origin(request, ())
            return await respond(request, partial(task, dict(request.query_params)))

        return route

    async def endpoint(request: Request) -> Response:
        _check_origin(request, origins)
        query, accept = await protocol.query_in(request), request.headers.get("accept", "")
        if query is not None:
            return await respond(request, partial(protocol.answer, query, accept, megabytes))
        if "text/html" in accept:
            return RedirectResponse("editor")
        return await respond(request, partial(protocol.describe_service, str(request.url_for("endpoint")), accept))

    sharing = Middleware(
        CORSMiddleware, origins, allow_methods=["GET", "POST"], allow_headers=["*"], allow_private_network=True
    )
    routes = [
        Route("/", page(explorer.view)),
        Route("/about", page(pages.about)),
        Route("/report", page(pages.report)),
        Route("/support", page(pages.support)),
        Route("/search", page(pages.search)),
        Route("/editor", page(editor.editor)),
        Route("/sparql", endpoint, methods=["GET", "POST", "OPTIONS"], middleware=[sharing]),
        Route("/internal/undrawn", page(explorer.undrawn)),
        Route("/internal/search", page(explorer.matches)),
        Route("/internal/picture", page(explorer.picture)),
        Route("/internal/brief", page(explorer.brief)),
        Route("/internal/table", page(editor.table)),
        Route("/internal/download", page(partial(editor.download, megabytes))),
        Route("/internal/suggestions", page(editor.suggestions)),
    ]
    routes += [Route(f"/answers/{name}", page(partial(answers.answer, name))) for name in QUESTIONS]
    # Without this check, any site could point a name of its own at 127.0.0.1 and read the store.
    return Starlette(routes=routes, middleware=[Middleware(TrustedHostMiddleware, ["localhost", "127.0.0.1"])])


def _check_origin(request: Request, allowed: Sequence[str]) -> None:
    """Another site's page could not read the answer, but it could keep the workers busy. A link may come from one."""
    headers = request.headers
    origin, site = headers.get("origin"), headers.get("sec-fetch-site")
    foreign = site in ("cross-site", "same-site") if site else origin not in (None, f"http://{headers['host']}")
    is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
    if foreign and not is_link and origin not in allowed:
        raise HTTPException(403, "Another site may only use /sparql, once kg serve --allow-origin names it.")


def run(listener: socket.socket, workers: Workers, origins: Sequence[str], megabytes: float) -> None:
    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            workers.give_up()  # Ctrl-C does not wait for a query.
            await super().shutdown(sockets)

    config = uvicorn.Config(
        create_app(workers, origins, megabytes),
        http="h11",
        ws="none",
        log_level="warning",
        proxy_headers=False,
        timeout_graceful_shutdown=5,
        h11_max_incomplete_event_size=protocol.REQUEST_LIMIT,
    )
    Server(config).run([listener])
