"""Graphs written in Python.

They use LangGraph's names, and run on edged's engine, gate and store.
"""

from edged.api.aliases import (
    AnyMessage,
    BaseMessage,
    BaseStore,
    CompiledStateGraph,
    GraphRecursionError,
    InMemorySaver,
    InMemoryStore,
    MemorySaver,
    RunnableConfig,
    SqliteSaver,
    StreamWriter,
)
from edged.api.builder import StateGraph
from edged.api.compiled import CompiledGraph
from edged.api.embeddings import LocalEmbeddings
from edged.api.messages import (
    REMOVE_ALL_MESSAGES,
    AIMessage,
    AIMessageChunk,
    HumanMessage,
    Message,
    RemoveMessage,
    SystemMessage,
    ToolMessage,
)
from edged.api.node_functions import decide, get_store, get_stream_writer, interrupt, wait
from edged.api.nodes import ParentCommand
from edged.api.parameters import NodeError, Runtime, get_config, get_runtime
from edged.api.reducers import MessagesState, add_messages
from edged.api.snapshots import Interrupt, PregelTask, StateSnapshot
from edged.api.tool_decorator import tool
from edged.api.tracing import export_traces
from edged.api.values import Overwrite
from edged.core.entries import Send
from edged.core.errors import EdgedError, InDoubt, InvalidUpdateError, ToolError
from edged.core.model import Choice
from edged.graph import END, START, Command, RetryPolicy
from edged.model.local.client import LocalModel
from edged.store import Store

__all__ = [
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
    "add_messages",
    "decide",
    "export_traces",
    "get_config",
    "get_runtime",
    "get_store",
    "get_stream_writer",
    "interrupt",
    "tool",
    "wait",
]
