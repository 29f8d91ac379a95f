"""A remote model, and a local one that answers while the link is down."""

import math
from collections.abc import Awaitable, Callable
from typing import Self, TypeVar

from msgspec import structs

from edged.core.chat import ChatReply, ChatRequest
from edged.core.clock import Clock
from edged.core.data import Values
from edged.core.errors import ModelError
from edged.core.model import Proposal, Question, Scores, Turn
from edged.model.local.client import LocalModel
from edged.model.remote.client import RemoteModel
from edged.model.remote.failures import Unreachable

Answer = TypeVar("Answer", Scores, Proposal, ChatReply)
Listener = Callable[[str], object]

REST = 60
"""Seconds for which a server that could not be reached is not tried again."""


class WithFallback:
    """A server that refuses a key or a request is not down, and its error is never hidden."""

    def __init__(self, remote: RemoteModel, local: LocalModel, clock: Clock):
        self._remote, self._local, self._clock = remote, local, clock
        self._down_until, self._cause = -math.inf, ""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._local.__aexit__()

    async def score(self, question: Question) -> Scores:
        return await self._ask(lambda model, _on_token: model.score(question), lambda _text: None)

    async def propose(self, turn: Turn, on_token: Listener) -> Proposal:
        return await self._ask(lambda model, listener: model.propose(turn, listener), on_token)

    async def chat(self, request: ChatRequest, on_token: Listener) -> ChatReply:
        return await self._ask(lambda model, listener: model.chat(request, listener), on_token)

    def status(self) -> Values:
        remote, local = self._remote.status(), self._local.status()
        spare = local["problem"] and f"its fallback: {local['problem']}"
        return remote | {"pid": local["pid"], "problem": remote["problem"] or spare}

    async def _ask(
        self,
        ask: Callable[[RemoteModel | LocalModel, Listener], Awaitable[Answer]],
        on_token: Listener,
    ) -> Answer:
        has_begun = False

        def listen(text: str) -> None:
            nonlocal has_begun
            has_begun = True
            on_token(text)

        if self._clock.now() >= self._down_until:
            try:
                return await ask(self._remote, listen)
            except Unreachable as error:
                self._down_until, self._cause = self._clock.now() + REST, error.message
        try:  # a reader that has seen one beginning is not streamed a second
            answer = await ask(self._local, (lambda _text: None) if has_begun else on_token)
        except ModelError as error:
            raise ModelError(f"{self._cause}; and its fallback: {error.message}") from error
        note = f"the local model answered in place of {self._cause}"
        return structs.replace(answer, note="; ".join(filter(None, [note, answer.note])))
