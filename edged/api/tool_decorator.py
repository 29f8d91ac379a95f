"""The `@tool` decorator."""

from collections.abc import Callable
from typing import Any, overload

from edged.api.open_tools import OpenTool
from edged.api.tools import Tool
from edged.core.errors import Invalid
from edged.core.tools import Effect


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
