"""Deploying a plan: canaries first, then the other boards, and last those that are offline."""

import asyncio
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Literal, TypeAlias

from msgspec import Struct

from edged.core.clock import format_duration
from edged.core.errors import EdgedError, Invalid, Refused
from edged.core.waiting import await_to_end
from edged.desk.plan import Plan
from edged.desk.session import Session, result_of
from edged.fleet import bundle
from edged.fleet.bundle import SITE_FILE
from edged.fleet.protocol import MAX_MESSAGE, PART, Reply, part_topic
from edged.site.versions import digest_of
from edged.views.fleet import Board

Result: TypeAlias = Literal[
    "current", "deployed", "waiting", "moving", "refused", "rolled back", "no answer", "not sent"
]

_SLOT = "deploy"
_TAKE_WITHIN = 120
_SLOWEST_LINK = 500
"""Bytes a second."""
_SLACK = 780
"""Seconds beyond two `within`s: for the board's checks, a restart, and finding the broker again."""


def topics_of_order(size: int = MAX_MESSAGE) -> list[str]:
    """What a bundle of this size leaves at the broker."""
    return [f"orders/{_SLOT}", *map(part_topic, range(-(-size // PART) * (size > PART)))]


class Outcome(Struct, frozen=True):
    board: str
    result: Result
    reason: str = ""

    @property
    def failed(self) -> bool:
        return self.result in ("refused", "rolled back", "no answer")


class Waves(Struct, frozen=True, kw_only=True):
    current: list[str]
    """They have these very files already."""
    canaries: list[str]
    rest: list[str]
    offline: list[str]


class Rollout:
    def __init__(self, session: Session, plan: Plan, targets: Sequence[str], *, move: bool = False):
        """Raises if any of the boards could not be sent its files."""
        self._session, self._plan, self._boards = session, plan, session.boards
        self._digests: dict[str, str] = {}
        self._move = move
        self._untaken: dict[str, int] = {}
        """The size of each bundle that is at the broker, and has not been acknowledged."""
        own, checked = session.desk.public_key, set[bytes]()
        for board in targets:
            session.desk.known.key_of(board)
            self._digests[board] = digest_of(files := plan.files_for(board))
            if files[SITE_FILE].content not in checked:
                checked.add(files[SITE_FILE].content)
                bundle.pack(files)
                operators = plan.check(files).operators.values()
                if not any(one.key == own and "configure" in one.rights for one in operators):
                    raise Invalid(
                        f"{plan.folder / SITE_FILE} does not give your key the right 'configure' "
                        f"under 'operators', so it would lock you out of {board}"
                    )

    def waves(self, canaries: Collection[str] | None) -> Waves:
        """`canaries` is None to have one picked, and empty to do without."""
        boards = [self._boards.get(name) for name in self._digests]
        current = [one.name for one in boards if one.online and self._is_current(one)]
        offline = [one.name for one in boards if not one.online]
        due = [one for one in boards if one.name not in {*current, *offline}]
        for one in due:
            if one.trust != "verified":
                raise Refused(f"{one.name}: {one.problems[0]}; see `edged fleet enroll`")
        if canaries is None:
            healthiest = sorted(due, key=lambda one: (one.needs_a_person, len(one.incidents)))
            canaries = [one.name for one in healthiest[:1]] or current[:1] or offline[:1]
        if absent := sorted(set(canaries) & set(offline)):
            raise Refused(
                f"the canary {absent[0]} is offline, so nothing was sent; name another with "
                "--canary, or do without by --no-canary",
                code="offline",
            )
        return Waves(
            current=current,
            canaries=[one.name for one in due if one.name in canaries],
            rest=[one.name for one in due if one.name not in canaries],
            offline=offline,
        )

    async def run(self, waves: Waves, report: Callable[[Outcome], object]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        slots = asyncio.Semaphore(self._plan.spec.batch)

        def note(outcome: Outcome) -> None:
            outcomes.append(outcome)
            report(outcome)

        async def deploy(board: str) -> None:
            async with slots:
                if not any(one.failed for one in outcomes):
                    note(await self._deploy(board, is_canary=board in waves.canaries))

        for board in waves.current:
            note(Outcome(board, "current"))
        is_whole = False
        try:
            for wave in (waves.canaries, waves.rest, waves.offline):
                async with asyncio.TaskGroup() as group:
                    for board in wave:
                        group.create_task(deploy(board))
            is_whole = not any(one.failed for one in outcomes)
        finally:
            if not is_whole:  # even after Ctrl-C
                await await_to_end(asyncio.create_task(self._withdraw()))
        reached = {one.board: one for one in outcomes if is_whole or one.result != "waiting"}
        return [reached.get(board) or Outcome(board, "not sent") for board in self._digests]

    async def _withdraw(self) -> None:
        for board, size in sorted(self._untaken.items()):
            await self._session.clear(board, topics_of_order(size))

    def _is_current(self, board: Board) -> bool:
        running, change = board.site_version, board.site_change
        if not running or (change and not change.is_settled):
            return False
        wanted = self._plan.name, self._digests[board.name], "good"
        return (running.name, running.digest, running.stage) == wanted

    async def _deploy(self, board: str, *, is_canary: bool) -> Outcome:
        spec = self._plan.spec
        # The clock only keeps two desks apart. The board's own count is what must be exceeded.
        serial = max(time.time_ns() // 1_000_000, self._boards.get(board).serial + 1)
        params = {
            "name": self._plan.name,
            "serial": serial,
            "bundle": (packed := bundle.pack(self._plan.files_for(board))),
            "within": float(spec.within),
            "settle": float(spec.settle),
            "excuse": spec.excuse,
            "move": self._move,
        }
        self._untaken[board] = len(packed)
        patience = _TAKE_WITHIN + spec.within + len(packed) / _SLOWEST_LINK
        async with self._session.order(board, _SLOT, "config.deploy", params) as answer:
            try:
                reply = await self._session.while_online(board, answer, patience)
                if isinstance(reply, Reply) and not (
                    reply.error and reply.error.code == "replayed"
                ):
                    result_of(reply, board)
            except EdgedError as error:
                return Outcome(board, "refused", error.message.removeprefix(f"{board}: "))
        state = self._boards.get(board)
        if not reply and state.serial < serial:
            if state.online or is_canary:
                return Outcome(board, "no answer", "it did not take the bundle")
            return Outcome(board, "waiting", "it is offline, and takes it when it connects")
        del self._untaken[board]
        return await self._settled(board, serial)

    async def _settled(self, board: str, serial: int) -> Outcome:
        """Only the board's own signed state counts as a result."""
        patience = 2 * self._plan.spec.within + _SLACK
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while True:
                    state = self._boards.get(board)
                    shown = (state.site_version, state.site_change)
                    ours = next((one for one in shown if one and one.serial == serial), None)
                    if ours and ours.stage == "good":
                        return Outcome(board, "deployed")
                    if ours and ours.stage in ("refused", "rolled back"):
                        return Outcome(board, ours.stage, ours.reason)
                    if not ours and state.serial >= serial:
                        return Outcome(board, "refused", "a later change has taken its place")
                    if self._move and not state.online:
                        return Outcome(board, "moving", "it has left; look on the new broker")
                    await self._boards.changed.wait()
        return Outcome(board, "no answer", f"it has not reported in {format_duration(patience)}")
