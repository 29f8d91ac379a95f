"""The threads that run nodes and tools which are not `async`. They end when no graph needs them."""

import asyncio
import contextvars
import functools
import inspect
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any

from edged.devices import FunctionTool
from edged.devices.device import Device


class Workers:
    """The threads and tool devices of one event loop."""

    def __init__(self) -> None:
        self.devices: dict[FunctionTool, Device] = {}
        self.users = 0
        self._pool: ThreadPoolExecutor | None = None
        self._calls: set[Future[Any]] = set()

    async def run(self, function: Callable[..., Any], *args: Any) -> Any:
        # It grows on demand. A small pool would deadlock, filled by nodes that wait for subgraphs.
        self._pool = self._pool or ThreadPoolExecutor(100_000, "edged-node")
        call = self._pool.submit(contextvars.copy_context().run, function, *args)
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        return await asyncio.wrap_future(call)

    async def rest(self) -> None:
        """End the threads. The devices are kept, because each knows whether its tool is stuck."""
        for device in self.devices.values():
            await device.adapter.close()
        if pool := self._pool:
            self._pool = None
            pool.shutdown(wait=not self._calls)  # an abandoned node may never return


_by_loop: dict[asyncio.AbstractEventLoop, Workers] = {}


@asynccontextmanager
async def workers() -> AsyncIterator[Workers]:
    loop = asyncio.get_running_loop()
    if loop not in _by_loop:
        # Weak keys would not do: a device refers to its loop.
        for other in [one for one in list(_by_loop) if one.is_closed()]:
            _by_loop.pop(other, None)
        _by_loop[loop] = Workers()
    held = _by_loop[loop]
    held.users += 1
    try:
        yield held
    finally:
        held.users -= 1
        if not held.users:
            await held.rest()


async def call_user(function: Callable[..., Any], *args: Any, **named: Any) -> Any:
    """Call a user's function: an `async` one directly, and a plain one on a thread."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **named)
    async with workers() as held:
        result = await held.run(functools.partial(function, *args, **named))
    return await result if inspect.isawaitable(result) else result
