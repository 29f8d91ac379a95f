"""A graph that is ready to run."""

import itertools
import warnings
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import ExitStack, aclosing, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeAlias, TypeVar

from msgspec import UNSET

from edged.actions import Policy
from edged.api import editing
from edged.api.blocking import block_on, block_on_callers_loop, each, iterate
from edged.api.config import Call, Config, refuse_unknown
from edged.api.drawing import Drawing, drawing_of
from edged.api.following import follow
from edged.api.history import History
from edged.api.invocation import Invocation
from edged.api.layout import Layout
from edged.api.nesting import run_once
from edged.api.nodes import stored_targets
from edged.api.policies import has_limit, within
from edged.api.schemas import as_update, is_schema, pairs_of
from edged.api.session import Session, current_session
from edged.api.snapshots import Interrupt, StateSnapshot
from edged.api.streams import Chunks, modes_of
from edged.api.values import from_stored, to_stored
from edged.core.data import Json, Values
from edged.core.errors import GraphError, Invalid
from edged.core.journal import Durability, current_scope
from edged.core.model import Model
from edged.graph import Command, Task, mermaid
from edged.store import RunJournal, Store

State = TypeVar("State")
Input: TypeAlias = Any
"""A state, a `Command`, or None."""
Configuration: TypeAlias = Mapping[str, Json] | None

_DEEPEST = 20


class CompiledGraph(Generic[State]):
    """A graph that can be run. `StateGraph.compile` makes one.

    ```python
    from typing import TypedDict

    from edged import START, StateGraph, Store


    class State(TypedDict):
        count: int


    builder = StateGraph(State).add_node("add", lambda state: {"count": state["count"] + 1})
    graph = builder.add_edge(START, "add").compile(checkpointer=Store("runs.db"))
    assert graph.invoke({"count": 0}, {"configurable": {"thread_id": "pump"}}) == {"count": 1}
    ```

    A graph with a checkpointer needs a `thread_id` in each call's `config`. A `checkpoint_id` there
    runs again from an earlier checkpoint. That is a dry run, whose tools do not write, unless the
    call has `live=True`.
    """

    def __init__(
        self,
        layout: Layout,
        checkpointer: Store | None,
        policy: Policy,
        model: Model | None,
        memory: Any,
        context_schema: type | None,
    ):
        self._layout, self._store, self._policy, self._model = layout, checkpointer, policy, model
        self._memory, self._context_schema = memory, context_schema
        self.name = layout.graph.name
        """As given to `compile`."""

    def invoke(
        self,
        input: Input,
        config: Configuration = None,
        *,
        stream_mode: str | Sequence[str] = "values",
        context: Any = None,
        interrupt_before: Sequence[str] | None = None,
        interrupt_after: Sequence[str] | None = None,
        durability: Durability | None = None,
        live: bool = False,
    ) -> Any:
        """Run the graph until it ends or needs a person, and return its state.

        If the run needs a person, the result lists each `Interrupt` under `__interrupt__`. An error
        in a node is raised, and the run can then be resumed.

        Args:
            input: The state to start a new run with, `Command(resume=...)` to answer an interrupt,
                or None to go on after a crash, an error or a breakpoint.
            config: The `thread_id` under `configurable`, and other settings.
            stream_mode: With any other than `values`, it returns the list of `stream`'s chunks.
            context: What nodes find in `runtime.context`.
            interrupt_before: The nodes to pause before in this call, in place of `compile`'s.
            interrupt_after: Likewise, the nodes to pause after.
            durability: When steps are saved: `sync` before the next step, `async` in the
                background, or `exit` at the end.
            live: Let the tools write, though the run starts from an earlier checkpoint.
        """
        return block_on_callers_loop(
            self.ainvoke(
                input,
                config,
                stream_mode=stream_mode,
                context=context,
                interrupt_before=interrupt_before,
                interrupt_after=interrupt_after,
                durability=durability,
                live=live,
            )
        )

    async def ainvoke(
        self,
        input: Input,
        config: Configuration = None,
        *,
        stream_mode: str | Sequence[str] = "values",
        **options: Any,
    ) -> Any:
        """Like `invoke`, for use in a coroutine."""
        if stream_mode != "values":
            return [
                one async for one in self.astream(input, config, stream_mode=stream_mode, **options)
            ]
        call, scope = Call.of(config, **options), current_scope.get(None)
        given = self._stored_input(input)
        if (
            isinstance(scope, Task)
            and isinstance(given, Mapping)
            and not self._names_another_thread(call.config)
        ):
            return self._output(await self._as_subgraph(scope, given, call))
        with self._invocation(call) as invocation:
            if isinstance(scope, Task):
                result = await run_once(scope, invocation, given)
            else:
                await invocation.open(given)
                await invocation.run()
                result = invocation.result()
        waiting = [Interrupt(**from_stored(one)) for one in result["interrupts"]]
        output = self._output(result["values"])
        if waiting:
            return (output if isinstance(output, dict) else {}) | {"__interrupt__": waiting}
        return output

    def stream(self, input: Input, config: Configuration = None, **options: Any) -> Iterator[Any]:
        """Like `invoke`, but yield what happens as it happens. A slow reader does not slow the run.

        `stream_mode` is `updates` by default, or `values`, `messages`, `custom`, `tasks`,
        `checkpoints`, `debug` or `events`. With a list of modes, each item is `(mode, chunk)`. With
        `subgraphs=True`, those of subgraphs are included, and each item begins with its namespace.
        """
        return iterate(self.astream(input, config, **options))

    async def astream(
        self,
        input: Input,
        config: Configuration = None,
        *,
        stream_mode: str | Sequence[str] = "updates",
        subgraphs: bool = False,
        **options: Any,
    ) -> AsyncGenerator[Any, None]:
        """Like `stream`, for use with `async for`."""
        call = Call.of(config, streams_messages="messages" in modes_of(stream_mode), **options)
        given, scope = self._stored_input(input), current_scope.get(None)
        work: Callable[[], Coroutine[Any, Any, object]]
        with ExitStack() as stack:
            if (
                isinstance(scope, Task)
                and isinstance(given, Mapping)
                and call.config.is_a_nodes
                and not self._names_another_thread(call.config)
            ):
                session, root = current_session.get(), scope.next_namespace
                journal = scope.journal
                assert isinstance(journal, RunJournal)
                work = partial(self._as_subgraph, scope, given, call)
            else:
                invocation = stack.enter_context(self._invocation(call))
                await invocation.open(given)
                session, root, journal, work = (
                    invocation.session,
                    "",
                    invocation.journal,
                    invocation.run,
                )
            await journal.commit()
            after = journal.progress.seq
            chunks = Chunks(
                session, journal.row, after, stream_mode, subgraphs=subgraphs, root=root
            )
            for chunk in () if root else chunks.at_start():
                yield chunk
            async with aclosing(follow(session.store, journal, after, work)) as written:
                async for record in written:
                    for chunk in chunks.of(record):
                        yield chunk
            for chunk in chunks.at_pause() if journal.progress.moved.status == "waiting" else ():
                yield chunk

    def batch(self, inputs: Sequence[Input], config: Any = None, **options: Any) -> list[Any]:
        """Invoke the graph for each input, side by side, and return the results in order.

        `config` is one for all, or a list with one for each. Its `max_concurrency` limits how many
        run at once. With `return_exceptions=True`, an error is returned in its result's place.
        """
        return list(block_on_callers_loop(self.abatch(inputs, config, **options)))

    async def abatch(
        self, inputs: Sequence[Input], config: Any = None, **options: Any
    ) -> list[Any]:
        """Like `batch`, for use in a coroutine."""
        return await each(self.ainvoke, inputs, config, **options)

    def get_state(self, config: Mapping[str, Json], *, subgraphs: bool = False) -> StateSnapshot:
        """The thread's latest state, or the state at the `checkpoint_id` in `config`.

        With `subgraphs`, the `state` of each task that is a subgraph is a snapshot too.
        """
        parsed, history = self._history(config)
        if parsed.checkpoint:
            return history.snapshot(history.at(parsed.checkpoint), subgraphs=subgraphs)
        for point in history.points(parsed.namespace):
            return history.snapshot(point, is_latest=True, subgraphs=subgraphs)
        return StateSnapshot({}, (), dict(config), {}, ())

    def get_state_history(
        self,
        config: Mapping[str, Json],
        *,
        filter: Mapping[str, Json] | None = None,
        before: Mapping[str, Json] | None = None,
        limit: int | None = None,
    ) -> Iterator[StateSnapshot]:
        """The thread's checkpoints, newest first. Each state is loaded as it is asked for.

        Args:
            config: The thread. With a `checkpoint_ns`, one of its subgraphs.
            filter: Only those whose `metadata` has these values, as in `{"source": "update"}`.
            before: Only those older than the checkpoint that this config names.
            limit: The most to give.
        """
        parsed, history = self._history(config)
        points = history.points(parsed.namespace)
        if parsed.checkpoint:
            points = iter([history.at(parsed.checkpoint)])
        if before and (bound := Config.parse(before).checkpoint):
            end = history.at(bound)
            points = (one for one in points if (one.row.no, one.seq) < (end.row.no, end.seq))
        wanted = (one for one in points if history.matches(one, filter or {}))
        return map(history.snapshot, itertools.islice(wanted, limit))

    def update_state(
        self,
        config: Mapping[str, Json],
        values: Any,
        as_node: str | None = None,
        *,
        live: bool = False,
    ) -> Values:
        """Write to the state through its reducers, and return the new checkpoint's config.

        What runs next is planned again as if `as_node` had written it. At an earlier checkpoint
        this makes a fork. `config` may be a subgraph's, from a task's `state`.
        """
        return block_on(self.aupdate_state(config, values, as_node, live=live))

    async def aget_state(
        self, config: Mapping[str, Json], *, subgraphs: bool = False
    ) -> StateSnapshot:
        """Like `get_state`, for use in a coroutine."""
        return self.get_state(config, subgraphs=subgraphs)

    async def aget_state_history(
        self, config: Mapping[str, Json], **options: Any
    ) -> AsyncGenerator[StateSnapshot, None]:
        """Like `get_state_history`, for use with `async for`."""
        for snapshot in self.get_state_history(config, **options):
            yield snapshot

    async def aupdate_state(
        self,
        config: Mapping[str, Json],
        values: Any,
        as_node: str | None = None,
        *,
        live: bool = False,
    ) -> Values:
        """Like `update_state`, for use in a coroutine."""
        self._stored()
        with self._invocation(Call.of(config, durability="sync", live=live)) as invocation:
            return await editing.update_state(invocation, values, as_node)

    def get_graph(self, config: Configuration = None, *, xray: int | bool = False) -> Drawing:
        """Its `nodes` and `edges`, with `draw_mermaid` and `to_json`.

        `xray` opens its subgraphs: all of them, or so many levels.
        """
        return drawing_of(self._layout, _DEEPEST if xray is True else int(xray))

    def draw_mermaid(self) -> str:
        """The graph as the text of a Mermaid flowchart."""
        return mermaid(self._layout.graph)

    async def _as_node(self, task: Task, state: Any) -> Any:
        """Run as a node of another graph, sharing the keys that both have."""
        own, keys = self._layout.inputs, task.engine.graph.keys
        if not own.is_root:
            state = {key: value for key, value in pairs_of(state) or () if key in own.fields}
        given = as_update(self._layout.format.writes(state) or [])
        output = self._output(await self._as_subgraph(task, given, Call.of(None)))
        return output if own.is_root else {key: one for key, one in output.items() if key in keys}

    def _names_another_thread(self, config: Config) -> bool:
        """Whether a call from a node names a thread other than that of the node's own run."""
        outer = current_session.get(None)
        if not (config.thread and outer):
            return bool(config.thread and self._store)
        store = outer.store if config.is_a_nodes else self._store or outer.store
        return (store, config.thread) != (outer.store, outer.thread)

    async def _as_subgraph(self, task: Task, state: Mapping[str, Json], call: Call) -> Values:
        outer, config = current_session.get(), call.config
        self._check_subgraph_options(task, outer, config, live=call.live)
        session = replace(
            outer,
            policy=within(outer.policy, self._policy),
            model=self._model or outer.model,
            concurrency=config.concurrency or outer.concurrency,
            memory=self._memory or outer.memory,
            config=config.for_nodes_within(outer.config),
            context=self._context(call, outer),
            streams_messages=call.streams_messages or outer.streams_messages,
        )
        session.layouts[task.next_namespace] = self._layout
        if config.options.tags or config.options.metadata:
            session.labels[task.next_namespace] = config.options
        graph = replace(
            (graph := call.graph_of(self._layout)),
            concurrency=session.concurrency or graph.concurrency,
            max_steps=config.budget.get("steps"),
        )
        token = current_session.set(session)
        try:
            return (await task.subgraph(graph, state)).frame.state
        finally:
            current_session.reset(token)

    def _check_subgraph_options(
        self, task: Task, outer: Session, config: Config, *, live: bool
    ) -> None:
        """A subgraph is part of the run round it. Refuse what only a run can have."""
        options, limited = task.journal.options, has_limit(self._policy)
        elsewhere = self._store not in (None, outer.store)
        unsupported = {
            "a checkpoint_id": config.checkpoint,
            "a budget other than steps": config.budget.keys() - {"steps"},
            "another durability": config.durability not in (None, options.durability),
            "live=True in a dry run": live and options.dry_run,
            "a Store when that graph has none": elsewhere and not outer.is_stored,
            "a limit when that graph has no Store": limited and not outer.is_stored,
            "a limit that is counted in another Store": limited and elsewhere,
        }
        for what in filter(unsupported.get, unsupported):
            raise GraphError(
                f"the subgraph '{self.name}' is part of the run of the graph round it, "
                f"so it cannot have {what}",
                code="invalid",
            )

    @contextmanager
    def _invocation(self, call: Call) -> Iterator[Invocation]:
        """One that a node or a tool makes keeps to the policy of the graph that it is in."""
        caller, outer, config = current_scope.get(None), current_session.get(None), call.config
        is_stored = bool(self._store or (outer and outer.is_stored))
        self._check_storage(config, is_stored=is_stored)
        with ExitStack() as stack:
            store = self._store or (outer.store if outer else stack.enter_context(Store()))
            session = Session(
                store=store,
                policy=within(outer.policy, self._policy) if outer else self._policy,
                model=self._model or (outer.model if outer else None),
                is_stored=is_stored,
                thread=config.thread,
                concurrency=config.concurrency,
                memory=self._memory
                or (outer.memory if outer and not self._store else store.memory),
                config=config.for_nodes,
                context=self._context(call, outer),
                layouts={"": replace(self._layout, graph=call.graph_of(self._layout))},
                streams_messages=call.streams_messages,
                labels={"": config.options},
            )
            invocation = Invocation(session, config, caller, live=call.live)
            stack.enter_context(invocation.holding_thread())
            yield invocation

    def _check_storage(self, config: Config, *, is_stored: bool) -> None:
        if self._store:
            _thread(config)
        if is_stored:
            return
        advice = "compile it with a checkpointer, such as Store()"
        if self._layout.graph.persistence == "thread":
            raise Invalid(f"checkpointer=True is for a subgraph; to run the graph itself, {advice}")
        if has_limit(self._policy):
            raise Invalid(f"the graph has nowhere to count its policy's limits; {advice}")
        if config.checkpoint:
            self._stored()
        if config.thread:  # LangGraph's programs often pass one, and come to no harm
            warnings.warn(f"the graph keeps nothing for its thread_id; {advice}", stacklevel=1)

    def _context(self, call: Call, outer: Session | None) -> Any:
        given, kind = call.context, self._context_schema
        if given is None:
            return outer.context if outer else None
        is_a_class = kind and is_schema(kind) and not issubclass(kind, dict)
        return kind(**given) if kind and is_a_class and isinstance(given, Mapping) else given

    def _stored_input(self, given: Input) -> Values | Command[str] | None:
        if given is None:
            return None
        if isinstance(given, Command):
            if given.graph:
                raise Invalid("as an input, a Command takes only 'resume', 'update' and 'goto'")
            return Command(
                update=editing.update_of(self._layout, given.update),
                goto=stored_targets(given.targets),
                resume=given.resume if given.resume is UNSET else to_stored(given.resume),
            )
        is_pairs = isinstance(given, list | tuple) and not self._layout.inputs.is_root
        if is_pairs or (writes := self._layout.format.writes(given)) is None:
            raise Invalid(f"a graph's input is a dict, a Command or None, not {given!r:.60}")
        # A node may hand a subgraph its whole state, and an object has keys that are no input.
        scope, known = current_scope.get(None), self._layout.inputs.fields
        spare = scope.engine.graph.keys if isinstance(scope, Task) else {}
        spare = spare if isinstance(given, Mapping) else {**spare, **self._layout.graph.keys}
        inputs = as_update([one for one in writes if one[0] in known or one[0] not in spare])
        refuse_unknown(inputs, known, "input key")
        return inputs

    def _output(self, state: Values) -> Any:
        wanted = self._layout.outputs.fields
        return self._layout.format.shown({key: state[key] for key in wanted if key in state})

    def _history(self, config: Mapping[str, Json]) -> tuple[Config, History]:
        parsed, runs = Config.parse(config), self._stored().runs
        return parsed, History(
            self._layout, runs, parsed.thread if parsed.checkpoint else _thread(parsed)
        )

    def _stored(self) -> Store:
        if not self._store:
            raise Invalid(
                "the graph keeps no state; compile it with a checkpointer, such as Store()"
            )
        return self._store


def _thread(config: Config) -> str:
    if not config.thread:
        raise Invalid(
            "a graph with a checkpointer needs a config of {'configurable': {'thread_id': ...}}"
        )
    return config.thread
