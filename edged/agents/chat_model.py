"""A chat model with LangChain's methods, whose answers inside a node are journalled."""

import asyncio
import copy
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping, Sequence
from contextlib import aclosing, nullcontext
from pathlib import Path
from typing import Any, Self

from msgspec import structs

from edged.agents.backends import backend_of
from edged.agents.conversion import chat_message, chat_tool, listed
from edged.api.blocking import block_on_callers_loop, each, iterate
from edged.api.messages import AIMessageChunk, Message, as_message, is_langchain_message, restored
from edged.api.node_functions import message_writer
from edged.api.session import current_session
from edged.api.shapes import converted
from edged.core import entries as e
from edged.core.chat import ChatRequest
from edged.core.data import Json, Values, digest, new_id, plain, shorten
from edged.core.errors import Invalid, ModelError, suggest
from edged.core.journal import Slot, current_scope
from edged.syntax import Schema

_CHOICES: dict[object, str] = {None: "auto", False: "auto", True: "any", "required": "any"}


class ChatModel:
    """A chat model: local, remote, or one of LangChain's.

    ```python
    from edged import ChatModel

    local = ChatModel()
    remote = ChatModel("qwen3", url="http://10.0.0.5:8080/v1", fallback="default")
    ```

    Inside a node, each answer is recorded. A node that runs again gets the same answer.

    Args:
        model: An installed model's name, the `Path` of a GGUF file, a server's name for its model,
            or a chat model of LangChain's.
        max_tokens: The longest answer. For a local model the default is 512.
        temperature: With None or 0, a local model always takes the likeliest token.
        settings: Any other keys of the site file's `model`, such as `url`, `api` or `context`.
    """

    def __init__(
        self,
        model: str | Path | Any = "default",
        *,
        max_tokens: int | None = None,
        temperature: float | None = None,
        **settings: Json,
    ):
        if (max_tokens is not None and max_tokens < 1) or (temperature or 0) < 0:
            raise Invalid("'max_tokens' is at least 1, and 'temperature' at least 0")
        self._backend = backend_of(model, settings)
        self._request = ChatRequest((), max_tokens=max_tokens, temperature=temperature)
        self._one_call = False
        self._parse: Callable[[Message], Any] | None = None

    def bind_tools(
        self,
        tools: Sequence[Any],
        *,
        tool_choice: str | bool | None = None,
        parallel_tool_calls: bool = True,
    ) -> Self:
        """Return a copy that may ask for calls of these tools. It makes none itself.

        Args:
            tools: Functions, tools, classes or JSON Schemas.
            tool_choice: `any` to demand a call, a tool's name to demand that one, or `none`.
            parallel_tool_calls: With False, only the first call of an answer is kept.
        """
        offered = {one.name: one for one in map(chat_tool, tools)}
        if len(offered) < len(tools):
            raise Invalid("two of the tools have the same name")
        if (choice := _CHOICES.get(tool_choice, tool_choice)) not in ("auto", "any", "none"):
            if choice not in offered:
                raise Invalid(f"no tool '{choice}' to choose{suggest(str(choice), offered)}")
            offered, choice = {str(choice): offered[str(choice)]}, "any"
        bound = copy.copy(self)
        bound._request = structs.replace(
            self._request, tools=tuple(offered.values()), tool_choice=choice
        )
        bound._one_call, bound._parse = not parallel_tool_calls, None
        return bound

    def with_structured_output(
        self, schema: Any, *, include_raw: bool = False, method: str | None = None
    ) -> Self:
        """Return a copy whose answers are values of `schema`, in place of messages.

        `schema` is a Pydantic model, a dataclass, a `TypedDict` or a JSON Schema. An answer that
        does not fit it raises an `EdgedError`. With `include_raw`, it returns a dict of `raw`,
        `parsed` and `parsing_error` instead. `method` has no effect: the answer is always a call.
        """
        bound = self.bind_tools([schema], tool_choice="any", parallel_tool_calls=False)
        [wanted] = bound._request.tools
        checker = Schema(wanted.parameters) if isinstance(schema, Mapping) else None

        def parse(message: Message) -> Any:
            try:
                [call] = message.get("tool_calls", ())
                if checker and (problem := checker.problem(call["args"], "the answer")):
                    raise ValueError(problem)
                return call["args"] if checker else converted(call["args"], schema)
            except ValueError as error:
                cause = error if message.get("tool_calls") else f"it said {shorten(message.text)!r}"
                raise ModelError(f"the model's answer is no {wanted.name}: {cause}") from None

        def with_raw(message: Message) -> Values:
            try:
                return {"raw": message, "parsed": parse(message), "parsing_error": None}
            except ModelError as error:
                return {"raw": message, "parsed": None, "parsing_error": error}

        bound._parse = with_raw if include_raw else parse
        return bound

    def invoke(self, messages: Any, config: object = None) -> Any:
        """Return the model's answer to some text, or to a list of messages.

        Raises:
            EdgedError: The model is missing, failed or timed out. Its code is `model`.
        """
        return block_on_callers_loop(self.ainvoke(messages))

    def __call__(self, messages: Any) -> Any:
        """`invoke`, so that it can follow a prompt template and a `|`."""
        return self.invoke(messages)

    async def ainvoke(self, messages: Any, config: object = None) -> Any:
        """Like `invoke`, for use in a coroutine."""
        given = listed(messages)
        return self._result(await self._answer(given, lambda _chunk: None), given)

    def stream(self, messages: Any, config: object = None) -> Iterator[Any]:
        """Yield the answer in pieces, which add up with `+`. The last has any calls."""
        return iterate(self.astream(messages))

    async def astream(self, messages: Any, config: object = None) -> AsyncGenerator[Any, None]:
        """Like `stream`, for use with `async for`."""
        if self._parse:
            yield await self.ainvoke(messages)
            return
        async with aclosing(self._chunks(given := listed(messages))) as chunks:
            async for chunk in chunks:
                yield self._result(chunk, given)

    def batch(self, inputs: Sequence[Any], config: Any = None, **options: Any) -> list[Any]:
        """`invoke` for each input. With `return_exceptions=True`, an error takes its place."""
        return list(block_on_callers_loop(self.abatch(inputs, config, **options)))

    async def abatch(self, inputs: Sequence[Any], config: Any = None, **options: Any) -> list[Any]:
        """Like `batch`, for use in a coroutine."""
        return await each(self.ainvoke, inputs, config, **options)

    def close(self) -> None:
        """End a local model's process now. It also ends after five idle minutes."""
        block_on_callers_loop(self._backend.close())

    async def _chunks(self, given: list[Any]) -> AsyncGenerator[Message, None]:
        chunks = asyncio.Queue[Message | None]()
        answering = asyncio.create_task(self._answer(given, chunks.put_nowait))
        answering.add_done_callback(lambda _task: chunks.put_nowait(None))
        try:
            while chunk := await chunks.get():
                yield chunk
            await answering
        finally:
            answering.cancel()

    async def _answer(self, given: list[Any], on_chunk: Callable[[Message], object]) -> Message:
        messages, scope = list(map(as_message, given)), current_scope.get(None)
        request = structs.replace(self._request, messages=tuple(map(chat_message, messages)))
        evidence = f"{shorten(messages[-1].text, 500)} #{digest(request)[:16]}"
        slot = scope.slot() if scope else None
        if slot and (before := slot.decided(evidence)):
            on_chunk(restored(plain(before.args), AIMessageChunk))
            return restored(plain(before.args))
        if scope:
            scope.check_budget("tokens")
        with scope.spending("model_calls") if scope else nullcontext():
            answer = await self._ask(request, messages, on_chunk)
        if self._parse:  # before it is recorded, so that a retry asks again
            self._parse(answer)
        if slot:
            slot.journal.append(_decision(slot, evidence, answer))
        return answer

    async def _ask(
        self, request: ChatRequest, messages: list[Message], on_chunk: Callable[[Message], object]
    ) -> Message:
        session, loop = current_session.get(None), asyncio.get_running_loop()
        is_followed = session and session.streams_messages and not self._backend.is_langchain
        write = message_writer() if is_followed else lambda _chunk, _metadata: None
        key, sent = f"ai-{new_id()}", list[str]()

        def send(fields: Values) -> None:
            sent.append(fields["content"])
            write(chunk := restored(fields, AIMessageChunk), {})
            on_chunk(chunk)

        def hear(text: str) -> None:
            loop.call_soon_threadsafe(send, {"role": "assistant", "content": text, "id": key})

        answer = await self._backend.answer(request, messages, key, hear)
        await asyncio.sleep(0)  # for the last pieces
        if self._one_call and "tool_calls" in answer:
            del answer["tool_calls"][1:]
        send({**answer, "content": answer.text[len("".join(sent)) :]})
        return answer

    def _result(self, message: Message, given: list[Any]) -> Any:
        if self._parse:
            return self._parse(message)
        if self._backend.is_langchain or any(map(is_langchain_message, given)):
            from edged.api.langchain import to_langchain

            return to_langchain(message, is_chunk=isinstance(message, AIMessageChunk))
        return message


def _decision(slot: Slot, evidence: str, answer: Message) -> e.Decided:
    return e.Decided(
        task=slot.task,
        slot=slot.ordinal,
        evidence=evidence,
        choice=", ".join(one["name"] for one in answer.get("tool_calls", ())) or "answer",
        by="model",
        confidence=1,
        args=plain(dict(answer)),
        note=answer.response_metadata.get("note", ""),
        tokens=(answer.usage_metadata or {}).get("total_tokens", 0),
        asked_model=True,
    )
