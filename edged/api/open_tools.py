"""Tools that do not say what effect they have: bare functions, and LangChain's."""

import contextvars
import functools
import inspect
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from edged.api.node_functions import get_store, get_stream_writer
from edged.api.parameters import Runtime, get_config
from edged.api.session import current_session
from edged.api.shapes import converted, schema_of
from edged.api.tools import Tool
from edged.api.values import from_stored, to_stored
from edged.core.data import Json, Values, plain
from edged.core.errors import EdgedError, Invalid, ToolError
from edged.core.supervision import describe
from edged.core.tools import ToolSpec
from edged.model.schemas import inlined

TIMEOUT = 3600


@dataclass(frozen=True)
class InjectedState:
    """`Annotated[dict, InjectedState]` gives a tool the graph's state, unseen by the model."""

    field: str | None = None
    """The one key to give, in place of the whole state."""


class InjectedStore:
    """`Annotated[Any, InjectedStore]` gives a tool the long-term store."""


class InjectedToolCallId:
    """`Annotated[str, InjectedToolCallId]` gives a tool the id of the model's call."""


@dataclass(frozen=True)
class ToolRuntime(Runtime[Any]):
    """What a tool gets for a parameter of this type: a node's `Runtime`, and more."""

    state: Any
    """The graph's state."""
    tool_call_id: str
    """The id of the model's call."""
    config: Values
    """The node's config."""

    def __class_getitem__(cls, _: object) -> type:
        return cls


current_call = contextvars.ContextVar[tuple[Any, str]]("edged_tool_call", default=(None, ""))
"""The state and the call's id, inside a `ToolNode`."""


class OpenTool(Tool):
    """It counts as unrepeatable. An exception shows that it has ended, so that leaves no doubt."""

    is_declared = False

    def __init__(self, given: Any, timeout: float | None = None):
        is_langchain = hasattr(given, "tool_call_schema")
        inner = getattr(given, "func", None) or getattr(given, "coroutine", None)
        own = (inner or given.invoke) if is_langchain else given
        hints = typing.get_type_hints(own, include_extras=True) if inner or not is_langchain else {}
        self._sources = {name: one for name, hint in hints.items() if (one := _source_of(hint))}
        self._sources.pop("return", None)
        self._given, self._types, self._hints = given, hints, {}
        self._timeout, self._optional = timeout or TIMEOUT, set[str]()
        self.return_direct = bool(getattr(given, "return_direct", False))
        if is_langchain:
            name, description, args = given.name, given.description, self._args_of_langchain()
            self.function = self._guarded(
                self._call_langchain, is_async=not getattr(given, "func", True)
            )
        else:
            name, description, args = given.__name__, inspect.getdoc(given) or "", self._own_args()
            self.function = self._guarded(
                self._call_own, is_async=inspect.iscoroutinefunction(given)
            )
        self.function.__module__, self.function.__qualname__ = own.__module__, name
        self.spec = ToolSpec(name=name, effect="unrepeatable", description=description, args=args)
        self.register(own)

    async def make_call(self, args: Values) -> Any:
        given = {name: one for name, one in args.items() if name not in self._sources}
        return from_stored(await super().make_call(to_stored(given, is_typed=True)))

    def _own_args(self) -> Values:
        args = {}
        for name, one in inspect.signature(self._given).parameters.items():
            if name not in self._sources and one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
                args[name] = schema_of(self._types.get(name, Any))
                if one.default is not one.empty:
                    args[name] = self._made_optional(name, args[name])
        return args

    def _args_of_langchain(self) -> Values:
        schema = self._given.tool_call_schema
        schema = inlined(schema if isinstance(schema, dict) else schema.model_json_schema())
        return {
            name: one if name in schema.get("required", ()) else self._made_optional(name, one)
            for name, one in schema.get("properties", {}).items()
        }

    def _made_optional(self, name: str, schema: Values) -> Values:
        """A default need not be JSON, so null stands for it."""
        self._optional.add(name)
        notes = {"description": schema.pop("description")} if "description" in schema else {}
        options = [*schema.get("anyOf", [schema]), {"type": "null"}]
        unique = [one for at, one in enumerate(options) if one not in options[:at]]
        return {"anyOf": unique, "default": None, **notes}

    def _call_own(self, args: Values, _is_async: bool) -> Any:
        try:
            typed = {name: converted(one, self._types.get(name, Any)) for name, one in args.items()}
        except ValueError as error:
            raise ToolError("invalid", str(error), sent=False) from None
        return self._given(**typed, **{name: one() for name, one in self._sources.items()})

    def _call_langchain(self, args: Values, is_async: bool) -> Any:
        fields = self._given.get_input_schema().model_fields if self._sources else {}
        args = args | {name: one() for name, one in self._sources.items() if name in fields}
        key = current_call.get()[1]
        call = {"type": "tool_call", "name": self.name, "args": args, "id": key} if key else args
        return self._given.ainvoke(call) if is_async else self._given.invoke(call)

    def _guarded(self, call: Callable[[Values, bool], Any], *, is_async: bool) -> Any:
        def given(args: Values) -> Values:
            return {k: one for k, one in args.items() if one is not None or k not in self._optional}

        def blocking(**args: Json) -> Json:
            with _as_failure():
                return _storable(call(given(args), False))

        async def awaiting(**args: Json) -> Json:
            with _as_failure():
                return _storable(await call(given(args), True))

        return awaiting if is_async else blocking


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        is_final = isinstance(error, EdgedError) and error.code in ("diverged", "store", "full")
        if isinstance(error, ToolError) or is_final or not current_session.get(None):
            raise
        raise ToolError("rejected", describe(error)) from error


def _storable(result: object) -> Json:
    try:
        return plain(to_stored(result))
    except Invalid:
        return str(result)


def _source_of(hint: Any) -> Callable[[], object] | None:
    """By name, so that LangChain's marks work as well as edged's."""
    for mark in (*getattr(hint, "__metadata__", ()), typing.get_origin(hint) or hint):
        match (mark if isinstance(mark, type) else type(mark)).__name__:
            case "InjectedState":
                return functools.partial(_state, getattr(mark, "field", None))
            case "InjectedToolCallId":
                return lambda: current_call.get()[1]
            case "InjectedStore":
                return get_store
            case "RunnableConfig":
                return get_config
            case "ToolRuntime":
                return _runtime
    return None


def _state(field: str | None) -> Any:
    state = current_call.get()[0]
    if not field:
        return state
    return state[field] if isinstance(state, dict) else getattr(state, field)


def _runtime() -> ToolRuntime:
    context, (state, call) = current_session.get().context, current_call.get()
    return ToolRuntime(context, get_store(), get_stream_writer(), state, call, get_config())
