"""A ready-made agent: a model and its tools, in a loop."""

import itertools
import typing
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from edged.agents.chat_model import ChatModel
from edged.agents.conversion import listed
from edged.agents.tool_node import ToolNode, tools_condition
from edged.api import END, START, CompiledGraph, MessagesState, StateGraph, SystemMessage
from edged.api.parameters import UserFunction


def create_react_agent(
    model: Any,
    tools: Sequence[Any] | ToolNode = (),
    *,
    prompt: Any = None,
    response_format: Any = None,
    state_schema: type = MessagesState,
    context_schema: type | None = None,
    **options: Any,
) -> CompiledGraph[Any]:
    """Return a graph whose node `agent` asks the model, and whose node `tools` makes its calls.

    It ends when the model answers without a call.

    Args:
        model: A `ChatModel`, or anything that one can be made from.
        tools: As for `ToolNode`, or a `ToolNode`.
        prompt: The system message, or a function from the state to all the model's messages.
        response_format: A schema, or a prompt and a schema. The model fills it in, under
            `structured_response`.
        state_schema: A state that has `messages`.
        context_schema: As for `StateGraph`.
        options: Those of `compile`, such as `checkpointer`, `policy` and `name`.
    """
    chat = model if isinstance(model, ChatModel) else ChatModel(model)
    node = tools if isinstance(tools, ToolNode) else ToolNode(tools)
    offered = list(node.tools_by_name.values())
    bound = chat.bind_tools(offered) if offered else chat
    direct = {one.name for one in offered if one.return_direct}
    closing = []
    if isinstance(response_format, tuple):
        closing, response_format = [SystemMessage(response_format[0])], response_format[1]
    last = END if response_format is None else "generate_structured_response"

    async def agent(state: Any) -> dict[str, Any]:
        if prompt is None or isinstance(prompt, str | Mapping) or hasattr(prompt, "content"):
            first = [SystemMessage(prompt) if isinstance(prompt, str) else prompt] if prompt else []
            messages = [*first, *_messages(state)]
        else:
            messages = listed(await UserFunction(prompt)(state))
        answer = await bound.ainvoke(messages)
        if name := options.get("name"):
            answer.name = name
        return {"messages": [answer]}

    async def structure(state: Any) -> dict[str, Any]:
        answer = await chat.with_structured_output(response_format).ainvoke(
            [*closing, *_messages(state)]
        )
        return {"structured_response": answer}

    def after_tools(state: Any) -> str:
        results = itertools.takewhile(lambda one: one.type == "tool", reversed(_messages(state)))
        return END if any(one.name in direct for one in results) else "agent"

    if response_format is not None:
        fields = typing.get_type_hints(state_schema, include_extras=True)
        kind = response_format if isinstance(response_format, type) else Any
        state_schema = typing.cast(Any, TypedDict)(
            "AgentState", {**fields, "structured_response": kind}
        )
    builder: StateGraph[Any] = StateGraph(state_schema, context_schema=context_schema)
    builder.add_node("agent", agent).add_node("tools", node).add_edge(START, "agent")
    builder.add_conditional_edges("agent", tools_condition, {"tools": "tools", END: last})
    builder.add_conditional_edges("tools", after_tools, ["agent", END] if direct else ["agent"])
    if response_format is not None:
        builder.add_node(last, structure).add_edge(last, END)
    return builder.compile(**options)


def create_agent(
    model: Any, tools: Sequence[Any] = (), *, system_prompt: Any = None, **options: Any
) -> CompiledGraph[Any]:
    """`create_react_agent`, under the name that LangChain gives it. It takes no middleware."""
    return create_react_agent(model, tools, prompt=system_prompt, **options)


def _messages(state: Any) -> list[Any]:
    return list(state["messages"] if isinstance(state, Mapping) else state.messages)
