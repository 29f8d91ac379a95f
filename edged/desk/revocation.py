"""Revoking an operator's key on every enrolled board."""

import asyncio
from typing import Literal

from msgspec import Struct

from edged.core.data import digest
from edged.core.errors import EdgedError, Invalid
from edged.desk.session import Session, result_of
from edged.fleet.protocol import Reply

_AT_ONCE = 20
_TIMEOUT = 30


class Revocation(Struct, frozen=True):
    board: str
    result: Literal["revoked", "waiting", "refused"]
    reason: str = ""


async def revoke(session: Session, fingerprint: str) -> list[Revocation]:
    """For a board that is offline, the order stays at the broker."""
    if fingerprint == session.desk.public_key.fingerprint:
        raise Invalid(
            "that is the key in use; revoke it with another that has the right to configure"
        )
    slots, slot = asyncio.Semaphore(_AT_ONCE), f"revoke-{digest(fingerprint)[:16]}"

    async def on_board(board: str) -> Revocation:
        if fingerprint in session.boards.get(board).revoked:
            return Revocation(board, "revoked")
        async with slots, session.order(board, slot, "keys.revoke", {"key": fingerprint}) as answer:
            try:
                if isinstance(reply := await session.while_online(board, answer, _TIMEOUT), Reply):
                    result_of(reply, board)
                    return Revocation(board, "revoked")
            except EdgedError as error:
                return Revocation(board, "refused", error.message.removeprefix(f"{board}: "))
        return Revocation(board, "waiting", "it takes the order when it connects")

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(on_board(board)) for board in sorted(session.desk.known.keys)]
    return [one.result() for one in tasks]
