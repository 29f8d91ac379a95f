"""The reads of one health check in a run, and the wait for its trends."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from edged.actions import Gate, Request
from edged.core.data import Json, Values
from edged.core.errors import ToolError
from edged.core.journal import Scope
from edged.core.samples import Sample
from edged.workflow.history import ByCheck, History, OffTrend, Pending
from edged.workflow.probes import Probe

_FEWEST_READS = 2
"""In a window, even if the watch samples more slowly than that."""


@dataclass(frozen=True)
class Checking:
    checks: Sequence[Probe]
    scope: Scope
    gate: Gate
    names: Values
    interval: Callable[[], float]
    histories: ByCheck

    async def recorded(self) -> tuple[Sample, list[int]]:
        """Make every check. Also gives the reads' numbers in the journal."""
        calls, verdict = list[int](), Sample("healthy")
        self._expect()
        for index, probe in enumerate(self.checks):
            sample = await self._read(index, probe, calls)
            if isinstance(sample, Pending):  # a later check may still fail
                verdict = sample
            elif sample.verdict != "healthy":
                return sample, calls
        return verdict, calls

    async def follow_trends(self, sample: Sample, recover_by: float | None) -> bool:
        """Read until the checks are worth making again. False if `sample` is the last word.

        These reads are not recorded, so a long window fills neither the journal nor the budget.
        """
        journal = self.scope.journal
        until = self._undecided_until(sample, recover_by)
        if until <= journal.clock.now() or journal.options.dry_run:
            return False
        spans = (span for one in self.checks if one.trend for span in one.trend.spans)
        period = min(self.interval(), min(spans) / _FEWEST_READS)
        await journal.clock.sleep(period)
        while journal.clock.now() < until:
            until = min(until, self._undecided_until(await self._unrecorded(), recover_by))
            await journal.clock.sleep(period)
        return True

    def _undecided_until(self, sample: Sample, recover_by: float | None) -> float:
        if isinstance(sample, Pending):
            return max(one.full_at for one in self.histories.values())
        if isinstance(sample, OffTrend) and recover_by is not None:
            return recover_by + sample.span * sample.lingers
        return 0

    async def _read(self, index: int, probe: Probe, calls: list[int]) -> Sample:
        results: list[Json] = []
        for _ in range(1 + probe.compares):
            if results:
                await self.scope.journal.clock.sleep(self.interval())
            request = Request(probe.call.tool, probe.call.args(self.names))
            seq, read = await self.gate.read_live(self.scope, request)
            calls.append(seq)
            if error := read.error:
                return probe.judge_error(error.code, error.message, at_fault=bool(read.at_fault))
            results.append(read.result)
        sample = probe.judge(self.names, results[-1], results[0])
        return self._judge_trend(index, probe, results[-1], sample)

    async def _unrecorded(self) -> Sample:
        """Of the checks with a trend, each of which this run has already been allowed to read."""
        verdict = Sample("healthy")
        self._expect()
        for index, probe in enumerate(self.checks):
            if not probe.trend:
                continue
            try:
                result = await self.gate.read_unrecorded(
                    probe.call.tool, partial(probe.call.args, self.names)
                )
            except ToolError as error:
                return probe.judge_error(error.code, error.message, at_fault=error.at_fault)
            sample = Sample("healthy") if probe.compares else probe.judge(self.names, result)
            sample = self._judge_trend(index, probe, result, sample)
            if isinstance(sample, Pending):
                verdict = sample
            elif sample.verdict != "healthy":
                return sample
        return verdict

    def _judge_trend(self, index: int, probe: Probe, result: Json, tested: Sample) -> Sample:
        if not probe.trend or tested.verdict != "healthy":
            return tested
        history = self.histories.setdefault(index, History(probe.trend))
        now = self.scope.journal.clock.now()
        return probe.judge_trend(self.names, result, history, now, self.interval())

    def _expect(self) -> None:
        for history in self.histories.values():
            history.expect()
