"""Writing under a grammar, with a forward pass only where the model really has a choice."""

import ctypes
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Self

import llama_cpp as c
import numpy as np
from numpy.typing import NDArray

from edged.core.errors import ModelError
from edged.model.llama import Floats, Llama

_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)], align=True)
_SHORTLIST = 64


class Constraint:
    """llama.cpp's own grammar sampler, part of the way through a text."""

    def __init__(self, llama: Llama, grammar: str):
        self._sampler = c.llama_sampler_init_grammar(llama.vocab, grammar.encode(), b"root")
        if not self._sampler:
            raise ModelError("llama.cpp cannot parse the grammar for these tools")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        c.llama_sampler_free(self._sampler)

    def allowed(self, tokens: NDArray[np.integer]) -> NDArray[np.integer]:
        """Those of `tokens` that may come next, in the order given."""
        candidates = np.zeros(len(tokens), _CANDIDATE)
        candidates["id"] = tokens
        array = c.llama_token_data_array(
            candidates.ctypes.data_as(c.llama_token_data_p), len(tokens), -1, False
        )
        c.llama_sampler_apply(self._sampler, ctypes.byref(array))
        allowed: NDArray[np.integer] = tokens[np.isfinite(candidates["logit"])]
        return allowed

    def accept(self, token: int) -> None:
        c.llama_sampler_accept(self._sampler, token)


class Writer:
    def __init__(self, llama: Llama):
        self._llama = llama

    @cached_property
    def alphabet(self) -> NDArray[np.integer]:
        """A token for each printable character. Offering these shows what a grammar allows next."""
        found: dict[bytes, int] = {}
        for token in range(self._llama.vocab_size):
            piece = self._llama.piece(token)
            if len(piece) == 1 and 0x20 <= piece[0] <= 0x7E:
                found.setdefault(piece, token)
                if len(found) == 95:
                    return np.array(list(found.values()))
        raise ModelError("the model's vocabulary cannot spell every ASCII character")

    def write(
        self, grammar: str, pending: Sequence[int], position: int, on_token: Callable[[str], object]
    ) -> tuple[str, int]:
        """The likeliest text, and the position reached. `pending` is the end of the prompt."""
        llama, text, queue = self._llama, "", list(pending)
        with Constraint(llama, grammar) as constraint:
            while True:
                forced = ""
                while len(options := constraint.allowed(self.alphabet)) == 1:
                    constraint.accept(int(options[0]))
                    forced += llama.piece(int(options[0])).decode()
                if forced:
                    on_token(forced)
                text += forced
                queue += llama.continuation(forced)
                if not len(options):
                    return text, position + len(queue)
                if position + len(queue) >= llama.context:
                    raise ModelError("the call does not fit the context; raise model.context")
                token = self._best(constraint, llama.extend(queue, position))
                constraint.accept(token)
                position, queue = position + len(queue), [token]
                on_token(piece := llama.piece(token).decode())
                text += piece

    def _best(self, constraint: Constraint, logits: Floats) -> int:
        """The grammar is slow over a whole vocabulary, and nearly always allows one of the best."""
        shortlist = np.argpartition(-logits, _SHORTLIST)[:_SHORTLIST]
        for tokens in (shortlist, np.arange(len(logits))):
            allowed = constraint.allowed(tokens)
            for token in allowed[np.argsort(-logits[allowed])]:
                if not c.llama_vocab_is_control(self._llama.vocab, int(token)):
                    return int(token)
        raise ModelError("the grammar allows no token here")
