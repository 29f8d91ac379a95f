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
from edged.core.supervision import describe, log_traceback
from edged.core.waiting import await_to_end
from edged.daemon import logs, systemd
from edged.daemon.daemon import Daemon
from edged.daemon.loading import end_trial_at_next_start, load_at_start
from edged.devices.outputs import Outputs
from edged.devices.pools import PoolPerTool
from edged.site.paths import locate
from edged.site.versions import Versions
from edged.store import Store, exclusive
from edged.store.encryption import daemon_key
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
        restart = main.result()
    if restart:  # under the same process id, so it needs no service manager and surprises none
        logs.drain()
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


async def serve(file: Path, clock: Clock) -> bool:
    """Run until SIGTERM or SIGINT. SIGHUP reloads. Returns whether to start again at once."""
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

        versions = Versions(state_dir, file)
        loaded = load_at_start(versions, clock)
        store = stack.enter_context(
            Store(state_dir / "edged.db", clock=clock, unattended=True, key=daemon_key())
        )
        if lost := store.ledger.switch("lost"):
            log.error(
                "the store was lost: writes are refused until `edged acknowledge`", cause=lost
            )
        daemon, spec, socket = (
            Daemon(loaded, versions, store),
            loaded.site.spec,
            loaded.site.paths.socket,
        )
        control, supervisor = daemon.control, daemon.supervisor
        try:
            await stack.enter_async_context(daemon)
            await stack.enter_async_context(
                listening(control, supervisor, socket, spec.socket_mode, spec.socket_group)
            )
            await daemon.configuration.start()
        except Exception as error:
            if not (loaded.kept and loaded.on_trial):
                raise
            cause = f"the daemon cannot start with it: {describe(error)}"
            end_trial_at_next_start(versions, loaded.kept, cause)
            return True
        reloading = supervisor.keep_running("SIGHUP", partial(_reload_on, hangup, daemon))
        stack.push_async_callback(asyncio.wait, [reloading])  # a reload that has begun is finished
        stack.callback(reloading.cancel)
        gc.collect()
        gc.freeze()  # or each full collection would go through every module, and hold up the loop
        log.info(
            "ready",
            version=__version__,
            pid=os.getpid(),
            socket=str(socket),
            workflows=list(loaded.workflows),
        )
        systemd.notify("READY=1")
        try:
            await _until([stop, daemon.restarting], store)
        finally:
            if daemon.restarting.is_set() and not stop.is_set():
                log.info("restarting, to take up the new files")
            else:
                log.info("stopping")
                systemd.notify("STOPPING=1")
    return not stop.is_set()


async def _until(events: list[asyncio.Event], store: Store) -> None:
    """Until one is set, or the store is found damaged, which only a new start can deal with."""
    waits = [asyncio.create_task(one.wait()) for one in events]
    try:
        while not any(one.is_set() for one in events):
            await asyncio.wait(waits, timeout=_CHECK_EVERY, return_when=asyncio.FIRST_COMPLETED)
            store.check()
    except StoreError as error:
        raise StoreError(f"{error}; start edged again, and it will set the file aside") from error
    finally:
        for one in waits:
            one.cancel()


async def make_safe(file: Path, *, everything: bool) -> dict[str, str | None]:
    """With no daemon running: end interrupted pulses, or put every output at its safe level."""
    state_dir = locate(file).state_dir
    with exclusive(state_dir / _LOCK, str(state_dir)):
        return await Outputs(state_dir).make_safe(Clock(), everything=everything)


async def _reload_on(hangup: asyncio.Event, daemon: Daemon) -> None:
    while await hangup.wait():
        hangup.clear()
        with suppress(EdgedError):  # it has been logged, and `status` shows it
            await await_to_end(asyncio.create_task(daemon.configuration.reload("SIGHUP")))
