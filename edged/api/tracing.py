"""Sending a Python program's traces."""

import asyncio
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec

from edged.api.blocking import block_on
from edged.core import supervision
from edged.core.errors import EdgedError, Invalid
from edged.store import Store


@contextmanager
def export_traces(
    store: Store, url: str, *, service: str = "edged", headers: Mapping[str, str] | None = None
) -> Iterator[None]:
    """Within the `with` block, send an OpenTelemetry trace of each of the store's runs as it ends.

    What cannot be sent by the end of the block gives a warning, and is sent the next time.

    Args:
        store: The graph's checkpointer.
        url: The collector's address for OTLP over HTTP, such as `http://localhost:4318`.
        service: The traces' `service.name`.
        headers: More headers for each request.
    """
    if not (find_spec("opentelemetry") and find_spec("opentelemetry.proto")):
        raise Invalid("traces need the package opentelemetry-proto; install edged[traces]")
    from edged.traces.exporter import Exporter

    exporter = Exporter(store, url, service, lambda: headers or {})

    async def start() -> asyncio.Task[None]:
        return asyncio.create_task(
            exporter.run(lambda: asyncio.sleep(0))
        )  # runs may be on any loop

    async def finish() -> str | None:
        await supervision.stop(sending)
        try:
            return await exporter.send_due()
        except EdgedError as error:
            return error.message

    sending = block_on(start())
    try:
        yield
    finally:
        store.traces.are_wanted = False
        if problem := block_on(finish()):
            warnings.warn(f"not all traces were sent: {problem}", stacklevel=3)
