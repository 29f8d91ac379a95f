"""One board through the broker, for the command line."""

import asyncio
from collections.abc import Callable

from edged.core.data import Json, Values
from edged.desk.session import connect
from edged.desk.settings import Desk
from edged.transports.client import DaemonClient


class BoardClient(DaemonClient):
    """Each call has a connection of its own, so a person may take any time between two."""

    def __init__(self, desk: Desk, board: str):
        self.desk, self._board = desk, board

    def call(
        self, method: str, on_event: Callable[[Values], object] | None = None, /, **params: Json
    ) -> Json:
        async def call() -> Json:
            async with connect(self.desk) as session:
                return await session.call(self._board, method, params, on_event)

        return asyncio.run(call())
