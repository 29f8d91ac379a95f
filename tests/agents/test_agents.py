"""Chat models and tools in graphs, with scripted models."""

import asyncio
import datetime
from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict

import pydantic
import pytest

import edged
from edged import (
    START,
    AIMessage,
    ChatModel,
    Command,
    InjectedState,
    InjectedToolCallId,
    MessagesState,
    RetryPolicy,
    StateGraph,
    Store,
    ToolMessage,
    ToolNode,
    ToolRuntime,
    create_react_agent,
    interrupt,
    site_tools,
    tool,
)
from edged.testing import ScriptedModel
from tests.support.daemon import wait_for
from tests.support.fleet import DEVICES, MAIN, pulses

CONFIG = {"configurable": {"thread_id": "t"}}
ASK = {"messages": [("user", "Go on")]}
doses = []


@tool(effect="unrepeatable", resource="tank")
def dose(tank: str, millilitres: int) -> int:
    """Add acid."""
    doses.append((tank, millilitres))
    return millilitres


def add(a: int, b: int = 1) -> int:
    """Add two numbers."""
    return a + b


@pytest.fixture(autouse=True)
def no_doses():
    doses.clear()


def agent(*answers, tools=(add, dose), **options):
    return create_react_agent(ScriptedModel(*answers), tools, checkpointer=Store(), **options)


def said(state):
    return [one.content for one in state["messages"][1:] if one.content]


def calling(*calls):
    listed = [{"name": name, "args": args, "id": str(at)} for at, (name, args) in enumerate(calls)]
    return {"messages": [AIMessage("", tool_calls=listed)]}


def graph_of(node, store=None, **options):
    builder = StateGraph(MessagesState).add_node("node", node).add_edge(START, "node")
    return builder.compile(store or Store(), **options)


def test_an_agent_calls_its_tool_and_answers():
    model = ScriptedModel(("add", {"a": 2}), "It is 3.")
    assert said(create_react_agent(model, [add], prompt="Be brief.").invoke(ASK)) == [
        "3",
        "It is 3.",
    ]
    assert [one.role for one in model.asked[1].messages] == ["system", "user", "assistant", "tool"]
    assert model.asked[0].tools[0].parameters["required"] == ["a"]


@pytest.mark.parametrize(
    ("policy", "asks"),
    [
        ([], True),
        ([{"tools": "python.dose", "action": "allow"}], True),
        ([{"tools": "python.dose", "action": "allow", "model": True}], False),
    ],
)
def test_a_models_write_needs_a_rule_that_allows_a_model(policy, asks):
    graph = agent(("dose", {"tank": "a", "millilitres": 5}), "Done.", policy=policy)
    assert ("__interrupt__" in graph.invoke(ASK, CONFIG), bool(doses)) == (asks, not asks)


def test_a_tool_with_no_declared_effect_is_held_to_a_policy_as_soon_as_there_is_one():
    graph = agent(("add", {"a": 2}), "No.", policy=[{"tools": "python.dose", "action": "deny"}])
    [waiting] = graph.invoke(ASK, CONFIG)["__interrupt__"]
    assert (waiting.value["tool"], waiting.value["chosen_by"]) == ("python.add", "model")
    assert said(graph.invoke(Command(resume=False), CONFIG)) == [
        "Error (declined): python declined it",
        "No.",
    ]


def test_a_call_from_a_message_that_no_journalled_model_wrote_is_still_a_models():
    graph = graph_of(ToolNode([dose]), policy=[{"tools": "python.dose", "action": "allow"}])
    assert "__interrupt__" in graph.invoke(
        calling(("dose", {"tank": "a", "millilitres": 1})), CONFIG
    )


def test_an_approver_changes_a_call_and_the_policy_judges_the_change():
    rules = [{"tools": "python.dose", "args": {"millilitres": {"minimum": 50}}, "action": "deny"}]
    for amount, made in ((2, [("a", 2)]), (60, [])):
        graph = agent(("dose", {"tank": "a", "millilitres": 20}), "Done.", policy=rules)
        graph.invoke(ASK, CONFIG)
        for wrong, message in {
            "tank": "cannot be changed",
            "millilitres": "must be integer",
        }.items():
            with pytest.raises(edged.EdgedError, match=message):
                graph.invoke(Command(resume={"args": {wrong: "b"}}), CONFIG)
        result, _ = said(graph.invoke(Command(resume={"args": {"millilitres": amount}}), CONFIG))
        assert (doses, "A person changed" in result, "denied" in result) == (
            made,
            bool(made),
            not made,
        )
        doses.clear()


def test_the_model_hears_of_its_own_mistakes_and_a_failed_write_stops_the_later_ones():
    graph = graph_of(
        ToolNode([add, dose]), policy=[{"tools": "*", "action": "allow", "model": True}]
    )
    calls = (
        ("ad", {}),
        ("add", {"a": "x"}),
        ("dose", {"tank": "a"}),
        ("dose", {"tank": "a", "millilitres": 1}),
        ("add", {"a": 1}),
    )
    replies = said(graph.invoke(calling(*calls), CONFIG))
    assert [one.partition(":")[2][:22] or one for one in replies] == [
        " no tool 'ad'; did you",
        " the argument 'a' must",
        " the argument 'millili",
        " it was not called, si",
        " it was not called, si",
    ]
    assert doses == []


def test_an_exception_in_a_plain_tool_is_raised_or_told_and_leaves_no_doubt():
    def broken() -> str:
        raise ValueError("no such valve")

    with pytest.raises(edged.ToolError, match="ValueError: no such valve"):
        graph_of(ToolNode([broken]), store := Store()).invoke(calling(("broken", {})), CONFIG)
    told = graph_of(ToolNode([broken], handle_tool_errors=True), store)
    last = told.invoke(calling(("broken", {})), CONFIG)["messages"][-1]
    assert (last.status, last.content) == ("error", "Error (rejected): ValueError: no such valve")


def test_an_answer_is_replayed_and_not_asked_for_again():
    script = ScriptedModel("Tank A.", "never given")

    def node(state):
        answer = ChatModel(script).invoke(state["messages"])
        return {"messages": [answer, ("user", interrupt(answer.id))]}

    graph = graph_of(node)
    [question] = graph.invoke(ASK, CONFIG)["__interrupt__"]
    state = graph.invoke(Command(resume="Yes."), CONFIG)
    assert (said(state), state["messages"][1].id, len(script.asked)) == (
        ["Tank A.", "Yes."],
        question.value,
        1,
    )


def test_a_tool_can_ask_a_person_see_the_state_and_update_it():
    class State(MessagesState):
        name: str

    @tool
    def rename(
        state: Annotated[dict, InjectedState],
        call: Annotated[str, InjectedToolCallId],
        runtime: ToolRuntime,
    ):
        name = interrupt(f"Rename {state['name']}?") + runtime.context
        return Command(update={"name": name, "messages": [ToolMessage("ok", tool_call_id=call)]})

    graph = agent(("rename", {}), "Done.", tools=[rename], state_schema=State)
    assert graph.invoke(ASK | {"name": "a"}, CONFIG)["__interrupt__"][0].value == "Rename a?"
    state = graph.invoke(Command(resume="b"), CONFIG, context="!")
    assert (state["name"], said(state), rename.spec.args) == ("b!", ["ok", "Done."], {})


def test_a_tool_gets_its_arguments_as_the_types_that_it_declares():
    class Place(pydantic.BaseModel):
        row: int

    async def visit(place: Place, day: datetime.date, speed: float | None = None):
        return f"{place.row} {day.year} {speed}"

    call = "visit", {"place": {"row": 2}, "day": "2026-01-02"}
    assert said(graph_of(ToolNode([visit])).invoke(calling(call), CONFIG)) == ["2 2026 None"]
    assert (tool(add)(2, 3), tool(add).invoke({"a": 2})) == (5, 3)


class Typed(TypedDict):
    fault: Literal["sim", "signal"]


@dataclass
class Data:
    fault: Literal["sim", "signal"]


class Model(pydantic.BaseModel):
    fault: Literal["sim", "signal"]


@pytest.mark.parametrize("schema", [Typed, Data, Model, Model.model_json_schema()], ids=str)
def test_structured_output_is_checked_and_a_retry_asks_again(schema):
    script = ScriptedModel(("x", {"fault": "other"}), ("x", {"fault": "sim"}))
    model, got = ChatModel(script).with_structured_output(schema), []
    builder = StateGraph(MessagesState).add_edge(START, "node")
    retry = RetryPolicy(initial_interval=0.001, retry_on=edged.EdgedError)
    builder.add_node("node", lambda _: got.append(model.invoke("Which?")), retry_policy=retry)
    builder.compile().invoke(ASK)
    assert got == [schema(fault="sim") if isinstance(schema, type) else {"fault": "sim"}]


def test_an_agent_can_end_with_a_structured_response():
    graph = agent("The SIM.", ("Model", {"fault": "sim"}), response_format=Model)
    assert graph.invoke(ASK, CONFIG)["structured_response"] == Model(fault="sim")


def test_tokens_stream_from_a_model_and_from_a_graph_that_only_invokes_it():
    chunks = list(ChatModel(ScriptedModel("one two")).stream("Count"))
    assert ([one.content for one in chunks], sum(chunks[1:], chunks[0]).content) == (
        ["one", " two", ""],
        "one two",
    )
    streamed = agent(("add", {"a": 1}), "It is 2.").stream(ASK, CONFIG, stream_mode="messages")
    assert [(one.content, about["langgraph_node"]) for one, about in streamed if one.content] == [
        ("2", "tools"),
        ("It", "agent"),
        (" is", "agent"),
        (" 2.", "agent"),
    ]


async def test_the_async_forms_and_batches():
    model = ChatModel(ScriptedModel("a", "b", OSError("gone"), "c d", "e"))
    first, second, failed = await model.abatch(["1", "2", "3"], return_exceptions=True)
    assert (first.content, second.content, failed.code) == ("a", "b", "model")
    assert [one.content async for one in model.astream("4")] == ["c", " d", ""]
    assert (await asyncio.to_thread(model.batch, ["5"]))[0].content == "e"


def test_a_model_that_never_stops_calling_is_stopped_by_the_budget():
    with pytest.raises(edged.GraphRecursionError, match="model calls"):
        agent(*[("add", {"a": 1})] * 200).invoke(ASK, CONFIG)


@pytest.mark.slow
def test_langchains_models_tools_and_messages_give_what_they_give_in_langgraph():
    from langchain_core import messages, tools
    from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
    from langgraph import prebuilt

    class Fake(FakeMessagesListChatModel):
        def bind_tools(self, *_, **__):
            return self

    @tools.tool(response_format="content_and_artifact")
    def level(tank: str, state: Annotated[dict, prebuilt.InjectedState], unit: str = "cm"):
        """Read a tank's level."""
        return f"{tank}: 4 {unit}", len(state["messages"])

    def run(create):
        calls = [
            {"name": "level", "args": {"tank": "a"}, "id": "1"},
            {"name": "add", "args": {"a": 1}, "id": "2"},
        ]
        model = Fake(
            responses=[messages.AIMessage("", tool_calls=calls), messages.AIMessage("Low.")]
        )
        state = create(model, [level, add]).invoke({"messages": [messages.HumanMessage("Level?")]})
        return [(type(one), one.model_dump(exclude={"id", "name"})) for one in state["messages"]]

    with pytest.warns(DeprecationWarning, match="create_react_agent"):
        theirs = run(prebuilt.create_react_agent)
    assert run(create_react_agent) == theirs


@pytest.fixture
def board(tmp_path, serve):
    (tmp_path / "main.yaml").write_text(MAIN)
    policy = "policy: {rules: [{tools: relay.pulse, args: {duration: {enum: [9s]}}, action: deny}, {tools: relay.pulse, action: allow}]}\n"
    (tmp_path / "edged.yaml").write_text(f"version: 1\n{DEVICES}{policy}")
    return serve(tmp_path / "edged.yaml")


@pytest.mark.slow
async def test_a_sites_tool_keeps_the_sites_policy_and_is_called_once_across_a_restart(board):
    tools = site_tools("relay.pulse", "lamp.*", site=board.site)
    graph = agent(("lamp_read", {}), ("relay_pulse", {"duration": "40ms"}), "Done.", tools=tools)
    running = asyncio.create_task(graph.ainvoke(ASK, CONFIG))
    [approval] = await asyncio.to_thread(wait_for, lambda: board.ask("approvals"))
    assert "a model chose it" in approval["asks_because"]
    board.ask("follow", run=approval["run"], until="person")  # so that it is on disk
    board.kill()
    with pytest.raises(edged.EdgedError, match="the daemon has stopped"):
        await running
    board.start()
    assert (
        "is denied by the rule"
        in board.cli("approve", approval["id"], "--set", "duration=9s").stderr
    )
    assert board.cli("approve", approval["id"], "--set", "duration=20ms").returncode == 0
    assert said(await graph.ainvoke(None, CONFIG))[::2] == ['{"active": true}', "Done."]
    assert 'duration="40ms", changed to duration="20ms"' in board.cli("audit").stdout
    trail = {one["event"]: one for one in board.ask("audit")}
    assert (pulses(board), trail["intent"]["args"], trail["intent"]["model_chosen"]) == (
        1,
        {"duration": "20ms"},
        True,
    )
    assert (trail["approve"]["args"], trail["approve"]["changed_to"]) == (
        {"duration": "40ms"},
        {"duration": "20ms"},
    )


ALLOW = [{"tools": "*", "action": "allow", "model": True}]


def test_an_agent_inside_a_tool_asks_through_the_outer_graph_and_writes_once():
    inner = create_react_agent(
        ScriptedModel(("dose", {"tank": "a", "millilitres": 1}), "Dosed."), [dose]
    )

    def delegate(request: str) -> str:
        return inner.invoke({"messages": request})["messages"][-1].content + interrupt("More?")

    graph = agent(
        ("add", {"a": 1}), ("delegate", {"request": "Dose"}), "Done.", tools=[add, delegate]
    )
    assert graph.invoke(ASK, CONFIG)["__interrupt__"][0].value["tool"] == "python.dose"
    assert graph.invoke(Command(resume=True), CONFIG)["__interrupt__"][0].value == "More?"
    list(
        graph.stream(
            Command(resume=" No."), CONFIG, stream_mode=["debug", "values"], subgraphs=True
        )
    )
    assert (said(graph.get_state(CONFIG).values), doses) == (
        ["2", "Dosed. No.", "Done."],
        [("a", 1)],
    )


def test_the_policy_sees_a_default_and_pydantics_constraints_hold():
    @tool
    def wipe(
        force: bool = True,
        days: int = pydantic.Field(3, le=5),
        keep: list[str] = pydantic.Field(default_factory=list),  # noqa: B008
    ):
        return [force, days, keep]

    rules = [{"tools": "python.wipe", "args": {"force": {"const": True}}, "action": "deny"}, *ALLOW]
    graph = graph_of(ToolNode([wipe]), policy=rules)
    given = {}, {"force": False, "days": 500}, {"force": False}
    results = [
        graph.invoke(calling(("wipe", args)), CONFIG)["messages"][-1].content[:14] for args in given
    ]
    assert results == ["Error (denied)", "Error (invalid", "[false, 3, []]"]


def test_a_model_cannot_fill_an_injected_parameter_of_a_declared_tool():
    @tool("count", effect="read")
    def length(messages: Annotated[list, InjectedState("messages")], config: edged.RunnableConfig):
        return [len(messages), config["configurable"]["thread_id"]]

    state = graph_of(ToolNode([length])).invoke(calling(("count", {"messages": []})), CONFIG)
    assert (said(state), length.args) == (['[1, "t"]'], {})


def test_outside_a_graph_a_tool_node_checks_arguments_and_makes_no_declared_write():
    node = ToolNode([add, dose])
    [reply] = node.invoke(calling(("add", {"a": "lots"})))["messages"]
    with pytest.raises(edged.EdgedError, match="needs a policy"):
        node.invoke(calling(("dose", {"tank": "a", "millilitres": 1})))
    assert (reply.status, doses) == ("error", [])


def test_a_tool_that_reaches_itself_fails_and_does_not_hang():
    @tool
    def again() -> str:
        return again()

    with pytest.raises(edged.ToolError, match="cannot be called from inside itself"):
        graph_of(ToolNode([again])).invoke(calling(("again", {})), CONFIG)


@pytest.mark.parametrize(
    "fields",
    [
        {"response_metadata": {"finish_reason": "length"}},
        {"response_metadata": {"stop_reason": "max_tokens"}},
        {},
    ],
)
def test_no_call_is_made_from_an_answer_of_langchains_that_broke_off(fields):
    from langchain_core.messages import AIMessageChunk

    texts = ['{"tank": "a", "millilitres": 5'] + ["no JSON"] * (not fields)
    pieces = [{"name": "dose", "args": one, "id": one, "index": at} for at, one in enumerate(texts)]
    answer = AIMessageChunk("", tool_call_chunks=pieces, **fields)
    assert answer.tool_calls[0]["args"]["millilitres"] == 5
    with pytest.raises(edged.EdgedError, match="no call was made"):
        graph_of(ToolNode([dose]), policy=ALLOW).invoke({"messages": [answer]}, CONFIG)
    assert doses == []


def test_an_empty_policy_is_still_a_policy():
    assert "__interrupt__" in agent(("add", {"a": 1}), policy=[]).invoke(ASK, CONFIG)


def test_a_langchain_tool_gets_the_config_and_hands_off_to_the_parent():
    from langchain_core import runnables, tools

    @tools.tool
    def transfer(state: Annotated[MessagesState, InjectedState], config: runnables.RunnableConfig):
        """Hand over."""
        note = "user", f"{config['configurable']['thread_id']} {len(state['messages'])}"
        return Command(goto="other", update={"messages": [note]}, graph=Command.PARENT)

    builder = StateGraph(MessagesState).add_node("other", lambda _: {"messages": "taken"})
    builder.add_node("first", create_react_agent(ScriptedModel(("transfer", {})), [transfer]))
    assert said(builder.add_edge(START, "first").compile(Store()).invoke(ASK, CONFIG)) == [
        "t 2",
        "taken",
    ]
