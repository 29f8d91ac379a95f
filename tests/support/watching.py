"""The daemon's own parts over simulated devices, on a virtual clock."""

import asyncio
import functools
from contextlib import asynccontextmanager

from edged.core.data import plain
from edged.core.journal import RunOptions
from edged.core.virtual import VirtualClock, VirtualLoop
from edged.daemon.daemon import Daemon
from edged.daemon.loading import Loaded
from edged.runtime import describe, load_workflows
from edged.site.site import Site
from edged.site.versions import Versions
from edged.store import Store
from tests.support.site import write_site

DEVICES = """\
  lamp: {adapter: gpio, line: LAMP, needs: mains, simulated: {state: {lit: true}, active: lit and powered}}
  mains: {adapter: gpio, line: MAINS, edges: true, simulated: {state: {powered: true}, active: powered}}
  relay:
    adapter: gpio
    line: RELAY
    direction: output
    safe: active
    simulated: {state: {curable: true}, rules: {on: ^active, when: curable, set: {lit: true}}}
  host: {adapter: host, simulated: {state: {log: ''}, log: '{{ log }}'}}
  bus: {adapter: can, interface: can0, simulated: {state: {frames: ['100#']}, frames: '{{ frames }}'}}
  ros:
    adapter: ros2
    simulated:
      state: {age: 0, level: 0}
      topics:
        /scan: {age: '{{ age }}'}
        /diagnostics: {message: {status: [{name: lidar, level: '{{ level }}', message: dirty}]}}
"""
ROLES = "devices: {lamp: gpio, mains: gpio, relay: gpio, host: host, bus: can, ros: ros2}\n"


def relight(watch):
    return f"{ROLES}health: {{call: lamp.read, ok: result.active}}\nwatch: {watch}\ntry: {{call: relay.pulse, with: {{duration: 1s}}, verify: 2s}}\n"


def report(watch, health=""):
    return f"{ROLES}{health}\nwatch: {watch}\nstart: tell\nnodes: {{tell: {{end: escalated}}}}\n"


def virtual(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        with asyncio.Runner(loop_factory=VirtualLoop) as runner:
            runner.run(test(*args, **kwargs))

    return run


class Watched:
    def __init__(self, daemon, store):
        self.daemon, self.store, self.world = daemon, store, daemon.site.world

    def status(self):
        return plain(self.daemon.status())

    async def after(self, seconds, **state):
        """Change the world, let time pass, and give each incident's runs and whether it is open."""
        self.world.change(state)
        await asyncio.sleep(seconds)
        return [(one.runs, one.closed is None) for one in self.store.incidents.latest(100)]

    def watch(self, name="main"):
        return next(one for one in self.status()["watches"] if one["workflow"] == name)

    def felt(self):
        """What has reached the simulated devices, other than reads."""
        return [f"{one.device}: {one.text}" for one in self.world.heard if one.device == "relay"]

    async def run(self, workflow="main", **options):
        runtime = self.daemon.runtime
        run = await runtime.submit(workflow, RunOptions(by="tester", **options))
        while (journal := runtime.journal_of(run)) and journal.progress.moved.waiting_for in (
            None,
            "timer",
        ):
            await journal.written.wait()
        return plain(describe.detail(self.store, self.store.runs.find(run)))

    async def told(self):
        """The notifications since the last call. The first only begins to gather them."""
        await self.store.outbox.set_recipients(["ops"])
        notices = []
        while notice := self.store.outbox.next("ops"):
            notices.append(notice)
            await self.store.outbox.delivered("ops", notice["seq"])
        return notices


@asynccontextmanager
async def watching(folder, workflows, store=None, devices=DEVICES, **site):
    store = store or Store(clock=VirtualClock())
    loaded = Site.load(
        write_site(
            folder,
            {"main": workflows} if isinstance(workflows, str) else workflows,
            devices=devices,
            **site,
        ),
        store.clock,
    )
    loaded.paths.state_dir.mkdir(exist_ok=True)
    async with Daemon(
        Loaded(loaded, load_workflows(loaded), {}),
        Versions(loaded.paths.state_dir, loaded.file),
        store,
    ) as daemon:
        yield Watched(daemon, store)
