"""Lets blocking code call into the event loop on which graphs run."""

import asyncio
import concurrent.futures
import functools
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Iterator, Sequence
from typing import Any, TypeVar

from edged.core.errors import Invalid
from edged.core.journal import current_scope

T = TypeVar("T")

_CHECK_EVERY = 1
_AT_ONCE = 100

_starting = threading.Lock()


def is_on(loop: asyncio.AbstractEventLoop) -> bool:
    """Whether the caller is running on `loop`."""
    try:
        return asyncio.get_running_loop() is loop
    except RuntimeError:
        return False


def block_on(work: Coroutine[Any, Any, T], loop: asyncio.AbstractEventLoop | None = None) -> T:
    """Run a coroutine and wait for its result. With no `loop`, a shared background loop runs it."""
    with _starting:
        loop = loop or _background()
    if is_on(loop):
        work.close()
        raise RuntimeError("this would block the event loop; in an async node use the async form")
    finished = threading.Event()

    async def watched() -> T:
        try:
            return await work
        finally:
            finished.set()

    future = asyncio.run_coroutine_threadsafe(watched(), loop)
    try:
        # The loop may close under a node that was abandoned, and its thread would never end.
        while not concurrent.futures.wait([future], _CHECK_EVERY).done:
            if loop.is_closed():
                raise concurrent.futures.CancelledError
        return future.result()
    except KeyboardInterrupt:
        future.cancel()
        finished.wait()  # a write that has begun is still recorded
        raise


def block_on_callers_loop(work: Coroutine[Any, Any, T]) -> T:
    """In a node or a tool, on the loop of its graph."""
    scope = current_scope.get(None)
    return block_on(work, scope.loop if scope else None)


def iterate(items: AsyncGenerator[T, None]) -> Iterator[T]:
    async def take() -> list[T]:
        async for item in items:
            return [item]
        return []

    loop = scope.loop if (scope := current_scope.get(None)) else None
    try:
        while taken := block_on(take(), loop):
            yield taken[0]
    finally:
        block_on(items.aclose(), loop)


async def on_shared_loop(work: Coroutine[Any, Any, T]) -> T:
    """For something that must stay on one loop, whichever loop its callers have."""
    with _starting:
        loop = _background()
    return await (
        work if is_on(loop) else asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))
    )


async def each(
    invoke: Callable[..., Awaitable[Any]],
    inputs: Sequence[Any],
    config: Any,
    *,
    return_exceptions: bool = False,
    **options: Any,
) -> list[Any]:
    """What `batch` does. All of the calls are left to finish, even if one fails."""
    configs = list(config) if isinstance(config, list | tuple) else [config] * len(inputs)
    if len(configs) != len(inputs):
        raise Invalid(f"there are {len(inputs)} inputs and {len(configs)} configs")
    most = configs and (configs[0] or {}).get("max_concurrency")
    slots = asyncio.Semaphore(most or _AT_ONCE)

    async def call(given: Any, own: Any) -> Any:
        async with slots:
            return await invoke(given, own, **options)

    results = await asyncio.gather(*map(call, inputs, configs), return_exceptions=True)
    for one in results:
        if isinstance(one, BaseException) and not (
            return_exceptions and isinstance(one, Exception)
        ):
            raise one
    return results


@functools.cache
def _background() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="edged-graphs", daemon=True).start()
    return loop
