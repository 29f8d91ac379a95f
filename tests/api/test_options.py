"""Whatever the Python interface is given, it honours or refuses."""

import asyncio
import operator
from contextlib import suppress
from typing import Annotated, TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import RetryPolicy as TheirRetryPolicy

import edged
from edged import END, START, Command, RetryPolicy, Send, StateGraph, Store
from edged.core.errors import BudgetSpent, GraphError, Invalid
from edged.testing import ManualClock, ScriptedModel
from tests.api.test_against_langgraph import LANGGRAPH

EMPTY = {"log": []}
ALLOW = [{"tools": "*", "action": "allow"}]


class State(TypedDict):
    log: Annotated[list, operator.add]


def on(thread):
    return {"configurable": {"thread_id": thread}}


def rule(action, **more):
    return [{"tools": "python.press", "action": action, **more}]


def built(node, **options):
    return StateGraph(State).add_node("only", node, **options).add_edge(START, "only")


@pytest.fixture
def store():
    with Store(clock=ManualClock()) as made:
        yield made


@pytest.fixture
def presses():
    return []


@pytest.fixture
def pressing(presses):
    @edged.tool(effect="unrepeatable")
    def press(seconds: int = 1) -> str:
        presses.append(seconds)
        return "pressed"

    return lambda _: {"log": [press()]}


WAYS_IN = {
    "node": lambda child: child,
    "invoked": lambda child: lambda state: child.invoke(state),
    "streamed": lambda child: lambda state: list(child.stream(state)) and None,
    "apart": lambda child: lambda state: child.invoke(state, on("own")),
}


@pytest.mark.parametrize("way", WAYS_IN)
@pytest.mark.parametrize(("outer", "inner"), [("allow", "deny"), ("deny", "allow")])
def test_a_deny_holds_from_either_graph(store, pressing, presses, way, outer, inner):
    child = built(pressing).compile(policy=rule(inner))
    with pytest.raises(edged.ToolError, match="denied"):
        built(WAYS_IN[way](child)).compile(store, policy=rule(outer)).invoke(EMPTY, on("t"))
    assert presses == []


def test_a_subgraphs_policy_holds_below_it_and_not_beside_it(store, pressing, presses):
    child = built(built(pressing).compile()).compile(policy=rule("ask"))
    builder = StateGraph(State).add_sequence([("child", child), ("after", pressing)])
    graph = builder.add_edge(START, "child").compile(store, policy=ALLOW)
    assert (graph.invoke(EMPTY, on("t"))["__interrupt__"][0].kind, presses) == ("approval", [])
    assert graph.invoke(Command(resume=True), on("t")) == {"log": ["pressed"] * 2}


@pytest.mark.parametrize(("outer", "inner"), [("5 per 1h", "1 per 1h"), ("1 per 1h", "5 per 1m")])
def test_the_limits_of_both_graphs_hold(store, pressing, presses, outer, inner):
    child = built(pressing).compile(policy=rule("allow", limit=inner))
    graph = built(child).compile(store, policy=rule("allow", limit=outer))
    for thread in "abc":
        with suppress(edged.ToolError):
            graph.invoke(EMPTY, on(thread))
        store.clock.advance(120)
    assert presses == [1]


def test_a_subgraph_asks_its_own_model(store):
    def choose(_state):
        return {"log": [edged.decide("82 C", {"hot": "", "cold": ""}).choice]}

    child = built(choose).compile(model=ScriptedModel("hot"))
    builder = StateGraph(State).add_sequence([("child", child), ("after", choose)])
    graph = builder.add_edge(START, "child").compile(store, model=ScriptedModel("cold"))
    assert graph.invoke(EMPTY, on("t")) == {"log": ["hot", "cold"]}


@pytest.mark.parametrize("checkpointer", [InMemorySaver(), "graph.db", Store])
def test_a_checkpointer_that_is_no_store_is_refused(checkpointer):
    with pytest.raises(Invalid, match=r"a checkpointer is an edged\.Store"):
        built(print).compile(checkpointer)


def test_a_limit_with_nowhere_to_count_is_refused(store, pressing, presses):
    limited = rule("allow", limit="1 per 1h")
    graph = built(pressing).compile(policy=limited)
    with pytest.raises(Invalid, match="nowhere to count"):
        graph.invoke(EMPTY)
    with pytest.raises(GraphError, match="a limit when that graph has no Store"):
        built(graph).compile(policy=ALLOW).invoke(EMPTY)
    with Store() as other, pytest.raises(GraphError, match="counted in another Store"):
        built(built(pressing).compile(other, policy=limited)).compile(store).invoke(EMPTY, on("t"))
    assert presses == []


def test_a_thread_that_nothing_keeps_is_warned_of():
    with pytest.warns(UserWarning, match="keeps nothing for its thread_id"):
        built(lambda _: None).compile().invoke(EMPTY, on("t"))


@pytest.mark.parametrize("stops", [[], ["only"]])
def test_live_holds_after_a_fork(store, pressing, presses, stops):
    graph = built(pressing).compile(store, policy=ALLOW, interrupt_before=stops)
    graph.invoke(EMPTY, on("t"))
    graph.invoke(None, on("t"))
    [before] = [one for one in graph.get_state_history(on("t")) if one.next == ("only",)]
    fork = graph.update_state(before.config, {"log": ["edited"]})
    if stops:
        graph.invoke(None, fork)
    assert presses == [1]
    assert graph.invoke(None, fork, live=True) == {"log": ["edited", "pressed"]}
    assert presses == [1, 1]


def test_a_dry_runs_question_cannot_be_answered_live(store):
    graph = built(lambda _: {"log": [edged.interrupt("?")]}).compile(store)
    graph.invoke(EMPTY, on("t"))
    graph.invoke(Command(resume=1), on("t"))
    graph.invoke(None, list(graph.get_state_history(on("t")))[-1].config)
    with pytest.raises(Invalid, match="a dry run asked this"):
        graph.invoke(Command(resume=1), on("t"), live=True)


def test_a_child_keeps_to_its_own_step_limit(store):
    turns = []
    child = built(lambda _: turns.append(1)).add_edge("only", "only").compile()
    graph = built(lambda state: child.invoke(state, {"recursion_limit": 3})).compile(store)
    with pytest.raises(BudgetSpent, match="3 steps"):
        graph.invoke(EMPTY, on("t") | {"recursion_limit": 50})
    assert len(turns) == 3


@pytest.mark.parametrize(
    ("outer", "inner"), [({}, {"max_concurrency": 2}), ({"max_concurrency": 2}, {})]
)
async def test_a_child_keeps_to_the_concurrency(outer, inner):
    running, most = set(), []

    async def work(item):
        running.add(item)
        most.append(len(running))
        for _ in range(100):
            await asyncio.sleep(0)
        running.remove(item)

    fan = StateGraph(State).add_node(work)
    child = fan.add_conditional_edges(
        START, lambda _: [Send("work", n) for n in range(8)]
    ).compile()

    async def parent(state):
        return await child.ainvoke(state, inner)

    await built(parent).compile().ainvoke(EMPTY, outer)
    assert max(most) == 2


def test_a_childs_events_carry_its_tags():
    child = built(lambda _: edged.get_stream_writer()(1)).compile()

    def parent(state):
        child.invoke(state, {"tags": ["inner"], "metadata": {"k": 1}})
        child.invoke(state)

    events = built(parent).compile().stream(EMPTY, {"tags": ["outer"]}, stream_mode="events")
    assert [(one["tags"], one["metadata"]) for one in events if one["type"] == "custom"] == [
        (["outer", "inner"], {"k": 1}),
        (["outer"], {}),
    ]


@pytest.mark.parametrize("lib", [edged, LANGGRAPH], ids=["edged", "langgraph"])
def test_a_child_on_its_own_thread_remembers_it(lib):
    def compiled(node):
        builder = lib.StateGraph(State).add_node("only", node).add_edge("__start__", "only")
        return builder.compile(Store() if lib is edged else InMemorySaver())

    child = compiled(lambda _: {"log": ["child"]})
    graph = compiled(lambda _: child.invoke(EMPTY, on("own")))
    assert [len(graph.invoke(EMPTY, on(thread))["log"]) for thread in "ab"] == [1, 2]
    assert child.get_state(on("own")).values == {"log": ["child"] * 2}


def test_a_child_on_its_own_thread_writes_once_however_often_its_node_runs(
    store, pressing, presses
):
    failures = [OSError("once")]

    def flaky(_state):
        if failures:
            raise failures.pop()

    steps = StateGraph(State).add_sequence([("press", pressing), ("flaky", flaky)])
    child = steps.add_edge(START, "press").compile(store)

    def parent(state):
        return {"log": [*child.invoke(state, on("own"))["log"], edged.interrupt("?")]}

    graph = built(parent, retry_policy=RetryPolicy()).compile(store, policy=ALLOW)
    graph.invoke(EMPTY, on("t"))
    assert graph.invoke(Command(resume="yes"), on("t")) == {"log": ["pressed", "yes"]}
    graph.invoke(None, list(graph.get_state_history(on("t")))[-1].config)  # a dry run
    assert presses == [1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"config": {"budget": {"tool_calls": 1}}}, "a budget other than steps"),
        ({"config": {"configurable": {"checkpoint_id": "a:1"}}}, "a checkpoint_id"),
        ({"durability": "exit"}, "another durability"),
        ({"config": {"recursion_limt": 1}}, "did you mean 'recursion_limit'"),
    ],
)
def test_what_a_subgraph_cannot_have_is_refused(options, message):
    child = built(lambda _: None).compile()
    with pytest.raises(edged.EdgedError, match=message):
        built(lambda state: child.invoke(state, **options)).compile().invoke(EMPTY)


def test_a_resume_can_raise_the_step_limit(store):
    graph = built(lambda _: {"log": [1]}).add_edge("only", "only").compile(store)
    for given, limit in ((EMPTY, 2), (None, 5)):
        with pytest.raises(BudgetSpent):
            graph.invoke(given, on("t") | {"recursion_limit": limit})
    assert graph.get_state(on("t")).values == {"log": [1] * 5}


def test_the_history_of_one_checkpoint_is_that_checkpoint(store):
    graph = built(lambda _: None).compile(store)
    graph.invoke(EMPTY, on("t"))
    first = list(graph.get_state_history(on("t")))[-1]
    assert list(graph.get_state_history(first.config)) == [first]


def test_notes_in_annotated_are_no_reducers():
    class Noted(TypedDict):
        heat: Annotated[float, "celsius"]
        count: Annotated[int, "messages"]
        peak: Annotated[float, max, "celsius"]
        total: Annotated[int, "add"]

    values = {"heat": 1.5, "count": 1, "peak": 1.5, "total": 1}
    graph = StateGraph(Noted).add_node("n", lambda _: values).add_edge(START, "n").compile()
    assert graph.invoke(dict.fromkeys(values, 5)) == values | {"peak": 5, "total": 6}
    with pytest.raises(Invalid, match="did you mean 'append'"):
        StateGraph(TypedDict("Misspelt", {"log": Annotated[list, "apend"]}))


@pytest.mark.parametrize(
    ("errors", "attempts"),
    [([KeyError] * 9, 2), ([OSError] * 9, 4), ([OSError, OSError, KeyError], 3), ([EOFError], 1)],
)
def test_the_first_retry_policy_that_fits_decides_as_in_langgraph(errors, attempts):
    def count(lib, policy, **quiet):
        left = list(errors)

        def failing(_state):
            raise left.pop(0)

        policies = tuple(
            policy(retry_on=kinds, max_attempts=most, initial_interval=0, **quiet)
            for kinds, most in ((KeyError, 2), ([OSError, KeyError], 4))
        )
        builder = lib.StateGraph(State).add_node("n", failing, retry_policy=policies)
        with pytest.raises(tuple(errors)):
            builder.add_edge("__start__", "n").compile().invoke(EMPTY)
        return len(errors) - len(left)

    assert count(edged, RetryPolicy) == count(LANGGRAPH, TheirRetryPolicy, jitter=False) == attempts


def invoked(config=None, returns=None, given=EMPTY):
    return built(lambda _: returns).compile(Store()).invoke(given, on("t") | (config or {}))


MISTAKES = {
    "retry_policy is an edged": lambda: built(print, retry_policy=TheirRetryPolicy()),
    "concurrency is a whole number": lambda: built(print, concurrency=0),
    "a timeout is a number": lambda: built(print, timeout="5s"),
    "a name before its function": lambda: StateGraph(State).add_node(print, repr),
    "no node 'olny'": lambda: built(print).add_edge(["only", "olny"], END).compile(),
    "a model is one such as": lambda: built(print).compile(model="gpt"),
    "did you mean 'seconds'": lambda: built(print).compile(policy=rule("deny", args={"secs": 9})),
    "can never match": lambda: built(print).compile(policy=rule("deny", args={"seconds": "9"})),
    "checkpointer=True is for a subgraph": lambda: built(print).compile(True).invoke(EMPTY),
    "max_concurrency is a whole number": lambda: invoked({"max_concurrency": 0}),
    "give one": lambda: invoked({"recursion_limit": 5, "budget": {"steps": 9}}),
    "did you mean 'checkpoint_id'": lambda: invoked({"configurable": {"thread_id": 1, "checkpointid": 1}}),
    "with 'resume'": lambda: invoked(returns=Command(resume=1)),
    "Command.PARENT or None": lambda: invoked(returns=Command(graph="other")),
    "takes only 'resume', 'update'": lambda: invoked(given=Command(graph=Command.PARENT)),
    "different reducers": lambda: StateGraph(State, input_schema=TypedDict("In", {"log": Annotated[list, max]})),
}  # fmt: skip


@pytest.mark.usefixtures("pressing")
@pytest.mark.parametrize("message", MISTAKES)
def test_what_would_have_no_effect_is_refused(message):
    with pytest.raises(edged.EdgedError, match=message):
        MISTAKES[message]()


def test_a_programs_own_configurable_key_is_allowed():
    assert invoked({"configurable": {"thread_id": 1, "user_id": "ann"}}) == invoked()
