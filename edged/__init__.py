"""edged keeps unattended Linux boards and robots working.

These names, with `edged.testing` and `edged.devices`, are its Python interface. They load on first
use, so that the command line does not pay for them.
"""

import importlib
from typing import TYPE_CHECKING, Any

from edged.core import __version__

if TYPE_CHECKING:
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
    "Interrupt",
    "InvalidUpdateError",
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
    "__version__",
    "add_messages",
    "decide",
    "get_config",
    "get_runtime",
    "get_store",
    "get_stream_writer",
    "interrupt",
    "tool",
    "wait",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'edged' has no attribute '{name}'")
    return getattr(importlib.import_module("edged.api"), name)
