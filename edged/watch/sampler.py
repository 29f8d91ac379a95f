"""Reading a watch's checks, triggers and mutes, and making one sample of them."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec import structs

from edged.actions import Gate
from edged.core.clock import Clock
from edged.core.data import Json, Values, shorten
from edged.core.errors import GraphError, ToolError
from edged.core.samples import Sample
from edged.workflow import BoundWatch
from edged.workflow.history import ByCheck, History, Pending
from edged.workflow.probes import PREVIOUS, Probe

MAX_CATCH_UP = 600
"""Seconds. An event that could not be read for longer than this is too old to act on."""


@dataclass
class _Trigger:
    """How far a trigger has read. Runs and pauses leave it alone, so no event is missed."""

    probe: Probe
    identity: object
    looked: float
    """When it was last read."""
    previous: Values | None = None


class Sampler:
    def __init__(self, watch: BoundWatch, gate: Gate, clock: Clock):
        self._gate, self._clock = gate, clock
        self._triggers: list[_Trigger] = []
        self._previous: dict[int, Json] = {}
        """The latest result of each check that compares."""
        self._compared: dict[int, Sample] = {}
        """How each of those was last judged."""
        self.histories: ByCheck = {}
        self._identities: dict[int, object] = {}
        self.summary = ""
        """The values that its checks looked at, when they last passed."""
        self.follow(watch)

    def follow(self, watch: BoundWatch) -> None:
        """After a reload. A trigger or a trend that is unchanged goes on from where it was."""
        old, self._triggers, self.watch = self._triggers, [], watch
        looked = max((one.looked for one in old), default=self._clock.now())
        for probe in watch.triggers:
            identity = watch.identity(probe)
            trigger = next((one for one in old if one.identity == identity), None)
            old = [one for one in old if one is not trigger]
            trigger = trigger or _Trigger(probe, identity, looked)
            trigger.probe = probe
            self._triggers.append(trigger)
        kept = [(self._identities[index], one) for index, one in self.histories.items()]
        self.histories, self._identities = {}, {}
        for index, probe in enumerate(watch.checks):
            if probe.trend:
                identity = self._identities[index] = watch.identity(probe)
                history = next((one for was, one in kept if was == identity), None)
                kept = [(was, one) for was, one in kept if one is not history]
                self.histories[index] = history or History(probe.trend)
        self.forget()

    def forget(self) -> None:
        self._previous.clear()
        self._compared.clear()

    def expect(self) -> None:
        """A sample is due. Each trend that gets no reading from it has missed one."""
        for history in self.histories.values():
            history.expect()

    async def sample(self) -> Sample | None:
        """None if a check has only taken the first of the two reads that it compares."""
        self.expect()
        # All are read, or a second trigger would report the same event in the next sample.
        seen = [await self._poll(trigger) for trigger in self._triggers]
        if fired := [one for one in seen if one.fired]:
            cause = "; ".join(dict.fromkeys(one.cause for one in fired))
            readings = tuple(reading for one in fired for reading in one.readings)
            return Sample("failing", cause, readings, fired=True)
        unread = next((one for one in seen if one.verdict == "unknown"), None)
        health = await self._health()
        return health if health and health.verdict == "failing" else unread or health

    async def afresh(self) -> Sample | None:
        """Its health now, for another watch. None if that takes more than one look.

        It changes nothing here, so a trend, or a check that compares, counts as it was last judged.
        """
        whole, histories = bool(self.watch.checks), self.histories
        for index, probe in enumerate(self.watch.checks):
            sample = self._compared.get(index) if probe.compares else await self._judge(probe)
            if sample and sample.verdict == "healthy" and index in histories:
                trend = histories[index].judge(probe.call.tool)
                sample = None if isinstance(trend, Pending) else trend
            if sample and sample.verdict != "healthy":
                return sample
            whole = whole and sample is not None
        return Sample("healthy") if whole else None

    async def of_device(self, device: str) -> Sample:
        """By those of its checks that read one device, and need no earlier read."""
        for probe in self.watch.checks:
            if probe.device == device and not probe.compares:
                sample = await self._judge(probe)
                if sample.verdict != "healthy":
                    return sample
        return Sample("healthy")

    async def muted(self) -> str | Sample | None:
        """Why it is muted, or an unknown sample if edged cannot tell whether it is."""
        if any(hours.contains(self._clock.wall()) for hours in self.watch.muted_hours):
            return "by the time of day"
        unread, names = None, self.watch.names
        for probe in self.watch.mutes:
            error, result = await self._read(probe, lambda: _elapsed(self.watch.spec.every))
            seen = error or probe.judge(names, result)
            if seen.verdict == "healthy":
                return f"because {probe.event(names, result)}"
            if seen.verdict == "unknown":
                unread = unread or Sample("unknown", f"its mute cannot be read: {seen.cause}")
        return unread

    async def _health(self) -> Sample | None:
        watch, histories, names = self.watch, self.histories, self.watch.names
        readings, summaries, whole = tuple[str, ...](), list[str](), True
        verdict = Sample("healthy")
        for index, probe in enumerate(watch.checks):
            is_first = probe.compares and index not in self._previous
            previous = self._previous.get(index)
            error, result = await self._read(probe)
            sample = error or probe.judge(names, result, previous)
            readings += sample.readings
            if probe.compares and not error:
                self._previous[index] = result
            if is_first and not error:
                whole = False
                continue
            if probe.compares:
                self._compared[index] = sample
            if probe.trend and sample.verdict == "healthy":
                now, every = self._clock.now(), watch.spec.every
                sample = probe.judge_trend(names, result, histories[index], now, every)
            if isinstance(sample, Pending):  # a later check may still fail
                verdict = sample
            elif sample.verdict != "healthy":
                return structs.replace(sample, readings=readings)
            summaries.append(probe.summary(result))
        self.summary = shorten("; ".join(filter(None, summaries)))
        return structs.replace(verdict, readings=readings) if whole else None

    async def _poll(self, trigger: _Trigger) -> Sample:
        """A sample that has fired, or a healthy one if it is quiet, or an unknown one."""
        probe, names = trigger.probe, self.watch.names
        before, previous = trigger.looked, trigger.previous

        def since_last_read() -> Values:
            trigger.looked = self._clock.now()
            return _elapsed(trigger.looked - before) | {PREVIOUS: previous or {}}

        error, result = await self._read(probe, since_last_read)
        if not error and previous is None and probe.compares:
            trigger.previous = result
            return Sample("healthy")
        seen = error or probe.judge(names, result, previous)
        if error or seen.verdict == "unknown":  # so the next read covers this one's time too
            trigger.looked = max(before, self._clock.now() - MAX_CATCH_UP)
            if not error and probe.judge(names, result, result).verdict != "unknown":
                trigger.previous = result  # it was the earlier result that could not be judged
            return Sample("unknown", seen.cause)
        trigger.previous = result
        if seen.verdict == "failing":
            return Sample("healthy")
        return Sample("failing", probe.event(names, result, previous), seen.readings, fired=True)

    async def _judge(self, probe: Probe) -> Sample:
        error, result = await self._read(probe)
        return error or probe.judge(self.watch.names, result)

    async def _read(
        self, probe: Probe, more: Callable[[], Values] = dict
    ) -> tuple[Sample | None, Json]:
        """What its error shows, or else its result. `more` gives further names for `with`."""
        call, names = probe.call, self.watch.names
        try:
            result = await self._gate.read_unrecorded(call.tool, lambda: call.args(names | more()))
        except ToolError as error:
            return probe.judge_error(error.code, error.message, at_fault=error.at_fault), None
        except GraphError as error:
            return probe.judge_error(error.code, error.message, at_fault=False), None
        return None, result


def _elapsed(seconds: float) -> Values:
    return {"elapsed": f"{seconds:.3f}s"}
