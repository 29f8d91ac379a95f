"""What each page shows: the name of its template, and the values for it."""

import asyncio
from typing import NamedTuple

from edged.console.sources import BoardSource
from edged.core.data import Values
from edged.core.errors import EdgedError
from edged.report import run_view
from edged.transports.client import as_view
from edged.views.events import AnyEvent, decode_event
from edged.views.fleet import FaultCounts
from edged.views.runs import Checkpoint, GraphShape, RunDetail, RunSummary
from edged.views.status import Incident, Status

BOARDS_A_PAGE = 50

_RUNS, _INCIDENTS = 10, 5
"""Few, since the board's link may be paid for by the byte."""


class Page(NamedTuple):
    template: str
    values: Values
    is_moving: bool = False
    """It changes with no news from the board, so the browser asks again soon."""
    error: EdgedError | None = None


async def fleet(source: BoardSource, search: str, page: int) -> Page:
    boards = sorted(await source.boards(), key=lambda one: one.urgency)
    found = [one for one in boards if search.casefold() in one.name.casefold()]
    pages = max(1, -(-len(found) // BOARDS_A_PAGE))
    start = ((page := min(max(page, 1), pages)) - 1) * BOARDS_A_PAGE
    values = {
        "all": boards,
        "boards": found[start : start + BOARDS_A_PAGE],
        "counts": FaultCounts.of(boards),
        "search": search,
        "page": page,
        "pages": pages,
    }
    return Page("fleet.html", values)


async def board(source: BoardSource, name: str) -> Page:
    known = await source.board(name)
    try:
        status = as_view(await source.call(name, "status", {}), Status)
        runs, latest = await asyncio.gather(
            source.call(name, "runs", {"limit": _RUNS}),
            source.call(name, "incidents", {"limit": _INCIDENTS}),
        )
    except EdgedError as error:
        return Page("absent.html", {"board": known}, is_moving=known.online, error=error)
    closed = [one for one in as_view(latest, list[Incident]) if one.closed]
    values = {
        "board": known,
        "status": status,
        "incidents": [*status.incidents, *closed],
        "runs": as_view(runs, list[RunSummary]),
    }
    return Page("board.html", values, is_moving=bool(status.runs.running or status.runs.queued))


async def run(source: BoardSource, name: str, run_id: str) -> Page:
    await source.board(name)
    answers = list[AnyEvent]()
    asked = {"run": run_id, "types": ["answer"], "until": "now"}
    followed = await source.call(
        name, "follow", asked, lambda one: answers.append(decode_event(one))
    )
    detail = as_view(followed, RunDetail)
    shape, history = await asyncio.gather(
        *(source.call(name, method, {"run": detail.id}) for method in ("shape", "history"))
    )
    view = run_view(detail, as_view(shape, GraphShape), as_view(history, list[Checkpoint]), answers)
    is_moving = detail.status in ("queued", "running") or detail.waiting_for in (
        "timer",
        "maintenance",
    )
    return Page("run.html", {"view": view}, is_moving)
