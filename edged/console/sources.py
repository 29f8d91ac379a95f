"""Where the console gets its boards: one from its socket, or a fleet from the broker."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from edged.core.data import Json, Values, digest
from edged.core.errors import EdgedError, Invalid, Refused
from edged.desk.session import Session, connect
from edged.desk.settings import Desk
from edged.site.paths import locate
from edged.site.site import SiteSpec
from edged.syntax import Source, parse
from edged.transports.client import as_view
from edged.transports.socket.client import Client
from edged.views.fleet import Board, BoardState
from edged.views.status import Status

OnEvent = Callable[[Values], object] | None

_RETRY = 2


class BoardSource(ABC):
    title: str
    only: str | None = None
    """The name of its one board, if it is not a fleet."""

    @abstractmethod
    async def run(self) -> None:
        """Keep up to date, until cancelled."""

    @abstractmethod
    async def boards(self) -> list[Board]:
        """Raises if they cannot be known just now."""

    @abstractmethod
    async def board(self, name: str) -> Board: ...

    @abstractmethod
    async def call(
        self, board: str, method: str, params: Values, on_event: OnEvent = None
    ) -> Json: ...

    @abstractmethod
    def stamp(self, board: str | None) -> str:
        """It changes when there is news of the board or, with None, of any. It asks no board."""


def choose_source(file: Path, *, of_fleet: bool) -> BoardSource:
    """A site file with a broker means the fleet, unless its own daemon is there."""
    socket = locate(file).socket
    try:
        spec = parse(Source.read(file).load(), SiteSpec)
    except Invalid:
        if of_fleet or not socket.exists():
            raise
        return OneBoard("this-board", socket)  # which is running a kept version
    if of_fleet or (spec.broker and not socket.exists()):
        return Fleet(file)
    return OneBoard(spec.name or "this-board", socket)


class OneBoard(BoardSource):
    def __init__(self, name: str, socket: Path):
        self.title = self.only = self._name = name
        self._socket, self._stamp = socket, ""
        self._last = BoardState("")

    async def run(self) -> None:
        while True:
            await self.board(self._name)
            await asyncio.sleep(1)

    async def boards(self) -> list[Board]:
        return [await self.board(self._name)]

    async def board(self, name: str) -> Board:
        if name != self._name:
            raise Refused(f"no board '{name}'", code="not_found")
        try:
            status = as_view(await self.call(name, "status", {}), Status)
        except EdgedError as error:
            self._stamp, online = digest(error.message), False
        else:
            self._last, online = BoardState.of(status, name, []), True
            self._stamp = digest([self._last, status.runs, [one.state for one in status.watches]])
        return Board(name=name, online=online, trust="verified", **structs.asdict(self._last))

    async def call(self, board: str, method: str, params: Values, on_event: OnEvent = None) -> Json:
        def call() -> Json:
            with Client(self._socket) as client:
                return client.call(method, on_event, **params)

        return await asyncio.to_thread(call)

    def stamp(self, board: str | None) -> str:
        return self._stamp


class Fleet(BoardSource):
    def __init__(self, file: Path):
        self._file, self._desk = file, Desk.load(file)
        self.title = f"the fleet at {self._desk.broker.mqtt}"
        self._session: Session | None = None
        self._problem = ""
        self._tried = asyncio.Event()

    async def run(self) -> None:
        while True:
            try:
                await self._stay_connected()
            except EdgedError as error:
                self._problem = error.message
                self._tried.set()
                await asyncio.sleep(_RETRY)

    async def boards(self) -> list[Board]:
        return (await self._connected()).boards.all()

    async def board(self, name: str) -> Board:
        if name not in (boards := (await self._connected()).boards).names:
            raise Refused(f"no board '{name}' is on the broker", code="not_found")
        return boards.get(name)

    async def call(self, board: str, method: str, params: Values, on_event: OnEvent = None) -> Json:
        return await (await self._connected()).call(board, method, params, on_event)

    def stamp(self, board: str | None) -> str:
        return self._session.boards.stamp(board) if self._session else digest(self._problem)

    async def _stay_connected(self) -> None:
        """Until a board is enrolled or forgotten, which takes a fresh look at them all."""
        edited, self._desk = self._edited(), Desk.load(self._file)
        try:
            async with connect(self._desk) as session:
                await session.survey()
                self._session = session
                self._tried.set()
                while self._edited() == edited:
                    await asyncio.sleep(_RETRY)
                self._tried.clear()
        finally:
            self._session = None

    def _edited(self) -> int | None:
        with suppress(OSError):
            return self._desk.known.file.stat().st_mtime_ns
        return None

    async def _connected(self) -> Session:
        await self._tried.wait()
        if not self._session:
            raise Refused(self._problem or "the broker has gone", code="no_broker")
        return self._session
