"""The embedding model alone, in a child process of its own."""

from collections.abc import Sequence
from pathlib import Path

from edged.model import libraries
from edged.model.files import cache
from edged.model.local.client import LocalModel
from edged.model.local.messages import Texts, Vectors

_AT_ONCE = 64


class EmbeddingModel(LocalModel):
    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """A unit vector for each. Only the last 256 tokens of a text are read."""
        vectors = []
        for start in range(0, len(texts), _AT_ONCE):
            some = Texts(tuple(texts[start : start + _AT_ONCE]))
            vectors += (await self._ask(some, Vectors, lambda _text: None)).vectors
        return vectors

    def _files(self) -> tuple[None, Path]:
        libraries.require_llama()
        return None, self._settings.embedding or cache.usable(cache.EMBEDDING)
