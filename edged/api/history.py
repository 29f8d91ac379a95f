"""Reading a thread's checkpoints back from the journals of its runs."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec import UNSET

from edged.api.layout import Layout
from edged.api.parameters import metadata_of
from edged.api.schemas import StateFormat
from edged.api.snapshots import (
    Position,
    PregelTask,
    StateSnapshot,
    asks_a_person,
    interrupt_of,
    values_so_far,
)
from edged.api.values import Extended
from edged.core import entries as e
from edged.core.clock import timestamp
from edged.core.data import Json, Values
from edged.core.errors import EdgedError, Refused
from edged.core.progress import Progress, public
from edged.graph import START
from edged.store import RunRow
from edged.store.runs import LATEST, Runs, refuse_damaged


@dataclass(frozen=True)
class Point:
    """A checkpoint of a run or of one of its subgraphs."""

    row: RunRow
    seq: int
    wall: float
    checkpoint: e.Checkpoint

    @classmethod
    def of(cls, row: RunRow, record: e.Record) -> "Point":
        assert isinstance(record.entry, e.Checkpoint)
        return cls(row, record.seq, record.wall, record.entry)

    @classmethod
    def before_input(cls, row: RunRow) -> "Point":
        """The journal has no entry for this one."""
        return cls(row, 0, row.created, e.Checkpoint(step=-1, next=(e.Planned(START),)))

    @property
    def namespace(self) -> str:
        return self.checkpoint.task

    @property
    def position(self) -> Position:
        return Position(self.row.id, self.seq)

    def path_of(self, planned: e.Planned) -> str:
        return f"{self.namespace}{'|' * bool(self.namespace)}{planned.key(self.checkpoint.step)}"


class History:
    """A checkpoint's state is loaded only when it is asked for."""

    def __init__(self, layout: Layout, runs: Runs, thread: str | None):
        self._layout, self._runs, self._thread = layout, runs, thread

    def points(self, namespace: str = "") -> Iterator[Point]:
        """Newest first. A part of the namespace that is only a node's name means all its tasks."""
        parts = (re.escape(one) + r"(:[\d.]+)?" * (":" not in one) for one in namespace.split("|"))
        pattern = re.compile(r"\|".join(parts) if namespace else "")
        for row in self._runs.latest(thread=self._thread):
            for record in self._runs.checkpoints_before(row.no, LATEST, inner=bool(namespace)):
                if pattern.fullmatch(record.entry.task) and not self._is_hidden(
                    point := Point.of(row, record)
                ):
                    yield point
            if not namespace and _began_with_input(row):
                yield Point.before_input(row)

    def at(self, position: Position) -> Point:
        row = self._runs.find(position.run)
        if not position.seq and _began_with_input(row):
            return Point.before_input(row)
        record = next(self._runs.records(row.no, position.seq - 1), None)
        if not (record and record.seq == position.seq and isinstance(record.entry, e.Checkpoint)):
            message = f"run {row.id} has no checkpoint {position.seq}; get_state_history lists them"
            raise Refused(message, code="not_found")
        return Point.of(row, record)

    def load(self, point: Point, upto: int | None = None) -> Progress:
        options = point.row.options
        if not point.seq and options.parent:
            return self.load(self.at(Position(options.parent, options.parent_seq)))
        progress = self._runs.load(point.row.no, point.seq if upto is None else upto).progress
        refuse_damaged(progress, f"run {point.row.id}")
        return progress

    def layout_of(self, point: Point) -> Layout | None:
        nodes = [*point.checkpoint.ran, *(one.node for one in point.checkpoint.next)]
        return self._layout.inside(point.namespace, nodes)

    def snapshot(
        self, point: Point, *, is_latest: bool = False, subgraphs: bool = False
    ) -> StateSnapshot:
        """The latest leaves out the tasks that have finished, and has their writes."""
        layout, later = self.layout_of(point), self._step_after(point)
        progress = self.load(point, later[-1].seq if later and is_latest else None)
        frame, form = progress.frame(point.namespace), layout.format if layout else StateFormat()
        state = values_so_far(layout.graph, frame) if layout and is_latest else frame.state
        tasks = self._tasks(point, later, progress if is_latest else None, subgraphs)
        inner = (one for log in frame.walk() for one in log.frames.values() if one.checkpoint)
        return StateSnapshot(
            values=form.shown(with_defaults(layout, state) if not point.seq else state),
            next=tuple(one.name for one in tasks if not (is_latest and one.result is not None)),
            config=self.config_of(point),
            metadata=self.metadata_of(point, progress.moved.status),
            interrupts=tuple(one for task in tasks for one in task.interrupts),
            subgraphs={one.checkpoint.task: public(one.state) for one in inner if one.checkpoint},
            created_at=timestamp(point.wall),
            parent_config=self.parent_config_of(point),
            tasks=tasks,
        )

    def config_of(self, point: Point) -> Values:
        keys: Values = {"checkpoint_ns": point.namespace, "checkpoint_id": str(point.position)}
        if point.namespace:
            keys["checkpoint_map"] = self._parents(point) | {point.namespace: keys["checkpoint_id"]}
        return {"configurable": {"thread_id": point.row.thread, **keys}}

    def parent_config_of(self, point: Point) -> Values | None:
        parent = self._parent(point)
        return self.config_of(parent) if parent else None

    def metadata_of(self, point: Point, status: e.Status) -> Values:
        row, checkpoint = point.row, point.checkpoint
        listed = {
            "source": self._source(point),
            "step": checkpoint.step,
            "parents": self._parents(point),
        }
        own = {
            "run": row.id,
            "ran": checkpoint.ran,
            "status": status,
            "dry_run": row.options.dry_run,
        }
        return Extended(row.options.metadata | listed, own)

    def matches(self, point: Point, wanted: Mapping[str, Json]) -> bool:
        metadata = self.metadata_of(point, point.row.status) if wanted else {}
        return all(metadata.get(key) == value for key, value in wanted.items())

    def _source(self, point: Point) -> str:
        if not point.seq:
            return "input"
        if point.checkpoint.ran:
            return "loop"
        if self._previous(point, point.namespace):
            return "update"
        return "loop" if _began_with_input(point.row) else "fork"

    def _is_hidden(self, point: Point) -> bool:
        """An edit of an earlier checkpoint is stored as a copy and a change, but is one step."""
        row = point.row
        if (
            point.checkpoint.ran
            or row.options.begun_by != "edit"
            or self._previous(point, point.namespace)
        ):
            return False
        after = self._step_after(point)
        following = next(self._runs.records(row.no, after[-1].seq if after else point.seq), None)
        entry = following and following.entry
        return isinstance(entry, e.Checkpoint) and entry.task == point.namespace and not entry.ran

    def _previous(self, point: Point, namespace: str) -> Point | None:
        """The checkpoint of that namespace that was the latest, just before this one."""
        for record in self._runs.checkpoints_before(point.row.no, point.seq, inner=bool(namespace)):
            if record.entry.task == namespace:
                return Point.of(point.row, record)
            if (
                not record.entry.task
                and isinstance(record.entry, e.Checkpoint)
                and record.entry.ran
            ):
                break  # a subgraph lives within one step of the whole graph
        return None

    def _parent(self, point: Point) -> Point | None:
        row, options = point.row, point.row.options
        if (before := self._previous(point, point.namespace)) and not self._is_hidden(before):
            return before
        if point.seq and _began_with_input(row):
            return None if point.namespace else Point.before_input(row)
        try:
            if not options.parent:
                base = self._runs.base(row.no)
                return self.at(Position(*base)) if base else None
            origin = self.at(Position(options.parent, options.parent_seq))
        except Refused:  # it has been pruned
            return None
        return (
            origin
            if origin.namespace == point.namespace
            else self._previous(origin, point.namespace)
        )

    def _parents(self, point: Point) -> dict[str, str]:
        parts = point.namespace.split("|") if point.namespace else []
        outer = (self._previous(point, "|".join(parts[:depth])) for depth in range(len(parts)))
        return {one.namespace: str(one.position) for one in outer if one}

    def _step_after(self, point: Point) -> list[e.Record]:
        """The entries from a checkpoint up to the next of its graph, or of any round it."""

        def is_inside(record: e.Record) -> bool:
            entry = record.entry
            is_outer = not entry.task or f"{point.namespace}|".startswith(f"{entry.task}|")
            if isinstance(entry, e.Updated):  # the end of a task that it is inside
                return not f"{point.namespace}|".startswith((f"{entry.task}|", f"{entry.task}~"))
            return not (isinstance(entry, e.Checkpoint) and is_outer)

        return list(itertools.takewhile(is_inside, self._runs.records(point.row.no, point.seq)))

    def _tasks(
        self, point: Point, later: Sequence[e.Record], now: Progress | None, subgraphs: bool
    ) -> tuple[PregelTask, ...]:
        layout = self.layout_of(point)
        form = layout.format if layout else StateFormat()
        if not point.seq:
            given = form.shown_update(point.row.options.inputs)
            return (PregelTask(f"{START}:0", START, ("__pregel_pull", START), result=given),)
        depth = point.namespace.count("|") + 1 + bool(point.namespace)
        by_task: dict[str, list[e.Record]] = {}
        for record in later:
            by_task.setdefault(_task_at(record.entry.task, depth), []).append(record)
        waiting = [one for one in now.pauses() if asks_a_person(one)] if now else []
        tasks = []
        for planned in point.checkpoint.next:
            records = by_task.get(path := point.path_of(planned), [])
            entries = [one.entry for one in records]
            done = (
                now.task(path).done
                if now
                else next(
                    (one for one in entries if isinstance(one, e.Updated) and one.task == path),
                    None,
                )
            )
            failed = [
                one.error for one in entries if isinstance(one, e.Failed) and one.task == path
            ]
            asked = [one for one in entries if isinstance(one, e.Pause) and asks_a_person(one)][-1:]
            if now:
                asked = [one for one in waiting if _task_at(one.task, depth) == path]
            tasks.append(
                PregelTask(
                    path,
                    planned.node,
                    metadata_of(path)["langgraph_path"],
                    EdgedError(failed[-1].message, code=failed[-1].code)
                    if failed and not done
                    else None,
                    tuple(map(interrupt_of, sorted(asked, key=lambda one: one.task))),
                    self._inner_state(
                        point, planned, records, is_latest=bool(now), whole=subgraphs
                    ),
                    form.shown_update(done.update) if done else None,
                )
            )
        return tuple(tasks)

    def _inner_state(
        self,
        point: Point,
        planned: e.Planned,
        records: Sequence[e.Record],
        *,
        is_latest: bool,
        whole: bool,
    ) -> StateSnapshot | Values | None:
        path = point.path_of(planned)
        own = [
            one
            for one in records
            if isinstance(one.entry, e.Checkpoint)
            and one.entry.task.partition("~")[0] == path.partition("~")[0]
            and one.entry.task.count("|") == path.count("|")
        ]
        if whole and own:
            return self.snapshot(Point.of(point.row, own[-1]), is_latest=is_latest, subgraphs=True)
        layout = self.layout_of(point)
        if own or (layout and layout.subgraphs(planned.node)):
            return task_config(point.row.thread, own[-1].entry.task if own else path)
        return None


def task_config(thread: str | None, namespace: str) -> Values:
    return {"configurable": {"thread_id": thread, "checkpoint_ns": namespace}}


def with_defaults(layout: Layout | None, state: Values) -> Values:
    keys = layout.graph.keys.items() if layout else ()
    return {name: key.default for name, key in keys if key.default is not UNSET} | state


def _began_with_input(row: RunRow) -> bool:
    return not row.options.parent or row.options.begun_by == "input"


def _task_at(path: str, depth: int) -> str:
    """The task, so many levels down, that an entry is of or is inside."""
    *outer, last = path.split("|")[:depth]
    return "|".join([*outer, last.partition("~")[0]])
