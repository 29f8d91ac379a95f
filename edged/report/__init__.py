"""One run as a page that needs nothing else: no script, no font and no network."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import jinja2

from edged.core.clock import format_duration
from edged.core.data import Json, as_text, printable
from edged.core.entries import ENDED
from edged.report.layout import Drawing, lay_out
from edged.views.events import Answered, AnyEvent
from edged.views.runs import Call, Checkpoint, Decision, GraphShape, RunDetail

TEMPLATES = Path(__file__).with_name("templates")


class Row(NamedTuple):
    """A line of the timeline."""

    kind: str
    seq: int
    time: str
    node: str
    what: Call | Decision | Answered
    times: int = 1


class RunView(NamedTuple):
    """The arguments of the template `run_body`."""

    run: RunDetail
    drawing: Drawing
    ran: set[str]
    now: set[str]
    """The nodes that an open run is at."""
    taken: set[tuple[str, str]]
    rows: list[Row]
    cited: list[Call]


def render(
    run: RunDetail, shape: GraphShape, history: Sequence[Checkpoint], events: Sequence[AnyEvent]
) -> str:
    view = run_view(run, shape, history, events)
    return environment().get_template("report.html").render(view=view)


def environment(*folders: Path) -> jinja2.Environment:
    """With the report's own templates, and those in `folders`. All text is escaped."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"json": as_text, "since": _since}
    return pages


def run_view(
    run: RunDetail, shape: GraphShape, history: Sequence[Checkpoint], events: Sequence[AnyEvent]
) -> RunView:
    """Of `events`, it shows those in which a person answered."""
    steps = [(step.ran or (shape.nodes[0].name,), step.next) for step in history]
    ran = {node for nodes, _ in steps for node in nodes}
    taken = {(one, other) for nodes, after in steps for one in nodes for other in after}
    now = set(history[-1].next if history and run.status not in ENDED else ())
    rows = [
        *_call_rows(run.calls, run.evidence),
        *(Row("decision", one.seq, one.time, one.node, one) for one in run.decisions),
        *(
            Row(one.data.kind, one.seq, one.time, "", one.data)
            for one in events
            if isinstance(one.data, Answered) and one.data.by
        ),
    ]
    rows.sort(key=lambda one: one.seq)
    cited = [one for one in run.calls if one.seq in run.evidence]
    return RunView(run, lay_out(shape), ran, now, taken, rows, cited)


def _since(time: str, start: str) -> str:
    elapsed = datetime.fromisoformat(time) - datetime.fromisoformat(start)
    return format_duration(round(elapsed.total_seconds(), 1))


def _visible(value: Json) -> Json:
    return printable(value) if type(value) is str else value


def _call_rows(calls: Sequence[Call], cited: Sequence[int]) -> list[Row]:
    """A read that is repeated with the same result is one row."""
    rows: list[Row] = []
    last = None
    for call in calls:
        this = call.node, call.tool, call.args, call.result, call.error
        if this == last and call.effect == "read" and call.seq not in cited:
            rows[-1] = rows[-1]._replace(times=rows[-1].times + 1)
        else:
            rows.append(Row("call", call.seq, call.time, call.node, call))
        last = this
    return rows
