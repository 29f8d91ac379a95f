"""Texts as unit vectors, by the small embedding model."""

from collections.abc import Callable, Sequence

import numpy as np

from edged.model.local.array_cache import ArrayCache
from edged.model.local.llama import MAX_SEQUENCES, Floats, Llama
from edged.model.text.words import plain_words

CONTEXT = 256
_REMEMBERED = 4096


class Embedder:
    def __init__(
        self, llama: Llama, array_cache: ArrayCache, prepare: Callable[[str], str] = plain_words
    ):
        self._llama, self._array_cache, self._prepare = llama, array_cache, prepare
        self._known: dict[str, Floats] = {}

    def cached(self, texts: Sequence[str]) -> Floats:
        """Embed texts and keep the result on disk. Use it for texts that are needed again."""
        return self._array_cache.get(
            [self._llama.identity, [self._prepare(text) for text in texts]], lambda: self(texts)
        )

    def __call__(self, texts: Sequence[str]) -> Floats:
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        batch: dict[str, list[int]] = {}
        for text in dict.fromkeys(texts):
            if text not in self._known:
                tokens = self._llama.tokenize(self._prepare(text), whole=True)
                tokens = tokens[:1] + tokens[1:][1 - self._llama.context :]
                if (
                    len(batch) == MAX_SEQUENCES
                    or sum(map(len, batch.values())) + len(tokens) > self._llama.context
                ):
                    self._embed(batch)
                batch[text] = tokens
        self._embed(batch)
        return np.stack([self._known[text] for text in texts])

    def _embed(self, batch: dict[str, list[int]]) -> None:
        if batch:
            self._known |= zip(
                batch, normalize(self._llama.embed(list(batch.values()))), strict=True
            )
            batch.clear()


def normalize(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
