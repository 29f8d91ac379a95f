"""The engine's loop: run a step's tasks, merge their writes, save a checkpoint, and repeat."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

from msgspec import UNSET, structs

from edged.core import entries as e
from edged.core.clock import format_duration
from edged.core.data import Json, Values, plain
from edged.core.errors import (
    BudgetSpent,
    EdgedError,
    GraphError,
    InDoubt,
    StoreError,
    ToolError,
    suggest,
)
from edged.core.journal import Halt, Journal, current_scope
from edged.core.progress import Frame, Progress, breakpoint_key, fold_into
from edged.graph import planning, state
from edged.graph.parallel import MAX_WAITING, run_together
from edged.graph.scheduling import deferring_gc, yield_to_loop
from edged.graph.shape import END, START, Graph, Step, Task
from edged.syntax.meter import shared_step_limit


class ReturnToParent(Exception):
    """Raised to end a subgraph at once. `step` goes to the parent's task that ran it."""

    def __init__(self, step: Step):
        super().__init__("a command for the parent graph was given outside a subgraph")
        self.step = step


_FINAL = (Halt, ReturnToParent, GraphError, StoreError)
"""No retry or error route applies to these."""


def fault_of(error: Exception) -> e.Fault:
    if isinstance(error, EdgedError):
        return e.Fault(error.code, error.message, getattr(error, "tool", ""))
    return e.Fault("exception", f"{type(error).__name__}: {error}")


def ending_of(error: Exception) -> e.Ending:
    """How an error ends a run: a `ToolError` as `escalated`, and any other as `failed`."""
    if isinstance(error, Halt):
        return error.ending
    fault = fault_of(error)
    if isinstance(error, ToolError):
        reason = f"{fault.tool}: {fault.message}" if fault.tool else fault.message
        return e.Ending("completed", reason, "escalated", error=fault)
    return e.Ending("failed", fault.message, error=fault)


class Engine:
    """Runs one graph or subgraph, starting from the last checkpoint in its journal."""

    def __init__(
        self,
        journal: Journal,
        graph: Graph,
        context: Any,
        namespace: str = "",
        parent: "Engine | None" = None,
        *,
        parent_closing: bool = False,
    ):
        self.journal = journal
        self.context = context
        """Whatever the graph's nodes need from outside. The engine only passes it to them."""
        self.graph = graph
        self.namespace = namespace
        self.frame: Frame = journal.progress.frame(namespace)
        self._parent = parent
        self._parent_closing = parent_closing
        """Whether the task that runs this subgraph is part of a `finally`."""
        self._unwinding: e.Ending | None = None
        self._keep: bool = not parent or (parent._keep and graph.persistence != "none")
        self._slots = asyncio.Semaphore(graph.concurrency)
        self._node_slots = {
            name: asyncio.Semaphore(node.concurrency)
            for name, node in graph.nodes.items()
            if node.concurrency
        }

    @property
    def checkpoint(self) -> e.Checkpoint:
        assert self.frame.checkpoint is not None
        return self.frame.checkpoint

    @property
    def closing(self) -> bool:
        """Whether it is running a `finally`, or is inside one."""
        own = self.frame.checkpoint and self.frame.checkpoint.closing
        return bool(own or self._parent_closing)

    async def run(self, update: Mapping[str, Json], carried: Values | None = None) -> e.Ending:
        """Run to the end, or raise `Paused`. `update` is the input, used only at the start.

        If a task fails, its error is raised, and a later `run` retries the failed tasks. But if the
        graph has a `finally`, that runs, and the error becomes the graph's ending.
        """
        if not self.frame.checkpoint:
            await self.begin(update, carried or {})
        while self.checkpoint.next:
            try:
                wide = len(self.checkpoint.next) > MAX_WAITING
                with deferring_gc() if wide else nullcontext():
                    await self._step()
            except (StoreError, ReturnToParent):
                raise
            except Exception as error:
                if not self.graph.finally_ or self.checkpoint.closing:
                    raise
                await self.close(ending_of(error))
            if self._keep:
                await self.journal.end_step()
        if self._parent:
            self._check_halt(closing=self._parent_closing)
        assert self.checkpoint.ending is not None
        return self.checkpoint.ending

    async def close(self, ending: e.Ending) -> None:
        """Abandon the current step, but keep the writes of the tasks that finished."""
        await self._plan(partial(planning.closed, self.graph, self.frame, ending))

    def edit(self, update: Mapping[str, Json], went: e.Updated | None = None) -> None:
        """Change the state from outside. With `went`, also plan again as if that task had ended."""
        graph, frame, last = self.graph, self.frame, self.checkpoint
        cleaned = state.clean(graph.keys, update, f"{self.journal.run}/{self.journal.progress.seq}")
        folds = state.input_folds(graph.keys, frame.state, cleaned, fresh=False)
        edited = structs.replace(last, ran=(), folds=folds, facts=None)
        if went:
            edited = planning.routed(
                graph, frame.state, structs.replace(edited, ending=None), [went]
            )
        self.journal.append(edited)

    def also_run(self, goto: Sequence[str | e.Send]) -> None:
        """Add tasks to the step that is planned."""
        last, entry = self.checkpoint, self.task(START, f"{START}:0")
        planned = [
            one.node if one.index is None else e.Send(one.node, one.arg) for one in last.next
        ]
        self.edit({}, self.finish(entry, Step(goto=(*planned, *goto))))

    def branch(self, source: Progress, *, is_inside: bool = False) -> None:
        """Start as a fork, at the checkpoint that another run reached, with a full budget.

        With `is_inside`, that is a subgraph's, so the step under way is carried over as well: its
        subgraphs and finished tasks, but none of its calls or questions.
        """
        facts = e.RunFacts(model_chosen=source.facts.model_chosen, stale=True)
        self._copy(source.root, facts, is_inside)

    def _copy(self, frame: Frame, facts: e.RunFacts | None, with_tasks: bool) -> None:
        if not (origin := frame.checkpoint):
            return
        folds = {name: e.Fold("replace", [value]) for name, value in frame.state.items()}
        self.journal.append(structs.replace(origin, ran=(), folds=folds, facts=facts))
        for log in frame.tasks.values() if with_tasks else ():
            for inner in log.frames.values():
                self._copy(inner, None, with_tasks)
            if log.done:
                self.journal.append(log.done)

    def finish(self, task: Task, step: Step) -> e.Updated:
        """Check what a task returned, and make the journal entry for it."""
        goto: list[str | e.Send] = []
        for target in step.goto:
            name = target.node if isinstance(target, e.Send) else target
            if target == END:
                continue
            if (
                not isinstance(name, str)
                or name == START
                or (name not in self.graph.nodes and target not in self.graph.joins)
            ):
                known = self.graph.nodes.keys() - {START}
                message = (
                    f"node '{task.node.name}' went to {name!r}, "
                    f"which is no node{suggest(str(name), known)}"
                )
                raise GraphError(message, code="target", place=task.node.place)
            goto.append(e.Send(name, plain(target.arg)) if isinstance(target, e.Send) else target)
        return e.Updated(
            task=task.path, update=step.update | task.carried, goto=tuple(goto), ending=step.ending
        )

    def task(self, node: str, key: str, arg: Json = UNSET) -> Task:
        path = f"{self.namespace}|{key}" if self.namespace else key
        return Task(self, self.graph.nodes[node], path, arg, closing=self.closing)

    def child(self, graph: Graph, namespace: str, *, closing: bool) -> "Engine":
        """The engine for a subgraph that one of this graph's tasks runs."""
        return Engine(self.journal, graph, self.context, namespace, self, parent_closing=closing)

    async def begin(self, update: Mapping[str, Json], carried: Values) -> None:
        """Take the input, and plan the first step."""
        self._check_halt(closing=self.closing)
        graph, entry = self.graph, self.task(START, f"{START}:0")
        before = self.frame.state | carried
        folds = {name: e.Fold("replace", [value]) for name, value in carried.items()}
        for name, fold in state.input_folds(
            graph.keys, before, entry.clean(update), fresh=True
        ).items():
            whole = name in carried and fold.reducer != "drop"
            folds[name] = e.Fold("replace", [_after(before, name, fold)]) if whole else fold
        entry.state = fold_into(plain(self.frame.state), folds, [])
        with shared_step_limit(), entry.as_current():
            went = self.finish(entry, await entry.node.run(entry))
        first = e.Checkpoint(task=self.namespace, step=0, folds=folds)
        await self._plan(partial(planning.routed, graph, self.frame.state, first, [went]), [went])
        if self._keep:
            await self.journal.end_step()

    async def _step(self) -> None:
        try:
            self._check_halt(closing=self.closing)
            self._before_step(self.checkpoint)
            await self._run_tasks(self._unfinished())
            self._check_halt(closing=self.closing)
        except (StoreError, ReturnToParent):
            raise
        except Exception as error:
            await self._unwind(ending_of(error))
            self._check_halt(closing=self.closing)
            raise
        await self._plan(partial(planning.after_step, self.graph, self.frame))

    async def _plan(
        self, plan: Callable[[], e.Checkpoint], finished: Sequence[e.Updated] | None = None
    ) -> None:
        """Compute and record the next checkpoint. Planning is pure, so a thread can do it."""
        await yield_to_loop()
        if self.frame.checkpoint and len(self.checkpoint.next) > MAX_WAITING:
            await self._end_wide_step(plan)
            return
        if planning.is_heavy(self.graph, self.frame, finished):
            checkpoint = await asyncio.get_running_loop().run_in_executor(None, plan)
            await yield_to_loop()
        else:
            checkpoint = plan()
        self._record(checkpoint)

    async def _end_wide_step(self, plan: Callable[[], e.Checkpoint]) -> None:
        """End a step with very many tasks, without blocking the event loop for long."""
        frame, logs = self.frame, self.frame.tasks

        def fold() -> tuple[e.Checkpoint, Values]:
            checkpoint = plan()
            return checkpoint, planning.folded(frame.state, checkpoint.folds, frame.finished())

        with deferring_gc():
            checkpoint, frame.merged = await asyncio.get_running_loop().run_in_executor(None, fold)
            try:
                self._record(checkpoint)
            finally:
                frame.merged = None
            while logs:
                logs.popitem()
                if not len(logs) % 500:
                    await yield_to_loop()

    def _unfinished(self) -> Iterator[tuple[str, e.Planned]]:
        checkpoint, logs = self.checkpoint, self.frame.tasks
        for planned in checkpoint.next:
            if not ((log := logs.get(key := planned.key(checkpoint.step))) and log.done):
                yield key, planned

    async def _run_tasks(self, tasks: Iterable[tuple[str, e.Planned]]) -> None:
        attend = self._run_task if len(self.checkpoint.next) == 1 else self._run_task_when_free
        work = (partial(attend, *task) for task in tasks)
        await run_together(self.journal, work, self.graph.concurrency)

    async def _unwind(self, ending: e.Ending) -> None:
        """When a step cannot finish, run the `finally` of each subgraph that it had started."""

        def left_halfway(key: str, planned: e.Planned) -> bool:
            subgraph, log = self.graph.nodes[planned.node].subgraph, self.frame.tasks.get(key)
            return bool(subgraph and subgraph.has_finally and log and log.frames and not log.failed)

        if not self.graph.has_finally:
            return
        self._unwinding = ending
        try:
            await self._run_tasks([task for task in self._unfinished() if left_halfway(*task)])
        except (Halt, ToolError, GraphError):
            pass  # the error that began the unwinding is the one to report
        finally:
            self._unwinding = None

    def _before_step(self, checkpoint: e.Checkpoint) -> None:
        options, graph = self.journal.options, self.graph
        scope = self.task(START, breakpoint_key(checkpoint.step))
        scope.check_budget("steps")
        if graph.max_steps is not None and checkpoint.step >= graph.max_steps:
            raise BudgetSpent(
                f"the subgraph '{graph.name}' has spent its budget of {graph.max_steps} steps"
            )
        held = breakpoint_key(checkpoint.step) in self.frame.tasks
        before, after = graph.break_before, graph.break_after
        if not self._parent:
            before, after = before.union(options.break_before), after.union(options.break_after)
        if not (before or after or held):
            return
        stops = {
            "before": sorted(before.intersection(planned.node for planned in checkpoint.next)),
            "after": sorted(after.intersection(checkpoint.ran)),
        }
        if any(stops.values()) or held:
            scope.ask(stops, "breakpoint")

    def _check_halt(self, *, closing: bool) -> None:
        """Raise `Halt` if the whole run is halting, or the parent graph's step has failed."""
        facts, parent = self.journal.progress.facts, self._parent
        if facts.halt and (facts.abandoned or not closing):
            raise Halt(facts.halt) from None
        own = self.frame.checkpoint and self.frame.checkpoint.closing
        if parent and parent._unwinding and not (own and closing):
            raise Halt(parent._unwinding) from None

    def _record(self, checkpoint: e.Checkpoint) -> None:
        if not self._parent:
            facts = self.journal.progress.facts
            steps = facts.steps + bool(checkpoint.ran)
            facts = structs.replace(facts, steps=steps, time=round(facts.time, 4))
            checkpoint = structs.replace(checkpoint, facts=facts)
        self.journal.append(checkpoint, keep=self._keep)

    async def _run_task_when_free(self, key: str, planned: e.Planned) -> None:
        async with self._node_slots.get(planned.node) or nullcontext(), self._slots:
            await self._run_task(key, planned)

    async def _run_task(self, key: str, planned: e.Planned) -> None:
        """Run one task, with its retries and its error route, and record what it did."""
        journal, log = self.journal, self.frame.task(key)
        while not log.done:
            if log.failed and log.failed.retry_at is not None:
                await journal.clock.sleep(log.failed.retry_at - journal.clock.now())
            await yield_to_loop()
            task = self.task(planned.node, key, planned.arg)
            journal.append(e.Started(task=task.path), keep=self._keep)
            with shared_step_limit():
                try:
                    step: Step | None = await self._attempt(task)
                except Exception as error:
                    step = await self._recover(task, error, log.retries)
            if step:
                journal.append(self.finish(task, step), keep=self._keep)

    async def _attempt(self, task: Task) -> Step:
        node, clock = task.node, self.journal.clock
        token = current_scope.set(task)
        try:
            if node.timeout is None:
                return await node.run(task)
            try:
                async with clock.deadline(clock.now() + node.timeout) as limit:
                    return await node.run(task)
            except TimeoutError:
                if limit.expired():
                    raise TimeoutError(
                        f"node '{node.name}' took longer than {format_duration(node.timeout)}"
                    ) from None
                raise
        finally:
            current_scope.reset(token)

    async def _recover(self, task: Task, error: Exception, retries: int) -> Step | None:
        """The step that an error route gives, or None to try again. Otherwise raises `error`."""
        if isinstance(error, Halt | ReturnToParent | StoreError):
            raise error
        node, final, delay = task.node, isinstance(error, _FINAL), None
        if node.retry and not final and not isinstance(error, InDoubt):
            delay = node.retry.delay(error, retries)
        retry_at = None if delay is None else self.journal.clock.now() + delay
        self.journal.append(e.Failed(task=task.path, error=fault_of(error), retry_at=retry_at))
        if retry_at is not None:
            return None
        if node.on_error and not final and (step := node.on_error(task, error)):
            with task.as_current():
                return step if isinstance(step, Step) else await step
        raise error


def _after(before: Values, name: str, fold: e.Fold) -> Json:
    return fold_into(plain({name: before[name]}), {name: fold}, [])[name]
