"""What a node may ask for besides the state: `config`, `runtime`, `store` and `writer`."""

import inspect
import sys
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from edged.api import node_functions
from edged.api.session import current_session
from edged.api.workers import call_user
from edged.core.data import Json, Values
from edged.core.entries import node_of
from edged.core.errors import Invalid
from edged.core.journal import current_scope

Context = TypeVar("Context")

OWN_CONFIG = "__edged_node"
"""A key of `configurable` that marks a node's own config, which it may pass on to a subgraph."""

_TYPES = {
    "config": ("RunnableConfig",),
    "runtime": ("Runtime",),
    "store": ("BaseStore", "Memory"),
    "writer": ("StreamWriter", "Callable"),
}


@dataclass(frozen=True)
class Runtime(Generic[Context]):
    """What a node gets as its parameter `runtime`."""

    context: Context
    """What the caller gave as `context`. It is not stored, so give it again when resuming."""
    store: Any
    """The long-term store."""
    stream_writer: Callable[[Json], None]
    """As `get_stream_writer` returns it."""


@dataclass(frozen=True)
class NodeError:
    """What an `error_handler` gets as its parameter `error`."""

    node: str
    """The name of the node that failed."""
    error: BaseException
    """What it raised."""


def get_runtime(_context_schema: object = None) -> Runtime[Any]:
    """Return the `Runtime` of the node that is running.

    Raises:
        Invalid: It was called outside a node of a Python graph.
    """
    store, writer = node_functions.get_store(), node_functions.get_stream_writer()
    return Runtime(current_session.get().context, store, writer)


def get_config() -> Values:
    """Return the running node's `config`: the caller's, with `metadata` about the node.

    Raises:
        Invalid: It was called outside a node of a Python graph.
    """
    scope, session = current_scope.get(None), current_session.get(None)
    if not (scope and session):
        raise Invalid("get_config() works only inside a node of a Python graph")
    given = session.config
    thread = {"thread_id": session.thread} if session.thread else {}
    own = {"checkpoint_ns": scope.path, OWN_CONFIG: True}
    config = given | {
        "configurable": thread | given.get("configurable", {}) | own,
        "metadata": thread | given.get("metadata", {}) | metadata_of(scope.path),
        "tags": list(given.get("tags", ())),
    }
    if session.streams_messages and "langchain_core" in sys.modules:
        from edged.api.langchain import MessageListener

        listener = MessageListener(node_functions.message_writer())
        config["callbacks"] = [*given.get("callbacks", ()), listener]
    return config


def metadata_of(task: str) -> Values:
    """Under LangGraph's names, by which programs filter its streams."""
    name, (step, _, index) = node_of(task), task.rpartition(":")[2].partition(".")
    return {
        "langgraph_step": int(step) + 1,
        "langgraph_node": name,
        "langgraph_triggers": ("__pregel_push" if index else f"branch:to:{name}",),
        "langgraph_path": ("__pregel_push", int(index), False)
        if index
        else ("__pregel_pull", name),
        "langgraph_checkpoint_ns": task,
    }


class UserFunction:
    """A node, a conditional edge or an error handler: a function, or a runnable of LangChain's."""

    def __init__(self, given: Any):
        self.is_runnable = callable(getattr(given, "ainvoke", None))
        self.function = given.ainvoke if self.is_runnable else given
        try:
            parameters = list(inspect.signature(self.function).parameters.values())
        except (TypeError, ValueError):
            parameters = []
        self._first, others = parameters[0].name if parameters else None, parameters[1:]
        self._wanted = (
            ["config"] if self.is_runnable else [one.name for one in others if _is_wanted(one)]
        )
        self._error = next((one.name for one in others if _takes_error(one)), None)

    async def __call__(self, state: object, error: NodeError | None = None) -> Any:
        sources: dict[str, Callable[[], object]] = {
            "config": get_config,
            "runtime": get_runtime,
            "store": node_functions.get_store,
            "writer": node_functions.get_stream_writer,
        }
        given = {name: sources[name]() for name in self._wanted}
        if error and self._error:
            given[self._error] = error
        with _for_langchain():
            return await call_user(self.function, state, **given)

    def hint(self, name: str | None = None) -> Any:
        """The annotation of the parameter `name`, or `return`. By default, that of the state."""
        if self.is_runnable or not (name := name or self._first):
            return None
        function = self.function if inspect.isroutine(self.function) else self.function.__call__
        try:
            return typing.get_type_hints(function).get(name)
        except (NameError, TypeError):
            return None


def _is_wanted(parameter: inspect.Parameter) -> bool:
    """One with a default is the program's own, unless its annotation says otherwise."""
    if parameter.name not in _TYPES or parameter.kind is parameter.POSITIONAL_ONLY:
        return False
    is_named = any(one in str(parameter.annotation) for one in _TYPES[parameter.name])
    return parameter.default is parameter.empty or (parameter.default is None and is_named)


def _takes_error(parameter: inspect.Parameter) -> bool:
    return parameter.name == "error" or "NodeError" in str(parameter.annotation)


@contextmanager
def _for_langchain() -> Iterator[None]:
    """Its models then stream to the graph's reader, though the node passes them no config."""
    session = current_session.get()
    if "langchain_core" in sys.modules and (
        session.streams_messages or session.config.get("callbacks")
    ):
        from edged.api.langchain import inherited

        context: Any = inherited(get_config())
    else:
        context = nullcontext()
    with context:
        yield
