"""Chat models and tool-calling agents for Python graphs, under LangGraph's names."""

from edged.agents.chat_model import ChatModel
from edged.agents.devices import site_tools
from edged.agents.prebuilt import create_agent, create_react_agent
from edged.agents.tool_node import ToolNode, tools_condition
from edged.api.open_tools import InjectedState, InjectedStore, InjectedToolCallId, ToolRuntime

__all__ = [
    "ChatModel",
    "InjectedState",
    "InjectedStore",
    "InjectedToolCallId",
    "ToolNode",
    "ToolRuntime",
    "create_agent",
    "create_react_agent",
    "site_tools",
    "tools_condition",
]
