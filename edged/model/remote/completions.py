"""Gets one answer in a JSON schema from an OpenAI-compatible server, with no maker's client.

Servers accept different options. An option that a server refuses is left out from then on.
"""

import itertools
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import httpx2
import msgspec
from msgspec import Struct

from edged.core.data import Values
from edged.core.errors import ModelError
from edged.model.remote.failures import OptionRefused, Transient, Unreachable
from edged.model.remote.link import Link, refused_option

MAX_ANSWER = 64 * 1024
MAX_TOKENS = 512
MAX_THINKING_TOKENS = 8192

_MAX_ERROR_BODY = 8192
_END_OF_THOUGHT = re.compile(r"</think(?:ing)?>\s*(?=\{)")


class _Token(Struct):
    token: str
    logprob: float


class _Tokens(Struct):
    content: list[_Token] | None = None


class _Part(Struct):
    type: str = "text"
    text: str = ""


class _Delta(Struct):
    content: str | list[_Part] | None = None
    reasoning: object = None
    reasoning_content: object = None


class _Alternative(Struct):
    delta: _Delta | None = None
    logprobs: _Tokens | None = None
    finish_reason: str | None = None


class _Usage(Struct):
    total_tokens: int = 0


class _Chunk(Struct):
    choices: list[_Alternative] | None = None
    usage: _Usage | None = None
    error: object = None


@dataclass
class Completion:
    content: str = ""
    used: int = 0
    tokens: list[_Token] = field(default_factory=list)
    thought: int = 0
    """How many characters of reasoning the server sent separately from the content."""
    hit_limit: bool = False

    @property
    def text(self) -> str:
        """The JSON answer so far, without the reasoning that some servers leave before it."""
        if self.content.lstrip().startswith("{"):
            return self.content
        end = _END_OF_THOUGHT.search(self.content)
        return self.content[end.end() :] if end else ""

    @property
    def cut_short(self) -> bool:
        with suppress(msgspec.DecodeError, RecursionError):
            msgspec.json.decode(self.text)
            return False
        return self.hit_limit or (not self.text and bool(self.thought or "<think" in self.content))

    def probability(self, word: str) -> float | None:
        """The probability of the last `word` in the text, if the server gave probabilities."""
        start = "".join(one.token for one in self.tokens).rfind(word)
        if start < 0:
            return None
        ends = itertools.accumulate(len(one.token) for one in self.tokens)
        return math.exp(
            sum(
                one.logprob
                for one, end in zip(self.tokens, ends, strict=True)
                if start < end < start + len(word) + len(one.token)
            )
        )


@dataclass(frozen=True)
class _ServerOptions:
    """The options that a server has refused, and the token limit that it needs."""

    refused: frozenset[str] = frozenset()
    max_tokens: int = MAX_TOKENS

    def options(self, *, probabilities: bool) -> Values:
        limit = "max_completion_tokens" if "max_tokens" in self.refused else "max_tokens"
        wanted: Values = {
            limit: self.max_tokens,
            "temperature": 0,
            "stream_options": {"include_usage": True},
            **({"logprobs": True} if probabilities else {}),
        }
        return {key: value for key, value in wanted.items() if key not in self.refused}


class Server:
    def __init__(self, link: Link):
        self._link = link
        self._options = _ServerOptions()

    async def complete(
        self, request: Values, on_token: Callable[[str], object], *, probabilities: bool = False
    ) -> Completion:
        """Each pass drops an option or raises the token limit, so the loop ends."""
        known, used = self._options, 0
        async with self._link.asking() as attempts:
            while True:
                options = known.options(probabilities=probabilities)
                try:
                    answer = await attempts.send(partial(self._stream, request, options, on_token))
                except OptionRefused as refusal:
                    known = replace(known, refused=known.refused | {refusal.option})
                    continue
                used += answer.used
                if not answer.cut_short:
                    self._options = known  # only an answer shows that the guesses were right
                    return replace(answer, used=used)
                if known.max_tokens == MAX_THINKING_TOKENS:
                    raise ModelError(f"it gave no whole answer within {MAX_THINKING_TOKENS} tokens")
                known = replace(known, max_tokens=MAX_THINKING_TOKENS)
                if answer.text:  # followers have seen one beginning already
                    on_token = _ignore

    async def _stream(
        self, request: Values, options: Values, on_token: Callable[[str], object]
    ) -> Completion:
        answer, settings = Completion(), self._link.settings
        try:
            async with (
                self._link.client() as http,
                http.sse(
                    f"{settings.address.rstrip('/')}/chat/completions",
                    method="POST",
                    json={"model": settings.name, **request, **options, "stream": True},
                ) as events,
            ):
                await self._check(events.response, options)
                async for event in events:
                    if event.data == "[DONE]":
                        break
                    chunk = msgspec.json.decode(event.data, type=_Chunk)
                    if chunk.error:
                        message = f"it reported {chunk.error}"
                        option = None if answer.content else refused_option(event.data, options)
                        raise OptionRefused(message, option) if option else ModelError(message)
                    _add(answer, chunk, on_token)
        # These are not chained: they may quote the API key, which the link takes out of messages.
        except (httpx2.SSEError, msgspec.DecodeError) as error:
            raise ModelError(f"its answer is not a stream of completions: {error}") from None
        except httpx2.HTTPError as error:
            # Followers have seen what was streamed, so a broken answer is not begun again.
            kind = Unreachable if answer.text else Transient
            raise kind(str(error) or type(error).__name__) from None
        return answer

    async def _check(self, response: httpx2.Response, options: Values) -> None:
        if response.is_success:
            return
        said = ""
        async for piece in response.aiter_text():
            if len(said := said + piece) >= _MAX_ERROR_BODY:
                break
        self._link.refuse(response, said, options)


def _add(answer: Completion, chunk: _Chunk, on_token: Callable[[str], object]) -> None:
    if chunk.usage:
        answer.used = chunk.usage.total_tokens
    for one in (chunk.choices or [])[:1]:
        answer.tokens += (one.logprobs and one.logprobs.content) or []
        answer.hit_limit = answer.hit_limit or one.finish_reason == "length"
        delta, seen = one.delta or _Delta(), len(answer.text)
        answer.thought += len(str(delta.reasoning_content or delta.reasoning or ""))
        if isinstance(delta.content, list):
            answer.content += "".join(part.text for part in delta.content if part.type == "text")
        else:
            answer.content += delta.content or ""
        if more := answer.text[seen:]:
            on_token(more)
    if max(len(answer.content), len(answer.tokens), answer.thought) > MAX_ANSWER:
        raise ModelError(f"its answer passed {MAX_ANSWER // 1024} KiB")


def _ignore(_text: str) -> None:
    pass
