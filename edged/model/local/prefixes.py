"""Evaluates the fixed beginning of each prompt once, and caches the model's state after it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edged.core.errors import ModelError
from edged.model.local.array_cache import ArrayCache
from edged.model.local.llama import Floats, Llama, common_prefix_length


class Prefixes:
    """Tracks what the model has evaluated: a cached prefix, and the tokens after it."""

    def __init__(self, llama: Llama, array_cache: ArrayCache):
        self._llama, self._array_cache = llama, array_cache
        self._held: Sequence[int] = ()
        self._rest: Sequence[int] = ()
        self._adapter: Path | None = None

    def enter(
        self, prefix: Sequence[int], adapter: Path | None = None, *, keep: bool = True
    ) -> None:
        """Reset the model to just after `prefix`. Later tokens are evaluated with `adapter`.

        Pass `keep=False` for a prefix that will not be used again, so that it is not written to
        disk.
        """
        llama, held, self._held, self._rest = self._llama, self._held, (), ()
        if held != prefix or not llama.cut(len(prefix)):
            what = [llama.identity, prefix]
            if not keep or not llama.restore(
                self._array_cache.get(what, lambda: self._state(prefix))
            ):
                self._evaluate(prefix)
        llama.adapt(adapter)
        self._held, self._adapter = prefix, adapter

    def keep_to(self, prefix: Sequence[int]) -> None:
        """Like `enter`, but what has been read after the same prefix is kept."""
        if self._held != prefix or self._adapter:
            self.enter(prefix, keep=False)

    def read(self, tokens: Sequence[int], wanted: int = 1) -> list[Floats]:
        """Have `tokens` follow the prefix, and give the logits after each of the last `wanted`."""
        llama, start = self._llama, len(self._held)
        if start + len(tokens) > llama.context:
            raise ModelError("the call does not fit the context; raise model.context")
        kept = min(common_prefix_length(self._rest, tokens), len(tokens) - wanted)
        if kept < len(self._rest) and not llama.cut(start + kept):
            self.enter(self._held, self._adapter)
            kept = 0
        self._rest = tuple(tokens)
        return llama.extend(tokens[kept:], start + kept, wanted)

    def _state(self, prefix: Sequence[int]) -> NDArray[np.uint8]:
        self._evaluate(prefix)
        return self._llama.save()

    def _evaluate(self, prefix: Sequence[int]) -> None:
        self._llama.adapt(None)
        self._llama.clear()
        self._llama.extend(prefix, 0)
