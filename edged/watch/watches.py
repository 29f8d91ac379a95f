"""All of a site's watches, and which of them wait on which."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress

from msgspec import structs

from edged.core import supervision
from edged.core.errors import StoreError
from edged.core.samples import Sample
from edged.core.supervision import Supervisor
from edged.runtime import Runtime, describe
from edged.runtime.run import Run
from edged.store import Store
from edged.views.status import Incident, WatchStatus
from edged.watch.watcher import Hold, Watcher
from edged.workflow import BoundWatch, Workflow


class Watches:
    def __init__(
        self,
        runtime: Runtime,
        store: Store,
        supervisor: Supervisor,
        diagnosing: Callable[[str], AbstractContextManager[None]],
    ):
        """Each incident is opened inside `diagnosing(its id)`."""
        self._runtime, self._store, self._supervisor = runtime, store, supervisor
        self._diagnosing = diagnosing
        self._watchers: dict[str, Watcher] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        runtime.on_start.append(self._run_started)
        runtime.on_end.append(self._run_ended)

    def prepare(self, workflows: Mapping[str, Workflow]) -> Callable[[], None]:
        """Do all that can fail. Call the result once the runtime has these workflows.

        A watch that stays keeps its samples.
        """
        kept = self._watchers
        watchers = {
            name: kept.get(name) or self._new_watcher(name, one.watch)
            for name, one in workflows.items()
            if one.watch
        }

        def adopt() -> None:
            self._watchers = watchers
            for name in kept.keys() - watchers.keys():
                self._tasks.pop(name).cancel()
            for name, watcher in watchers.items():
                watcher.follow(workflows[name])
                if name not in kept:
                    self._tasks[name] = self._supervisor.keep_running(watcher.subject, watcher.run)

        return adopt

    async def close_orphans(self) -> None:
        """Nothing else would ever close the incident of a watch that has been removed."""
        store = self._store
        with suppress(StoreError):
            for incident in store.incidents.open():
                if incident.workflow not in self._watchers:
                    closed = structs.replace(incident, closed=store.clock.wall())
                    await store.incidents.save(closed, "incident abandoned")

    async def stop(self) -> None:
        await supervision.stop(*self._tasks.values())

    def status(self) -> list[WatchStatus]:
        return [one.status() for one in self._watchers.values()]

    async def unwell(self) -> dict[str, str]:
        """Read every watch's health now. For each that is not healthy, why."""
        watchers = dict(self._watchers)
        causes = await asyncio.gather(*(one.unwell() for one in watchers.values()))
        return {name: cause for name, cause in zip(watchers, causes, strict=True) if cause}

    def open_incidents(self) -> list[Incident]:
        watchers = self._watchers.values()
        return [describe.incident(self._store, one.incident) for one in watchers if one.incident]

    def _new_watcher(self, name: str, watch: BoundWatch) -> Watcher:
        runtime, store, supervisor = self._runtime, self._store, self._supervisor
        return Watcher(name, watch, runtime, store, supervisor, self._blocked, self._diagnosing)

    def _run_started(self, run: Run) -> None:
        if watcher := self._watchers.get(run.workflow.name):
            watcher.share_trends(run)

    def _run_ended(self, run: Run) -> None:
        if run.journal.options.dry_run:
            return
        for watcher in self._watchers.values():
            watcher.clear_trends_disturbed_by(run)
        if own := self._watchers.get(run.workflow.name):
            own.run_ended(run)

    async def _blocked(self, watcher: Watcher) -> Hold:
        doubt = None
        for other in self._needed_by(watcher):
            if isinstance(hold := await other.hold_for(watcher.watch.spec.every), str):
                return hold
            doubt = doubt or hold
        return await self._blocked_by_device(watcher) or doubt

    def _needed_by(self, watcher: Watcher) -> list[Watcher]:
        """What it needs, and what those need, each once. The deepest cause comes first."""
        found = [watcher]
        for one in found:
            for name in one.watch.spec.needs:
                if (other := self._watchers.get(name)) and other not in found:
                    found.append(other)
        return found[:0:-1]

    async def _blocked_by_device(self, watcher: Watcher) -> Hold:
        """A dead bus is one incident. Its watch is asked afresh, as it may not have looked yet."""
        own, doubt = watcher.watch.devices, None
        for needed in {name for device in own for name in self._needs(device)} - own:
            for other in list(self._watchers.values()):
                reads = other.watch.devices
                if needed not in reads or own & reads:
                    continue
                known = other.incident and reads == {needed}
                sample = Sample("failing") if known else await other.sampler.of_device(needed)
                if sample.verdict == "failing":
                    return f"because it needs {needed}, which '{other.name}' finds at fault"
                if sample.verdict == "unknown":
                    doubt = Sample("unknown", f"it needs {needed}, which cannot be read")
        return doubt

    def _needs(self, device: str) -> Iterator[str]:
        for needed in self._runtime.gate.devices[device].needs:
            yield str(needed)
            yield from self._needs(needed)
