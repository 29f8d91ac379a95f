"""The long-term store: values under a namespace and a key, shared by all threads."""

import asyncio
import copy
import itertools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

import msgspec
from msgspec import Struct

from edged.core.clock import Clock
from edged.core.data import Json, as_text, plain
from edged.core.errors import Invalid, suggest
from edged.store.database import Database, Row, Sql

if TYPE_CHECKING:
    from edged.store.vectors import Index

MAX_VALUE = 1 << 20

_AT_ONCE = 256
_PAGE = 2000
_SEPARATOR = "\x1f"
_LIVE = "(expires IS NULL OR expires > ?)"
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


class MemoryItem(Struct, frozen=True):
    """A stored value. `updated_at` is in seconds since 1970."""

    namespace: tuple[str, ...]
    key: str
    value: Json
    updated_at: float
    score: float | None = None
    """In a search with a `query`, its cosine similarity to that, up to 1."""


class Memory:
    """JSON values, each stored under a namespace and a key. All threads share them.

    A namespace is a list of names, such as `["modems", "lte"]`. The methods block: `put` and
    `delete` return once the change is on disk.
    """

    def __init__(self, database: Database, clock: Clock):
        self._database = database
        self._clock = clock
        self._index: Index | None = None

    def with_index(self, index: Mapping[str, Any]) -> Self:
        """Return a view of the same values that can search by meaning. See `Store`'s `index`."""
        from edged.store.vectors import Index

        view = copy.copy(self)
        view._index = Index(index)
        self._database.enable_vectors()
        return view

    def put(
        self,
        namespace: Sequence[str],
        key: str,
        value: Json,
        index: Sequence[str] | Literal[False] | None = None,
        *,
        ttl: float | None = None,
    ) -> None:
        """Store a value of up to 1 MiB, replacing any other under the same namespace and key.

        With `ttl`, it expires after that many seconds of uptime. `index` lists the fields that a
        search by meaning reads, in place of the store's. With False, such a search leaves it out.

        Raises:
            Invalid: The value is too large or is not JSON data, or the namespace is not a list of
                names.
        """
        self.put_many(namespace, {key: value}, index, ttl=ttl)

    def put_many(
        self,
        namespace: Sequence[str],
        values: Mapping[str, Json],
        index: Sequence[str] | Literal[False] | None = None,
        *,
        ttl: float | None = None,
    ) -> None:
        """`put` for each key and value, which is much faster. They are written 256 at a time."""
        path, pairs = _path(namespace), iter(values.items())
        expires = None if ttl is None else self._clock.now() + ttl
        while some := {key: plain(one) for key, one in itertools.islice(pairs, _AT_ONCE)}:
            rows = [
                (path, key, as_text(one), self._clock.wall(), expires) for key, one in some.items()
            ]
            for key in (row[1] for row in rows if len(row[2]) > MAX_VALUE):
                raise Invalid(f"the value for '{key}' is larger than the limit of 1 MiB")
            vectors = (
                [] if index is False or not self._index else self._index.of_values(some, index)
            )
            self._database.write_now(partial(_replace, rows, [(path, *one) for one in vectors]))

    def clear(self, prefix: Sequence[str]) -> None:
        """Delete every value whose namespace starts with `prefix`, which may not be empty."""
        _path(prefix)
        statement = "DELETE FROM memory WHERE namespace >= ? AND namespace < ?"
        self._database.write_now(lambda sql: sql.execute(statement, _range(prefix)))

    def delete(self, namespace: Sequence[str], key: str) -> None:
        """Delete a value. It is not an error if there is none."""
        args = [_path(namespace), key]
        self._database.write_now(
            lambda sql: sql.execute("DELETE FROM memory WHERE namespace = ? AND key = ?", args)
        )

    def get(self, namespace: Sequence[str], key: str) -> MemoryItem | None:
        """Return the item, whose `value` is what was stored. None if it is missing or expired."""
        return next(self._items("namespace = ? AND key = ?", [_path(namespace), key]), None)

    def search(
        self,
        prefix: Sequence[str],
        *,
        query: str | None = None,
        filter: Mapping[str, Json] | None = None,  # noqa: A002 (LangGraph's name)
        limit: int = 10,
        offset: int = 0,
    ) -> list[MemoryItem]:
        """Return the items whose namespace starts with `prefix`, in order of namespace and key.

        Args:
            prefix: The first names of the namespace. An empty list matches all.
            query: Put the items that are most like this text first. The store needs an `index`.
            filter: What the value's keys must hold, as in `{"kind": "lte", "resets": {"$gt": 3}}`.
                The comparisons are `$eq`, `$ne`, `$gt`, `$gte`, `$lt` and `$lte`.
            limit: The most items to return.
            offset: How many matching items to skip first.
        """
        within = "namespace >= ? AND namespace < ?"
        items = self._nearest(prefix, query) if query else self._items(within, _range(prefix))
        wanted = (item for item in items if not filter or _fits(item.value, filter))
        return list(itertools.islice(wanted, offset, offset + limit))

    def list_namespaces(
        self, prefix: Sequence[str] = (), *, limit: int = 100, offset: int = 0
    ) -> list[tuple[str, ...]]:
        """Return the namespaces that start with `prefix` and hold a value, in order."""
        rows = self._database.rows(
            "SELECT DISTINCT namespace FROM memory WHERE namespace >= ? AND namespace < ? AND "
            f"{_LIVE} "
            "ORDER BY namespace LIMIT ? OFFSET ?",
            [*_range(prefix), self._clock.now(), limit, offset],
        )
        return [_parts(path) for (path,) in rows]

    async def aput(self, *args: Any, **options: Any) -> None:
        """Like `put`, for use in a coroutine."""
        await asyncio.to_thread(self.put, *args, **options)

    async def aget(self, namespace: Sequence[str], key: str) -> MemoryItem | None:
        """Like `get`, for use in a coroutine."""
        return self.get(namespace, key)

    async def adelete(self, namespace: Sequence[str], key: str) -> None:
        """Like `delete`, for use in a coroutine."""
        await asyncio.to_thread(self.delete, namespace, key)

    async def asearch(self, prefix: Sequence[str], **options: Any) -> list[MemoryItem]:
        """Like `search`, for use in a coroutine."""
        return await asyncio.to_thread(self.search, prefix, **options)

    def _nearest(self, prefix: Sequence[str], query: str) -> Iterator[MemoryItem]:
        """It compares every vector, a page at a time, so that other reads need not wait long."""
        if not self._index:
            raise Invalid("a search with a query needs a store with an 'index'")
        wanted, ranked, span = self._index.of_query(query), list[Row](), _range(prefix)
        last = self._database.value("SELECT coalesce(max(rowid), 0) FROM vectors")
        first = self._database.value("SELECT coalesce(min(rowid), 1) FROM vectors")
        for start in range(first, last + 1, _PAGE):
            ranked += self._database.rows(
                "SELECT vec_distance_cosine(vector, ?1), namespace, key FROM vectors NOT INDEXED "
                "WHERE rowid BETWEEN ?2 AND ?3 AND namespace >= ?4 AND namespace < ?5 "
                "AND length(vector) = length(?1)",
                [wanted, start, start + _PAGE - 1, *span],
            )
        seen = set[tuple[str, str]]()
        for distance, path, key in sorted(ranked):
            if (path, key) not in seen and (item := self.get(_parts(path), key)):
                seen.add((path, key))
                yield msgspec.structs.replace(item, score=1 - distance)

    def _items(self, where: str, args: list[str]) -> Iterator[MemoryItem]:
        after = ["", ""]
        while rows := self._database.rows(
            f"SELECT namespace, key, value, updated FROM memory WHERE {where} AND {_LIVE} "
            "AND (namespace, key) > (?, ?) ORDER BY namespace, key LIMIT 100",
            [*args, self._clock.now(), *after],
        ):
            for path, key, value, updated in rows:
                yield MemoryItem(_parts(path), key, msgspec.json.decode(value), updated)
            after = list(rows[-1][:2])


def _replace(rows: Sequence[Row], vectors: Sequence[Row], sql: Sql) -> None:
    keys = [row[:2] for row in rows]
    sql.executemany("DELETE FROM memory WHERE namespace = ? AND key = ?", keys)  # and its vectors
    sql.executemany("INSERT INTO memory VALUES (?, ?, ?, ?, ?)", rows)
    sql.executemany("INSERT INTO vectors VALUES (?, ?, ?)", vectors)


def _path(namespace: Sequence[str]) -> str:
    if (
        isinstance(namespace, str)
        or not namespace
        or not all(isinstance(part, str) and part and _SEPARATOR not in part for part in namespace)
    ):
        raise Invalid(
            f"a namespace is a list of names, such as ['modems', 'lte'], not {namespace!r}"
        )
    return "".join(part + _SEPARATOR for part in namespace)


def _parts(path: str) -> tuple[str, ...]:
    return tuple(path.split(_SEPARATOR)[:-1])


def _range(prefix: Sequence[str]) -> list[str]:
    start = _path(prefix) if prefix else ""
    return [start, start + "\U0010ffff"]


def _fits(value: Json, wanted: Json) -> bool:
    if not isinstance(wanted, Mapping):
        return bool(value == wanted)
    return all(_fits_one(value, key, one) for key, one in wanted.items())


def _fits_one(value: Json, key: str, wanted: Json) -> bool:
    if not key.startswith("$"):
        return isinstance(value, dict) and _fits(value.get(key), wanted)
    if key not in _COMPARISONS:
        raise Invalid(f"no comparison '{key}'{suggest(key, _COMPARISONS)}")
    try:
        return _COMPARISONS[key](value, wanted)
    except TypeError:
        return False
