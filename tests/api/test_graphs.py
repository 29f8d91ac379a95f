"""The Python interface, where it goes beyond what is checked against LangGraph."""

import asyncio
import operator
import threading
from typing import Annotated, Literal, TypedDict

import pytest

import edged
from edged import END, START, Command, RetryPolicy, Send, StateGraph, Store
from edged.core.errors import BudgetSpent, GraphError, Invalid
from edged.testing import ManualClock, ScriptedModel
from tests.support.bench import until

CONFIG = {"configurable": {"thread_id": "t"}}
ALLOW = [{"tools": "*", "action": "allow"}]


class State(TypedDict):
    log: Annotated[list, operator.add]


def single(node, store=None, *, model=None, policy=ALLOW, **options):
    builder = StateGraph(State).add_node("only", node, **options).add_edge(START, "only")
    return builder.compile(store or Store(clock=ManualClock()), policy=policy, model=model)


def test_every_public_name_exists():
    assert all(getattr(edged, name) for name in edged.__all__)


def test_input_and_output_schemas_narrow_what_goes_in_and_out():
    class Asked(TypedDict):
        question: str

    class Told(TypedDict):
        answer: str

    builder = StateGraph(State, input_schema=Asked, output_schema=Told)
    builder.add_node("reply", lambda state: {"answer": state["question"] + "!", "log": [1]})
    graph = builder.add_edge(START, "reply").compile()
    assert graph.invoke({"question": "hi"}) == {"answer": "hi!"}
    with pytest.raises(Invalid, match="no input key 'log'"):
        graph.invoke({"log": []})


def test_messages_merge_by_id():
    update = [{"id": "a", "content": "edited"}, {"id": "b", "remove": True}, ("assistant", "new")]
    graph = (
        StateGraph(edged.MessagesState)
        .add_node("n", lambda _: {"messages": update})
        .add_edge(START, "n")
        .compile()
    )
    first, second = graph.invoke(
        {"messages": [{"id": "a", "content": "old"}, {"id": "b", "content": "gone"}]}
    )["messages"]
    assert first == {"id": "a", "content": "edited"}
    assert (second["role"], second["content"], bool(second["id"])) == ("assistant", "new", True)


def test_a_node_that_changes_its_state_in_place_changes_nothing():
    assert single(lambda state: state["log"].append("sneaky")).invoke({"log": [1]}, CONFIG) == {
        "log": [1]
    }


def test_a_misspelt_rule_does_not_compile():
    @edged.tool(effect="idempotent")
    def heater() -> None: ...

    with pytest.raises(Invalid, match=r"did you mean 'python\.heater'"):
        single(print, policy=[{"tools": "python.haeter", "action": "deny"}])


@pytest.mark.parametrize("value", [object(), b"bytes", float("nan"), {1}])
def test_state_must_be_json(value):
    with pytest.raises(GraphError, match="node 'only': the value is not JSON data"):
        single(lambda _: {"log": [value]}).invoke({"log": []}, CONFIG)


async def test_fan_out_keeps_to_its_cap_and_merges_in_order():
    running, most = set(), []

    async def work(item):
        running.add(item)
        most.append(len(running))
        for _ in range(20 - item):
            await asyncio.sleep(0)
        running.remove(item)
        return {"log": [item]}

    builder = StateGraph(State).add_node(work, concurrency=3)
    graph = builder.add_conditional_edges(
        START, lambda _: [Send("work", item) for item in range(20)]
    ).compile()
    assert await graph.ainvoke({"log": []}) == {"log": list(range(20))}
    assert max(most) == 3


def test_retries_back_off_and_do_not_repeat_a_write_that_worked():
    clock, attempts, pulses = ManualClock(), [], []

    @edged.tool(effect="unrepeatable")
    def pulse() -> None:
        pulses.append(1)

    def flaky(_state):
        pulse()
        attempts.append(clock.now())
        if len(attempts) < 4:
            raise OSError("not yet")

    policy = RetryPolicy(
        max_attempts=4, initial_interval=1, backoff_factor=3, max_interval=5, retry_on=OSError
    )
    single(flaky, Store(clock=clock), retry_policy=policy).invoke({"log": []}, CONFIG)
    assert (attempts, pulses) == ([0, 1, 4, 9], [1])


async def test_a_timeout_takes_the_error_route():
    clock = ManualClock()

    async def slow(_state):
        clock.advance(11)
        await asyncio.Event().wait()

    graph = single(
        slow, Store(clock=clock), timeout=10, on_error=lambda _, error: {"log": [str(error)]}
    )
    assert await graph.ainvoke({"log": []}, CONFIG) == {"log": ["node 'only' took longer than 10s"]}


def test_a_node_that_asks_for_something_else_on_a_replay_fails_loudly():
    amounts = iter([1, 2])

    @edged.tool(effect="unrepeatable")
    def dose(amount: int) -> None: ...

    graph = single(lambda _: {"log": [dose(next(amounts)), edged.interrupt("?")]})
    graph.invoke({"log": []}, CONFIG)
    with pytest.raises(GraphError, match=r"ran again and asked for python\.dose"):
        graph.invoke(Command(resume=1), CONFIG)


def test_a_tool_can_interrupt_and_later_calls_keep_their_places():
    @edged.tool(effect="read")
    def ask(question: str) -> str:
        return edged.interrupt(question)

    graph = single(lambda _: {"log": [ask("first?"), edged.interrupt("second?"), ask("third?")]})
    output = graph.invoke({"log": []}, CONFIG)
    while asked := output.get("__interrupt__"):
        output = graph.invoke(Command(resume=asked[0].value[:-1]), CONFIG)
    assert output == {"log": ["first", "second", "third"]}


def test_a_write_asks_by_default_and_an_error_inside_it_is_a_doubt():
    calls = []

    @edged.tool(effect="unrepeatable")
    def pulse(seconds: float) -> None:
        calls.append(seconds)
        raise OSError("the cable came out")

    graph = single(lambda _: {"log": [pulse(2)]}, policy=[])
    [approval] = graph.invoke({"log": []}, CONFIG)["__interrupt__"]
    assert (approval.kind, approval.value["args"], calls) == ("approval", {"seconds": 2}, [])
    [doubt] = graph.invoke(Command(resume=True), CONFIG)["__interrupt__"]
    assert (doubt.kind, doubt.value["cause"]) == ("doubt", "OSError: the cable came out")
    assert graph.invoke(Command(resume=True), CONFIG) == {"log": [{}]}
    assert calls == [2]


def test_a_tools_arguments_are_checked_against_its_annotations():
    @edged.tool(effect="idempotent")
    def mode(name: Literal["on", "off"]) -> None:
        raise AssertionError

    with pytest.raises(edged.ToolError, match="must be one of"):
        single(lambda _: mode("maybe")).invoke({"log": []}, CONFIG)


async def test_a_wait_survives_a_restart(tmp_path):
    clock = ManualClock()
    with Store(tmp_path / "db", clock=clock) as store:
        running = asyncio.create_task(
            single(lambda _: edged.wait(100), store).ainvoke({"log": []}, CONFIG)
        )
        await until(lambda: store.runs.latest() and store.runs.load(1).progress.pauses())
        clock.advance(60)
        running.cancel()
        await asyncio.wait([running])
    with Store(tmp_path / "db", clock=clock) as store:
        clock.advance(40)
        assert await single(lambda _: edged.wait(100), store).ainvoke(None, CONFIG) == {"log": []}


@pytest.mark.parametrize(("budget", "asked"), [({"model_calls": 2}, 2), ({"tokens": 5}, 2)])
def test_model_budgets_last_across_resumes(budget, asked):
    def node(_state):
        for _ in range(5):
            edged.decide("three word evidence", {"a": "a"})
            edged.interrupt("more?")

    graph = single(node, model=(model := ScriptedModel(*"aaaaa")))
    graph.invoke({"log": []}, CONFIG | {"budget": budget})
    graph.invoke(Command(resume=1), CONFIG)
    with pytest.raises(BudgetSpent):
        graph.invoke(Command(resume=1), CONFIG)
    assert len(model.asked) == asked


def test_the_long_term_store_is_shared_by_threads():
    def count(_state):
        memory = edged.get_store()
        seen = memory.get(["visits"], "count")
        memory.put(["visits"], "count", total := (seen.value if seen else 0) + 1)
        return {"log": [total]}

    graph = single(count)
    assert [
        graph.invoke({"log": []}, {"configurable": {"thread_id": name}})["log"] for name in "ab"
    ] == [[1], [2]]


def test_events_carry_their_namespace_tags_and_metadata():
    def inner(_state):
        edged.get_stream_writer()({"progress": 50})

    graph = StateGraph(State).add_node("inner", inner).add_edge(START, "inner").compile()
    for name in ("middle", "outer"):
        graph = StateGraph(State).add_node(name, graph).add_edge(START, name).compile()
    assert list(graph.stream({"log": []}, stream_mode="custom")) == []
    assert list(graph.stream({"log": []}, stream_mode="custom", subgraphs=True)) == [
        (("outer:0", "middle:0"), {"progress": 50})
    ]
    [event] = [
        one
        for one in graph.stream(
            {"log": []}, {"tags": ["x"], "metadata": {"k": 1}}, stream_mode="events"
        )
        if one["type"] == "custom"
    ]
    assert (event["namespace"], event["node"], event["tags"], event["metadata"]) == (
        "outer:0|middle:0",
        "inner",
        ["x"],
        {"k": 1},
    )


def test_a_slow_reader_does_not_hold_up_the_run():
    finished = threading.Event()
    steps = [(f"n{at}", lambda _: {"log": [1]}) for at in range(50)]
    builder = StateGraph(State).add_sequence([*steps, ("last", lambda _: finished.set())])
    chunks = builder.add_edge(START, "n0").compile().stream({"log": []})
    next(chunks)
    assert finished.wait(60)
    assert len(list(chunks)) == 50


@pytest.mark.parametrize(("durability", "stored"), [("sync", 2), ("exit", 0)])
def test_durability_says_when_steps_are_stored_but_an_intent_always_is(
    tmp_path, durability, stored
):
    @edged.tool(effect="unrepeatable")
    def pulse() -> list[str]:
        return [intent.tool for intent in store.ledger.open_intents()]

    with Store(tmp_path / "db") as store:
        steps = [
            ("a", lambda _: None),
            ("b", lambda _: {"log": [len(list(store.runs.checkpoints(1))), pulse()]}),
        ]
        graph = (
            StateGraph(State).add_sequence(steps).add_edge(START, "a").compile(store, policy=ALLOW)
        )
        assert graph.invoke({"log": []}, CONFIG, durability=durability) == {
            "log": [stored, ["python.pulse"]]
        }


def test_a_thread_can_be_copied_pruned_and_deleted():
    graph = single(lambda _: None, store := Store())
    other = {"configurable": {"thread_id": "copy"}}
    for number in range(4):
        graph.invoke({"log": [number]}, CONFIG)
    assert (store.copy_thread("t", "copy"), store.prune_thread("t")) == (4, 3)
    assert graph.invoke({"log": ["t"]}, CONFIG) == {"log": [0, 1, 2, 3, "t"]}
    assert len(list(graph.get_state_history(CONFIG))) == 6
    assert store.delete_thread("t") == 2
    assert graph.get_state(CONFIG).values == {}
    assert graph.invoke({"log": ["c"]}, other) == {"log": [0, 1, 2, 3, "c"]}


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([(START, "a"), ("a", END)], "nothing leads to node 'b'"),
        ([(START, "a"), ("a", "bb")], "no node 'bb'; did you mean 'b'"),
        ([("a", "b")], "no way in"),
    ],
)
def test_a_faulty_graph_does_not_compile(edges, message):
    builder = StateGraph(State).add_node("a", print).add_node("b", print)
    for edge in edges:
        builder.add_edge(*edge)
    with pytest.raises(Invalid, match=message):
        builder.compile()
