"""A run's journal as the spans of one trace. Their ids follow from the run's, on any attempt."""

import hashlib
from collections.abc import Iterable

from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from edged.core import entries as e
from edged.core.data import as_text, shorten
from edged.store import RunRow

MAX_SPANS = 10_000

Value = str | int | float | bool | None


def attributes(values: dict[str, Value]) -> list[KeyValue]:
    return [
        KeyValue(key=key, value=_any(one)) for key, one in values.items() if one not in (None, "")
    ]


def spans_of(row: RunRow, records: Iterable[e.Record]) -> list[Span]:
    trace = _Trace(row)
    for record in records:
        trace.take(record)
    return trace.finish()


class _Trace:
    def __init__(self, row: RunRow):
        self._row, self._id = row, hashlib.sha256(f"{row.id} {row.created}".encode()).digest()[:16]
        self._spans: list[Span] = []
        self._open: dict[object, Span] = {}
        self._moment: dict[str, int] = {}
        """When each task last did something, which is when its next read or decision began."""
        self._now, self._seq, self._dropped = int(row.created * 1e9), 0, 0
        about: dict[str, Value] = {
            "edged.run.id": row.id,
            "edged.workflow": row.workflow,
            "edged.thread": row.thread,
        }
        self._root = self._begin(
            "", f"run {row.workflow}", None, about | {"edged.by": row.options.by}
        )

    def take(self, record: e.Record) -> None:
        # A board's clock may be set back, and no span may end before it begins.
        self._now, self._seq = max(self._now, int(record.wall * 1e9)), record.seq
        entry, task = record.entry, record.entry.task
        slot = (task, entry.slot) if isinstance(entry, e.SlotEntry) else None
        match entry:
            case e.Started() if task not in self._open:
                about: dict[str, Value] = {"edged.task": task}
                self._begin(task, f"node {e.node_of(task)}", self._parent(task), about)
            case e.Updated():
                self._end(task)
            case e.Failed():
                self._end(task, entry.error)
            case e.Intent():
                self._end(slot, e.Fault("interrupted", "it was made again"))
                self._begin_call(slot, entry, {"edged.authority": entry.authority})
            case e.Called():
                if slot not in self._open:
                    self._begin_call(slot, entry, {}, self._moment.get(task))
                self._end(slot, entry.error, {"edged.status": entry.status})
            case e.Decided():
                about = {
                    "edged.choice": entry.choice,
                    "edged.by": entry.by,
                    "edged.note": entry.note,
                }
                about |= {"edged.confidence": float(entry.confidence), "edged.tokens": entry.tokens}
                self._begin(slot, "decision", self._node(task), about, self._moment.get(task))
                self._end(slot)
            case e.Pause():
                self._begin(slot, f"wait {entry.kind}", self._node(task), {})
            case e.Answered() | e.Resolved():
                self._end(slot, None, {"edged.by": entry.by})
            case e.Moved(crashed=True) | e.Rebooted() if len(self._root.events) < 100:
                name = "reboot" if isinstance(entry, e.Rebooted) else "crash"
                self._root.events.add(name=name, time_unix_nano=self._now)
        if not isinstance(entry, e.Token | e.Emitted):
            self._moment[task] = self._now

    def finish(self) -> list[Span]:
        row = self._row
        about: dict[str, Value] = {"edged.status": row.status, "edged.outcome": row.outcome}
        about |= {"edged.reason": row.reason, "edged.spans_dropped": self._dropped or None}
        failed = row.status == "failed" or row.outcome == "escalated"
        self._end(
            "", e.Fault(row.outcome or row.status, row.reason or "") if failed else None, about
        )
        for key in list(self._open):
            self._end(key)
        return self._spans

    def _begin_call(
        self,
        key: object,
        call: e.Intent | e.Called,
        more: dict[str, Value],
        start: int | None = None,
    ) -> None:
        about: dict[str, Value] = {"gen_ai.tool.name": call.tool, "edged.effect": call.effect}
        about["edged.args"] = as_text(call.args)
        self._begin(key, f"call {call.tool}", self._node(call.task), about | more, start)

    def _begin(
        self,
        key: object,
        name: str,
        parent: Span | None,
        about: dict[str, Value],
        start: int | None = None,
    ) -> Span:
        span = self._open[key] = Span(
            trace_id=self._id,
            span_id=hashlib.sha256(self._id + str(self._seq).encode()).digest()[:8],
            parent_span_id=parent.span_id if parent else b"",
            name=name,
            kind=Span.SPAN_KIND_INTERNAL,
            start_time_unix_nano=start or self._now,
            attributes=attributes(about),
        )
        if len(self._spans) < MAX_SPANS:
            self._spans.append(span)
        else:
            self._dropped += 1
        return span

    def _end(self, key: object, fault: e.Fault | None = None, about: dict[str, Value] = {}) -> None:  # noqa: B006
        if span := self._open.pop(key, None):
            span.end_time_unix_nano = self._now
            span.attributes.extend(
                attributes(about | {"error.type": fault.code if fault else None})
            )
            if fault:
                span.status.code, span.status.message = (
                    Status.STATUS_CODE_ERROR,
                    shorten(fault.message, 1000),
                )

    def _node(self, task: str) -> Span:
        return self._open.get(task) or self._parent(task)

    def _parent(self, task: str) -> Span:
        outer = task.rpartition("|")[0]
        head, bar, last = outer.rpartition("|")
        return self._node(head + bar + last.partition("~")[0]) if outer else self._root


def _any(value: Value) -> AnyValue:
    if isinstance(value, bool):
        return AnyValue(bool_value=value)
    if isinstance(value, int):
        return AnyValue(int_value=value)
    if isinstance(value, float):
        return AnyValue(double_value=value)
    return AnyValue(string_value=shorten(str(value), 1000))
