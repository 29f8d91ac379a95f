"""The built-in ways of merging a step's writes into a state key.

Checkpoints name these, so what they do is part of the store's format and can never change.
"""

from collections.abc import Callable, Sequence
from typing import Any

from edged.core.data import Json, Values


def _replace(_current: Json, writes: Sequence[Json]) -> Json:
    return writes[-1]


def _append(current: list[Json] | None, writes: Sequence[list[Json]]) -> list[Json]:
    items = current or []
    for write in writes:
        items.extend(write)
    return items


def _gather(_current: Json, writes: Sequence[list[Json]]) -> list[Json]:
    return _append(None, writes)


def _add(current: float | None, writes: Sequence[float]) -> float:
    total = current or 0
    for write in writes:  # not sum(), whose rounding differs between Python versions
        total += write
    return total


def _merge(current: Values | None, writes: Sequence[Values]) -> Values:
    merged = current or {}
    for write in writes:
        merged.update(write)
    return merged


def _messages(current: list[Values] | None, writes: Sequence[list[Values]]) -> list[Values]:
    by_id = {message["id"]: message for message in current or []}
    for write in writes:
        for message in write:
            if message.get("remove"):
                by_id.pop(message["id"], None)
            else:
                by_id[message["id"]] = message
    return list(by_id.values())


# A reducer may change `current` in place, which keeps a step's cost independent of the state's
# size.
REDUCERS: dict[str, Callable[[Any, Sequence[Any]], Json]] = {
    "replace": _replace,
    "append": _append,
    "gather": _gather,
    "add": _add,
    "merge": _merge,
    "messages": _messages,
}
