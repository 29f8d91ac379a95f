"""One workflow's watch at work: it takes samples, and does what the state machine says."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractContextManager, suppress
from typing import TypeAlias, TypeVar

import structlog
from msgspec import structs

from edged.core.clock import format_duration
from edged.core.data import new_id
from edged.core.errors import EdgedError
from edged.core.journal import RunOptions
from edged.core.samples import Sample
from edged.core.supervision import Supervisor
from edged.core.tools import Claim
from edged.runtime import Runtime
from edged.runtime.run import Run
from edged.store import Incident, Store
from edged.views.status import Phase, WatchStatus
from edged.watch import machine
from edged.watch.machine import Action, LastRun, Situation, State
from edged.watch.ring import Ring
from edged.watch.sampler import Sampler
from edged.watch.timetable import Timetable
from edged.workflow import BoundWatch, Workflow
from edged.workflow.health import CHECK_UNKNOWN
from edged.workflow.history import OffTrend, Pending

log = structlog.get_logger()

T = TypeVar("T")

BY = "watch"
SAMPLE_TIMEOUT = 120
"""Seconds. A sample that has taken longer counts as an unknown sample, and again after as long."""

_PENDING_WINDOWS = 3

Hold: TypeAlias = str | Sample | None
"""Why a fault is not to be acted on: a mute, or the unknown sample that stands in for it."""


class Watcher:
    def __init__(
        self,
        name: str,
        watch: BoundWatch,
        runtime: Runtime,
        store: Store,
        supervisor: Supervisor,
        blocked: Callable[["Watcher"], Awaitable[Hold]],
        diagnosing: Callable[[str], AbstractContextManager[None]],
    ):
        """`blocked` says whether a device or a watch that it needs is at fault."""
        self.name, self.subject = name, f"the watch of {name}"
        self._runtime, self._supervisor = runtime, supervisor
        self._blocked, self._diagnosing = blocked, diagnosing
        self._store, self._clock = store, store.clock
        self._started, self._timetable = self._clock.now(), Timetable(self._clock)
        self._latest = next(iter(self._store.incidents.latest(1, name)), None)
        self._ring, self._state, self._notified_blind = Ring(self._clock), State(), False
        self._gave_up = False
        self._pending_since = math.inf
        self._last_excused = -math.inf
        """When it was last muted or in its grace. A trend must fail on later readings alone."""
        self._disturbances = 0
        """A sample is dropped if a run or a reload came while it was being taken."""
        self.sampler = Sampler(watch, runtime.gate, self._clock)
        self._claims: dict[Claim, bool] = {}
        """It pauses while a run holds any part of one of these or, for True, exactly that one."""

    @property
    def watch(self) -> BoundWatch:
        return self.sampler.watch

    @property
    def incident(self) -> Incident | None:
        return self._latest if self._latest and self._latest.closed is None else None

    def status(self) -> WatchStatus:
        phase, detail = self._pause() or (self._state.phase, self._state.detail)
        incident, sample = self.incident, self._ring.latest
        return WatchStatus(
            workflow=self.name,
            state=phase,
            detail=detail,
            incident=incident.id if incident else None,
            sample=sample.verdict if sample else None,
            age=self._ring.age,
            gave_up=phase == "failing" and self._gave_up and self.watch.spec.again is None,
            repairs=self.watch.repairs,
            reading=self.sampler.summary if phase == "healthy" else "",
        )

    def follow(self, workflow: Workflow) -> None:
        """Use the workflow as it has just been loaded, on the gate's present devices."""
        watch, devices = workflow.watch, self._runtime.gate.devices
        assert watch is not None
        self.sampler.follow(watch)
        self._disturbances += 1
        written = workflow.claims(watch.inputs, devices)
        in_parts = {one.wiring for one in written if one.resource}
        read = {Claim(devices[name].wiring) for name in watch.devices}
        # On a device such as the host, only a repair of the very same resource disturbs it.
        shared = {one.wiring for one in devices.values() if one.adapter.has_many_resources}
        self._claims = {
            one: one.wiring in shared
            for one in written | {one for one in read if one.wiring not in in_parts}
            if one.resource or one.wiring not in shared
        }

    def share_trends(self, run: Run) -> None:
        """So the run sees the fault that the watch saw, and the watch what the run reads."""
        options, health = run.journal.options, run.workflow.health
        is_the_same = health.checks is self.watch.checks and options.inputs == self.watch.inputs
        if self.sampler.histories and is_the_same and not options.parent:
            health.histories.of(run.journal).update(self.sampler.histories)

    def clear_trends_disturbed_by(self, run: Run) -> None:
        """A run that shares them has cleared them itself, at each write."""
        shared = run.workflow.health.histories.of(run.journal).values()
        if not (others := [one for one in self.sampler.histories.values() if one not in shared]):
            return
        claims = run.workflow.claims(run.journal.options.inputs, self._runtime.gate.devices)
        touches = run.workflow.name == self.name or any(map(self._is_disturbed_by, claims))
        if touches and not self._store.runs.ended_without_write(run.id, ""):
            for history in others:
                history.clear()

    def _is_disturbed_by(self, held: Claim) -> bool:
        return any(
            one == held or not (exactly or (one.resource and held.resource))
            for one, exactly in self._claims.items()
            if one.wiring == held.wiring
        )

    def run_ended(self, run: Run) -> None:
        """Its last health check is the latest sample. What that calls for is left to the next."""
        self._disturb("failing" if self.incident else "starting", f"run {run.id} has just ended")
        if run.last_sample and run.journal.options.inputs == self.watch.inputs:
            self._step(run.last_sample, None)

    async def hold_for(self, every: float) -> Hold:
        """What holds back a watch that needs this one, and that samples at this period."""
        if self._pause():
            return f"because it needs '{self.name}', which is being repaired"
        latest, age = self._ring.latest, self._ring.age or 0
        # Health is never taken on trust. A recent failure is, so that a dead link is not
        # probed again by everything that needs it.
        if not (latest and latest.verdict == "failing" and age <= every):
            latest = await self.sampler.afresh()
        if latest and latest.verdict == "unknown":
            return Sample("unknown", f"it needs '{self.name}', which is unknown: {latest.cause}")
        if latest.verdict == "failing" if latest else self.incident:
            return f"because it needs '{self.name}', which is failing"
        return None

    async def unwell(self) -> str | None:
        """Why it is not healthy, from reads that are made now."""
        if pause := self._pause():
            return f"it is {pause[0]}: {pause[1]}"
        try:
            async with self._clock.deadline(self._clock.now() + SAMPLE_TIMEOUT):
                sample = await self.sampler.afresh()
        except TimeoutError:
            return f"a read has not returned in {format_duration(SAMPLE_TIMEOUT)}"
        return sample.cause if sample and sample.verdict != "healthy" else None

    async def run(self) -> None:
        while True:
            began = self._clock.now()
            try:
                await self._tick()
            except EdgedError as error:  # the store or the queue is full, so try again next time
                await self._mark_stuck(error.message)
            except Exception as error:
                await self._mark_stuck(self._supervisor.report(self.subject, error))
            due = max(began + self.watch.spec.every, self._clock.now() + 0.01)
            await self._clock.sleep_until(due)

    async def _tick(self) -> None:
        if self._timetable.due(self.watch.schedules) and not self._own_run():
            await self._run_on_schedule()
        if pause := self._pause():
            if not self._own_run():  # which reads the trends itself
                self.sampler.expect()
            return self._disturb(*pause)
        before = self._disturbances
        sample, hold = await self._sample()
        if sample and (sample.fired or not (self._pause() or before != self._disturbances)):
            await self._act_on(sample, hold)

    async def _run_on_schedule(self) -> None:
        if not (hold := await self._read(self._hold())):
            await self._runtime.submit(self.name, RunOptions(by="schedule"))
        elif isinstance(hold, Sample):
            self._supervisor.set_problem(self.subject, f"it missed a turn: {hold.cause}", 3600)

    async def _sample(self) -> tuple[Sample | None, Hold]:
        sample = await self._read(self.sampler.sample())
        if sample and sample.verdict != "healthy":
            hold = await self._read(self._hold())
        else:  # a trend must know of a mute even while all is well
            hold = await self._read(self._mute()) if self.sampler.histories else None
        if isinstance(hold, str) or self._in_grace():
            self._last_excused = self._clock.now()
        elif isinstance(sample, OffTrend) and self._clock.now() < self._last_excused + sample.span:
            cause = f"{sample.cause}, but failures were ignored for some of that time"
            sample = Pending("unknown", cause, sample.readings)
        return self._unless_pending_too_long(sample, hold), hold

    def _unless_pending_too_long(self, sample: Sample | None, hold: Hold) -> Sample | None:
        """A trend that gaps or mutes keep from ever having a whole window is a blind one."""
        now = self._clock.now()
        if isinstance(sample, Pending) and not hold:
            self._pending_since = since = min(self._pending_since, now)
            spans = [span for one in self.watch.checks if one.trend for span in one.trend.spans]
            if now - since > _PENDING_WINDOWS * (max(spans, default=0) + self.watch.spec.every):
                cause = (
                    f"{sample.cause}; it has had no whole window in {format_duration(now - since)}"
                )
                return Sample("unknown", cause, sample.readings)
        elif sample and sample.verdict != "unknown" and not hold:
            self._pending_since = math.inf
        return sample

    async def _read(self, reading: Coroutine[object, object, T]) -> T | Sample:
        """In a task of its own, so that a tool that hangs or cancels it gives an unknown sample."""
        task, began = asyncio.create_task(reading), self._clock.now()
        try:
            while not await self._finishes(task):
                waited = format_duration(self._clock.now() - began)
                await self._act_on(Sample("unknown", f"a read has not returned in {waited}"), None)
        finally:
            task.cancel()
        try:
            return task.result()
        except EdgedError as error:
            return Sample("unknown", error.message)
        except BaseException as error:
            return Sample("unknown", self._supervisor.report(self.subject, error))

    async def _finishes(self, task: "asyncio.Task[object]") -> bool:
        with suppress(TimeoutError):
            async with self._clock.deadline(self._clock.now() + SAMPLE_TIMEOUT):
                await asyncio.wait([task])
        return task.done()

    async def _hold(self) -> Hold:
        return await self._mute() or await self._blocked(self)

    async def _mute(self) -> Hold:
        if self._store.ledger.switch("maintenance") is not None:
            return "for maintenance"
        return self._runtime.gate.hold or await self.sampler.muted()

    def _step(self, sample: Sample, hold: Hold) -> list[Action]:
        if isinstance(hold, Sample) and sample.verdict == "failing":
            sample = Sample("unknown", f"{sample.cause}, but {hold.cause}", sample.readings)
        self._ring.add(sample)
        situation = Situation(
            now=self._clock.now(),
            incident=self._latest,
            last_run=self._last_run(),
            in_grace=self._in_grace(),
            muted=hold if isinstance(hold, str) else None,
            notified_blind=self._notified_blind,
            has_health=bool(self.watch.checks),
            repairs=self.watch.repairs,
        )
        self._gave_up = situation.repairs and situation.last_run == "gave_up"
        self._state, actions = machine.step(self.watch.spec, self._state, sample, situation)
        return actions

    async def _act_on(self, sample: Sample, hold: Hold) -> None:
        actions = self._step(sample, hold)
        if sample.fired and self._state.phase == "failing" and (incident := self.incident):
            self._latest = structs.replace(incident, events=incident.events + 1)
        for action in actions:
            match action:
                case "open" | "reopen":
                    await self._open(sample, again=action == "reopen")
                case "run":
                    await self._start_run(sample.cause or self._state.pending_trigger or "")
                case "close":
                    await self._close()
                case "notify_blind" | "notify_sighted":
                    await self._notify_blindness(
                        self._state.detail if action == "notify_blind" else None
                    )

    async def _mark_stuck(self, cause: str) -> None:
        self._state = structs.replace(self._state, phase="stuck", detail=cause)
        if not self._notified_blind:
            with suppress(EdgedError):
                await self._notify_blindness(cause)

    async def _notify_blindness(self, cause: str | None) -> None:
        if cause:
            text = "the watch is blind, and starts no repair while health is unknown"
            log.error(text, workflow=self.name, cause=cause)
            text += f": {cause}"
        else:
            log.info(text := "the watch can see again", workflow=self.name)
        await self._store.outbox.problem(
            self._clock.wall(),
            f"{self.name}: {text}",
            workflow=self.name,
            about=self.subject,
            change="began" if cause else "ended",
            cause=cause,
        )
        self._notified_blind = bool(cause)

    async def _open(self, sample: Sample, *, again: bool) -> None:
        event, cause = "incident reopened" if again else "incident opened", sample.cause
        if again and (last := self._latest):
            incident = structs.replace(last, closed=None, run=None, reopened=last.reopened + 1)
        else:
            incident = Incident(
                id=new_id(), workflow=self.name, cause="", opened=self._clock.wall()
            )
        incident = structs.replace(
            incident,
            cause=cause,
            site_version=self._runtime.site_version,
            samples=self._ring.evidence(),
            events=incident.events + sample.fired,
        )
        with self._diagnosing(incident.id):
            self._latest = await self._store.incidents.save(incident, event)
        log.warning(event, incident=incident.id, workflow=self.name, cause=cause)

    async def _start_run(self, cause: str) -> None:
        incident = self.incident
        assert incident is not None
        previous = incident.run and self._store.runs.outcome(incident.run)
        metadata = {"incident": incident.id, "cause": cause, "previous_outcome": previous}
        run = await self._runtime.submit(self.name, RunOptions(by=BY, metadata=metadata))
        self._latest = incident = structs.replace(incident, run=run, runs=incident.runs + 1)
        self._state = structs.replace(self._state, pending_trigger=None)
        self._disturb("repairing", f"run {run}")
        self._latest = await self._store.incidents.save(incident)

    async def _close(self) -> None:
        """A run that still waits for approval to repair it is cancelled."""
        assert self.incident is not None
        closed = structs.replace(self.incident, closed=self._clock.wall())
        self._latest = await self._store.incidents.save(closed, "incident closed")
        log.info("incident closed", incident=closed.id, workflow=self.name)
        run = self._runtime.runs.get(closed.run or "")
        if run and run.journal.progress.moved.waiting_for == "approval":
            run.cancel("the watch, because the fault has cleared")

    def _in_grace(self) -> bool:
        return self._clock.now() < self._started + self.watch.spec.grace

    def _disturb(self, phase: Phase, detail: str) -> None:
        self._state = machine.paused(self._state, phase, detail)
        self._disturbances += 1
        self._pending_since = math.inf
        self.sampler.forget()

    def _pause(self) -> tuple[Phase, str] | None:
        """Why it takes no samples just now, if it does not."""
        own = self._own_run()
        if own and not own.waits_for_a_person:
            if ahead := own.blocker():
                return "queued", f"run {own.id} is behind run {ahead}"
            return "repairing", f"run {own.id}"
        for claim, exactly in self._claims.items():
            if holder := self._runtime.queue.devices.holder(claim, exactly=exactly):
                return "repairing", f"run {holder}"
        return None

    def _last_run(self) -> LastRun:
        if self._own_run():
            return "open"
        if not (run := self.incident and self.incident.run):
            return "none"
        if self._store.runs.outcome(run) in ("repaired", "healthy", "done"):
            return "cured"
        return "blind" if self._store.runs.ended_without_write(run, CHECK_UNKNOWN) else "gave_up"

    def _own_run(self) -> Run | None:
        runs = self._runtime.runs.values()
        return next(
            (
                run
                for run in runs
                if run.workflow.name == self.name and not run.journal.options.dry_run
            ),
            None,
        )
