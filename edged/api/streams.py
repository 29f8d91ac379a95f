"""A run's journal as the chunks of LangGraph's stream modes."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import msgspec

from edged.api.history import History, Point, task_config, with_defaults
from edged.api.layout import Layout
from edged.api.messages import AIMessageChunk, Message, is_langchain_class, is_langchain_message
from edged.api.parameters import metadata_of
from edged.api.schemas import StateFormat
from edged.api.session import Session
from edged.api.snapshots import Interrupt, asks_a_person, interrupt_of, questions, values_so_far
from edged.api.values import Extended, from_stored
from edged.core import entries as e
from edged.core.clock import timestamp
from edged.core.data import Json, Values
from edged.core.errors import EdgedError, Invalid, suggest
from edged.core.progress import public
from edged.graph.state import WRITES
from edged.runtime.events import Events
from edged.store import RunRow

MODES = ("values", "updates", "tasks", "checkpoints", "debug", "custom", "messages", "events")

Found: TypeAlias = Iterator[tuple[str, str, Any]]
"""Chunks, each after its namespace and its mode."""


def modes_of(given: str | Sequence[str]) -> list[str]:
    modes = [given] if isinstance(given, str) else list(given)
    for mode in set(modes) - set(MODES):
        raise Invalid(f"no stream mode '{mode}'{suggest(mode, MODES)}")
    return modes


class Chunks:
    """Give it a run's entries in order, from the one after `after`.

    `root` is the namespace of the graph that is being streamed.
    """

    def __init__(
        self,
        session: Session,
        row: RunRow,
        after: int,
        modes: str | Sequence[str],
        *,
        subgraphs: bool,
        root: str = "",
    ):
        self._session, self._row, self._root, self._subgraphs = session, row, root, subgraphs
        self._modes, self._is_labelled = modes_of(modes), not isinstance(modes, str)
        runs = session.store.runs
        self._progress = runs.load(row.no, after).progress
        self._history = History(session.layouts[""], runs, row.thread)
        self._events = Events(session.store, row, after, None) if "events" in modes else None
        self._seen: set[object] = set()
        """The ids of the messages that were sent, or that a node was given."""

    def at_start(self) -> Iterator[Json]:
        return self._wrapped(self._at_start())

    def of(self, record: e.Record) -> Iterator[Json]:
        return self._wrapped(self._of(record))

    def at_pause(self) -> Iterator[Json]:
        return self._wrapped(self._at_pause())

    def _at_start(self) -> Found:
        root = self._progress.root
        if not root.checkpoint:
            state = with_defaults(self._layout(""), root.state)
            yield from self._checkpoint(Point.before_input(self._row), state)
            return
        yield "", "values", self._format("").shown(root.state)
        if self._wants("checkpoints", "debug"):
            yield from self._checkpoint(next(self._history.points()), root.state)
        for done in root.finished():
            for _, mode, chunk in self._updates("", done):
                yield "", mode, chunk | {"__metadata__": {"cached": True}}

    def _of(self, record: e.Record) -> Found:
        entry, progress = record.entry, self._progress
        namespace = entry.task if isinstance(entry, e.Checkpoint) else entry.task.rpartition("|")[0]
        has_failed = isinstance(entry, e.Updated) and bool(progress.task(entry.task).failed)
        progress.apply(entry, record.seq, record.uptime)
        if self._events and (event := self._events.of(record)):
            yield namespace, "events", self._session.labelled(event)
        if not self._is_shown(namespace):
            return
        match entry:
            case e.Checkpoint():
                state = progress.frame(namespace).state
                if self._wants("values") and public(entry.folds):
                    yield namespace, "values", self._format(namespace).shown(state)
                yield from self._checkpoint(Point.of(self._row, record), state)
            case e.Started():
                yield from self._started(namespace, record)
                yield from self._resumed_inside(entry.task)
            case e.Updated():
                yield from self._messages(namespace, entry)
                yield from self._updates(namespace, entry, is_handlers=has_failed)
                result = self._format(namespace).shown_update(entry.update)
                yield from self._ended(
                    record, result=result, event="update", update=public(entry.update)
                )
            case e.Failed() if entry.retry_at is None:
                error = EdgedError(entry.error.message, code=entry.error.code)
                yield from self._ended(record, error=error, event="error")
            case e.Emitted():
                yield namespace, "custom", from_stored(entry.data)
            case e.Token() if self._wants("messages"):
                message = (
                    from_stored(entry.message) if entry.message else AIMessageChunk(entry.text)
                )
                if _is_chunk(message) or message.id not in self._seen:
                    self._seen.add(message.id)
                    yield (
                        namespace,
                        "messages",
                        (message, self._metadata(entry.task, entry.metadata)),
                    )

    def _at_pause(self) -> Found:
        """Each task that waits gives a chunk, and so does each task round it."""
        progress, waiting = self._progress, dict[str, list[e.Pause]]()
        for pause in questions(progress):
            parts = pause.task.split("|")
            for depth in range(len(parts), 0, -1):
                waiting.setdefault("|".join(parts[:depth]), []).append(pause)
        for task, pauses in sorted(waiting.items(), key=lambda one: -one[0].count("|")):
            namespace, asked = task.rpartition("|")[0], tuple(map(interrupt_of, pauses))
            yield namespace, "updates", {"__interrupt__": asked}
            state = self._format(namespace).restored(progress.frame(namespace).state)
            yield namespace, "values", state | {"__interrupt__": asked}
            ended = e.Record(
                progress.seq,
                0,
                self._session.store.clock.wall(),
                e.Started(task=task),
            )
            yield from self._ended(ended, interrupts=list(map(_as_dict, asked)))
        if not waiting:
            yield "", "updates", {"__interrupt__": ()}
        if any(one.update for one in progress.root.finished()):
            state = values_so_far(self._session.layouts[""].graph, progress.root)
            yield "", "values", self._format("").shown(state)

    def _updates(self, namespace: str, done: e.Updated, *, is_handlers: bool = False) -> Found:
        if not self._wants("updates"):
            return
        form, name, update = self._format(namespace), e.node_of(done.task), public(done.update)
        shown = form.shown_update(update) if update else None
        if any(isinstance(one, dict) and WRITES in one for one in update.values()):
            shown = [
                form.shown_update({key: write})
                for key, one in update.items()
                for write in (one[WRITES] if isinstance(one, dict) and WRITES in one else [one])
            ]
        layout = self._layout(namespace)
        if is_handlers and layout and layout.nodes[name].error_handler:
            name = f"__error_handler__{name}"
        yield namespace, "updates", {name: shown}

    def _started(self, namespace: str, record: e.Record) -> Found:
        if not self._wants("tasks", "debug", "messages"):
            return
        task, frame = record.entry.task, self._progress.frame(namespace)
        name, (_, dot, index) = e.node_of(task), task.rpartition(":")[2].partition(".")
        if not (frame.checkpoint and (layout := self._layout(namespace))):
            return
        planned = frame.checkpoint.next
        arg = (
            planned[int(index) - int(planned[-1].index or 0) - 1].arg if dot else e.Planned("").arg
        )
        self._seen.update(one.id for one in _messages_in(layout.format.restored(frame.state)))
        if self._wants("tasks", "debug"):
            given = layout.nodes[name].input_of(frame.state, arg)
            chunk = {
                "id": task,
                "name": name,
                "input": given,
                "triggers": metadata_of(task)["langgraph_triggers"],
            }
            yield from self._twice(
                namespace, "tasks", "task", Extended(chunk, {"event": "task"}), record.wall, task
            )

    def _resumed_inside(self, task: str) -> Found:
        """A subgraph that goes on shows where it stood, as the graph itself does."""
        for frame in self._progress.task(task).frames.values():
            if (last := frame.checkpoint) and last.next and self._is_shown(last.task):
                yield last.task, "values", self._format(last.task).shown(frame.state)
                now = self._session.store.clock.wall()
                yield from self._checkpoint(Point(self._row, frame.seq, now, last), frame.state)

    def _asked_in(self, task: str) -> tuple[Values, ...]:
        """The latest question of the task, and of each task inside it."""
        latest = {
            one.task: one
            for log in self._progress.task(task).walk()
            for one in itertools.chain(*log.slots.values())
            if isinstance(one, e.Pause) and asks_a_person(one)
        }
        return tuple(_as_dict(interrupt_of(one)) for one in latest.values())

    def _ended(self, record: e.Record, **given: Any) -> Found:
        task = record.entry.task
        chunk: Values = {
            "id": task,
            "name": e.node_of(task),
            "error": None,
            "result": {},
            "interrupts": [],
        }
        listed = {key: given.get(key, value) for key, value in chunk.items()}
        namespace = task.rpartition("|")[0]
        yield from self._twice(
            namespace, "tasks", "task_result", Extended(listed, given), record.wall, task
        )

    def _checkpoint(self, point: Point, state: Values) -> Found:
        if not self._wants("checkpoints", "debug"):
            return
        history, checkpoint, layout = self._history, point.checkpoint, self._layout(point.namespace)
        tasks = [
            {
                "id": (path := point.path_of(one) if point.seq else f"{one.node}:0"),
                "name": one.node,
                "interrupts": self._asked_in(path) if point.seq else (),
                "state": task_config(self._row.thread, path)
                if layout and layout.subgraphs(one.node)
                else None,
            }
            for one in checkpoint.next
        ]
        listed = {
            "config": history.config_of(point),
            "parent_config": history.parent_config_of(point),
            "values": self._format(point.namespace).shown(state),
            "metadata": history.metadata_of(point, "running"),
            "next": [one.node for one in checkpoint.next],
            "tasks": tasks,
        }
        own = {
            "checkpoint_id": str(point.position),
            "step": checkpoint.step,
            "ran": list(checkpoint.ran),
            "changed": list(public(checkpoint.folds)),
            "ending": msgspec.to_builtins(checkpoint.ending),
        }
        yield from self._twice(
            point.namespace,
            "checkpoints",
            "checkpoint",
            Extended(listed, own),
            point.wall,
            checkpoint.step,
        )

    def _twice(
        self, namespace: str, mode: str, kind: str, chunk: Values, wall: float, step: int | str
    ) -> Found:
        """In its own mode, and for `debug`. `step` is a number, or a task of that step."""
        number = (
            step
            if isinstance(step, int)
            else metadata_of(step.partition("~")[0] if "~" in step.rpartition("|")[2] else step)[
                "langgraph_step"
            ]
        )
        yield namespace, mode, chunk
        yield (
            namespace,
            "debug",
            {"step": number, "timestamp": timestamp(wall), "type": kind, "payload": chunk},
        )

    def _messages(self, namespace: str, done: e.Updated) -> Found:
        """Those that a node returns, unless a model has streamed them."""
        if self._wants("messages"):
            for message in _messages_in(self._format(namespace).shown_update(done.update)):
                if message.type != "remove" and (not message.id or message.id not in self._seen):
                    self._seen.add(message.id)
                    yield namespace, "messages", (message, self._metadata(done.task, {}))

    def _metadata(self, task: str, given: Values) -> Values:
        thread = {"thread_id": self._row.thread} if self._row.thread else {}
        listed = thread | self._session.config.get("metadata", {}) | given | metadata_of(task)
        return Extended(listed, {"node": e.node_of(task), "tags": list(self._row.options.tags)})

    def _wants(self, *modes: str) -> bool:
        return any(one in self._modes for one in modes)

    def _layout(self, namespace: str) -> Layout | None:
        layouts: dict[str, Layout] = self._session.layouts
        return layouts.get(namespace) or layouts[""].inside(namespace)

    def _format(self, namespace: str) -> StateFormat:
        layout = self._layout(namespace)
        return layout.format if layout else StateFormat()

    def _is_shown(self, namespace: str) -> bool:
        is_below = not self._root or namespace.startswith(f"{self._root}|")
        return namespace == self._root or (self._subgraphs and is_below)

    def _wrapped(self, found: Found) -> Iterator[Json]:
        for namespace, mode, chunk in found:
            if mode in self._modes and (mode == "events" or self._is_shown(namespace)):
                parts = [self._path(namespace)] * self._subgraphs + [mode] * self._is_labelled
                yield (*parts, chunk) if parts else chunk

    def _path(self, namespace: str) -> tuple[str, ...]:
        """As LangGraph writes it: a subgraph that keeps its state goes by its node's name alone."""
        path, segments = list[str](), namespace.split("|") if namespace else []
        for depth, segment in enumerate(segments, 1):
            task, _, ordinal = segment.partition("~")
            layout = self._layout("|".join(segments[:depth]))
            is_kept = layout and layout.graph.persistence == "thread"
            path += filter(None, [e.node_of(task) if is_kept else task, ordinal])
        return tuple(path)


def _is_chunk(message: object) -> bool:
    return isinstance(message, AIMessageChunk) or is_langchain_class(
        type(message), "AIMessageChunk"
    )


def _as_dict(asked: Interrupt) -> Values:
    return {"value": asked.value, "id": asked.id, "response_schema": None}


def _messages_in(value: object) -> Iterator[Any]:
    if isinstance(value, Message) or is_langchain_message(value):
        yield value
    elif isinstance(value, Mapping | list):
        for one in value.values() if isinstance(value, Mapping) else value:
            if not isinstance(one, str):
                yield from _messages_in(one)
