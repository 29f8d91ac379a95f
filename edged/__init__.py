"""edged keeps unattended Linux boards and robots working.

These names, with `edged.testing` and `edged.devices`, are its Python interface. They load on first
use, so that the command line does not pay for them.
"""

import importlib
from typing import TYPE_CHECKING, Any

from edged.core import __version__

if TYPE_CHECKING:
    from edged.agents import *  # noqa: F403
    from edged.api import *  # noqa: F403

__all__ = [  # noqa: F405
    "END",
    "REMOVE_ALL_MESSAGES",
    "START",
    "AIMessage",
    "AIMessageChunk",
    "AnyMessage",
    "BaseMessage",
    "BaseStore",
    "ChatModel",
    "Choice",
    "Command",
    "CompiledGraph",
    "CompiledStateGraph",
    "EdgedError",
    "GraphRecursionError",
    "HumanMessage",
    "InDoubt",
    "InMemorySaver",
    "InMemoryStore",
    "InjectedState",
    "InjectedStore",
    "InjectedToolCallId",
    "Interrupt",
    "InvalidUpdateError",
    "LocalEmbeddings",
    "LocalModel",
    "MemorySaver",
    "Message",
    "MessagesState",
    "NodeError",
    "Overwrite",
    "ParentCommand",
    "PregelTask",
    "RemoveMessage",
    "RetryPolicy",
    "RunnableConfig",
    "Runtime",
    "Send",
    "SqliteSaver",
    "StateGraph",
    "StateSnapshot",
    "Store",
    "StreamWriter",
    "SystemMessage",
    "ToolError",
    "ToolMessage",
    "ToolNode",
    "ToolRuntime",
    "__version__",
    "add_messages",
    "create_agent",
    "create_react_agent",
    "decide",
    "export_traces",
    "get_config",
    "get_runtime",
    "get_store",
    "get_stream_writer",
    "interrupt",
    "site_tools",
    "tool",
    "tools_condition",
    "wait",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'edged' has no attribute '{name}'")
    api = importlib.import_module("edged.api")
    return getattr(api if name in api.__all__ else importlib.import_module("edged.agents"), name)
