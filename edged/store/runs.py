"""Reading runs: their rows, their entries, and their state at any checkpoint."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import msgspec
from msgspec import Struct, structs

from edged.core import entries as e
from edged.core.data import Values
from edged.core.errors import Refused
from edged.core.journal import RunOptions
from edged.core.progress import Progress
from edged.store.database import Query, decoded, text_of

LATEST = 1 << 62
OPEN = "status IN ('queued', 'running', 'waiting')"

_decode = msgspec.json.Decoder(e.AnyEntry).decode
_PAGE = 500
_COLUMNS = (
    "no, id, CAST(workflow AS BLOB), CAST(thread AS BLOB), definition, CAST(options AS BLOB), "
    "created, updated, CAST(boot AS BLOB), status, waiting_for, outcome, CAST(reason AS BLOB)"
)

_CALLS = (e.Intent, e.Called, e.Decided, e.Resolved)


class Role(IntEnum):
    """A class of entry, stored in its own column so that SQL can skip the entries not needed."""

    OTHER = 0
    CALL = 1
    UPDATE = 2
    EDIT = 3
    CHECKPOINT = 4

    @classmethod
    def of(cls, entry: e.Entry) -> "Role":
        if isinstance(entry, e.Checkpoint) and not entry.task:
            return cls.CHECKPOINT if entry.facts else cls.EDIT
        if isinstance(entry, e.Updated) and "|" not in entry.task:
            return cls.UPDATE
        return cls.CALL if isinstance(entry, _CALLS) else cls.OTHER


class RunRow(Struct, frozen=True):
    no: int
    id: str
    workflow: str
    thread: str | None
    definition: str | None
    options: RunOptions
    created: float
    updated: float
    boot: str
    status: e.Status
    waiting_for: str | None
    outcome: e.Outcome | None
    reason: str | None
    damage: str | None = None


@dataclass
class Loaded:
    progress: Progress
    snapshot_bytes: int = 0
    delta_bytes: int = 0
    """How much had to be read after that snapshot."""


def refuse_damaged(progress: Progress, what: str) -> None:
    if progress.damage:
        raise Refused(f"{what} is damaged: {progress.damage}", code="damaged")


class Runs:
    def __init__(self, query: Query):
        self._query = query

    def find(self, run: str) -> RunRow:
        """The run with this id, or the only one whose id starts so."""
        rows = self._rows("id BETWEEN ? AND ? LIMIT 2", [run, run + "~"]) if run else []
        if not rows:
            for (last,) in self._query(
                "SELECT body ->> 'run' FROM incidents WHERE id = ? AND json_valid(body)", [run]
            ):
                raise Refused(
                    f"'{run}' is an incident, whose latest run is {last}", code="not_found"
                )
        if len(rows) != 1:
            problem = "more than one run starts with" if rows else "no run"
            raise Refused(f"{problem} '{run}'; `edged runs` lists them", code="not_found")
        return rows[0]

    def has_been(self, run: str) -> bool:
        """Whether there is such a run, or was one that wrote and has since been pruned."""
        sql = "SELECT 1 FROM runs WHERE id = ?1 UNION ALL SELECT 1 FROM intents WHERE run = ?1"
        return bool(self._query(sql, [run]))

    def outcome(self, run: str) -> str | None:
        """Its outcome, or else its status. None if it has been pruned."""
        rows = self._query("SELECT coalesce(outcome, status) FROM runs WHERE id = ?", [run])
        return rows[0][0] if rows else None

    def ended_without_write(self, run: str, reason: str) -> bool:
        """Whether the run ended with no write, and with a reason that starts with `reason`."""
        sql = (
            "SELECT 1 FROM runs WHERE id = ?1 AND instr(reason, ?2) = 1 "
            "AND NOT EXISTS (SELECT 1 FROM intents WHERE run = ?1)"
        )
        return bool(self._query(sql, [run, reason]))

    def open(self) -> list[RunRow]:
        return self._rows(f"{OPEN} ORDER BY no")

    def latest(self, limit: int = -1, **equal: str | None) -> list[RunRow]:
        """Newest first, narrowed by `thread`, `workflow` or `status`."""
        given = {key: equal[key] for key in ("thread", "workflow", "status") if equal.get(key)}
        where = " AND ".join(["true", *(f"{key} = ?" for key in given)])
        return self._rows(f"{where} ORDER BY no DESC LIMIT ?", [*given.values(), limit])

    def definition(self, digest: str) -> str:
        return str(self._query("SELECT body FROM definitions WHERE digest = ?", [digest])[0][0])

    def head(self, thread: str, before: int = LATEST) -> tuple[int, int] | None:
        """The run and checkpoint that the thread's next run continues from."""
        sql = "SELECT no FROM runs WHERE thread = ? AND no < ? AND heads ORDER BY no DESC LIMIT 1"
        while rows := self._query(sql, [thread, before]):
            before = rows[0][0]
            if seq := self._last(before, Role.EDIT, LATEST):
                return before, seq
        return None

    def records(
        self, run: int, after: int = 0, roles: Sequence[Role] = tuple(Role)
    ) -> Iterator[e.Record]:
        """The run's entries in order, read a page at a time, without any that are damaged."""
        sql = (
            "SELECT seq, uptime, wall, CAST(body AS BLOB) FROM entries WHERE run = ? AND seq > ? "
            f"AND role IN ({', '.join(str(int(role)) for role in roles)}) ORDER BY seq LIMIT ?"
        )
        sizes = itertools.chain([8, 64], itertools.repeat(_PAGE))  # many callers want only a few
        while rows := self._query(sql, [run, after, next(sizes)]):
            for after, uptime, wall, body in rows:
                try:
                    entry = _decode(body)
                except (msgspec.DecodeError, UnicodeError):
                    continue
                yield e.Record(after, uptime, wall, entry)

    def calls(self, run: int) -> Iterator[e.Record]:
        return self.records(run, roles=[Role.CALL])

    def checkpoints(self, run: int) -> Iterator[e.Record]:
        return self.records(run, roles=[Role.EDIT, Role.CHECKPOINT])

    def checkpoints_before(self, run: int, seq: int, *, inner: bool = False) -> Iterator[e.Record]:
        """Newest first. With `inner`, those of its subgraphs too."""
        sql = (
            "SELECT seq, uptime, wall, CAST(body AS BLOB) FROM entries WHERE run = ? AND seq < ? "
            f'AND (role >= {Role.EDIT} OR (? AND body LIKE \'{{"type":"checkpoint"%\')) '
            "ORDER BY seq DESC LIMIT 20"
        )
        while rows := self._query(sql, [run, seq, inner]):
            for seq, uptime, wall, body in rows:
                with suppress(msgspec.DecodeError, UnicodeError):
                    yield e.Record(seq, uptime, wall, _decode(body))

    def base(self, run: int) -> tuple[str, int] | None:
        """The run and checkpoint whose state it began with."""
        sql = "SELECT b.id, a.base_seq FROM runs a JOIN runs b ON b.no = a.base_run WHERE a.no = ?"
        return next(((found, seq) for found, seq in self._query(sql, [run])), None)

    def at(self, run: str, seq: int) -> Progress:
        """The run at one of its checkpoints."""
        row = self.find(run)
        progress = self.load(row.no, seq).progress
        refuse_damaged(progress, f"run {row.id}")
        if not progress.root.checkpoint or progress.root.seq != seq:
            raise Refused(
                f"run {row.id} has no checkpoint {seq}; `edged history {row.id}` lists them",
                code="not_found",
            )
        return progress

    def load(self, run: int, upto: int = LATEST) -> Loaded:
        """The run as it stood after entry `upto`, as far as it can be read."""
        chain, snapshot = self._back_to_snapshot(run, upto)
        loaded = Loaded(Progress(), len(snapshot))
        if (state := decoded(snapshot, Values)) is None:
            loaded.progress.damage = "a snapshot of its state cannot be read"
        loaded.progress.root.state = state or {}
        for link, start, end in reversed(chain):
            before, progress = loaded.progress, Progress()
            progress.root.state, progress.damage = before.root.state, before.damage
            progress.facts.model_chosen = before.facts.model_chosen
            loaded.progress = progress
            # Before the last whole checkpoint only the state matters. After it, everything does.
            for seq, uptime, body in self._query(
                "SELECT seq, uptime, CAST(body AS BLOB) FROM entries WHERE run = ? "
                "AND seq BETWEEN ? AND ? AND (role >= ? OR seq > ?) ORDER BY seq",
                [link, start, end, Role.UPDATE, self._last(link, Role.CHECKPOINT, end)],
            ):
                try:
                    entry = _decode(body)
                    if seq == start:
                        entry = structs.replace(entry, folds={})  # the snapshot holds them already
                    progress.apply(entry, seq, uptime)
                except (msgspec.DecodeError, ValueError, TypeError, LookupError):
                    progress.seq = seq
                    progress.damage = progress.damage or f"entry {seq} cannot be read"
                loaded.delta_bytes += len(body)
        return loaded

    def _back_to_snapshot(self, run: int, upto: int) -> tuple[list[tuple[int, int, int]], bytes]:
        """The (run, first, last) entry ranges back to the nearest snapshot, and that snapshot."""
        chain = []
        while run:
            found = self._query(
                "SELECT seq, CAST(state AS BLOB) FROM snapshots WHERE run = ? AND seq <= ? "
                "ORDER BY seq DESC LIMIT 1",
                [run, upto],
            )
            chain.append((run, found[0][0] if found else 0, upto))
            if found:
                return chain, found[0][1]
            if not (base := self._query("SELECT base_run, base_seq FROM runs WHERE no = ?", [run])):
                return chain, b""  # which is then found to be damaged
            [(run, upto)] = base
        return chain, b"{}"

    def _last(self, run: int, role: Role, upto: int) -> int:
        sql = (
            "SELECT seq FROM entries WHERE run = ? AND seq <= ? AND role >= ? ORDER BY seq DESC "
            "LIMIT 1"
        )
        return int(rows[0][0]) if (rows := self._query(sql, [run, upto, role])) else 0

    def _rows(self, where: str, args: Sequence[Any] = ()) -> list[RunRow]:
        rows = []
        for found in self._query(f"SELECT {_COLUMNS} FROM runs WHERE {where}", args):
            columns: list[Any] = [text_of(one) if type(one) is bytes else one for one in found]
            row = RunRow(*columns)
            options = decoded(found[5], RunOptions)
            damage = None if options else "its options cannot be read"
            rows.append(structs.replace(row, options=options or RunOptions(), damage=damage))
        return rows
