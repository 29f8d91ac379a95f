"""The real runtime, store, gate and adapters in the test's own process, on a manual clock."""

import asyncio

from edged.core.data import plain
from edged.core.journal import RunOptions
from edged.core.supervision import Supervisor
from edged.devices.outputs import Outputs
from edged.runtime import Operator, Runtime, describe, load_workflows
from edged.site.site import Site
from edged.store import Store
from edged.store.encryption import daemon_key
from edged.testing import ManualClock
from tests.support.site import write_site


async def until(condition):
    """Wait for threads and ptys to get something done. No test depends on how long that takes."""
    async with asyncio.timeout(200):
        while not (found := condition()):
            await asyncio.sleep(0.002)
    return found


class Bench:
    def __init__(self, folder):
        self.folder = folder
        self.clock = ManualClock()
        self.model = None
        self.runtime = None

    async def start(self, workflows=None, **site):
        """With no arguments, from the files as they are."""
        if isinstance(workflows, str):
            workflows = {"main": workflows}
        if workflows is not None or site:
            write_site(self.folder, workflows, **site)
        self.site = Site.load(self.folder / "edged.yaml", self.clock)
        loaded = load_workflows(self.site)
        self.store = Store(
            self.site.paths.state_dir / "edged.db",
            clock=self.clock,
            unattended=True,
            key=daemon_key(),
        )
        Outputs(self.site.paths.state_dir).record(self.site.devices)
        self.supervisor = Supervisor(self.clock, self.site.secrets.redact)
        self.runtime = runtime = Runtime(self.site, loaded, self.store, self.model, self.supervisor)
        self.operator = Operator(runtime.runs, runtime.gate, self.store, self.site.secrets)
        await self.runtime.start()

    async def stop(self):
        if self.runtime:
            await self.supervisor.stop()
            for device in self.site.devices.values():
                await device.adapter.close()
            self.store.close()
            self.runtime = None

    async def restart(self, workflows=None, *, reboot=False, **site):
        await self.stop()
        if reboot:
            self.clock.reboot()
        await self.start(workflows, **site)

    async def submit(self, workflow="main", thread=None, **options):
        return await self.runtime.submit(workflow, RunOptions(by="tester", **options), thread)

    async def run(self, workflow="main", thread=None, **options):
        return await self.settle(await self.submit(workflow, thread, **options))

    async def call(self, tool, **args):
        return await self.settle(
            await self.runtime.submit_call(tool, RunOptions(inputs=args, by="tester"))
        )

    async def settle(self, run):
        """The run, once it has ended or is waiting."""

        def at_rest():
            journal = self.runtime.journal_of(run)
            if not journal:
                return True
            progress, now = journal.progress, self.clock.now()
            due = any(pause.until is not None and pause.until <= now for pause in progress.pauses())
            return journal.settled and progress.moved.status == "waiting" and not due

        await until(at_rest)
        return self.show(run)

    async def ended(self, run):
        await until(lambda: run not in self.runtime.runs)
        return self.show(run)

    async def approve(self, run, *, approved=True, note=""):
        await self.operator.decide(run["waiting"][0]["id"], approved=approved, by="ann", note=note)
        return await self.settle(run["id"])

    def show(self, run):
        return plain(describe.detail(self.store, self.store.runs.find(run)))


def code(run):
    """The code of the error that ended a run."""
    return run["error"] and run["error"]["code"]
