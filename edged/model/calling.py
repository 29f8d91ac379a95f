"""Having the language model write one call, under the grammar of the tools that it is offered."""

from collections.abc import Callable

import msgspec

from edged.core.errors import ModelError
from edged.core.model import Proposal, Turn
from edged.model import grammar
from edged.model.chat import Chat
from edged.model.generation import Writer
from edged.model.llama import Llama
from edged.model.prefixes import Prefixes

_ROOM_TO_WRITE = 256
_MAX_MESSAGE = 256


class Caller:
    def __init__(self, llama: Llama, chat: Chat, prefixes: Prefixes):
        self._llama, self._chat, self._prefixes = llama, chat, prefixes
        self._writer = Writer(llama)

    def propose(self, turn: Turn, on_token: Callable[[str], object]) -> Proposal:
        instructions = grammar.instructions_for(turn)
        tokens, note = self._fit(instructions, turn.messages)
        # A template may close the instructions only after the first message, so the two can differ.
        opening = self._chat.prompt(instructions, [""]).prefix
        shared = next(
            (
                at
                for at, (one, other) in enumerate(zip(opening, tokens, strict=False))
                if one != other
            ),
            len(opening),
        )
        self._prefixes.enter(tokens[:shared])
        text, used = self._writer.write(
            grammar.for_calls(turn.tools), tokens[shared:], shared, on_token
        )
        call = msgspec.json.decode(text)
        return Proposal(call["tool"] if "args" in call else None, call.get("args", {}), used, note)

    def _fit(self, instructions: str, messages: tuple[str, ...]) -> tuple[list[int], str]:
        """Shorten long messages, and then drop the oldest exchanges. The first message stays."""
        llama = self._llama
        kept = [llama.shorten(message, _MAX_MESSAGE) for message in messages]
        while True:
            prompt = self._chat.prompt(instructions, kept)
            if len(tokens := [*prompt.prefix, *prompt.suffix]) + _ROOM_TO_WRITE <= llama.context:
                return tokens, "" if tuple(
                    kept
                ) == messages else "the conversation was trimmed to fit the model"
            if len(kept) < 3:
                raise ModelError(
                    f"the tools do not fit a context of {llama.context} tokens; raise model.context"
                )
            del kept[1:3]
