"""Has the language model take its turn in a chat: free text, and calls under a grammar."""

import codecs
import json
from collections.abc import Callable, Iterator, Sequence

import llama_cpp as c
import numpy as np

from edged.core.chat import ChatMessage, ChatReply, ChatRequest, ChatTool, ToolCall
from edged.core.data import new_id
from edged.core.errors import Invalid, ModelError
from edged.model import open_grammar
from edged.model.local.chat import Chat, Message
from edged.model.local.generation import Writer
from edged.model.local.llama import Floats, Llama
from edged.model.local.prefixes import Prefixes

MAX_TOKENS = 512
MAX_CALLS = 8

_ROOM_TO_WRITE = 32


class Talker:
    def __init__(self, llama: Llama, chat: Chat, prefixes: Prefixes):
        self._llama, self._chat, self._prefixes = llama, chat, prefixes
        self._writer, self._random = Writer(llama, prefixes), np.random.default_rng()

    def reply(self, request: ChatRequest, on_token: Callable[[str], object]) -> ChatReply:
        tools = () if request.tool_choice == "none" else request.tools
        first, *tokens = self._prompt(request.messages, tools)
        self._prefixes.keep_to([first])  # so that only what is new in a conversation is read
        start = len(tokens)
        end = min(start + (request.max_tokens or MAX_TOKENS), self._llama.context - 1)
        text, is_calling = "", bool(tools) and request.tool_choice == "any"
        if not is_calling:
            text, is_calling = self._speak(tokens, end, request, bool(tools), on_token)
        calls = tuple(self._calls(tokens, end, tools)) if is_calling else ()
        return ChatReply(
            ChatMessage("assistant", text.rstrip() if calls else text, calls=calls),
            is_cut_short=not calls and len(tokens) >= end,
            input_tokens=start + 1,
            output_tokens=len(tokens) - start,
        )

    def _prompt(self, messages: Sequence[ChatMessage], tools: Sequence[ChatTool]) -> list[int]:
        if any(one.images for one in messages):
            raise ModelError("a local model cannot see images; use a remote one that can")
        instructions = "\n\n".join(one.text for one in messages if one.role == "system")
        listed = [
            {
                "type": "function",
                "function": {
                    "name": one.name,
                    "description": one.description,
                    "parameters": one.parameters,
                },
            }
            for one in tools
        ]
        prompt = self._chat.prompt(instructions, listed, list(_turns(messages)))
        if len(prompt) + _ROOM_TO_WRITE > self._llama.context:
            raise ModelError(
                f"the conversation has {len(prompt):,} tokens, and the model's context holds "
                f"{self._llama.context:,}; remove old messages, or raise 'context'"
            )
        return prompt

    def _speak(
        self,
        tokens: list[int],
        end: int,
        request: ChatRequest,
        may_call: bool,
        on_token: Callable[[str], object],
    ) -> tuple[str, bool]:
        """Add free text to `tokens`. Returns it, and whether the model then turns to a call."""
        llama, text = self._llama, ""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        while len(tokens) < end:
            token = self._sample(self._prefixes.read(tokens)[0], request.temperature)
            if c.llama_vocab_is_eog(llama.vocab, token):
                break
            if may_call and self._opens_a_call(token, text):
                return text, True
            tokens.append(token)
            if piece := decoder.decode(llama.piece(token)):
                text += piece
                on_token(piece)
        return text, False

    def _opens_a_call(self, token: int, text: str) -> bool:
        if (opening := self._chat.opening) and self._llama.piece(opening[0]).endswith(b">"):
            return token == opening[0]
        sign = self._llama.piece(opening[0]) if opening else b"{"
        return not text.strip() and self._llama.piece(token).lstrip().startswith(sign)

    def _calls(self, tokens: list[int], end: int, tools: Sequence[ChatTool]) -> Iterator[ToolCall]:
        try:
            grammar = open_grammar.for_calls(tools)
        except Invalid as error:
            raise ModelError(error.message) from error
        llama, chat, made = self._llama, self._chat, set[str]()
        while len(made) < MAX_CALLS:
            tokens += chat.opening
            logits = self._prefixes.read(tokens)[0]
            text, _ = self._writer.write(
                grammar, tokens, (), logits, lambda _text: None, end - len(tokens)
            )
            if text in made:  # a small model can go round in a circle
                return
            made.add(text)
            call = json.loads(text)
            yield ToolCall(f"call_{new_id()}", call["name"], call["arguments"])
            tokens += llama.continuation(text) + chat.closing
            if not chat.closing or len(tokens) + _ROOM_TO_WRITE > end:
                return
            tokens.append(following := self._sample(self._prefixes.read(tokens)[0], None))
            if llama.piece(following).strip():
                return
            if self._sample(self._prefixes.read(tokens)[0], None) != chat.opening[0]:
                return

    def _sample(self, logits: Floats, temperature: float | None) -> int:
        if temperature:
            return int(np.argmax(logits / temperature + self._random.gumbel(size=len(logits))))
        return int(np.argmax(logits))


def _turns(messages: Sequence[ChatMessage]) -> Iterator[Message]:
    """Each result comes straight after its call, since the model is shown no ids."""
    results = {one.answers: one for one in messages if one.role == "tool"}
    called = {call.id for one in messages for call in one.calls}
    for one in messages:
        if one.role == "system" or (one.role == "tool" and one.answers in called):
            continue
        if one.text or not one.calls:
            yield Message(one.role, one.text)
        for call in one.calls:
            written = json.dumps({"name": call.name, "arguments": call.args}, ensure_ascii=False)
            yield Message("call", written + "\n")
            if result := results.get(call.id):
                yield Message("tool", result.text)
