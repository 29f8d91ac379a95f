"""`Store`, which opens the database and gives access to each part of it."""

import asyncio
import itertools
import os
from collections.abc import Mapping
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, Self

import apsw

from edged.core.clock import Clock
from edged.core.data import Values, as_text, digest, new_id
from edged.core.errors import Refused, StoreError
from edged.core.journal import RunOptions
from edged.store import audit, retention
from edged.store.database import Database, Sql
from edged.store.incidents import Incidents
from edged.store.journal import RunJournal
from edged.store.ledger import StoredLedger, set_switch
from edged.store.lock import exclusive
from edged.store.marker import CommitMarker
from edged.store.memory import Memory
from edged.store.outbox import Outbox
from edged.store.reserve import Reserve
from edged.store.runs import RunRow, Runs, refuse_damaged
from edged.store.traces import Traces
from edged.store.uptime import UptimeCounter


class Store:
    """Keeps runs, threads and long-term memory in SQLite. Pass it to `StateGraph.compile`.

    A thread is a series of runs that share one state. Only one process at a time can open a file.
    Use `with`, or call `close`.

    ```python
    from edged import Store

    with Store() as store:  # Store("graph.db") keeps it in a file
        store.memory.put(["modems"], "lte", {"resets": 1})
        assert store.memory.get(["modems"], "lte").value == {"resets": 1}
    ```

    Args:
        path: The database file, which is created if needed. With None, the store is in memory.
        clock: The clock for timers and limits. Tests pass a `ManualClock`.
        unattended: For the daemon. It reserves disk space. If the file is damaged or missing, it
            starts a new one and blocks writes to devices until `edged acknowledge`.
        key: A passphrase that encrypts the file. A plain file is converted when it is given one.
        index: For search by meaning, as in `{"embed": LocalEmbeddings(), "fields": ["text"]}`.

    Raises:
        EdgedError: The file is in use (code `locked`), is damaged (`corrupt`), is from a later
            edged (`newer`), needs another key (`key`), or cannot be opened.
    """

    def __init__(
        self,
        path: str | Path | None = None,
        *,
        clock: Clock | None = None,
        unattended: bool = False,
        key: str | None = None,
        index: Mapping[str, Any] | None = None,
    ):
        if key is not None and not (isinstance(key, str) and key and key.isprintable()):
            raise StoreError("a store's key is one line of text", code="key")
        self.clock = clock or Clock()
        with ExitStack() as stack:
            file = None if path is None else Path(path)
            if file:
                stack.enter_context(exclusive(_beside(file, ".lock"), str(file)))
            database = (
                _open_unattended(file, self.clock, key)
                if file and unattended
                else Database(file, key=key)
            )
            self._database = stack.enter_context(closing(database))
            self._uptime_counter = UptimeCounter(database, self.clock)
            memory = Memory(database, self.clock)
            memory = memory if index is None else memory.with_index(index)
            self._closers = stack.pop_all()
        self.runs = Runs(database.rows)
        self.ledger = StoredLedger(database, self.clock)
        self.incidents = Incidents(database, self._uptime_counter, self.clock)
        self.outbox = Outbox(database)
        self.audit = audit.Audit(database)
        self.traces = Traces(database)
        self.memory = memory
        """The long-term memory, which `get_store` returns inside a node."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish the pending writes, close the file and release its lock."""
        self._closers.close()

    async def create_run(
        self,
        workflow: str,
        options: RunOptions,
        *,
        thread: str | None = None,
        definition: str | None = None,
        heads: bool = True,
        run: str | None = None,
    ) -> RunJournal:
        """Write a new run to disk, and return its journal. Programs use `invoke` instead.

        Args:
            workflow: The name of the workflow or graph.
            options: The run's inputs, budget and other settings.
            thread: The thread that the run belongs to, if any.
            definition: The text from which the workflow can be loaded again.
            heads: Whether later runs of the thread continue from this run's state.
            run: Its id. By default it gets a new one.
        """
        run, key, wall = run or new_id(), definition and digest(definition), self.clock.wall()
        row = [
            run,
            workflow,
            thread,
            key,
            as_text(options),
            wall,
            wall,
            self.clock.now(),
            self.clock.boot,
            heads,
            self.traces.are_wanted,
        ]

        def insert(sql: Sql) -> None:
            if definition:
                sql.execute("INSERT OR IGNORE INTO definitions VALUES (?, ?)", [key, definition])
            sql.execute(
                "INSERT INTO runs (id, workflow, thread, definition, options, created, updated, "
                "uptime, boot, heads, trace_due) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                row,
            )
            self._uptime_counter.note(sql)

        await self._database.write(insert)
        return self.journal(self.runs.find(run))

    def journal(self, row: RunRow, *, even_damaged: bool = False) -> RunJournal:
        """Load a run in order to write to it. No other journal of that run may be in use.

        Raises:
            Refused: The run's record is damaged, and `even_damaged` is False.
        """
        loaded = self.runs.load(row.no)
        loaded.progress.damage = loaded.progress.damage or row.damage
        loaded.progress.facts.model_chosen |= row.options.model_chosen
        if not even_damaged:
            refuse_damaged(loaded.progress, f"run {row.id}")
        return RunJournal(self._database, self._uptime_counter, row, loaded)

    def check(self) -> None:
        """Raise `StoreError` if the file was damaged, replaced or removed while it was open.

        The only cure is to open the store again.
        """
        self._database.check()

    def prune_thread(self, thread: str, keep: int = 1) -> int:
        """Delete a thread's older runs. The thread's current state does not change.

        Runs that have not ended, or have a call in doubt, are kept.

        Args:
            thread: The thread's id.
            keep: How many of its latest runs to keep. At least one is always kept.

        Returns:
            The number of runs deleted.
        """
        return self._database.write_now(
            lambda sql: retention.prune_thread(sql, thread, max(keep, 1))
        )

    def copy_thread(self, source: str, target: str) -> int:
        """Copy the ended runs of thread `source` to a new thread, `target`.

        Returns:
            The number of runs copied.

        Raises:
            Refused: `target` exists already.
        """
        return self._database.write_now(lambda sql: retention.copy_thread(sql, source, target))

    def delete_thread(self, thread: str) -> int:
        """Delete all the runs of a thread, and so its state. None of them may be running.

        Returns:
            The number of runs deleted.

        Raises:
            Refused: One of its calls is in doubt.
        """
        return self._database.write_now(lambda sql: retention.delete_thread(sql, thread))

    async def tidy(self, rule: retention.Retention) -> None:
        """Delete the runs that are too old or too many for `rule`, and refill the disk reserve."""
        while await self._database.write(lambda sql: rule.trim(sql, self.clock.now())):
            pass
        if reserve := self._database.reserve:
            await asyncio.to_thread(reserve.refill)

    async def note_uptime(self) -> None:
        """Save the total uptime now, so that limits and timers lose none of it at a reboot."""
        await self._database.write(lambda sql: self._uptime_counter.note(sql, always=True))

    def backup(self, target: Path) -> None:
        """Write a consistent copy of the store to the new file `target`, even while it is in use.

        The copy of an encrypted store has the same key.

        Raises:
            Refused: `target` exists already, or cannot be written.
        """
        if target.exists():
            raise Refused(f"{target} exists already; give a new path")
        draft = _beside(target, f".{new_id()}")
        try:
            with closing(self._database.connect(apsw.SQLITE_OPEN_READONLY)) as source:
                source.execute("VACUUM INTO ?", [str(draft)])
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            draft.rename(target)
        except (apsw.Error, OSError) as error:
            draft.unlink(missing_ok=True)
            raise Refused(
                f"cannot write {target}: {error}; choose a folder the daemon may write"
            ) from error

    def clone(self) -> "Store":
        """Return a copy in memory of all that is committed, which is what a crash would leave."""
        copy = Store(clock=self.clock)
        image = self._database.write_now(lambda sql: sql.serialize("main"))
        copy._database.load(image)
        UptimeCounter(copy._database, self.clock)  # which sets the clock from what was loaded
        return copy

    def health(self) -> Values:
        """Return its `path`, its size in `bytes`, `reserve_spent`, and any write `problem`."""
        database = self._database
        size = (
            "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, "
            "pragma_freelist_count, pragma_page_size"
        )
        return {
            "path": database.path and str(database.path),
            "bytes": database.value(size),
            "reserve_spent": bool(database.reserve and database.reserve.spent),
            "problem": database.failure and database.failure.message,
        }


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def _open_unattended(path: Path, clock: Clock, key: str | None) -> Database:
    """Open the daemon's store. If limits and doubts may have been lost, set the `lost` switch."""
    reserve, marker = Reserve(_beside(path, ".reserve")), CommitMarker(_beside(path, ".exists"))
    lost = f"{path} was missing or empty"
    try:
        database = Database(path, reserve, key)
    except StoreError as error:
        if error.code != "corrupt":
            raise
        lost = f"{error.message}; it is kept as {_set_aside(path)}"
        database = Database(path, reserve, key)
    seen, kept = marker.read(), audit.Audit(database).last()
    opened = database.value("SELECT 1 FROM meta WHERE key = 'opened'")
    if opened:
        lost = f"{path} lacks its latest changes, as if its -wal file was lost or it was restored"

    def mark(sql: Sql) -> None:
        if seen is not None:
            set_switch(sql, "lost", lost)
            audit.add(sql, clock.wall(), clock.now(), "lost", note=lost)
        sql.execute("REPLACE INTO meta VALUES ('opened', 1)")

    database.marker = marker
    if not opened or (seen or 0) > kept:
        database.write_now(mark)
    reserve.refill()
    return database


def _set_aside(path: Path) -> Path:
    _beside(path, ".exists").touch()
    names = (_beside(path, f".lost-{number}") for number in itertools.count(1))
    kept = next(name for name in names if not name.exists())
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            _beside(path, suffix).rename(_beside(kept, suffix))
    return kept
