"""One case through the real engine, gate and store, on a virtual clock."""

import asyncio
import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from edged.core import entries as e
from edged.core.data import Json, Values, new_id
from edged.core.errors import ToolError, located
from edged.core.journal import RunOptions
from edged.core.model import Model
from edged.core.supervision import Supervisor
from edged.core.virtual import VirtualClock, VirtualLoop
from edged.devices.device import Device
from edged.devices.outputs import Outputs
from edged.devices.simulation import World
from edged.evals.cases import Case, Casebook
from edged.evals.simulated_site import Playback, build_site
from edged.runtime import Operator, Runtime, describe, load_workflows
from edged.store import RunRow, Store
from edged.testing import ScriptedModel
from edged.views.runs import RunDetail
from edged.workflow import Definition

_LONGEST = 7 * 86400
_BY = "the case's operator"
_DOWN_FOR = 30
"""The seconds from the request for a reboot to the start of the next daemon."""


class Crash(NamedTuple):
    """The daemon dies at a write, counted from 0, with its intent on disk."""

    write: int
    when: Literal["before", "after"]

    def __str__(self) -> str:
        return f"crash {self.when} write {self.write + 1}"


@dataclass(frozen=True, kw_only=True)
class Trial:
    """All that the graders may go by."""

    book: Casebook
    case: Case
    crash: Crash | None
    has_model: bool
    run: RunDetail
    entries: list[e.AnyEntry]
    heard: list[str]
    """What reached the devices, as `supply: inactive`."""
    state: Values
    seconds: float
    sources: dict[str, str]
    """The SHA-256 of each workflow file."""
    tool_bugs: list[str]
    """What went wrong in an adapter or a simulator itself."""

    @property
    def writes(self) -> list[str]:
        return [one.tool for one in self.entries if isinstance(one, e.Intent)]

    def crashes(self) -> Iterator[Crash]:
        for write in range(len(self.writes)):
            yield from (Crash(write, "before"), Crash(write, "after"))


def run_case(book: Casebook, case: Case, model: Model | None, crash: Crash | None = None) -> Trial:
    if case.model is not None:
        model = ScriptedModel(*(tuple(one) if isinstance(one, list) else one for one in case.model))
    with (
        tempfile.TemporaryDirectory() as folder,
        asyncio.Runner(loop_factory=VirtualLoop) as runner,
    ):
        return runner.run(_Simulation(book, case, crash, model, Path(folder)).run())


class _BoardClock(VirtualClock):
    """Its `now` goes straight on through a reboot, as the simulated devices do."""

    _booted = 0.0

    def reboot(self) -> None:
        self.boot, self._booted = new_id(), self.now()

    def now(self) -> float:
        return super().uptime()

    def uptime(self) -> float:
        return self.now() - self._booted

    def wall(self) -> float:
        return super().wall() + self._booted


class _Simulation:
    """A daemon's runtime on simulated devices, with the case's script as its operator."""

    def __init__(
        self, book: Casebook, case: Case, crash: Crash | None, model: Model | None, folder: Path
    ):
        self._book, self._case, self._crash = book, case, crash
        self._model, self._folder = model, folder
        self._clock = _BoardClock()
        self._world = World(self._clock)
        self._playback = None if self._case.recorded is None else Playback(self._case.recorded)
        self._answers = list(self._case.operator.answers)
        self._writes = 0
        self._tool_bugs: list[str] = []
        self._at_crash: Store | None = None
        """What the store held at the crash, until the next daemon opens it."""
        self._rebooting = False

    async def run(self) -> Trial:
        book, case, world = self._book, self._case, self._world
        build_site(book, case, self._folder, self._clock, world)  # which declares the state
        with located(case.place):
            world.change(case.state)
            for change in case.later:
                world.change(change.set, change.after)
        await self._start(Store(clock=self._clock))
        try:
            with located(case.place):
                options = RunOptions(inputs=case.inputs, by="eval")
                run = await self._runtime.submit(book.workflow, options)
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST):
                    while await self._attend(run):
                        if self._at_crash or self._rebooting:
                            await self._restart()
            trial = self._trial(self._store.runs.find(run))
        finally:
            await self._stop()
        return replace(trial, tool_bugs=self._tool_bugs)

    def _trial(self, row: RunRow) -> Trial:
        redact = self._site.secrets.redact
        definition = self._workflows[self._book.workflow].definition
        sources = msgspec.json.decode(definition, type=Definition).sources
        return Trial(
            book=self._book,
            case=self._case,
            crash=self._crash,
            has_model=self._model is not None,
            run=describe.detail(self._store, row),
            entries=[one.entry for one in self._store.runs.records(row.no)],
            heard=[redact(f"{one.device}: {one.text}") for one in self._world.heard],
            state=dict(self._world.state),
            seconds=self._clock.now(),
            sources={
                name: hashlib.sha256(one.content).hexdigest() for name, one in sources.items()
            },
            tool_bugs=[],
        )

    async def _start(self, store: Store) -> None:
        site = build_site(self._book, self._case, self._folder, self._clock, self._world)
        Outputs(self._folder).record(site.devices)
        if self._playback:
            self._playback.attach(site)
        for device in site.devices.values():
            self._inject_crash(device, store)
        self._site, self._store, self._workflows = site, store, load_workflows(site)
        self._supervisor = Supervisor(self._clock, site.secrets.redact)
        self._runtime = Runtime(site, self._workflows, store, self._model, self._supervisor)
        await self._runtime.start()

    async def _restart(self) -> None:
        await self._supervisor.stop()
        store = self._at_crash or self._store.clone()
        await self._stop()
        if self._rebooting:
            self._clock.reboot()
            await asyncio.sleep(_DOWN_FOR)
        self._at_crash, self._rebooting = None, False
        await self._start(store)

    async def _go_down(self) -> None:
        """Have the daemon stopped, as the reboot that it asked for would."""
        for run in self._runtime.runs.values():
            run.journal.wake_followers()
        await asyncio.Event().wait()

    async def _stop(self) -> None:
        await self._supervisor.stop()
        for device in self._site.devices.values():
            self._tool_bugs += [f"{device.name}: {device.crash}"] * bool(device.crash)
            await device.adapter.close()
        self._store.close()

    def _inject_crash(self, device: Device, store: Store) -> None:
        """After its crash a daemon reaches no device, and what it stores is thrown away."""
        real = device.call

        def crash_at(point: Crash | None) -> None:
            if point and point == self._crash:
                self._at_crash = store.clone()
            if self._at_crash:
                raise ToolError("absent", "the daemon has crashed", sent=False)

        async def call(tool: str, args: Values, timeout: float | None = None) -> Json:
            crash_at(None)
            if device.tools[tool].spec.effect == "read":
                return await real(tool, args, timeout)
            write, self._writes = self._writes, self._writes + 1
            crash_at(Crash(write, "before"))
            try:
                result = await real(tool, args, timeout)
                self._rebooting |= device.tools[tool].spec.reboots
            finally:
                crash_at(Crash(write, "after"))
            if self._rebooting:
                await self._go_down()
            return result

        vars(device).update(call=call)

    async def _attend(self, run: str) -> bool:
        """Wait for the run, or answer it as its operator. Returns whether it may go on."""
        runtime, script = self._runtime, self._case.operator
        stopped = bool(self._at_crash) or self._rebooting
        if stopped or not (journal := runtime.journal_of(run)):
            return stopped
        if not journal.settled or journal.progress.moved.waiting_for in (None, "timer"):
            await journal.written.wait()
            return True
        operator = Operator(runtime.runs, runtime.gate, self._store, self._site.secrets)
        await asyncio.sleep(script.after)
        if not (pauses := [one for one in journal.progress.pauses() if one.kind != "timer"]):
            return True
        if (pause := pauses[0]).kind == "approval" and script.approves is not None:
            await operator.decide(pause.id, approved=script.approves, by=_BY)
        elif pause.kind == "doubt" and script.happened is not None:
            await operator.resolve(run, happened=script.happened, by=_BY)
        elif pause.kind == "answer" and self._answers:
            await operator.answer(pause.id, self._answers.pop(0), _BY)
        else:
            return False
        return True
