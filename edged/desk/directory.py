"""The boards on a broker, as their retained messages describe them."""

from msgspec import structs

from edged.core.data import new_id
from edged.core.waiting import Broadcast
from edged.desk.known_boards import KnownBoards, signed_body
from edged.fleet import protocol
from edged.views.fleet import Board, BoardState, Trust

MAX_BOARDS = 100_000

_UNREADABLE = BoardState("", problems=["its state cannot be read"])
_UNHEARD = BoardState("", problems=["it has published no state"])
_FORGED = BoardState(
    "", problems=["its state is not signed by the key that is enrolled, so it is not shown"]
)


class Directory:
    def __init__(self, known: KnownBoards):
        self._known = known
        self.online: dict[str, bool] = {}
        self.payloads: dict[str, bytes] = {}
        self._boards: dict[str, Board] = {}
        self._stamps: dict[str | None, str] = {}
        self.changed = Broadcast()

    @property
    def names(self) -> set[str]:
        return {*self.online, *self.payloads, *self._known.keys}

    def hear(self, name: str, kind: str, payload: bytes) -> None:
        """`kind` is `online` or `state`. An empty payload clears it."""
        before = self.online.get(name), self.payloads.get(name)
        if not payload:
            (self.online if kind == "online" else self.payloads).pop(name, None)
        elif kind == "online" and (name in self.online or len(self.online) < MAX_BOARDS):
            self.online[name] = payload == b"true"
        elif kind == "state" and (name in self.payloads or len(self.payloads) < MAX_BOARDS):
            self.payloads[name] = payload[: protocol.MAX_MESSAGE]
        if before != (self.online.get(name), self.payloads.get(name)):
            self._boards.pop(name, None)
            self._stamps[name] = self._stamps[None] = new_id()
            self.changed.notify()

    def stamp(self, name: str | None) -> str:
        """It changes with each piece of news of that board or, with None, of any."""
        return self._stamps.get(name, "")

    def all(self) -> list[Board]:
        return [self.get(name) for name in sorted(self.names)]

    def get(self, name: str) -> Board:
        if not (board := self._boards.get(name)):
            state, trust = self._state(name)
            online = self.online.get(name, False)
            board = Board(name=name, online=online, trust=trust, **structs.asdict(state))
            if name in self.payloads:
                self._boards[name] = board
        return board

    def offered_key(self, name: str) -> str | None:
        """The key that a board's state names and is signed by, whether or not it is enrolled."""
        payload = self.payloads.get(name, b"")
        state: BoardState | None = protocol.decode(payload, BoardState)
        key = state.key if state and state.board == name else None
        return key if key and signed_body(payload, "edged-state", key) else None

    def _state(self, name: str) -> tuple[BoardState, Trust]:
        key = self._known.keys.get(name)
        if not (payload := self.payloads.get(name)):
            return _UNHEARD, "unverified" if key else "unsigned"
        if not key:
            state = protocol.decode(payload, BoardState) or _UNREADABLE
            return state, "not enrolled" if state.key else "unsigned"
        state = protocol.decode(signed_body(payload, "edged-state", key) or b"", BoardState)
        return (state, "verified") if state and state.board == name else (_FORGED, "unverified")
