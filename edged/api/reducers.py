"""Finding a key's reducer in its annotation."""

import difflib
import inspect
import operator
import typing
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from msgspec import UNSET
from typing_extensions import TypedDict  # before Python 3.12, Pydantic refuses typing's

from edged.api import values
from edged.api.messages import REMOVE_ALL_MESSAGES, Message, restored
from edged.core.data import Json, Values, new_id
from edged.core.errors import Invalid
from edged.graph import Key
from edged.graph.state import OVERWRITE, clean, merged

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


def add_messages(left: Any, right: Any) -> list[Any]:
    """Merge two lists of chat messages. Use it as a reducer: `Annotated[list, add_messages]`.

    A message is a `Message`, one of LangChain's, a dict, a `(role, content)` pair, or text from the
    user. One with no `id` is given one. A message replaces an earlier one with the same `id`, and a
    `RemoveMessage` or `{"id": ..., "remove": True}` deletes it.

    Args:
        left: The messages so far.
        right: The new message, or a list of them.

    Returns:
        The merged list. If any of the messages is LangChain's, all are.
    """
    keys = {"messages": Key("messages", has_operators=True)}
    sides = ({"messages": stored_messages(side)} for side in (left, right))
    writes = [clean(keys, side, new_id())["messages"] for side in sides]
    return restored_messages(merged("messages", keys["messages"], {}, writes))


class MessagesState(TypedDict):
    """A state with one key, `messages`, which `add_messages` merges. Subclass it to add keys."""

    messages: Annotated[list[Message], add_messages]


def stored_messages(given: object) -> Json:
    """A write to a key that `add_messages` merges."""
    if isinstance(given, values.Overwrite):
        return {OVERWRITE: stored_messages(given.value)}
    is_pair = isinstance(given, tuple) and len(given) == 2 and isinstance(given[0], str)
    stored = values.to_stored([given] if is_pair else given)
    if isinstance(stored, dict) and OVERWRITE in stored:
        return stored
    items = list(stored) if isinstance(stored, list | tuple) else [stored]
    for one in items:
        if isinstance(one, dict) and one.pop(values.MARK, "").startswith(values.LANGCHAIN):
            one[values.MARK] = values.LANGCHAIN
    cuts = [at for at, one in enumerate(items) if _removes_all(one)]
    return {OVERWRITE: items[cuts[-1] + 1 :]} if cuts else items


def restored_messages(stored: list[Values], *, as_langchain: bool = False) -> list[Any]:
    if as_langchain or any(values.MARK in one for one in stored):
        return [values.from_stored(one | {values.MARK: values.LANGCHAIN}) for one in stored]
    return [restored(values.from_stored(one)) for one in stored]


def _removes_all(message: Json) -> bool:
    return isinstance(message, dict) and message.get("id") == REMOVE_ALL_MESSAGES


def split(hint: Any) -> tuple[Any, list[object]]:
    """A type without `Required` and `Annotated`, and the notes of the latter."""
    notes: list[object] = []
    while typing.get_origin(hint) in (typing.Required, typing.NotRequired, Annotated):
        hint, *more = typing.get_args(hint)
        notes[:0] = more
    return hint, notes


def key_of(hint: Any) -> Key:
    base, notes = split(hint)
    empty = _EMPTY.get(typing.get_origin(base) or base, UNSET)
    reducer: Any = next((one for one in reversed(notes) if _is_reducer(one, empty)), None)
    if reducer is None:
        return Key()
    if isinstance(reducer, str):
        return Key(reducer, _NAMED[reducer])
    # The usual functions have built-in twins, which need not copy the state at every step.
    if reducer is add_messages:
        return Key("messages", [])
    if reducer is operator.add and type(empty) in (list, int, float):
        return Key("append" if empty == [] else "add", empty)
    return Key("merge" if reducer is operator.or_ and empty == {} else reducer, empty)


def _is_reducer(note: object, empty: Json) -> bool:
    """Whether an item of `Annotated` is a reducer, and not a unit or a description."""
    if not isinstance(note, str):
        return callable(note) and _takes_two(note)
    if note in _NAMED:
        return note != "messages" or empty in (UNSET, [])
    if note.isidentifier() and isinstance(empty, list | dict):
        fitting = [name for name, start in _NAMED.items() if start == empty]
        for name in difflib.get_close_matches(note, fitting, 1, cutoff=0.8):
            raise Invalid(f"no reducer '{note}'; did you mean '{name}'?")
    return False


def _takes_two(function: Any) -> bool:
    try:
        inspect.signature(function).bind(None, None)
    except ValueError:  # a built-in such as `max`, which does not say
        return not isinstance(function, type)
    except TypeError as error:
        if inspect.isroutine(function):
            raise Invalid(f"the reducer {function.__name__} must take two values") from error
        return False
    return True
