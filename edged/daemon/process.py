"""Starting and stopping, in the order that keeps outputs safe."""

import asyncio
import os
import signal
from contextlib import AsyncExitStack
from pathlib import Path

import structlog

from edged.control.server import listening
from edged.core import __version__
from edged.core.clock import Clock
from edged.core.errors import EdgedError, StoreError
from edged.daemon import systemd
from edged.daemon.parts import Parts
from edged.devices.outputs import Outputs
from edged.runtime import load_workflows
from edged.site.paths import locate
from edged.site.site import Site
from edged.store import Store, exclusive

log = structlog.get_logger()

_LOCK = "daemon.lock"


async def serve(file: Path, clock: Clock) -> None:
    """Run until SIGTERM or SIGINT. SIGHUP reloads."""
    stop, hangup, loop = asyncio.Event(), asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop.set)
    loop.add_signal_handler(signal.SIGHUP, hangup.set)
    state_dir = locate(file).state_dir
    async with AsyncExitStack() as stack:
        stack.enter_context(exclusive(state_dir / _LOCK, str(state_dir)))
        stack.callback(asyncio.create_task(systemd.feed_watchdog()).cancel)
        # First of all, since neither the site file nor the store need be readable for this.
        for name, problem in (await Outputs(state_dir).make_safe(clock)).items():
            if problem:
                log.error("an interrupted pulse could not be ended", device=name, cause=problem)
            else:
                log.warning("an interrupted pulse was ended", device=name)

        site = Site.load(file, clock)
        workflows = load_workflows(site)
        store = stack.enter_context(Store(state_dir / "edged.db", clock=clock, unattended=True))
        if lost := store.ledger.switch("lost"):
            log.error(
                "the store was lost: writes are refused until `edged acknowledge`", cause=lost
            )
        parts, damage = Parts(site, workflows, store), list[StoreError]()
        parts.runtime.on_damage = lambda error: (damage.append(error), stop.set())  # type: ignore[func-returns-value]
        await stack.enter_async_context(parts)
        await stack.enter_async_context(
            listening(parts, site.paths.socket, site.spec.socket_mode, site.spec.socket_group)
        )
        stack.callback(asyncio.create_task(_reload_on(hangup, parts)).cancel)
        log.info(
            "ready",
            version=__version__,
            pid=os.getpid(),
            socket=str(site.paths.socket),
            workflows=list(workflows),
        )
        systemd.notify("READY=1")
        await stop.wait()
        log.info("stopping")
        systemd.notify("STOPPING=1")
    if damage:
        raise StoreError(f"{damage[0]}; start edged again, and it will set the file aside")


async def make_safe(file: Path, *, everything: bool) -> dict[str, str | None]:
    """With no daemon running: end interrupted pulses, or put every output at its safe level."""
    state_dir = locate(file).state_dir
    with exclusive(state_dir / _LOCK, str(state_dir)):
        return await Outputs(state_dir).make_safe(Clock(), everything=everything)


async def _reload_on(hangup: asyncio.Event, parts: Parts) -> None:
    while await hangup.wait():
        hangup.clear()
        try:
            await asyncio.shield(parts.reload())
        except EdgedError as error:
            log.error("nothing was reloaded", cause=error.message)
