"""The node that makes the calls that a model has asked for."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from edged.actions import approvals
from edged.agents.conversion import as_tool
from edged.api.blocking import block_on_callers_loop
from edged.api.message_fields import content_of, role_of, tool_calls_of
from edged.api.messages import AIMessage, Message, ToolMessage, as_message, is_langchain_message
from edged.api.open_tools import current_call
from edged.api.tools import Invokable
from edged.core.data import Values, as_text
from edged.core.errors import InDoubt, Invalid, ModelError, ToolError, suggest
from edged.core.journal import current_scope
from edged.graph import Command

_STOP_KEYS = ("finish_reason", "stop_reason", "done_reason")
_CUT_SHORT = {"length", "max_tokens", "MAX_TOKENS"}
_SKIPPED = "it was not called, since an earlier call that it may depend on failed"


class ToolNode:
    """A node that makes the last message's tool calls, in order, and adds a message for each.

    Each call passes the gate as chosen by a model. The model is told of a call that was refused,
    declined or wrongly written, and of a device's error.

    Args:
        tools: Functions, tools from `@tool` or `site_tools`, or LangChain's tools.
        name: The node's name, if `add_node` is given none.
        handle_tool_errors: By default, an exception in a tool with no declared effect is raised.
            True tells the model of it. Text, or a function of the error, gives what the model is
            told. False raises every error.
        messages_key: The key of the state that holds the messages.
    """

    def __init__(
        self,
        tools: Sequence[Any],
        *,
        name: str = "tools",
        handle_tool_errors: bool | str | Callable[[ToolError], str] | None = None,
        messages_key: str = "messages",
    ):
        self.name = name
        """As given."""
        self.tools_by_name = {one.name: one for one in map(as_tool, tools)}
        """Its tools."""
        if len(self.tools_by_name) < len(tools):
            raise Invalid("two of the tools have the same name")
        if isinstance(handle_tool_errors, type | tuple):
            raise Invalid(
                "an exception's class is not saved, so give handle_tool_errors a function"
            )
        self._handling, self._key = handle_tool_errors, messages_key

    def invoke(self, state: Any, config: object = None) -> Any:
        """Make the calls, and return the update. For a list of messages, it returns a list."""
        return block_on_callers_loop(self.ainvoke(state))

    async def ainvoke(self, state: Any, config: object = None) -> Any:
        """Like `invoke`, for use in a coroutine."""
        messages = _messages_of(state, self._key)
        if all(isinstance(one, Mapping) and one.get("type") == "tool_call" for one in messages):
            messages, state = [AIMessage(tool_calls=messages)], {}  # from a `Send`
        answers = (one for one in reversed(messages) if role_of(as_message(one)) == "assistant")
        if (last := next(answers, None)) is None:
            raise Invalid(f"the node '{self.name}' was given no message from a model")
        _refuse_incomplete(as_message(last))
        if scope := current_scope.get(None):
            scope.journal.progress.facts.model_chosen = True
        results, is_stopped = list[Any](), False
        for call in tool_calls_of(as_message(last)):
            tool = self.tools_by_name.get(call["name"])
            writes = bool(tool and tool.spec.effect != "read")
            try:
                if is_stopped and writes:
                    raise ToolError("denied", _SKIPPED)
                results.append(await self._make(tool, call, state))
            except ToolError as error:
                results.append(_reply(call, self._told(error, tool), "error"))
                is_own_error = (
                    tool and not tool.is_declared and error.code in ("invalid", "rejected")
                )
                is_stopped |= writes and not is_own_error
        if is_langchain_message(last):
            from edged.api.langchain import to_langchain

            results = [to_langchain(one) if isinstance(one, Message) else one for one in results]
        if not any(isinstance(one, Command) for one in results):
            return results if isinstance(state, list) else {self._key: results}
        return [
            one if isinstance(one, Command) else Command(update={self._key: [one]})
            for one in results
        ]

    async def _make(self, tool: Invokable | None, call: Values, state: Any) -> Any:
        token = current_call.set((state, str(call.get("id"))))
        try:
            if not tool:
                nearest = suggest(call["name"], self.tools_by_name)
                raise ToolError("invalid", f"no tool '{call['name']}'{nearest}")
            args = call["args"] if current_scope.get(None) else _outside_a_graph(tool, call["args"])
            result = await tool.make_call(args)
        finally:
            current_call.reset(token)
        if isinstance(result, Command):
            return result
        is_whole = isinstance(result, ToolMessage) or is_langchain_message(result)
        message = as_message(result) if is_whole else _reply(call, content_of(result), "success")
        if (changed := _changed_by_approver()) is not None and isinstance(message.content, str):
            message.content += f"\n(A person changed the arguments to {as_text(changed)}.)"
        return message

    def _told(self, error: ToolError, tool: Invokable | None) -> str:
        handling = self._handling
        has_raised = tool and not tool.is_declared and error.code == "rejected"
        is_a_bug = error.code == "internal" or has_raised
        if isinstance(error, InDoubt) or handling is False or (handling is None and is_a_bug):
            raise error
        if callable(handling):
            return handling(error)
        return handling if isinstance(handling, str) else f"Error ({error.code}): {error.message}"


def tools_condition(state: Any, messages_key: str = "messages") -> Literal["tools", "__end__"]:
    """A conditional edge: to the node `tools` if the last message asks for a call, or to `END`."""
    last = as_message(_messages_of(state, messages_key)[-1])
    return "tools" if tool_calls_of(last) else "__end__"


def _refuse_incomplete(answer: Message) -> None:
    """LangChain closes the JSON of a call that broke off, so `50` can arrive as `5`."""
    reasons = {answer.response_metadata.get(key) for key in _STOP_KEYS}
    if answer.get("invalid_tool_calls") or (tool_calls_of(answer) and reasons & _CUT_SHORT):
        raise ModelError("the model's answer was cut short or unreadable, so no call was made")


def _outside_a_graph(tool: Invokable, args: Values) -> Values:
    if tool.is_declared and tool.spec.effect != "read":
        raise Invalid(f"a model's call of {tool.name} needs a policy; run the node in a graph")
    return tool.checked(args)


def _messages_of(state: Any, key: str) -> list[Any]:
    if not isinstance(state, list):
        state = state.get(key) if isinstance(state, Mapping) else getattr(state, key, None)
    if not state:
        raise Invalid(f"the state has no messages under '{key}'")
    return list(state)


def _reply(call: Values, content: Any, status: str) -> Message:
    return ToolMessage(content, name=call["name"], tool_call_id=call.get("id"), status=status)


def _changed_by_approver() -> Values | None:
    """The arguments of the node's latest call, if they are not the model's."""
    scope = current_scope.get(None)
    return approvals.change_in(scope.latest_slot.entries) if scope else None
