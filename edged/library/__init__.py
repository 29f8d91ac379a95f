"""Graphs written in Python, with LangGraph's names, on the same engine, gate and store."""

from edged.core.entries import Send
from edged.core.errors import EdgedError, InDoubt, ToolError
from edged.core.model import Choice
from edged.graph import END, START, Command, RetryPolicy
from edged.library.builder import StateGraph
from edged.library.compiled import CompiledGraph
from edged.library.inside import decide, get_store, get_stream_writer, interrupt, tool, wait
from edged.library.schemas import MessagesState, add_messages
from edged.library.snapshots import Interrupt, StateSnapshot
from edged.model.local import LocalModel
from edged.store import Store

__all__ = [
    "END",
    "START",
    "Choice",
    "Command",
    "CompiledGraph",
    "EdgedError",
    "InDoubt",
    "Interrupt",
    "LocalModel",
    "MessagesState",
    "RetryPolicy",
    "Send",
    "StateGraph",
    "StateSnapshot",
    "Store",
    "ToolError",
    "add_messages",
    "decide",
    "get_store",
    "get_stream_writer",
    "interrupt",
    "tool",
    "wait",
]
