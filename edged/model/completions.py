"""One streamed answer from an OpenAI-compatible server, with a deadline and bounded retries."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field

import httpx2
import msgspec
from msgspec import Struct

from edged.core.clock import Clock, spell
from edged.core.data import Values, printable, shorten
from edged.core.errors import ModelError
from edged.devices.secrets import MASK
from edged.model.settings import ModelSettings

MAX_ANSWER = 64 * 1024

_CONNECT_TIMEOUT = 10
_WORTH_RETRYING = {408, 429, 500, 502, 503, 504}


class _Token(Struct):
    token: str
    logprob: float


class _Tokens(Struct):
    content: list[_Token] | None = None


class _Delta(Struct):
    content: str | None = None


class _Alternative(Struct):
    delta: _Delta = msgspec.field(default_factory=_Delta)
    logprobs: _Tokens | None = None


class _Usage(Struct):
    total_tokens: int = 0


class _Chunk(Struct):
    choices: list[_Alternative] = []
    usage: _Usage | None = None
    error: object = None


@dataclass
class Completion:
    text: str = ""
    used: int = 0
    tokens: list[_Token] = field(default_factory=list)

    def probability(self, word: str) -> float | None:
        """That of the last `word` in the text, if the server gave probabilities."""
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


class _Transient(ModelError):
    """It may work at the next try."""


class Server:
    def __init__(self, settings: ModelSettings, clock: Clock):
        self._settings, self._clock = settings, clock

    async def complete(self, request: Values, on_token: Callable[[str], object]) -> Completion:
        settings, key = self._settings, self._settings.key()
        try:
            async with self._clock.deadline(self._clock.now() + settings.timeout):
                for attempt in range(settings.retries):
                    try:
                        return await self._stream(request, key, on_token)
                    except _Transient:
                        await self._clock.sleep(2**attempt)
                return await self._stream(request, key, on_token)
        except TimeoutError:
            cause = f"it took longer than {spell(settings.timeout)}; raise model.timeout"
        except ModelError as error:  # some servers quote the key that they refuse
            cause = error.message.replace(key, MASK) if key else error.message
        raise ModelError(f"the model at {settings.url}: {printable(shorten(cause, 300))}")

    async def _stream(
        self, request: Values, key: str | None, on_token: Callable[[str], object]
    ) -> Completion:
        answer = Completion()
        streamed = {"stream": True, "stream_options": {"include_usage": True}}
        try:
            async with (
                httpx2.AsyncClient(timeout=httpx2.Timeout(None, connect=_CONNECT_TIMEOUT)) as http,
                http.sse(
                    f"{str(self._settings.url).rstrip('/')}/chat/completions",
                    method="POST",
                    json={"model": self._settings.name, **request, **streamed},
                    headers={"Authorization": f"Bearer {key}"} if key else {},
                ) as events,
            ):
                await _check(events.response)
                async for event in events:
                    if event.data == "[DONE]":
                        break
                    _add(answer, msgspec.json.decode(event.data, type=_Chunk), on_token)
        except (httpx2.SSEError, msgspec.DecodeError) as error:
            raise ModelError(f"its answer is not a stream of completions: {error}") from None
        except httpx2.HTTPError as error:
            # Followers have seen what was streamed, so a broken answer is not begun again.
            kind = ModelError if answer.text else _Transient
            raise kind(str(error) or type(error).__name__) from None
        return answer


async def _check(response: httpx2.Response) -> None:
    if not response.is_success:
        said = (await anext(response.aiter_text(), "")).strip()
        kind = _Transient if response.status_code in _WORTH_RETRYING else ModelError
        raise kind(f"it answered {response.status_code} {said}")


def _add(answer: Completion, chunk: _Chunk, on_token: Callable[[str], object]) -> None:
    if chunk.error:
        raise ModelError(f"it reported {chunk.error}")
    if chunk.usage:
        answer.used = chunk.usage.total_tokens
    for one in chunk.choices[:1]:
        answer.tokens += (one.logprobs and one.logprobs.content) or []
        if one.delta.content:
            answer.text += one.delta.content
            on_token(one.delta.content)
    if max(len(answer.text), len(answer.tokens)) > MAX_ANSWER:
        raise ModelError(f"its answer passed {MAX_ANSWER // 1024} KiB")
