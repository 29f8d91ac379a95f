"""The messages between the daemon and the model's process, other than those in `core`."""

from msgspec import Struct, json

from edged.core.chat import ChatReply
from edged.core.model import Proposal, Scores


class Setup(Struct, frozen=True):
    model: str | None
    """None for a process that only embeds."""
    embedding: str | None
    threads: int
    context: int
    array_cache: str | None
    """The folder for the `ArrayCache`."""


class Texts(Struct, frozen=True, tag=True):
    """A request to embed them."""

    texts: tuple[str, ...]


class Vectors(Struct, frozen=True, tag=True):
    vectors: list[list[float]]


class TextChunk(Struct, frozen=True, tag=True):
    text: str


class Failure(Struct, frozen=True, tag=True):
    message: str


decode_reply = json.Decoder(Scores | Proposal | ChatReply | Vectors | TextChunk | Failure).decode
