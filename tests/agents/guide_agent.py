"""An agent in the style of LangGraph's guides. Only its imports and its model are edged's.

python guide_agent.py FOLDER QUESTION
"""

import os
import signal
import sys
from pathlib import Path
from typing import Annotated, TypedDict

from edged import (
    START,
    ChatModel,
    SqliteSaver,
    StateGraph,
    ToolNode,
    add_messages,
    tool,
    tools_condition,
)

folder, question = Path(sys.argv[1]), sys.argv[2]


class State(TypedDict):
    messages: Annotated[list, add_messages]


@tool
def water_plants(zone: int, minutes: int) -> str:
    """Water one zone of the garden for some minutes."""
    with (folder / "valve").open("a") as valve:
        valve.write(f"{zone} {minutes}\n")
    if (folder / "power-cut").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    return f"Zone {zone} got 14 litres."


@tool
def get_weather(city: str) -> str:
    """Get the weather in a city."""
    return f"It is 21 degrees in {city}."


tools = [water_plants, get_weather]
llm_with_tools = ChatModel().bind_tools(tools)


def chatbot(state: State):
    return {"messages": [llm_with_tools.invoke(state["messages"])]}


builder = StateGraph(State)
builder.add_node("chatbot", chatbot)
builder.add_node("tools", ToolNode(tools))
builder.add_edge(START, "chatbot")
builder.add_conditional_edges("chatbot", tools_condition)
builder.add_edge("tools", "chatbot")

with SqliteSaver.from_conn_string(str(folder / "agent.db")) as memory:
    graph = builder.compile(checkpointer=memory)
    config = {"configurable": {"thread_id": "1"}}
    given = {"messages": [{"role": "user", "content": question}]} if question else None
    result = graph.invoke(given, config)
    for message in result["messages"]:
        message.pretty_print()
    for waiting in result.get("__interrupt__", ()):
        print("waiting:", waiting.value)
