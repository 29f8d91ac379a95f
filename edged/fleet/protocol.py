"""The messages between a desk and a board. docs/fleet-protocol.md describes them."""

import hashlib
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Struct

from edged.core.data import Json, Values

MAX_MESSAGE = 3 << 19
"""Bytes, in either direction: 1.5 MiB, which holds the largest bundle."""
PART = 16 << 10
"""Bytes. An order's longer parameter goes in parts, so that a slow link stays usable meanwhile."""
NONCE_LIFE = 60
"""Seconds, by the board's uptime."""
FOLLOW_FOR = 25
"""The longest that a board follows a run for one command, since the desk may have gone."""

Namespace: TypeAlias = Literal["edged-command", "edged-reply", "edged-state", "edged-event"]
"""A signature is valid only for the use that it was made for."""

_SIGNATURE = b',"signature":'


class Hello(Struct, frozen=True, tag="hello", tag_field="kind"):
    """Asks for a nonce."""

    id: str


class Welcome(Struct, frozen=True, tag="welcome", tag_field="kind"):
    """It needs no signature. No one can foretell a nonce, and a false one only fails."""

    to: str
    nonce: str


class Attachment(Struct, frozen=True):
    """A parameter whose text is retained at the broker, in parts."""

    param: str
    parts: Annotated[list[str], msgspec.Meta(max_length=MAX_MESSAGE // PART)]
    """The SHA-256 of each."""

    @property
    def topics(self) -> list[str]:
        return [part_topic(number) for number in range(len(self.parts))]


class Command(
    Struct, frozen=True, kw_only=True, omit_defaults=True, tag="command", tag_field="kind"
):
    id: str
    key: str
    """The operator's public key."""
    board: str
    board_key: str
    """Its fingerprint, since a board of another fleet may have the same name."""
    nonce: str | None
    """None for an order, which waits at the broker until the board takes it."""
    method: str
    params: Values
    attachment: Attachment | None = None


class Failure(Struct, frozen=True):
    code: str
    message: str


class Reply(Struct, frozen=True, kw_only=True, omit_defaults=True, tag="reply", tag_field="kind"):
    to: str
    """The `reference` of the message that it answers."""
    result: Json = None
    error: Failure | None = None
    events: list[Json] = []
    unfinished: bool = False
    """The run that was followed goes on, so ask again."""


def part_topic(number: int) -> str:
    return f"parts/{number}"


def checksum(part: bytes) -> str:
    return hashlib.sha256(part).hexdigest()


def reference(payload: bytes) -> str:
    """It covers the signature, so the refusal of a spoilt copy cannot pass for the real answer."""
    return checksum(payload)[:32]


def attach(body: bytes, signature: str) -> bytes:
    """The JSON object `body`, with one more key. A reader that ignores the key still works."""
    return body[:-1] + _SIGNATURE + msgspec.json.encode(signature) + b"}"


def detach(payload: bytes) -> tuple[bytes, str | None]:
    """The bytes that were signed, and the signature if there is one."""
    head, found, tail = payload.rpartition(_SIGNATURE)
    if found and tail.endswith(b"}") and (signature := decode(tail[:-1], str)):
        return head + b"}", signature
    return payload, None


def decode(payload: bytes, kind: Json) -> Json:
    """None if it is not a `kind`."""
    try:
        return msgspec.json.decode(payload, type=kind)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None
