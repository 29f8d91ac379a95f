"""The local embedding model, for a store's search by meaning."""

from collections.abc import Sequence
from pathlib import Path

from edged.api.blocking import block_on
from edged.model.local.embeddings import EmbeddingModel
from edged.model.settings import ModelSettings


class LocalEmbeddings:
    """Turns texts into vectors, with the small model that `edged model pull` installs.

    Pass it as `Store(index={"embed": LocalEmbeddings()})`. It runs in a child process, which ends
    after five idle minutes. It reads about the last 180 words of a text.

    Args:
        path: A GGUF embedding model to use in its place.
    """

    def __init__(self, path: Path | None = None):
        self._model = EmbeddingModel(ModelSettings(name="embedding", embedding=path))

    def embed_documents(self, texts: Sequence[str]) -> list[list[float]]:
        """Return a unit vector for each text."""
        return block_on(self._model.embed(texts))

    def embed_query(self, text: str) -> list[float]:
        """Return a unit vector for the text."""
        return self.embed_documents([text])[0]

    def close(self) -> None:
        """End the child process now."""
        block_on(self._model.__aexit__())
