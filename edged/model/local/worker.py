"""The model's process. It reads requests on standard input and answers on standard output.

Its first line of input is its `Setup`. It exits when its input closes, so it cannot outlive the
daemon by more than the request in hand.
"""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from edged.core.chat import ChatReply, ChatRequest
from edged.core.errors import ModelError
from edged.core.model import Proposal, Question, Scores, Turn
from edged.model.local import embedding
from edged.model.local.array_cache import ArrayCache
from edged.model.local.caller import Caller
from edged.model.local.chat import Chat
from edged.model.local.decider import Decider
from edged.model.local.hidden_states import HiddenStateReader
from edged.model.local.llama import Llama
from edged.model.local.messages import Failure, Setup, TextChunk, Texts, Vectors
from edged.model.local.prefixes import Prefixes
from edged.model.local.talker import Talker


class Worker:
    def __init__(self, setup: Setup):
        array_cache = ArrayCache(Path(setup.array_cache) if setup.array_cache else None)
        assert setup.model is not None
        self.llama = llama = Llama(Path(setup.model), threads=setup.threads, context=setup.context)
        embedder = embedding.Embedder(_encoder(setup), array_cache) if setup.embedding else None
        self.prefixes = prefixes = Prefixes(llama, array_cache)
        self.reader = HiddenStateReader(llama, prefixes, array_cache)
        self.decider = Decider(llama, self.reader, embedder)
        self.caller = Caller(llama, chat := Chat(llama), prefixes, embedder)
        self.talker = Talker(llama, chat, prefixes)

    def answer(
        self, request: Question | Turn | ChatRequest, on_token: Callable[[str], object]
    ) -> Scores | Proposal | ChatReply:
        if isinstance(request, Question):
            return self.decider.score(request)
        if isinstance(request, ChatRequest):
            return self.talker.reply(request, on_token)
        return self.caller.propose(request, on_token)


def _encoder(setup: Setup) -> Llama:
    path = Path(str(setup.embedding))
    return Llama(path, threads=setup.threads, context=embedding.CONTEXT, embeddings=True)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the daemon decides when this ends
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    # Whatever native code prints goes to standard error, and not into a reply.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(message: object) -> None:
        replies.write(msgspec.json.encode(message) + b"\n")
        replies.flush()

    setup = msgspec.json.decode(sys.stdin.buffer.readline(), type=Setup)
    worker = cache(lambda: Worker(setup))
    embedder = cache(lambda: embedding.Embedder(_encoder(setup), ArrayCache(None), str))
    decode = msgspec.json.Decoder(Question | Turn | ChatRequest | Texts).decode
    for request in map(decode, sys.stdin.buffer):
        try:
            if isinstance(request, Texts):
                send(Vectors(embedder()(request.texts).tolist()))
            else:
                send(worker().answer(request, lambda text: send(TextChunk(text))))
        except ModelError as error:
            send(Failure(error.message))


if __name__ == "__main__":
    main()
