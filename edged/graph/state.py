"""Merging writes into state. Nothing here changes its arguments."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import UNSET

from edged.core.data import Json, Values, as_text, copy, digest, plain, shorten
from edged.core.entries import Fold, Updated, node_of
from edged.core.errors import GraphError, Invalid, InvalidUpdateError, suggest
from edged.core.progress import PRIVATE
from edged.core.reducers import REDUCERS
from edged.syntax import Schema

SUBGRAPH = PRIVATE + "graph:"
"""The prefix of the keys that keep a subgraph's state between its invocations."""

OVERWRITE, WRITES = "__overwrite__", "$writes"
"""A write of `{OVERWRITE: value}` passes the reducer by, and `{WRITES: [...]}` is several."""

_ACCEPTED_TYPES: dict[str, tuple[tuple[type, ...], str]] = {
    "append": ((list,), "a list"),
    "gather": ((list,), "a list"),
    "add": ((int, float), "a number"),
    "merge": ((dict,), "a mapping"),
}


@dataclass(frozen=True)
class Key:
    """A key of the state, and how writes to it merge."""

    reduce: str | Callable[[Any, Any], Any] = "replace"
    default: Json = UNSET
    schema: Schema | None = None
    last_wins: bool = False
    """Several tasks may replace it in one step, and the last write is kept."""
    has_operators: bool = False
    """Whether `OVERWRITE` and `WRITES` have their meaning. In a workflow they are only data."""

    @property
    def one_writer(self) -> bool:
        return self.reduce == "replace" and not self.last_wins


def key_of(keys: Mapping[str, Key], name: str) -> Key:
    if name in keys:
        return keys[name]
    if name.startswith(SUBGRAPH):
        return Key()
    known = [key for key in keys if not key.startswith(PRIVATE)]
    raise Invalid(f"no state key '{name}'{suggest(name, known)}")


def clean(keys: Mapping[str, Key], update: Mapping[str, Json], writer: str) -> Values:
    """Return an update as it will be stored. Raises `Invalid` for a wrong key or type."""
    cleaned: Values = plain(dict(update))
    for name, value in cleaned.items():
        cleaned[name] = _cleaned(name, key_of(keys, name), value, f"{writer}/{name}")
    return cleaned


def _cleaned(name: str, key: Key, value: Json, seed: str) -> Json:
    if _is_operator(key, value, WRITES):
        writes = enumerate(value[WRITES])
        return {WRITES: [_cleaned(name, key, one, f"{seed}/{at}") for at, one in writes]}
    if _is_operator(key, value, OVERWRITE):
        return {OVERWRITE: _cleaned(name, key, value[OVERWRITE], seed)}
    if (reduce := key.reduce) == "messages":
        return _messages(value, seed)
    takes = _ACCEPTED_TYPES.get(reduce) if isinstance(reduce, str) else None
    if takes and type(value) not in takes[0]:
        found = shorten(as_text(value), 60)
        raise Invalid(f"'{name}' merges by '{reduce}', so it takes {takes[1]} and not {found}")
    return value


def _is_operator(key: Key, write: Json, *operators: str) -> bool:
    return (
        key.has_operators
        and type(write) is dict
        and len(write) == 1
        and next(iter(write)) in operators
    )


def _expanded(key: Key, writes: Sequence[Json]) -> list[Json]:
    return [
        one
        for write in writes
        for one in (write[WRITES] if _is_operator(key, write, WRITES) else [write])
    ]


def _messages(value: Json, seed: str) -> list[Values]:
    """Messages with ids. A new id comes from its writer, so a replay makes the same one."""
    messages = []
    for index, message in enumerate(value if isinstance(value, list) else [value]):
        match message:
            case str():
                message = {"role": "user", "content": message}
            case [str(role), content]:
                message = {"role": role, "content": content}
            case dict() if isinstance(message.get("id") or "", str | int):
                pass
            case _:
                raise Invalid(
                    f"a message is text or a mapping, not {shorten(as_text(message), 60)}"
                )
        messages.append(message | {"id": message.get("id") or digest([seed, index])[:16]})
    return messages


def merged(name: str, key: Key, state: Values, writes: Sequence[Json]) -> Json:
    """The value that `writes` would leave."""
    writes = _expanded(key, writes)
    if whole := [one[OVERWRITE] for one in writes if _is_operator(key, one, OVERWRITE)]:
        if len(whole) > 1:
            raise InvalidUpdateError(f"'{name}' was overwritten twice in one step")
        return whole[0]
    if isinstance(key.reduce, str):
        current = state.get(name)
        if key.reduce != "replace" and isinstance(current, list | dict):
            current = current.copy()
        return REDUCERS[key.reduce](current, writes)
    value, *rest = copy([state[name], *writes] if name in state else list(writes))
    for write in rest:
        try:
            value = key.reduce(value, write)
        except Exception as error:
            raise GraphError(f"the reducer of '{name}' raised {error!r}") from error
    return plain(value)


def preview(keys: Mapping[str, Key], state: Values, update: Values) -> Values:
    """The state as one task's routing sees it: with its own writes, but no other task's."""
    return state | {
        name: merged(name, key_of(keys, name), state, [value]) for name, value in update.items()
    }


def step_folds(
    keys: Mapping[str, Key], state: Values, finished: Sequence[Updated]
) -> dict[str, Fold]:
    """How the writes of a step's finished tasks change each key."""
    writers: dict[str, list[Updated]] = {}
    for done in finished:
        for name in done.update:
            writers.setdefault(name, []).append(done)
    folds = {}
    for name, tasks in writers.items():
        key = key_of(keys, name)
        if key.one_writer and len(tasks) > 1:
            first, second = (node_of(done.task) for done in tasks[:2])
            raise InvalidUpdateError(
                f"'{first}' and '{second}' both wrote '{name}' in one step; give the key a reducer"
            )
        folds[name] = _fold(name, key, state, [done.update[name] for done in tasks], stored=True)
    return folds


def input_folds(
    keys: Mapping[str, Key], state: Values, update: Values, fresh: bool
) -> dict[str, Fold]:
    """How an input or an edit changes each key. With `fresh`, the defaults are set too."""
    folds: dict[str, Fold] = {}
    if fresh:
        leftovers = [
            name for name in state if name.startswith(PRIVATE) and not name.startswith(SUBGRAPH)
        ]
        folds |= dict.fromkeys(leftovers, Fold("drop"))
        state = {name: value for name, value in state.items() if name not in leftovers}
        defaults = {name: key.default for name, key in keys.items() if key.default is not UNSET}
        folds |= {
            name: Fold("replace", [value]) for name, value in defaults.items() if name not in state
        }
        state = defaults | state
    for name, value in update.items():
        key = key_of(keys, name)
        fold = _fold(name, key, state, [value], stored=False)
        folds[name] = (
            Fold("replace", [merged(name, key, state, [value])]) if name in folds else fold
        )
    return folds


def _fold(name: str, key: Key, state: Values, writes: list[Json], *, stored: bool) -> Fold:
    current = state.get(name)
    takes = _ACCEPTED_TYPES.get(key.reduce) if isinstance(key.reduce, str) else None
    if takes and current is not None and type(current) not in takes[0]:
        raise GraphError(
            f"cannot {key.reduce} to '{name}', which holds {shorten(as_text(current), 60)}"
        )
    if any(_is_operator(key, one, OVERWRITE, WRITES) for one in writes):
        if key.one_writer and len(_expanded(key, writes)) > 1:
            raise InvalidUpdateError(f"'{name}' was written twice in one step; give it a reducer")
        return Fold("replace", [merged(name, key, state, writes)])
    if key.reduce == "append" and (not key.schema or key.schema.itemwise):
        # The new items are all there is to check, so a long list costs a step nothing.
        _check(name, key, [item for write in writes for item in write])
        return Fold("append", None if stored else writes)
    if isinstance(key.reduce, str):
        if key.schema:
            _check(name, key, merged(name, key, state, writes))
        return Fold(key.reduce, None if stored else writes)
    # A user's reducer is not there when the store is read, so its result is what gets stored.
    value = merged(name, key, state, writes)
    _check(name, key, value)
    lists = isinstance(current, list) and isinstance(value, list)
    if lists and as_text(value[: len(state[name])]) == as_text(current):
        return Fold("append", [value[len(state[name]) :]])
    return Fold("replace", [value])


def _check(name: str, key: Key, value: Json) -> None:
    if key.schema and (problem := key.schema.refusal(value, f"state.{name}")):
        raise GraphError(problem, code="state")
