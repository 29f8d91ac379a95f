"""Names that LangGraph's programs import, for things that edged has under other names."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeAlias

from edged.api.compiled import CompiledGraph
from edged.api.messages import Message
from edged.core.errors import BudgetSpent
from edged.store import Memory, Store

InMemorySaver: TypeAlias = Store
MemorySaver: TypeAlias = Store
BaseStore: TypeAlias = Memory
CompiledStateGraph = CompiledGraph
GraphRecursionError: TypeAlias = BudgetSpent
BaseMessage: TypeAlias = Message
AnyMessage: TypeAlias = Message
StreamWriter: TypeAlias = Callable[[Any], None]


class RunnableConfig(dict[str, Any]):
    """The type of a node's or a tool's parameter `config`."""


class SqliteSaver(Store):
    """A `Store`, made as LangGraph makes its own. It cannot read LangGraph's files."""

    @classmethod
    def from_conn_string(cls, path: str | Path) -> Self:
        """Open the file, or a store in memory for `:memory:`. Use it with `with`."""
        return cls(None if path == ":memory:" else path)


def InMemoryStore(*, index: dict[str, Any] | None = None) -> Memory:
    """Return the long-term memory of a new `Store` that is kept in memory."""
    return Store(index=index).memory
