"""Writing one run's journal."""

import asyncio
from collections import Counter
from collections.abc import Callable
from functools import partial

from edged.core import entries as e
from edged.core.data import as_text
from edged.core.errors import GraphError, StoreError
from edged.core.waiting import Broadcast
from edged.store import outbox
from edged.store.database import Database, Row, Sql
from edged.store.ledger import project
from edged.store.runs import Loaded, Role, RunRow, Runs, refuse_damaged
from edged.store.uptime import UptimeCounter

MAX_ENTRY = 16 << 20
MAX_STATE = 32 << 20

# A snapshot is due when the deltas since the last one outweigh it several times over. All of a
# run's snapshots together then take less room than its deltas, however long it goes on.
_SNAPSHOT_RATIO = 4
_SNAPSHOT_FLOOR = 64 << 10
# A run that stops will be loaded again, so it gets one sooner. The total still grows only linearly.
_RESTING_RATIO = 0.5
_RESTING_FLOOR = 16 << 10

# How long an entry that no one is waiting on may stay unwritten, and so unseen by followers.
_FLUSH_DELAY = 0.1

_PROJECTED = (e.Moved, e.Rebooted, e.Intent, e.Called, e.Answered, e.Resolved, e.Halted)
_SIGNALS = (e.Answered, e.Resolved)
_NOTIFIED = (e.Moved, e.Pause)


class RunJournal:
    """The `Journal` of a stored run. After a failed write it is unusable: load the run again."""

    def __init__(
        self, database: Database, uptime_counter: UptimeCounter, row: RunRow, loaded: Loaded
    ):
        self.row = row
        self.run, self.workflow = row.id, row.workflow
        self.options = row.options
        self.clock = uptime_counter.clock
        self.progress = loaded.progress
        self.in_progress: Counter[str] = Counter()
        self.written = Broadcast()
        """Notified when more entries can be read from the store."""
        self.stopped = Broadcast()
        """Notified as `written` is, but not while the run is running."""
        self.listener: Callable[[e.AnyEntry], object] | None = None
        self._database, self._uptime_counter = database, uptime_counter
        self._snapshot_bytes, self._delta_bytes = loaded.snapshot_bytes, loaded.delta_bytes
        self._signals = Broadcast()
        self._rows: list[Row] = []
        self._changes: list[Callable[[Sql], object]] = []
        self._writing: asyncio.Future[None] | None = None
        self._flush_timer: asyncio.TimerHandle | None = None
        self._failure: BaseException | None = None
        self._appended = self._durable = 0
        self._state_too_large = False

    @property
    def settled(self) -> bool:
        """Whether all that was appended is on disk."""
        return self._durable == self._appended

    def continue_thread(self) -> None:
        """Start from the state of the thread's previous run, if this one has not started yet."""
        runs, row = Runs(self._database.rows), self.row
        if (
            row.thread
            and not self.progress.root.checkpoint
            and (head := runs.head(row.thread, row.no))
        ):
            base = runs.load(*head)
            refuse_damaged(base.progress, f"the state of thread '{row.thread}'")
            self.progress.root.state = base.progress.root.state
            self.progress.facts.model_chosen = base.progress.facts.model_chosen
            self._snapshot_bytes, self._delta_bytes = base.snapshot_bytes, base.delta_bytes
            self._also("UPDATE runs SET base_run = ?, base_seq = ? WHERE no = ?", *head, row.no)

    def append(self, entry: e.AnyEntry, *, keep: bool = True) -> int:
        uptime, seq = self.clock.now(), self.progress.seq + keep
        if not keep:
            self.progress.apply(entry, seq, uptime)
            return seq
        body, role, wall = as_text(entry), Role.of(entry), self.clock.wall()
        if len(body) > MAX_ENTRY:
            raise GraphError(f"one step wrote more than the limit of {MAX_ENTRY >> 20} MiB")
        self.progress.apply(entry, seq, uptime)
        self._rows.append((self.row.no, seq, uptime, wall, role, body))
        self._appended += 1
        if self.listener:
            self.listener(entry)
        if role >= Role.UPDATE:
            self._delta_bytes += len(body)
            if role == Role.CHECKPOINT:
                self._snapshot_if_due(_SNAPSHOT_FLOOR, _SNAPSHOT_RATIO)
        elif isinstance(entry, _PROJECTED):
            self._changes.append(partial(project, self.row, e.Record(seq, uptime, wall, entry)))
            if isinstance(entry, _SIGNALS):
                self._signals.notify()
            elif isinstance(entry, e.Moved) and entry.status == "waiting":
                self._snapshot_if_due(_RESTING_FLOOR, _RESTING_RATIO)
        if isinstance(entry, _NOTIFIED):
            self._changes.append(
                partial(outbox.project, self.row, e.Record(seq, uptime, wall, entry))
            )
        if not self._flush_timer and self.options.durability != "exit":
            delay = _FLUSH_DELAY if self._database.path else 0
            self._flush_timer = asyncio.get_running_loop().call_later(delay, self._flush_delay_over)
        return seq

    def _also(self, statement: str, *args: str | int) -> None:
        """Run a statement in the same transaction as the entries that are waiting."""
        self._changes.append(lambda sql: sql.execute(statement, args))

    async def commit(self) -> None:
        wanted = self._appended
        while self._durable < wanted and not self._failure:
            self._flush()
            await self.written.wait()
        if self._failure:
            raise self._failure

    async def end_step(self) -> None:
        if self._snapshot_bytes > MAX_STATE and not self._state_too_large:
            self._state_too_large = True  # once, so that the run can still tidy up and end
            raise GraphError(
                f"its state has passed the limit of {MAX_STATE >> 20} MiB", code="state"
            )
        durability = self.options.durability
        # Under `async` the run goes on while the disk works, but may not get far ahead of it.
        if (
            durability == "sync"
            or self._failure
            or (durability == "async" and len(self._rows) > 1000)
        ):
            await self.commit()
            return
        if durability == "async":
            self._flush()
        await asyncio.sleep(0)  # a loop of quick steps must not starve everything else

    def wake_followers(self) -> None:
        """For when nothing more will be written."""
        self.written.notify()
        self.stopped.notify()

    async def signalled(self) -> None:
        await self._signals.wait()

    def _snapshot_if_due(self, floor: int, ratio: float) -> None:
        root, due = self.progress.root, max(floor, ratio * self._snapshot_bytes)
        is_due = self._delta_bytes > min(due, max(MAX_STATE - self._snapshot_bytes, MAX_STATE // 8))
        if is_due and root.checkpoint and root.checkpoint.facts:
            state = as_text(root.state)
            self._also(
                "INSERT OR IGNORE INTO snapshots VALUES (?, ?, ?)", self.row.no, root.seq, state
            )
            self._snapshot_bytes, self._delta_bytes = len(state), 0

    def _flush_delay_over(self) -> None:
        self._flush_timer = None
        self._flush()

    def _flush(self) -> None:
        """Start a write, unless one is in progress. Entries added meanwhile go in the next one."""
        if self._writing or self._failure or not self._rows:
            return
        rows, changes, self._rows, self._changes = self._rows, self._changes, [], []

        def write(sql: Sql) -> None:
            sql.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", rows)
            for change in changes:
                change(sql)
            self._uptime_counter.note(sql)

        self._writing = self._database.write(write)
        self._writing.add_done_callback(partial(self._flushed, self._appended))

    def _flushed(self, count: int, write: "asyncio.Future[None]") -> None:
        self._writing = None
        self._failure = (
            StoreError("the write was cancelled") if write.cancelled() else write.exception()
        )
        if not self._failure:
            self._durable = count
        self.written.notify()
        if self.progress.moved.status != "running":
            self.stopped.notify()
        if not self._flush_timer and self.options.durability != "exit":
            self._flush()
