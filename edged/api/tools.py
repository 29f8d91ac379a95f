"""Python functions as tools, whose calls from a node pass the gate."""

import functools
import inspect
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, ClassVar

from edged.actions import Request
from edged.api.blocking import block_on_callers_loop
from edged.api.message_fields import content_of
from edged.api.messages import ToolMessage
from edged.api.node_functions import await_or_block
from edged.api.session import DEVICE, current_session
from edged.api.workers import call_user, workers
from edged.core.data import Values
from edged.core.errors import Invalid, ToolError
from edged.core.journal import current_scope
from edged.core.tools import ToolSpec
from edged.devices import FunctionTool
from edged.syntax import Fields

_inside = ContextVar[tuple["Tool", ...]]("edged_tools", default=())


class Invokable:
    """The methods of LangChain's tools."""

    spec: ToolSpec
    is_declared = True
    """Whether its author has said what effect it has."""
    return_direct = False
    """Whether a prebuilt agent ends with its result."""

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def description(self) -> str:
        return self.spec.description

    @property
    def args(self) -> Values:
        return self.spec.args

    def checked(self, args: Values) -> Values:
        """With their defaults. This is for a call that does not pass the gate."""
        try:
            return Fields(self.spec.args, "argument").complete(args)
        except Invalid as error:
            raise ToolError("invalid", error.message, sent=False) from None

    def invoke(self, given: Mapping[str, Any] | str, config: object = None) -> Any:
        """With its arguments, return its result. With a model's whole call, a `ToolMessage`."""
        return block_on_callers_loop(self.ainvoke(given))

    async def ainvoke(self, given: Mapping[str, Any] | str, config: object = None) -> Any:
        if isinstance(given, str):
            given = dict(zip(self.spec.args, [given], strict=False))
        if given.get("type") != "tool_call":
            return await self.make_call(dict(given))
        result = await self.make_call(given["args"])
        return ToolMessage(content_of(result), name=self.name, tool_call_id=given["id"])

    async def make_call(self, args: Values) -> Any:
        raise NotImplementedError


class Tool(Invokable, FunctionTool):
    """A function marked with `@tool`.

    A call from a node goes through the gate. A call from anywhere else just runs the function.
    """

    specs: ClassVar[dict[str, list[ToolSpec]]] = {}
    """The specs of every tool defined so far, by name. They catch a misspelt name in a policy."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        function = inspect.unwrap(self)
        if not (current_scope.get(None) and current_session.get(None)):
            return function(*args, **kwargs)
        named = inspect.signature(function).bind_partial(*args, **kwargs).arguments
        return await_or_block(self.make_call(dict(named)))

    async def make_call(self, args: Values) -> Any:
        scope, session = current_scope.get(None), current_session.get(None)
        if not (scope and session):
            return await call_user(functools.partial(self.function, **args))
        name, why = f"{DEVICE}.{self.name}", self.description
        request = Request(name, args, why=why, may_pause=not self.is_declared)
        if self in _inside.get():  # it would wait for its own lock
            raise Invalid(f"the tool {self.name} cannot be called from inside itself")
        token = _inside.set((*_inside.get(), self))
        try:
            async with workers() as held:
                gate = session.gate_for(self, held, is_declared=self.is_declared)
                return await gate.call(scope, request)
        finally:
            _inside.reset(token)

    def register(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function, updated=())
        if self.spec not in (known := Tool.specs.setdefault(f"{DEVICE}.{self.name}", [])):
            known.append(self.spec)
