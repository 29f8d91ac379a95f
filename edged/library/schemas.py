"""A `TypedDict` as the keys of a state."""

import operator
import typing
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypedDict

from msgspec import UNSET

from edged.core.data import Json, Values, new_id
from edged.core.errors import Invalid, suggest
from edged.core.reducers import REDUCERS
from edged.graph import Key
from edged.graph.state import clean

_EMPTY: dict[Any, Json] = {
    list: [],
    Sequence: [],
    dict: {},
    Mapping: {},
    int: 0,
    float: 0.0,
    str: "",
    bool: False,
}
_NAMED: dict[str, Json] = {"replace": UNSET, "append": [], "add": 0, "merge": {}, "messages": []}


def add_messages(left: Json, right: Json) -> list[Values]:
    """Merge message lists by `id`. A message `{"id": ..., "remove": True}` deletes that one."""
    keys = {"messages": Key("messages")}
    lists = [clean(keys, {"messages": side}, new_id())["messages"] for side in (left, right)]
    return list(REDUCERS["messages"]([], lists))


class MessagesState(TypedDict):
    messages: Annotated[list[Values], add_messages]


def keys_of(schema: type) -> dict[str, Key]:
    if not (isinstance(schema, type) and issubclass(schema, dict) and hasattr(schema, "__total__")):
        raise Invalid(f"a state schema is a TypedDict, and {schema!r} is not")
    return {
        name: _key(hint)
        for name, hint in typing.get_type_hints(schema, include_extras=True).items()
    }


def _key(hint: Any) -> Key:
    if typing.get_origin(hint) in (typing.Required, typing.NotRequired):
        hint = typing.get_args(hint)[0]
    if typing.get_origin(hint) is not Annotated:
        return Key()
    base, *_, reducer = typing.get_args(hint)
    if isinstance(reducer, str) and reducer.isidentifier():
        if reducer not in _NAMED:
            raise Invalid(f"no reducer '{reducer}'{suggest(reducer, _NAMED)}")
        return Key(reducer, _NAMED[reducer])
    if not callable(reducer):
        return Key()
    empty = _EMPTY.get(typing.get_origin(base) or base, UNSET)
    # The usual functions have built-in twins, which need not copy the state at every step.
    if reducer is add_messages:
        return Key("messages", [])
    if reducer is operator.add and type(empty) in (list, int, float):
        return Key("append" if empty == [] else "add", empty)
    return Key("merge" if reducer is operator.or_ and empty == {} else reducer, empty)
