"""Starting and stopping, in the order that keeps outputs safe."""

import asyncio
import gc
import os
import signal
import sys
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path

import structlog

from edged.core import __version__
from edged.core.clock import Clock
from edged.core.errors import EdgedError, StoreError
from edged.core.supervision import log_traceback
from edged.core.waiting import await_to_end
from edged.daemon import systemd
from edged.daemon.daemon import Daemon
from edged.devices.outputs import Outputs
from edged.devices.pools import PoolPerTool
from edged.runtime import load_workflows
from edged.site.paths import locate
from edged.site.site import Site
from edged.store import Store, exclusive
from edged.transports.socket.server import listening

log = structlog.get_logger()

_LOCK = "daemon.lock"
_CHECK_EVERY = 2
_SWITCH_INTERVAL = 0.001
"""The thread that ends a pulse waits this long for each busy thread. Python's default is 5 ms."""


def run(file: Path) -> None:
    """`serve` on a loop of its own. asyncio lets a `sys.exit` in any task end its loop."""
    sys.setswitchinterval(_SWITCH_INTERVAL)
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        loop.set_default_executor(PoolPerTool())
        main = loop.create_task(serve(file, Clock()))
        while not main.done():
            try:
                loop.run_until_complete(main)
            except (SystemExit, KeyboardInterrupt) as error:
                if not main.done():
                    log_traceback("a task that a tool began", error, str)
        main.result()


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
        daemon = await stack.enter_async_context(Daemon(site, workflows, store))
        control, supervisor, spec = daemon.control, daemon.supervisor, site.spec
        await stack.enter_async_context(
            listening(control, supervisor, site.paths.socket, spec.socket_mode, spec.socket_group)
        )
        reloading = supervisor.keep_running("SIGHUP", partial(_reload_on, hangup, daemon))
        stack.push_async_callback(asyncio.wait, [reloading])  # a reload that has begun is finished
        stack.callback(reloading.cancel)
        gc.collect()
        gc.freeze()  # or each full collection would go through every module, and hold up the loop
        log.info(
            "ready",
            version=__version__,
            pid=os.getpid(),
            socket=str(site.paths.socket),
            workflows=list(workflows),
        )
        systemd.notify("READY=1")
        try:
            await _until(stop, store)
        finally:
            log.info("stopping")
            systemd.notify("STOPPING=1")


async def _until(stop: asyncio.Event, store: Store) -> None:
    """Or until the store turns out to be damaged, which only a new start can deal with."""
    while not stop.is_set():
        with suppress(TimeoutError):
            async with asyncio.timeout(_CHECK_EVERY):
                await stop.wait()
        try:
            store.check()
        except StoreError as error:
            raise StoreError(
                f"{error}; start edged again, and it will set the file aside"
            ) from error


async def make_safe(file: Path, *, everything: bool) -> dict[str, str | None]:
    """With no daemon running: end interrupted pulses, or put every output at its safe level."""
    state_dir = locate(file).state_dir
    with exclusive(state_dir / _LOCK, str(state_dir)):
        return await Outputs(state_dir).make_safe(Clock(), everything=everything)


async def _reload_on(hangup: asyncio.Event, daemon: Daemon) -> None:
    while await hangup.wait():
        hangup.clear()
        with suppress(EdgedError):  # it has been logged, and `status` shows it
            await await_to_end(asyncio.create_task(daemon.reload()))
