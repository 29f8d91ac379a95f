"""Starting and stopping, in the order that keeps outputs safe."""

import asyncio
import os
import signal
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import structlog

from edged.control.server import listening
from edged.core import __version__
from edged.core.clock import Clock
from edged.core.errors import StoreError, ToolError
from edged.daemon import systemd
from edged.devices.device import Device
from edged.devices.outputs import Outputs
from edged.model.local import LocalModel
from edged.runtime import Runtime, concerns, load_workflows
from edged.site.paths import locate
from edged.site.site import Site
from edged.store import Store, exclusive

log = structlog.get_logger()

_LOCK = "daemon.lock"


async def serve(file: Path, clock: Clock) -> None:
    """Run until SIGTERM or SIGINT."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop.set)
    loop.add_signal_handler(
        signal.SIGHUP, log.warning, "SIGHUP is ignored; restart to load changed files"
    )
    state_dir = locate(file).state_dir
    async with AsyncExitStack() as stack:
        stack.enter_context(exclusive(state_dir / _LOCK, str(state_dir)))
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
        for concern in concerns(site, workflows):
            log.warning(concern)
        Outputs(state_dir).record(site.devices)
        for device in site.devices.values():
            stack.push_async_callback(device.adapter.close)
        await asyncio.gather(*map(_open, site.devices.values()))
        model = None
        if site.spec.model:
            model = await stack.enter_async_context(LocalModel(site.spec.model, clock))

        damage: list[StoreError] = []
        runtime = Runtime(site, workflows, store, model)
        runtime.on_damage = lambda error: (damage.append(error), stop.set())  # type: ignore[func-returns-value]
        stack.push_async_callback(_note_uptime, store)
        stack.push_async_callback(runtime.stop)
        await runtime.start()
        spec = site.spec
        await stack.enter_async_context(
            listening(runtime, site.paths.socket, spec.socket_mode, spec.socket_group)
        )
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


async def _open(device: Device) -> None:
    try:
        await device.open()
    except ToolError as error:
        log.warning(
            "a device cannot be opened; each call will try again",
            device=device.name,
            cause=error.message,
        )


async def _note_uptime(store: Store) -> None:
    with suppress(StoreError):
        await store.note_uptime()
