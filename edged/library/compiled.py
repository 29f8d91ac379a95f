"""A graph that is ready to run."""

import asyncio
from collections.abc import AsyncGenerator, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Generic, TypeAlias, TypeVar

from edged.actions import Policy
from edged.core import entries as e
from edged.core.data import Json, Values, copy
from edged.core.errors import Invalid, suggest
from edged.core.journal import Durability, current_scope
from edged.core.model import Model
from edged.core.waiting import see_through
from edged.graph import START, Command, Graph, Step, Task, mermaid
from edged.library.invocation import Config, Invocation
from edged.library.nodes import PythonNode
from edged.library.session import Session
from edged.library.snapshots import StateSnapshot, interrupts, values_so_far
from edged.library.streams import Chunks
from edged.library.threads import block_on
from edged.runtime.events import Events, records
from edged.store import Store

State = TypeVar("State")
Input: TypeAlias = Mapping[str, Json] | Command[str] | None
Configuration: TypeAlias = Mapping[str, Json] | None


class CompiledGraph(Generic[State]):
    """Made by `StateGraph.compile`.

    Running from an earlier checkpoint is a dry run, whose tools do not write, unless it is `live`.
    """

    def __init__(
        self,
        graph: Graph,
        nodes: Mapping[str, PythonNode],
        inputs: Collection[str],
        outputs: Collection[str],
        store: Store | None,
        policy: Policy,
        model: Model | None,
    ):
        self._graph, self._nodes, self._inputs, self._outputs = graph, nodes, inputs, outputs
        self._store, self._policy, self._model = store, policy, model

    def invoke(
        self,
        input: Input,
        config: Configuration = None,
        *,
        durability: Durability = "sync",
        live: bool = False,
    ) -> Values:
        """Run to the end, or to interrupts, which the output lists under `__interrupt__`."""
        scope = current_scope.get(None)
        return block_on(
            self.ainvoke(input, config, durability=durability, live=live),
            scope.loop if scope else None,
        )

    async def ainvoke(
        self,
        input: Input,
        config: Configuration = None,
        *,
        durability: Durability = "sync",
        live: bool = False,
    ) -> Values:
        if isinstance(task := current_scope.get(None), Task) and isinstance(input, Mapping):
            self._checked(input)
            return await self._as_subgraph(task, input)
        with self._invocation(config, durability, live) as invocation:
            await invocation.open(self._checked(input))
            await invocation.run()
            progress = invocation.journal.progress
        output = self._output(values_so_far(self._graph, progress.root))
        return (
            output | {"__interrupt__": list(waiting)}
            if (waiting := interrupts(progress))
            else output
        )

    def stream(
        self,
        input: Input,
        config: Configuration = None,
        *,
        stream_mode: str | Sequence[str] = "updates",
        subgraphs: bool = False,
        durability: Durability = "sync",
        live: bool = False,
    ) -> Iterator[Json]:
        """Like `invoke`, yielding what happens. The run does not wait for the reader."""
        chunks = self.astream(
            input,
            config,
            stream_mode=stream_mode,
            subgraphs=subgraphs,
            durability=durability,
            live=live,
        )

        async def take() -> list[Json]:
            async for chunk in chunks:
                return [chunk]
            return []

        try:
            while taken := block_on(take()):
                yield taken[0]
        finally:
            block_on(chunks.aclose())

    async def astream(
        self,
        input: Input,
        config: Configuration = None,
        *,
        stream_mode: str | Sequence[str] = "updates",
        subgraphs: bool = False,
        durability: Durability = "sync",
        live: bool = False,
    ) -> AsyncGenerator[Json, None]:
        chunks = Chunks(stream_mode, subgraphs=subgraphs)
        with self._invocation(config, durability, live) as invocation:
            await invocation.open(self._checked(input))
            journal, store = invocation.journal, invocation.store
            await journal.commit()
            after = journal.progress.seq
            events = Events(store, journal.row, after, chunks.types)
            running = asyncio.create_task(invocation.run())
            running.add_done_callback(lambda _: journal.written.ring())
            try:
                async for record in records(
                    store, journal.row, after, lambda: None if running.done() else journal
                ):
                    for chunk in chunks.of(event) if (event := events.of(record)) else ():
                        yield chunk
            finally:
                running.cancel()
                await see_through(asyncio.gather(running, return_exceptions=True))
            running.result()
            if journal.progress.moved.status == "waiting":
                for chunk in chunks.of_interrupts(interrupts(journal.progress)):
                    yield chunk

    def get_state(self, config: Mapping[str, Json]) -> StateSnapshot:
        parsed, runs = Config.parse(config), self._stored().runs
        if wanted := parsed.checkpoint:
            return StateSnapshot.of(
                self._graph, runs.find(wanted.run), runs.at(wanted.run, wanted.seq)
            )
        for row in runs.latest(1, thread=_thread(parsed)):
            return StateSnapshot.of(self._graph, row, runs.load(row.no).progress)
        return StateSnapshot({}, (), dict(config), {}, (), {})

    def get_state_history(self, config: Mapping[str, Json]) -> Iterator[StateSnapshot]:
        """The thread's checkpoints, newest first. Each state is loaded as it is asked for."""
        runs = self._stored().runs
        for row in runs.latest(thread=_thread(Config.parse(config))):
            for seq in reversed([record.seq for record in runs.checkpoints(row.no)]):
                yield StateSnapshot.of(self._graph, row, runs.at(row.id, seq))

    def update_state(
        self,
        config: Mapping[str, Json],
        values: Mapping[str, Json] | None,
        as_node: str | None = None,
        *,
        live: bool = False,
    ) -> Values:
        """Write to the state through its reducers, and return the new checkpoint's config.

        What runs next is planned again as if `as_node` had written it. At an earlier checkpoint
        this makes a fork.
        """
        if as_node is not None and as_node not in self._nodes:
            raise Invalid(f"no node '{as_node}'{suggest(as_node, self._nodes.keys() - {START})}")
        self._stored()
        return block_on(self._update_state(config, values or {}, as_node, live))

    def draw_mermaid(self) -> str:
        return mermaid(self._graph)

    async def _update_state(
        self, config: Configuration, values: Mapping[str, Json], as_node: str | None, live: bool
    ) -> Values:
        _refuse_unknown(values, self._graph.keys, "state key")
        with self._invocation(config, "sync", live) as invocation:
            await invocation.take_up(to_edit=True)
            engine, journal, went = invocation.engine, invocation.journal, None
            ran = invocation.last_ran
            if as_node is None and len(ran) == 1 and self._nodes[ran[0]].branches:
                as_node = ran[0]
            if as_node:
                task = engine.task(as_node, f"{as_node}:{engine.checkpoint.step}")
                went = engine.finish(
                    task, Step(goto=await self._nodes[as_node].route(task, task.clean(values)))
                )
            engine.edit(values, went)
            if journal.progress.moved.status == "running":
                journal.append(e.Moved(status="queued"))
            await journal.commit()
            return StateSnapshot.of(self._graph, journal.row, journal.progress).config

    async def _as_node(self, task: Task, state: Json) -> Values:
        """Run as a node of another graph, sharing the keys that both have."""
        output = await self._as_subgraph(
            task, {key: state[key] for key in self._inputs if key in state}
        )
        return {key: value for key, value in output.items() if key in task.engine.graph.keys}

    async def _as_subgraph(self, task: Task, state: Mapping[str, Json]) -> Values:
        return copy(self._output((await task.subgraph(self._graph, state)).frame.state))

    @contextmanager
    def _invocation(
        self, config: Configuration, durability: Durability, live: bool
    ) -> Iterator[Invocation]:
        parsed = Config.parse(config, durability)
        with ExitStack() as stack:
            if self._store:
                _thread(parsed)
            session = Session(
                self._store or stack.enter_context(Store()), self._policy, self._model
            )
            invocation = Invocation(self._graph, session, parsed, live=live)
            stack.enter_context(invocation.holding_thread())
            yield invocation

    def _checked(self, given: Input) -> Input:
        if isinstance(given, Mapping):
            _refuse_unknown(given, self._inputs, "input key")
        elif not isinstance(given, Command | None):
            raise Invalid(f"a graph's input is a dict, a Command or None, not {given!r:.60}")
        elif given and given.goto:
            raise Invalid(
                "as an input, a Command takes only 'resume' and 'update'; see update_state"
            )
        return given

    def _output(self, state: Values) -> Values:
        return {key: state[key] for key in self._outputs if key in state}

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


def _refuse_unknown(values: Mapping[str, Json], known: Collection[str], noun: str) -> None:
    for key in values:
        if key not in known:
            raise Invalid(f"no {noun} '{key}'{suggest(str(key), known)}")
