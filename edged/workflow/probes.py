"""A read and a test of its result. Health checks, triggers and mutes are all probes."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from msgspec import structs

from edged.core.data import Json, Values, as_text, shorten
from edged.core.errors import GraphError, Invalid, ToolError
from edged.core.samples import Sample
from edged.syntax import Expression, Text
from edged.workflow.calls import BoundCall
from edged.workflow.history import History
from edged.workflow.names import HasReferences
from edged.workflow.trends import Trend
from edged.workflow.wording import shown, values_used

PREVIOUS = "previous"

_UNREADABLE = ("bad_reply", "rejected")
_LONGEST_READING = 500
_LARGEST = 1e100
"""So that no sum overflows."""
_DIFFERS_FROM_STATE = re.compile(r"!=\s*state\b|\bstate\.\w+\s*!=")


@dataclass(frozen=True)
class Probe:
    call: BoundCall
    test: Expression | None
    unreadable_fails: bool = False
    says: Text | None = None
    trend: Trend | None = None

    @property
    def device(self) -> str:
        return self.call.tool.partition(".")[0]

    @property
    def compares(self) -> bool:
        """Whether its test needs the result of an earlier read."""
        return any(one.name == PREVIOUS for part in self._judges for one in part.references)

    @property
    def parts(self) -> list[HasReferences]:
        """All of its expressions and templates."""
        return [*self._judges, *self.call.arguments.values()]

    @property
    def _judges(self) -> list[HasReferences]:
        return [one for one in (self.test, self.says, self.trend and self.trend.value) if one]

    def reading(self, result: Json) -> str:
        return f"{self.call.tool} read {shorten(as_text(result), _LONGEST_READING)}"

    def judge(self, names: Values, result: Json, previous: Json = None) -> Sample:
        """Judge a result as a health check does: it is healthy if the test is true."""
        reading, names = self.reading(result), names | {"result": result, PREVIOUS: previous}
        try:
            if not self.test or self.test(names):
                return Sample("healthy", "", (reading,))
        except (GraphError, ToolError) as error:
            return Sample("unknown", f"{error.message}; {reading}", (reading,))
        cause = f"{self._used(names) or reading}, which fails `{self.test.source}`"
        return Sample("failing", self._said(names, cause), (reading,))

    def judge_trend(
        self, names: Values, result: Json, history: History, now: float, every: float
    ) -> Sample:
        """Add the result's value to its history, and judge that."""
        assert self.trend is not None
        assert self.trend.value is not None
        reading, names = self.reading(result), names | {"result": result}
        try:
            value = self.trend.value(names)
        except (GraphError, ToolError) as error:
            return Sample("unknown", f"{error.message}; {reading}", (reading,))
        if type(value) not in (int, float) or not abs(value) < _LARGEST:
            cause = f"{self.trend.label} is {shown(value)}, and a trend needs a number"
            return Sample("unknown", f"{self.call.tool}: {cause}", (reading,))
        history.add(now, value, every)
        sample = structs.replace(history.judge(self.call.tool), readings=(reading,))
        if sample.verdict == "failing" and not self.test:
            return structs.replace(sample, cause=self._said(names, sample.cause))
        return sample

    def summary(self, result: Json) -> str:
        """The values that it looks at, for a check that passes."""
        parts = filter(None, (self.test, self.trend.value if self.trend else None))
        return values_used((one for part in parts for one in part.references), {"result": result})

    def event(self, names: Values, result: Json, previous: Json = None) -> str:
        """What to say of a trigger or a mute that holds. A log's lines are worth giving in full."""
        names = names | {"result": result, PREVIOUS: previous}
        return self._said(names, self._used(names) if self.compares else self.reading(result))

    def _used(self, names: Values) -> str:
        used = values_used(self.test.references if self.test else (), names)
        return used and f"{self.call.tool}: {used}"

    def _said(self, names: Values, otherwise: str) -> str:
        """A mistake in `says` must not hide the fault that it was to describe."""
        try:
            said = self.says(names).strip() if self.says else ""
        except GraphError as error:
            return f"{otherwise} ({error.message})"
        return shorten(said, _LONGEST_READING) or otherwise

    def judge_error(self, code: str, message: str, *, at_fault: bool) -> Sample:
        fails = at_fault or (self.unreadable_fails and code in _UNREADABLE)
        return Sample("failing" if fails else "unknown", f"{self.call.tool}: {code}: {message}")

    def refuse_run_state(self, constants: Collection[str]) -> None:
        """Raise if it uses a run's state. A watch runs between runs, and so has none.

        `constants` are the state keys that no node sets. They serve as thresholds, but a test that
        a reading differs from one can only have been meant to compare two samples.
        """
        if self.test and _DIFFERS_FROM_STATE.search(self.test.source):
            constants = ()
        for part in self.parts:
            for name, keys, place in part.references:
                if name == "state" and keys and keys[0] in constants:
                    continue
                if name in ("state", "results", "error"):
                    raise Invalid(
                        f"a watch checks between runs, and so has no '{name}'; to compare with an "
                        f"earlier sample, write 'result.KEY != {PREVIOUS}.KEY' in 'health', and "
                        "put a fixed value under 'inputs'",
                        place=place,
                    )
