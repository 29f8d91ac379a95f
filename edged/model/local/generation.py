"""Generates text under a grammar, with the probability that the model would write it without one.

Text that the grammar forces needs no forward pass of its own, and is evaluated together with the
token before it. It is still scored, because a low score shows that the model wanted to write
something else.
"""

import codecs
import copy
import ctypes
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Self

import llama_cpp as c
import numpy as np
from numpy.typing import NDArray

from edged.core.errors import ModelError
from edged.model.local.llama import MAX_OUTPUTS, Floats, Llama, log_softmax
from edged.model.local.prefixes import Prefixes

_CANDIDATE = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)], align=True)
_NEGLIGIBLE = math.log(1e-3)
_SHORTLIST = 1024
_PUNCTUATION = b'{}[]":, '


class Constraint:
    """llama.cpp's grammar sampler, at some position in the text."""

    def __init__(self, llama: Llama, grammar: str):
        self._sampler = c.llama_sampler_init_grammar(llama.vocab, grammar.encode(), b"root")
        if not self._sampler:
            raise ModelError("llama.cpp cannot parse the grammar for these tools")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        c.llama_sampler_free(self._sampler)

    def fork(self) -> Self:
        other = copy.copy(self)
        other._sampler = c.llama_sampler_clone(self._sampler)
        return other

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
    def __init__(self, llama: Llama, prefixes: Prefixes):
        self._llama, self._prefixes = llama, prefixes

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
        self,
        grammar: str,
        prompt: Sequence[int],
        begun: Sequence[int],
        logits: Floats,
        on_token: Callable[[str], object],
        max_tokens: float = math.inf,
    ) -> tuple[str, float]:
        """The likeliest text that starts with `begun`, and the probability of the rest of it.

        The model has read `prompt` and `begun`, and `logits` are those that follow.
        """
        llama, written, probability = self._llama, list(begun), 1.0
        rows, guessed = [logits], list[int]()
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with Constraint(llama, grammar) as constraint:
            for token in begun:
                constraint.accept(token)
                on_token(llama.piece(token).decode())
            while decoder.getstate()[0] or len(constraint.allowed(self.alphabet)):
                if len(written) >= max_tokens:
                    raise ModelError("the call was cut short; raise max_tokens, or 'context'")
                if not rows:
                    guessed = self._guess(constraint)
                    rows = self._prefixes.read([*prompt, *written, *guessed], len(guessed) + 1)
                token, chance = self._best(constraint, rows.pop(0))
                constraint.accept(token)
                written.append(token)
                probability *= chance
                on_token(decoder.decode(llama.piece(token)))
                if not guessed or token != guessed.pop(0):
                    rows = []
        return b"".join(map(llama.piece, written)).decode(errors="replace"), probability

    def _guess(self, constraint: Constraint) -> list[int]:
        """The tokens that the grammar forces next, if a number ends as early as it can."""
        llama, text = self._llama, b""
        with constraint.fork() as ahead:
            while len(options := ahead.allowed(self.alphabet)):
                if len(options) > 1:
                    pieces = {llama.piece(int(one)): one for one in options}
                    ends = [pieces[end] for end in (b",", b"}") if end in pieces]
                    if text or len(ends) != 1:
                        break
                    options = np.array(ends)
                ahead.accept(int(options[0]))
                text += llama.piece(int(options[0]))
        return llama.continuation(text.decode())[: MAX_OUTPUTS - 1]

    def _best(self, constraint: Constraint, logits: Floats) -> tuple[int, float]:
        """The likeliest allowed token, and its probability.

        Only likely tokens are tried, for speed.
        """
        scores = log_softmax(logits)
        likely = np.flatnonzero(scores > _NEGLIGIBLE)
        for tokens in self._candidates(scores, likely):
            allowed = constraint.allowed(tokens)
            for token in map(int, allowed[np.argsort(-scores[allowed])]):
                if c.llama_vocab_get_attr(self._llama.vocab, token) & c.LLAMA_TOKEN_ATTR_NORMAL:
                    return token, self._chance(token, scores, likely)
        raise ModelError("the grammar allows no token here")

    def _candidates(
        self, scores: Floats, likely: NDArray[np.integer]
    ) -> Iterator[NDArray[np.integer]]:
        yield likely
        yield np.append(np.argpartition(-scores, _SHORTLIST)[:_SHORTLIST], self.alphabet)

    def _chance(self, token: int, scores: Floats, likely: NDArray[np.integer]) -> float:
        """The token's probability, plus that of the same punctuation tokenized differently."""
        own = self._llama.piece(token).strip()
        alike = {token}
        if own and not own.strip(_PUNCTUATION):
            pieces = {int(one): self._llama.piece(int(one)).strip() for one in likely}
            alike |= {
                one
                for one, piece in pieces.items()
                if piece and (piece.startswith(own) or own.startswith(piece))
            }
        return min(1, sum(math.exp(scores[one]) for one in alike))
