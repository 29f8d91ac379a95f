"""Wiring a daemon's parts together, and giving them reloaded files."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import AsyncExitStack, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

import msgspec
import structlog

from edged.control import Control, site_views
from edged.core import __version__
from edged.core.errors import Refused, StoreError
from edged.core.model import Model
from edged.core.supervision import Supervisor
from edged.daemon import devices, logs
from edged.daemon.configuration import Configuration
from edged.daemon.diagnoses import Diagnoses
from edged.daemon.loading import Loaded
from edged.devices.device import Device
from edged.devices.outputs import Outputs
from edged.model.backends import open_model
from edged.notify.problems import notify_problem
from edged.notify.senders import Senders
from edged.runtime import Operator, Runtime, site_warnings
from edged.site.site import Site
from edged.site.versions import Versions
from edged.store import Store
from edged.syntax import comparable
from edged.views import status
from edged.views.site import Reloaded
from edged.watch import Watches
from edged.workflow import Workflow

if TYPE_CHECKING:
    from edged.daemon.trials import Subject
    from edged.fleet.keyring import Keyring
    from edged.search.service import Search
    from edged.transports.mqtt.server import CommandServer

log = structlog.get_logger()

_RESTART_AFTER = 0.2
"""Seconds, in which whoever asked for the change gets their answer."""


class Daemon:
    """All but the socket and the signals, which belong to the process."""

    def __init__(self, loaded: Loaded, versions: Versions, store: Store):
        self.loaded, self._store = loaded, store
        site, workflows = loaded.site, loaded.workflows
        self.restarting = asyncio.Event()
        """Set when the process should be replaced by a new one."""
        self._offered = site
        """The latest that it was asked to switch to, which a restart then takes up."""
        self._model: Model | None = None
        self.search: Search | None = None
        self.supervisor = supervisor = Supervisor(
            store.clock, site.secrets.redact, partial(notify_problem, store)
        )
        self.runtime = runtime = Runtime(site, workflows, store, None, supervisor)
        self.operator = Operator(runtime.runs, runtime.gate, store, site.secrets)
        self.control = Control(self, runtime, self.operator, store)
        self._diagnoses = Diagnoses(lambda: self.site, store, supervisor)
        self._watches = Watches(runtime, store, supervisor, self._diagnoses.opening)
        self._senders = Senders(
            site, store, supervisor, self.status, self._diagnoses.findings, lambda: self._commands
        )
        self.configuration = Configuration(self, versions, store, supervisor)
        self._closers, self._model_closer = AsyncExitStack(), AsyncExitStack()
        self._reloading = asyncio.Lock()

    @property
    def site(self) -> Site:
        return self.loaded.site

    @property
    def _workflows(self) -> Mapping[str, Workflow]:
        return self.loaded.workflows

    @cached_property
    def keyring(self) -> "Keyring":
        from edged.fleet.keyring import Keyring

        return Keyring(self.site.paths.state_dir)

    @cached_property
    def _commands(self) -> "CommandServer":
        from edged.transports.mqtt.server import CommandServer

        name, store = self.site.name, self._store
        return CommandServer(name, self.control, self.keyring, store, self.supervisor)

    async def __aenter__(self) -> Self:
        """They are stopped in the reverse order."""
        site, store, runtime = self.site, self._store, self.runtime
        async with AsyncExitStack() as stack:
            stack.push_async_callback(site.ros.close)
            stack.push_async_callback(devices.close_all, runtime.gate)
            stack.push_async_callback(self._before_restart)
            stack.push_async_callback(lambda: self._model_closer.aclose())
            opening = open_model(site.spec.model, store.clock)
            self._adopt(self.loaded, await self._model_closer.enter_async_context(opening))
            await self._open(site.devices.values())
            stack.push_async_callback(self._note_uptime)
            stack.push_async_callback(self._senders.stop)
            await self._senders.update(site)
            if lost := store.ledger.switch("lost"):
                cause = f"writes are refused until `edged acknowledge`: {lost}"
                await notify_problem(store, "the store", cause)
            if site.spec.metrics:
                from edged.notify.metrics import serving

                port = site.spec.metrics.port
                await stack.enter_async_context(serving(port, self.status, runtime.endings))
            if site.spec.search:
                from edged.search.service import Search

                self.search = Search(site, store, self.supervisor)
                stack.push_async_callback(self.search.close)
            stack.push_async_callback(self.supervisor.stop)
            if self.search:
                citing = partial(self.search.run, self.operator.approvals)
                self.supervisor.keep_running("citing notes", citing)
            if site.spec.traces:
                from edged.daemon.tracing import start_tracing

                start_tracing(site, store, self.supervisor)
            if site.spec.ros:
                from edged.transports.ros import RosNode

                node = RosNode(site.spec.ros.name, site.ros, self.control, self.supervisor)
                await stack.enter_async_context(node)
            await runtime.start()
            stack.push_async_callback(self._diagnoses.stop)
            stack.push_async_callback(self._watches.stop)
            self._watches.prepare(self._workflows)()
            await self._watches.close_orphans()
            self._closers = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        async with self._reloading:
            await self._closers.aclose()

    def status(self) -> status.Status:
        site, runs, switches = self.site, self.runtime.runs.values(), self._store.ledger.switches()
        tools = site_views.tools_of(site, switches) if switches else []
        approvals = self.operator.approvals()
        site_version, site_change = self.configuration.status()
        return status.Status(
            version=__version__,
            pid=os.getpid(),
            site=str(site.file),
            store=status.StoreStatus(**self._store.health(), lost=switches.get("lost")),
            model=msgspec.convert(self._model.status(), status.ModelStatus)
            if self._model
            else None,
            maintenance=switches.get("maintenance"),
            disabled={tool.name: tool.disabled for tool in tools if tool.disabled},
            devices=site_views.devices_of(site, self.runtime.queue.devices),
            workflows=[
                status.WorkflowSummary(name, one.description)
                for name, one in self._workflows.items()
            ],
            runs=msgspec.convert(
                Counter(run.journal.progress.moved.status for run in runs), status.OpenRuns
            ),
            queued=[
                status.QueuedRun(run=run.id, workflow=run.workflow.name, behind=ahead)
                for run in runs
                if (ahead := run.blocker())
            ],
            problems=site_views.problems_of(site, self.supervisor.problems()),
            approvals=self.search.cited(approvals) if self.search else approvals,
            questions=self.operator.questions(),
            doubts=self.operator.doubts(),
            watches=self._watches.status(),
            incidents=self._watches.open_incidents(),
            notify=self._senders.status(),
            log_dropped=logs.dropped(),
            site_version=site_version,
            site_change=site_change,
        )

    async def switch(self, load: Callable[[Site], Loaded]) -> Reloaded:
        async with self._reloading:
            return await self._switch(await asyncio.to_thread(load, self.site))

    def relabel(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self.runtime.use_version(loaded.name, on_trial=loaded.on_trial)

    def restart(self) -> None:
        self._store.clock.call_at(self._store.clock.now() + _RESTART_AFTER, self.restarting.set)

    def as_subject(self) -> "Subject":
        from edged.daemon.trials import Subject

        return Subject(
            clock=self._store.clock,
            keyring=self.keyring,
            watches=self._watches,
            site=lambda: self.site,
            status=self.status,
            reconnect=self._senders.reconnect,
            broker=self._commands,
            restart=self.restart,
        )

    async def _switch(self, loaded: Loaded) -> Reloaded:
        old, site, workflows = self.site, loaded.site, loaded.workflows
        self._offered = site
        if loaded.on_trial and (run := self.runtime.at_work()):  # it would be held halfway
            raise Refused(f"run {run} is under way", code="busy")
        self.runtime.refuse_changes_in_use(site)
        loaded.check_reloadable(self.loaded)
        changes = Reloaded(
            devices=_changed(old.devices, site.devices),
            workflows=_changed(_fingerprints(self._workflows), _fingerprints(workflows)),
            notes=list(site_warnings(site, workflows)),
        )
        gone = devices.differing(old, site)
        async with AsyncExitStack() as held:
            # So that no call opens a port for its new entry while the old one still has it.
            for _, device in sorted({one.wiring: one for one in gone}.items()):
                await held.enter_async_context(self.runtime.gate.lock_of(device))
            await self._swap(loaded)
            for device in gone:
                await device.close()
        # The new files are in force. Nothing from here on may fail the reload.
        await asyncio.wait([self.supervisor.spawn("the new files", self._finish_reload(old))])
        log.info("reloaded", devices=changes.devices, workflows=changes.workflows)
        return changes

    async def _swap(self, loaded: Loaded) -> None:
        site = loaded.site
        model, is_new = self._model, comparable(site.spec.model) != comparable(self.site.spec.model)
        async with AsyncExitStack() as fresh:
            if is_new:
                opening = open_model(site.spec.model, self._store.clock)
                model = await fresh.enter_async_context(opening)
            adopt_watches = self._watches.prepare(loaded.workflows)
            self._adopt(loaded, model)
            adopt_watches()
            if is_new:  # a decision that is under way ends on the model that it began with
                retired, self._model_closer = self._model_closer, fresh.pop_all()
                self.supervisor.spawn("the last model", retired.aclose())

    def _adopt(self, loaded: Loaded, model: Model | None) -> None:
        self.runtime.adopt(loaded.site, loaded.workflows, model)
        self._model = model
        self.relabel(loaded)

    async def _finish_reload(self, old: Site) -> None:
        await devices.make_removed_safe(old, self.site)
        await self._open(devices.differing(self.site, old))
        await self._senders.update(self.site)
        await self._watches.close_orphans()

    async def _open(self, new: Iterable[Device]) -> None:
        for warning in site_warnings(self.site, self._workflows):
            log.warning(warning)
        Outputs(self.site.paths.state_dir).record(self.site.devices)
        await devices.open_all(new, self.runtime.gate)

    async def _before_restart(self) -> None:
        if self.restarting.is_set():
            await devices.make_removed_safe(self.site, self._offered)

    async def _note_uptime(self) -> None:
        with suppress(StoreError):
            await self._store.note_uptime()


def _fingerprints(workflows: Mapping[str, Workflow]) -> dict[str, object]:
    return {name: one.fingerprint for name, one in workflows.items()}


def _changed(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
