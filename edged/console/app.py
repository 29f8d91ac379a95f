"""The console's routes."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from urllib.parse import parse_qsl, quote

import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from edged import report
from edged.console import actions, pages
from edged.console.guard import Guard
from edged.console.pages import Page
from edged.console.sources import BoardSource
from edged.core import supervision
from edged.core.clock import format_duration
from edged.core.errors import EdgedError, Invalid
from edged.report import plots
from edged.transports.client import as_view
from edged.views.runs import RunSummary

_HERE = Path(__file__).parent
_LONGEST_WAIT = 25
_LARGEST_FORM = 1 << 20
_STATUSES = {"not_found": 404, "invalid": 400, "forbidden": 403}


def create_app(source: BoardSource, token: str) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        running = asyncio.create_task(source.run())
        yield
        await supervision.stop(running)

    console = _Console(source, f"/{token}")
    routes = [
        Route("/", console.fleet),
        Route("/boards/{board}", console.board),
        Route("/boards/{board}/runs/{run}", console.run),
        Route("/boards/{board}/answer", console.act, methods=["POST"]),
        Route("/static/report.css", lambda _: FileResponse(report.TEMPLATES / "report.css")),
        Mount("/static", StaticFiles(directory=_HERE / "static")),
    ]
    return Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)], lifespan=lifespan), token)


class _Console:
    def __init__(self, source: BoardSource, root: str):
        self._source, self._root = source, root
        self._templates = templates = report.environment(_HERE / "templates")
        templates.globals |= {"root": root, "link": self._link, "only": source.only, "plots": plots}
        templates.filters |= {
            "duration": lambda seconds: format_duration(round(seconds)),
            "when": lambda time: time[:19].replace("T", " "),
            "kind": lambda wait: wait.__struct_config__.tag,
            "given": lambda value: None if value is msgspec.UNSET else value,
            # Only ASCII, which neither a browser nor the escaping of control characters alters.
            "exact": json.dumps,
        }

    async def fleet(self, request: Request) -> Response:
        if self._source.only:
            return RedirectResponse(self._link(self._source.only))
        search, page = request.query_params.get("q", ""), request.query_params.get("page", "")
        number = int(page) if page.isdecimal() and len(page) < 9 else 1
        return await self._live(request, lambda: pages.fleet(self._source, search.strip(), number))

    async def board(self, request: Request) -> Response:
        return await self._live(
            request, lambda: pages.board(self._source, request.path_params["board"])
        )

    async def run(self, request: Request) -> Response:
        board, run = request.path_params["board"], request.path_params["run"]
        return await self._live(request, lambda: pages.run(self._source, board, run))

    async def act(self, request: Request) -> Response:
        board = request.path_params["board"]
        try:
            method, params = actions.operation_of(await _form(request))
            await self._source.board(board)
            run = as_view(await self._source.call(board, method, params), RunSummary)
        except EdgedError as error:
            return self._render(Page("error.html", {}, error=error), board, None)
        return RedirectResponse(self._link(board, run.id), 303)

    async def _live(self, request: Request, make: Callable[[], Awaitable[Page]]) -> Response:
        """With the stamp of the page that it has, the browser waits here for news."""
        board = request.path_params.get("board")
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT):
                while request.headers.get("x-stamp") == (stamp := self._source.stamp(board)):
                    await asyncio.sleep(0.2)
        if request.headers.get("x-stamp") == stamp or await request.is_disconnected():
            return Response(status_code=204)
        try:
            page = await make()
        except EdgedError as error:
            page = Page("error.html", {}, is_moving=error.code not in _STATUSES, error=error)
        return self._render(page, board, stamp)

    def _render(self, page: Page, board: str | None, stamp: str | None) -> Response:
        template = self._templates.get_template(page.template)
        live = {"stamp": stamp, "is_moving": page.is_moving}
        text = template.render(page.values, name=board, error=page.error, **live)
        return HTMLResponse(text, _STATUSES.get(page.error.code, 503) if page.error else 200)

    def _link(self, board: str, run: str | None = None) -> str:
        path = f"{self._root}/boards/{quote(board, safe='')}"
        return f"{path}/runs/{quote(run, safe='')}" if run else path


async def _form(request: Request) -> dict[str, str]:
    body = bytearray()
    async for chunk in request.stream():
        if len(body := body + chunk) > _LARGEST_FORM:
            raise Invalid("the form is larger than the limit of 1 MiB")
    return dict(parse_qsl(body.decode(errors="replace")))
