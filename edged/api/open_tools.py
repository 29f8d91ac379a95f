"""Tools in LangChain's style: with no declared effect, or with parameters that are injected."""

import contextvars
import functools
import inspect
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any

from msgspec import UNSET

from edged.api.node_functions import get_store, get_stream_writer
from edged.api.parameters import Runtime, get_config
from edged.api.session import current_session
from edged.api.shapes import converted, is_of_pydantic, schema_of
from edged.api.tools import Tool
from edged.api.values import from_stored, to_stored
from edged.core.data import Json, Values, plain
from edged.core.errors import EdgedError, Invalid, ToolError, suggest
from edged.core.supervision import describe
from edged.core.tools import Effect, ToolSpec
from edged.graph import Command
from edged.model.schemas import inlined
from edged.syntax import Schema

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
    """With no `effect` it counts as unrepeatable, but an exception in it leaves no doubt."""

    def __init__(
        self,
        given: Any,
        timeout: float | None = None,
        effect: Effect | None = None,
        resource: str | None = None,
        **labels: str,
    ):
        """`labels` may have a `name` and a `description`."""
        is_langchain = hasattr(given, "tool_call_schema")
        inner = getattr(given, "func", None) or getattr(given, "coroutine", None)
        own = (inner or given.invoke) if is_langchain else given
        hints = typing.get_type_hints(own, include_extras=True) if inner or not is_langchain else {}
        hints.pop("return", None)
        self._sources = {name: one for name, hint in hints.items() if (one := _source_of(hint))}
        self._given, self._types, self._hints = given, hints, {}
        self._timeout, self.is_declared = timeout or (60 if effect else TIMEOUT), bool(effect)
        self._unlisted: dict[str, Callable[[], object] | None] = {}
        """The arguments whose default is not JSON, so that null stands for it."""
        self.return_direct = bool(getattr(given, "return_direct", False))
        if is_langchain:
            name, description, args = given.name, given.description, self._args_of_langchain()
            call, is_async = self._call_langchain, not getattr(given, "func", True)
        else:
            name, description, args = given.__name__, inspect.getdoc(given) or "", self._own_args()
            call, is_async = self._call_own, inspect.iscoroutinefunction(given)
        labels = {"name": name, "description": description} | labels
        if effect not in (None, *typing.get_args(Effect)):
            raise Invalid(f"a tool's effect is read, idempotent or unrepeatable, not {effect!r}")
        if resource and resource not in args:
            raise Invalid(f"{name} has no argument '{resource}'{suggest(resource, args)}")
        self.function = self._guarded(call, is_async=is_async)
        self.function.__module__, self.function.__qualname__ = own.__module__, labels["name"]
        self.spec = ToolSpec(
            name=labels["name"],
            effect=effect or "unrepeatable",
            description=labels["description"],
            args=args,
            resource=resource,
        )
        self.register(own)

    @staticmethod
    def is_needed_for(given: Any) -> bool:
        """Whether a plain `Tool` would misread it, and show a model what must be hidden."""
        if hasattr(given, "tool_call_schema"):
            return True
        hints = typing.get_type_hints(given, include_extras=True)
        hints.pop("return", None)
        defaults = [one.default for one in inspect.signature(given).parameters.values()]
        is_special = map(is_of_pydantic, [*hints.values(), *defaults])
        return any(map(_source_of, hints.values())) or any(is_special)

    async def make_call(self, args: Values) -> Any:
        given = to_stored(
            {k: one for k, one in args.items() if k not in self._sources}, is_typed=True
        )
        if not current_session.get(None):
            given = self.checked(given)
        return from_stored(await super().make_call(given))

    def _own_args(self) -> Values:
        args = {}
        for name, one in inspect.signature(self._given).parameters.items():
            if name in self._sources or one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
                continue
            default, factory = one.default, None
            if type(field := default).__name__ == "FieldInfo":
                self._types[name] = typing.Annotated[self._types.get(name, Any), field]
                default = one.empty if field.is_required() else field.default
                factory = functools.partial(field.get_default, call_default_factory=True)
            args[name] = schema_of(self._types.get(name, Any))
            if default is not one.empty:
                args[name] = self._with_default(name, args[name], default, factory)
        return args

    def _args_of_langchain(self) -> Values:
        schema = self._given.tool_call_schema
        schema = inlined(schema if isinstance(schema, dict) else schema.model_json_schema())
        return {
            name: one
            if name in schema.get("required", ())
            else self._with_default(name, one, one.get("default", UNSET), None)
            for name, one in schema.get("properties", {}).items()
            if name not in self._sources
        }

    def _with_default(
        self, name: str, schema: Values, default: object, factory: Callable[[], object] | None
    ) -> Values:
        """The policy and an approver must see the value that the tool will get."""
        with suppress(Invalid, TypeError):
            stored = plain(to_stored(default, is_typed=True))
            if not Schema(schema).refusal(stored, name):
                return schema | {"default": stored}
        self._unlisted[name] = factory
        notes = {"description": schema.pop("description")} if "description" in schema else {}
        return {"anyOf": [schema, {"type": "null"}], "default": None, **notes}

    def _call_own(self, args: Values, is_async: bool) -> Any:
        try:
            typed = {name: converted(one, self._types.get(name, Any)) for name, one in args.items()}
        except ValueError as error:
            raise ToolError("invalid", str(error), sent=False) from None
        typed |= {k: make() for k, make in self._unlisted.items() if make and k not in typed}
        return self._given(**typed, **{name: one() for name, one in self._sources.items()})

    def _call_langchain(self, args: Values, is_async: bool) -> Any:
        fields = self._given.get_input_schema().model_fields if self._sources else {}
        args = args | {name: one() for name, one in self._sources.items() if name in fields}
        key = current_call.get()[1]
        call = {"type": "tool_call", "name": self.name, "args": args, "id": key} if key else args
        config = get_config() if current_session.get(None) else None
        tool, returned = _watched(self._given)

        def result(output: Any) -> Any:  # LangChain would turn edged's `Command` into text
            return next((one for one in returned if isinstance(one, Command)), output)

        async def awaited() -> Any:
            return result(await tool.ainvoke(call, config))

        return awaited() if is_async else result(tool.invoke(call, config))

    def _guarded(self, call: Callable[[Values, bool], Any], *, is_async: bool) -> Any:
        def given(args: Values) -> Values:
            return {k: one for k, one in args.items() if one is not None or k not in self._unlisted}

        guard = nullcontext if self.is_declared else _as_failure

        def blocking(**args: Json) -> Json:
            with guard():
                return _storable(call(given(args), False))

        async def awaiting(**args: Json) -> Json:
            with guard():
                return _storable(await call(given(args), True))

        return awaiting if is_async else blocking


def _watched(tool: Any) -> tuple[Any, list[object]]:
    """A copy of a tool of LangChain's, and a list that will hold what its function returns."""
    returned: list[object] = []

    def blocking(*args: Any, **named: Any) -> Any:
        returned.append(tool.func(*args, **named))
        return returned[-1]

    async def awaiting(*args: Any, **named: Any) -> Any:
        returned.append(await tool.coroutine(*args, **named))
        return returned[-1]

    wrappers: dict[str, Callable[..., Any]] = {"func": blocking, "coroutine": awaiting}
    own = {name: one for name in wrappers if (one := getattr(tool, name, None))}
    changes = {name: functools.wraps(one)(wrappers[name]) for name, one in own.items()}
    return tool.model_copy(update=changes) if changes else tool, returned


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        is_final = isinstance(error, EdgedError) and error.code in ("diverged", "store", "full")
        is_direct = not (current_session.get(None) or current_call.get()[1])
        if isinstance(error, ToolError) or is_final or is_direct:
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
            case "InjectedToolArg":
                return _unfilled
            case "ToolRuntime":
                return _runtime
    return None


def _unfilled() -> None:
    raise Invalid("edged cannot fill an InjectedToolArg; use InjectedState or ToolRuntime")


def _state(field: str | None) -> Any:
    state = current_call.get()[0]
    if not field:
        return state
    return state[field] if isinstance(state, dict) else getattr(state, field)


def _runtime() -> ToolRuntime:
    context, (state, call) = current_session.get().context, current_call.get()
    return ToolRuntime(context, get_store(), get_stream_writer(), state, call, get_config())
