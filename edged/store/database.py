"""The SQLite file: one writer on its own thread, and a reader that never waits for it."""

import asyncio
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, nullcontext, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import apsw
import msgspec

from edged.core.errors import StoreError
from edged.core.waiting import Broadcast
from edged.store import encryption
from edged.store.marker import CommitMarker
from edged.store.reserve import Reserve
from edged.store.schema import APPLICATION_ID, MIGRATIONS
from edged.store.writer import Writer

T = TypeVar("T")
Sql: TypeAlias = apsw.Connection
Row: TypeAlias = tuple[Any, ...]
Query: TypeAlias = Callable[[str, Sequence[Any]], list[Row]]

# With anything less than FULL, a power cut can take back a commit, and so an intent.
WRITER_PRAGMAS: dict[str, Any] = {
    "journal_mode": "wal",
    "synchronous": "full",
    "wal_autocheckpoint": 256,
}


_ROOM_TO_OPEN = 256 << 10
_HEAD = 16
"""The bytes that never change: SQLite's mark or, if the file is encrypted, its salt."""


def fetch(sql: Sql, statement: str, args: Sequence[Any] = ()) -> list[Row]:
    return sql.execute(statement, args).fetchall()


def decoded(body: bytes | None, kind: type[T]) -> T | None:
    """A column of JSON, or None if it is damaged. Select it as a blob: it may not even be text."""
    try:
        return msgspec.json.decode(body or b"", type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def text_of(column: bytes) -> str:
    """A column of text that was selected as a blob, because it may be damaged."""
    return column.decode(errors="replace")


def examine(path: Path) -> str | None:
    """Check a store that no daemon has open, and return any problem. This writes nothing."""
    if not path.exists() or encryption.is_encrypted(path):
        return None
    try:
        flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
        with closing(apsw.Connection(f"{path.absolute().as_uri()}?immutable=1", flags)) as sql:
            if sql.pragma("user_version") > len(MIGRATIONS):
                return f"{path} was written by a later edged; install that version again"
            # After a crash, the file is whole only together with its WAL.
            damage = (
                "ok"
                if path.with_name(f"{path.name}-wal").exists()
                else sql.execute("PRAGMA quick_check(1)").get
            )
    except apsw.Error as error:
        damage = str(error)
    return (
        None
        if damage == "ok"
        else f"{path}: {damage}; if it is damaged, the daemon will rename it and start a new one"
    )


class Database:
    """An open SQLite database. With no path it is in memory, and needs no writer thread."""

    def __init__(self, path: Path | None, reserve: Reserve | None = None, key: str | None = None):
        self.path, self._key = path, key
        self.reserve = reserve
        self.failure: StoreError | None = None
        """Why the latest write failed, if it did."""
        self.damage: StoreError | None = None
        """Set once any read or write finds that the file is damaged. It is never cleared."""
        self.marker: CommitMarker | None = None
        """If set, the file is checked before each write, and the marker is updated after it."""
        self.committed = Broadcast()
        self._reading, self._has_vectors = threading.RLock(), False
        # Even opening takes space, for the WAL and its index.
        released = reserve and reserve.release(below=_ROOM_TO_OPEN)
        with ExitStack() as undo:
            try:
                if path and encryption.is_encrypted(path):
                    encryption.check_key(path, key)
                    encryption.remove_draft(path)
                elif path and key and encryption.is_encrypted(path) is False:
                    self._encrypt(path)
                self._writer = self._reader = undo.enter_context(closing(self.connect()))
                self._prepare()
                if reserve and released:
                    with suppress(apsw.FullError):
                        reserve.claim(self._writer)
                if path:
                    self._reader = undo.enter_context(closing(self.connect()))
                    self._reader.pragma("query_only", True)
            except apsw.Error as error:
                raise self._explain(error) from error
            undo.pop_all()
        self._thread = Writer() if path else None
        # Held until the end, since closing any descriptor of the file would drop SQLite's locks.
        self._file = os.open(path, os.O_RDONLY) if path else None
        self._head = self._read_head()

    def close(self) -> None:
        if self._thread:
            self._thread.stop()
        if self.reserve and self.reserve.spent:
            # Closing would delete the WAL, and a full disk would not give its space back.
            self._writer.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
        self._reader.close()
        self._writer.close()
        if self._file is not None:
            os.close(self._file)
            self._file = None

    def check(self) -> None:
        """Raise if the file was overwritten, replaced or removed. SQLite's caches would hide it."""
        if self.path and self._file is not None and not self.damage:
            try:
                same = os.path.samestat(os.fstat(self._file), self.path.stat())
                self.path.with_name(f"{self.path.name}-wal").stat()
                same &= self._read_head() == self._head
            except OSError as error:  # any other is for SQLite to meet and report
                same = not isinstance(error, FileNotFoundError)
            if not same:
                self._explain(apsw.CorruptError("it was overwritten or removed while in use"))
        if self.damage:
            raise self.damage.with_traceback(None)

    def rows(self, sql: str, args: Sequence[Any] = ()) -> list[Row]:
        """Query what has been committed."""
        try:
            with self._reading:
                return fetch(self._reader, sql, args)
        except apsw.Error as error:
            raise self._explain(error) from error

    def value(self, sql: str, args: Sequence[Any] = ()) -> Any:
        return rows[0][0] if (rows := self.rows(sql, args)) else None

    def write(self, change: Callable[[Sql], T]) -> "asyncio.Future[T]":
        """Run `change` as one transaction, after those already asked for. It may run twice."""
        if self._thread:
            done = self._thread.run_soon(lambda: self._transact(change))
        else:
            done = asyncio.get_running_loop().create_future()
            try:
                done.set_result(self._transact(change))
            except StoreError as error:
                done.set_exception(error)
        done.add_done_callback(lambda _done: self.committed.notify())
        return done

    def write_now(self, change: Callable[[Sql], T]) -> T:
        """`write`, for callers with no event loop."""
        if self._thread:
            return self._thread.run(lambda: self._transact(change))
        return self._transact(change)

    def load(self, image: bytes) -> None:
        """Replace the contents of an in-memory database."""
        self._writer.deserialize("main", image)

    def connect(self, flags: int = 0) -> Sql:
        return encryption.connect(self.path, self._key, flags)

    def enable_vectors(self) -> None:
        """Give queries the functions of sqlite-vec."""
        with self._reading:
            if self._has_vectors:
                return
            # It is not imported, since that would load numpy.
            if not ((package := find_spec("sqlite_vec")) and package.origin):
                raise StoreError("search by meaning needs sqlite-vec; install edged[search]")
            self._reader.enable_load_extension(True)
            try:
                self._reader.load_extension(str(Path(package.origin).with_name("vec0")))
            except apsw.Error as error:
                raise StoreError(f"sqlite-vec cannot be loaded: {error}") from error
            finally:
                self._reader.enable_load_extension(False)
            self._has_vectors = True

    def _read_head(self) -> bytes:
        return b"" if self._file is None else os.pread(self._file, _HEAD, 0)

    def _encrypt(self, path: Path) -> None:
        with closing(encryption.connect(path, None)) as sql:
            self._check_format(sql)
        encryption.convert(path, None, self._key)

    def _check_format(self, sql: Sql) -> int:
        version, owner = sql.pragma("user_version"), sql.pragma("application_id")
        if owner != APPLICATION_ID and sql.execute("SELECT 1 FROM sqlite_schema").fetchall():
            raise StoreError(f"{self.path} is some other program's database; choose another path")
        if version > len(MIGRATIONS):
            raise StoreError(
                f"{self.path} has store format {version}, and this edged knows up to "
                f"{len(MIGRATIONS)}; install the later edged again. The file is untouched",
                code="newer",
            )
        return int(version)

    def _prepare(self) -> None:
        version = self._check_format(sql := self._writer)
        if (damage := sql.execute("PRAGMA quick_check(1)").get) != "ok":
            raise apsw.CorruptError(damage)
        for name, value in WRITER_PRAGMAS.items():
            sql.pragma(name, value)
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            with sql:
                sql.execute(script)
                sql.pragma("application_id", APPLICATION_ID)
                sql.pragma("user_version", number)

    def _transact(self, change: Callable[[Sql], T]) -> T:
        if self.marker and self.damage:
            self.check()
        try:
            try:
                with nullcontext() if self._thread else self._reading:
                    result = self._commit(change)
            except (apsw.FullError, apsw.IOError):
                if not (self.reserve and self.reserve.spend(self._writer)):
                    raise
                result = self._commit(change)
        except apsw.Error as error:
            self.failure = self._explain(error)
            raise self.failure from error
        self.failure = None
        return result

    def _commit(self, change: Callable[[Sql], T]) -> T:
        """A write to a device adds an audit record, and must not rest on a file that has gone."""
        sql, marker, record = self._writer, self.marker, 0
        with sql:
            result = change(sql)
            if marker:
                record = sql.execute("SELECT max(no) FROM audit").get or 0
                if record != marker.written:
                    self.check()
        if marker:
            marker.write(record)
        return result

    def _explain(self, error: apsw.Error) -> StoreError:
        if isinstance(error, apsw.CorruptError | apsw.NotADBError):
            self.damage = StoreError(f"{self.path} is damaged: {error}", code="corrupt")
            return self.damage
        if isinstance(error, apsw.FullError):
            return StoreError(
                f"the disk that holds {self.path} is full; free some space", code="full"
            )
        return StoreError(f"cannot use {self.path}: {error}; check the disk and its permissions")
