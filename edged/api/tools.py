"""Python functions as tools, whose calls from a node pass the gate."""

import functools
import inspect
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, ClassVar, overload

from edged.actions import Request
from edged.api.blocking import block_on_callers_loop
from edged.api.messages import ToolMessage, content_of
from edged.api.node_functions import await_or_block
from edged.api.session import DEVICE, current_session
from edged.api.workers import call_user, workers
from edged.core.data import Values
from edged.core.errors import Invalid, ToolError
from edged.core.journal import current_scope
from edged.core.tools import Effect, ToolSpec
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


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...


@overload
def tool(
    function: str | None = None,
    /,
    *,
    effect: Effect | None = None,
    timeout: float | None = None,
    resource: str | None = None,
    description: str | None = None,
    return_direct: bool = False,
    parse_docstring: bool = False,
) -> Callable[[Callable[..., Any]], Tool]: ...


def tool(
    function: Callable[..., Any] | str | None = None,
    /,
    *,
    effect: Effect | None = None,
    timeout: float | None = None,
    resource: str | None = None,
    description: str | None = None,
    return_direct: bool = False,
    parse_docstring: bool = False,
) -> Tool | Callable[[Callable[..., Any]], Tool]:
    """Mark a function as a tool: something that reads or changes a device.

    When a node calls a tool, edged checks the arguments, applies the policy and records the result.
    A node that runs again gets the recorded result. In an `async` node, `await` the call. Outside a
    graph, a tool is just the function.

    ```python
    from typing import TypedDict

    from edged import START, StateGraph, tool


    @tool(effect="idempotent")
    def set_fan(percent: int) -> dict:
        return {"percent": percent}


    class State(TypedDict):
        percent: int


    builder = StateGraph(State).add_node("cool", lambda state: set_fan(100))
    rules = [{"tools": "python.set_fan", "action": "allow"}]
    graph = builder.add_edge(START, "cool").compile(policy=rules)
    assert graph.invoke({}) == {"percent": 100}
    ```

    Args:
        function: With a bare `@tool`, as in LangChain, the function. It counts as unrepeatable, and
            a graph that has no policy lets it run. Text in its place is the tool's name.
        effect: `read` changes nothing. `idempotent` is a write that is safe to repeat after a
            crash. `unrepeatable` is a write that edged never repeats: after a crash it is in doubt
            until someone resolves it.
        timeout: The time limit for one call, in seconds: 60, or an hour with no `effect`.
        resource: The name of the argument that says what the tool acts on, such as `unit`. Limits
            and doubts then apply to each value of that argument separately.
        description: In place of the docstring.
        return_direct: A prebuilt agent ends with its result.
        parse_docstring: A model is shown the whole docstring, with its arguments' meanings.

    Returns:
        A decorator. The function's annotations become the schemas of its arguments, and the first
            line of its docstring becomes its description.

    Raises:
        Invalid: `effect` is unknown, or `resource` is not an argument of the function.
    """

    def decorate(given: Callable[..., Any]) -> Tool:
        from edged.api.open_tools import OpenTool

        named = {
            "name": function if isinstance(function, str) else None,
            "description": description,
        }
        labels = {key: text for key, text in named.items() if text}
        if effect and not (labels or parse_docstring or OpenTool.is_needed_for(given)):
            made = Tool(given, effect, 60 if timeout is None else timeout, resource)
            made.register(given)
        else:
            made = OpenTool(given, timeout, effect, resource, **labels)
        made.return_direct |= return_direct
        return made

    if resource and not effect:
        raise Invalid("a tool that has a 'resource' needs an 'effect' too")
    return decorate if function is None or isinstance(function, str) else decorate(function)
