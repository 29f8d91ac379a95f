"""Each program runs on edged and on the real langgraph package, and must give the same result."""

import asyncio
import datetime
import operator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Annotated, TypedDict

import langgraph.checkpoint.memory
import langgraph.config
import langgraph.errors
import langgraph.graph
import langgraph.store.memory
import langgraph.types
import pydantic
import pytest

import edged

LANGGRAPH = SimpleNamespace(
    **vars(langgraph.errors)
    | vars(langgraph.types)
    | vars(langgraph.graph)
    | vars(langgraph.config),
    InMemorySaver=langgraph.checkpoint.memory.InMemorySaver,
    InMemoryStore=langgraph.store.memory.InMemoryStore,
)
CONFIG = {"configurable": {"thread_id": "t"}}
EMPTY = {"log": []}
PROGRAMS = {}


class State(TypedDict):
    log: Annotated[list, operator.add]


def program(function):
    PROGRAMS[function.__name__] = function
    return function


def note(name):
    return lambda _state: {"log": [name]}


def chain(lib, *nodes, schema=State):
    named = [(one, note(one)) if isinstance(one, str) else one for one in nodes]
    return lib.StateGraph(schema).add_sequence(named).add_edge(lib.START, named[0][0])


def nested(lib):
    def ask(_state):
        lib.get_stream_writer()("asking")
        return {"log": [lib.interrupt("Which?")]}

    inner = chain(lib, "in", ("ask", ask)).compile()
    return chain(lib, "a", ("inner", inner), "z").compile(lib.InMemorySaver())


def seen(snapshot):
    """All of a snapshot but its ids and times."""
    tasks = [
        (
            one.name,
            one.result,
            [each.value for each in one.interrupts],
            seen(one.state) if hasattr(one.state, "next") else bool(one.state),
        )
        for one in snapshot.tasks
    ]
    about = {key: snapshot.metadata[key] for key in ("source", "step")}
    return snapshot.values, snapshot.next, tasks, about, bool(snapshot.parent_config)


def without_ids(chunk):
    if isinstance(chunk, dict):
        hidden = ("id", "config", "parent_config", "timestamp", "parents", "state")
        return {key: key in hidden or without_ids(one) for key, one in chunk.items()}
    if isinstance(chunk, list | tuple):
        return [without_ids(one) for one in chunk]
    if isinstance(chunk, str) and ":" in chunk:  # a namespace
        return chunk.partition(":")[0]
    return getattr(chunk, "value", chunk)


@program
def the_state_of_a_paused_subgraph(lib):
    (graph := nested(lib)).invoke(EMPTY, CONFIG)
    whole = graph.get_state(CONFIG, subgraphs=True)
    graph.update_state(whole.tasks[0].state.config, {"log": ["edit"]})
    return seen(whole), graph.invoke(lib.Command(resume="B"), CONFIG)


@program
def snapshots_name_their_parents_and_times(lib):
    (graph := chain(lib, "a", "b").compile(lib.InMemorySaver())).invoke(EMPTY, CONFIG)
    history = list(graph.get_state_history(CONFIG))
    times = [datetime.datetime.fromisoformat(one.created_at) for one in history]
    parents = [one.parent_config for one in history] == [*(one.config for one in history[1:]), None]
    return list(map(seen, history)), parents, times == sorted(times, reverse=True)


@program
def history_with_filter_before_and_limit(lib):
    (graph := chain(lib, "a", "b", "c").compile(lib.InMemorySaver())).invoke(EMPTY, CONFIG)
    graph.update_state(CONFIG, {"log": ["edit"]}, "a")
    middle = list(graph.get_state_history(CONFIG))[2].config
    asked = [
        {"limit": 2},
        {"before": middle, "limit": 1},
        {"filter": {"source": "update"}},
        {"filter": {"step": 1}},
    ]
    return [[one.values for one in graph.get_state_history(CONFIG, **options)] for options in asked]


@program
def the_async_twins(lib):
    async def main():
        graph = nested(lib)
        first = [one async for one in graph.astream(EMPTY, CONFIG)]
        await graph.aupdate_state(CONFIG, {"log": ["edit"]}, "inner")
        result = await graph.ainvoke(None, CONFIG)
        history = [one.next async for one in graph.aget_state_history(CONFIG)]
        return without_ids(first), result, history, (await graph.aget_state(CONFIG)).next

    return asyncio.run(main())


@program
def batches(lib):
    graph = chain(lib, ("a", lambda state: {"log": [10 // state["log"][0]]})).compile()
    inputs = [{"log": [one]} for one in (1, 0, 5)]
    return repr(graph.batch(inputs, return_exceptions=True)), asyncio.run(graph.abatch(inputs[::2]))


@program
def the_drawing(lib):
    builder = chain(lib, "a", ("inner", chain(lib, "x", "y").compile())).add_node("b", note("b"))
    graph = builder.add_conditional_edges(
        "inner", lambda _: "on", {"again": "a", "on": "b"}
    ).compile()
    drawings = graph.get_graph(), graph.get_graph(xray=True)
    return [
        (sorted(one.nodes), {(e.source, e.target, e.data, e.conditional) for e in one.edges})
        for one in drawings
    ]


@program
def config_runtime_and_context(lib):
    @dataclass
    class Context:
        site: str

    def node(_state, config, runtime):
        runtime.store.put(("sites",), runtime.context.site, {"n": 1})
        about = (
            config["configurable"]["user"],
            config["metadata"]["langgraph_node"],
            config["tags"][:1],
        )
        return {"log": [*about, runtime.store.get(("sites",), "north").value]}

    builder = (
        lib.StateGraph(State, context_schema=Context).add_node(node).add_edge(lib.START, "node")
    )
    config = {"configurable": {"user": "ops"}, "tags": ["night"]}
    return builder.compile(store=lib.InMemoryStore()).invoke(
        EMPTY, config, context={"site": "north"}
    )


@program
def input_output_and_private_schemas(lib):
    In, Out, Private = (TypedDict(name, {name.lower(): int}) for name in ("Raw", "Volts", "Scaled"))

    def report(state: Private):
        return {"volts": state["scaled"] + len(state)}

    builder = lib.StateGraph(State, input_schema=In, output_schema=Out)
    builder.add_node("scale", lambda state: {"scaled": state["raw"] * 2}, input_schema=In).add_node(
        report
    )
    graph = builder.add_edge(lib.START, "scale").add_edge("scale", "report").compile()
    return graph.invoke({"raw": 4}), list(graph.stream({"raw": 4}))


@dataclass
class Data:
    log: Annotated[list, operator.add]
    tries: int = 3


class Place(pydantic.BaseModel):
    row: int


class Model(pydantic.BaseModel):
    log: Annotated[list, operator.add]
    tries: int = 3
    place: Place = Place(row=1)


@program
def dataclass_and_pydantic_state(lib):
    look = "look", lambda state: {"log": [repr(state)]}
    results = [
        chain(lib, "a", look, schema=one).compile().invoke(one(log=[0])) for one in (Data, Model)
    ]
    with pytest.raises(pydantic.ValidationError):
        chain(lib, look, schema=Model).compile().invoke({"log": [], "tries": "many"})
    return results


@program
def a_conditional_entry_point(lib):
    builder = lib.StateGraph(State).add_node("a", note("a")).add_node("b", note("b"))
    graph = builder.set_conditional_entry_point(
        lambda state: len(state["log"]), {0: "a", 1: "b"}
    ).compile()
    return graph.invoke(EMPTY), graph.invoke({"log": [1]})


@program
def a_breakpoint_before_every_node(lib):
    graph = chain(lib, "a", "b").compile(lib.InMemorySaver(), interrupt_before="*")
    return [
        (graph.invoke(given, CONFIG), graph.get_state(CONFIG).next) for given in (EMPTY, None, None)
    ]


@program
def a_list_of_commands(lib):
    commands = [lib.Command(update={"log": [1]}, goto="b"), {"log": [2]}, lib.Command(goto="c")]
    builder = (
        chain(lib, ("a", lambda _: commands)).add_node("b", note("b")).add_node("c", note("c"))
    )
    return builder.compile().invoke(EMPTY), list(builder.compile().stream(EMPTY))[:1]


@program
def an_error_handler_after_the_retries(lib):
    tries = []

    def fail(_state):
        tries.append(1)
        raise ConnectionError("down")

    def handle(_state, error: lib.NodeError):
        return lib.Command(update={"log": [error.node, str(error.error)]}, goto="z")

    retry = lib.RetryPolicy(initial_interval=0.001, jitter=False)
    builder = lib.StateGraph(State).add_node(fail, retry_policy=retry, error_handler=handle)
    return builder.add_node("z", note("z")).add_edge(lib.START, "fail").compile().invoke(
        EMPTY
    ), tries


@program
def a_deferred_node_waits_for_the_longer_branch(lib):
    builder = chain(lib, "a", "b", "c").add_node("sum", note("sum"), defer=True)
    return builder.add_edge("a", "sum").add_edge("c", "sum").compile().invoke(EMPTY)


@program
def messages_merge_by_id_and_stream(lib):
    def answer(_state):
        return {"messages": [{"role": "assistant", "content": "new", "id": "1"}, ("user", "more")]}

    graph = chain(lib, ("answer", answer), schema=lib.MessagesState).compile()
    result = graph.invoke({"messages": [{"role": "assistant", "content": "old", "id": "1"}, "hi"]})
    return [(one.type, one.content) for one in result["messages"]]


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gives_the_same_on_both(name):
    assert PROGRAMS[name](edged) == PROGRAMS[name](LANGGRAPH)


@pytest.mark.parametrize("subgraphs", [False, True])
@pytest.mark.parametrize("mode", ["values", "updates", "custom", "tasks", "checkpoints", "debug"])
def test_a_stream_has_the_same_chunks_on_both(mode, subgraphs):
    def chunks(lib):
        graph = nested(lib)
        inputs = EMPTY, lib.Command(resume="B")
        return without_ids(
            [
                list(graph.stream(one, CONFIG, stream_mode=mode, subgraphs=subgraphs))
                for one in inputs
            ]
        )

    def is_shared(chunk):  # edged's subgraph has no checkpoint from before its input
        return not (subgraphs and chunk[0] and "'source': 'input'" in str(chunk))

    assert chunks(edged) == [list(filter(is_shared, one)) for one in chunks(LANGGRAPH)]


def test_a_langchain_model_streams_the_same_messages_on_both():
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel

    def chunks(lib):
        model = GenericFakeChatModel(messages=iter(["It is on"]))
        graph = chain(
            lib, ("chat", lambda state: {"messages": model.invoke("?")}), schema=lib.MessagesState
        )
        streamed = graph.compile().stream({"messages": []}, stream_mode="messages")
        return [
            (type(one), one.content, about["langgraph_node"], about["langgraph_step"])
            for one, about in streamed
        ]

    assert chunks(edged) == chunks(LANGGRAPH)
