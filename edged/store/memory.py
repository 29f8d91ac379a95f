"""The long-term store: values under a namespace and a key, shared by all threads."""

import itertools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from edged.core.clock import Clock
from edged.core.data import Json, as_text, plain
from edged.core.errors import Invalid, suggest
from edged.store.database import Database

MAX_VALUE = 1 << 20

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
    namespace: tuple[str, ...]
    key: str
    value: Json
    updated_at: float


class Memory:
    """Its methods block, as LangGraph's do: `put` and `delete` until the change is on disk."""

    def __init__(self, database: Database, clock: Clock):
        self._database = database
        self._clock = clock

    def put(
        self, namespace: Sequence[str], key: str, value: Json, *, ttl: float | None = None
    ) -> None:
        """Store a value, for `ttl` seconds of uptime or else for good."""
        text = as_text(plain(value))
        if len(text) > MAX_VALUE:
            raise Invalid(f"the value for '{key}' is larger than the limit of 1 MiB")
        expires = None if ttl is None else self._clock.now() + ttl
        row = [_path(namespace), key, text, self._clock.wall(), expires]
        self._database.write_now(
            lambda sql: sql.execute("REPLACE INTO memory VALUES (?, ?, ?, ?, ?)", row)
        )

    def delete(self, namespace: Sequence[str], key: str) -> None:
        args = [_path(namespace), key]
        self._database.write_now(
            lambda sql: sql.execute("DELETE FROM memory WHERE namespace = ? AND key = ?", args)
        )

    def get(self, namespace: Sequence[str], key: str) -> MemoryItem | None:
        return next(self._items("namespace = ? AND key = ?", [_path(namespace), key]), None)

    def search(
        self,
        prefix: Sequence[str],
        *,
        filter: Mapping[str, Json] | None = None,  # noqa: A002 (LangGraph's name)
        limit: int = 10,
        offset: int = 0,
    ) -> list[MemoryItem]:
        """Items under a namespace prefix, in order of namespace and key.

        A filter gives, for each key of the value, what it equals or `{"$gt": 3}` and the like.
        """
        items = self._items("namespace >= ? AND namespace < ?", _range(prefix))
        wanted = (item for item in items if not filter or _fits(item.value, filter))
        return list(itertools.islice(wanted, offset, offset + limit))

    def list_namespaces(
        self, prefix: Sequence[str] = (), *, limit: int = 100, offset: int = 0
    ) -> list[tuple[str, ...]]:
        rows = self._database.rows(
            "SELECT DISTINCT namespace FROM memory WHERE namespace >= ? AND namespace < ? AND "
            f"{_LIVE} "
            "ORDER BY namespace LIMIT ? OFFSET ?",
            [*_range(prefix), self._clock.now(), limit, offset],
        )
        return [_parts(path) for (path,) in rows]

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
