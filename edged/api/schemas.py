"""A state's schema: its keys, and how their values look to the program and in the store."""

import dataclasses
import functools
import typing
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any

import msgspec

from edged.api import reducers
from edged.api.messages import Message, is_langchain_class
from edged.api.values import Extended, from_stored, is_pydantic, to_stored
from edged.core.data import Json, Values
from edged.core.errors import Invalid
from edged.core.progress import public
from edged.graph import Key
from edged.graph.state import OVERWRITE, WRITES

ROOT = "__root__"
"""The one key of a state that is a single value, such as a list."""

_JSON_TYPES = (str, int, float, bool, type(None), list, dict, object, Any)


@dataclass(frozen=True)
class Field:
    """One key of a state."""

    key: Key = dataclasses.field(default_factory=Key)
    hint: Any = Any
    is_typed: bool = False
    """It is a field of a dataclass or a Pydantic model, and so is restored to its type."""

    def stored(self, value: object) -> Json:
        if self.key.reduce == "messages":
            return reducers.stored_messages(value)
        return to_stored(value, is_typed=self.is_typed)

    def restored(self, stored: Json) -> Any:
        if self.key.reduce == "messages" and isinstance(stored, list):
            return reducers.restored_messages(stored, as_langchain=self._is_langchains)
        return self._convert(from_stored(stored))

    def restored_write(self, stored: Json) -> Any:
        if isinstance(stored, dict) and len(stored) == 1 and stored.keys() & {OVERWRITE, WRITES}:
            return from_stored(stored)
        return self.restored(stored)

    def for_the_engine(self) -> Key:
        """A reducer of the program's own gets the program's objects."""
        if isinstance(reduce := self.key.reduce, str):
            return replace(self.key, has_operators=True)

        def wrapped(current: Json, write: Json) -> Json:
            return self.stored(reduce(self.restored(current), self.restored(write)))

        return replace(self.key, reduce=wrapped, has_operators=True)

    @functools.cached_property
    def _is_langchains(self) -> bool:
        return any(is_langchain_class(one, "BaseMessage") for one in _classes(self.hint))

    @functools.cached_property
    def _convert(self) -> Callable[[Any], Any]:
        """A value that does not fit is left as it is. Only a Pydantic state refuses it, later."""
        classes = [one for one in _classes(self.hint) if not _needs_no_conversion(one)]
        convert: Callable[[Any], Any]
        if any(map(is_pydantic, classes)):
            from pydantic import TypeAdapter

            convert = TypeAdapter(self.hint).validate_python
        elif classes and self.is_typed:
            convert = functools.partial(msgspec.convert, type=self.hint)
        else:
            return lambda value: value

        def leniently(value: Any) -> Any:
            with suppress(ValueError, TypeError, msgspec.ValidationError):
                return convert(value)
            return value

        return leniently


class Schema:
    """A `TypedDict`, a dataclass, a Pydantic model, or one annotated value."""

    def __init__(self, kind: Any):
        self.kind = kind
        self.is_root = typing.get_origin(kind) is Annotated
        if not (self.is_root or is_schema(kind)):
            raise Invalid(
                "a state schema is a TypedDict, a dataclass or a Pydantic model, "
                f"and {kind!r} is not"
            )
        self._is_typed = not self.is_root and not issubclass(kind, dict)
        self.fields = {
            name: Field(reducers.key_of(hint), reducers.split(hint)[0], self._is_typed)
            for name, hint in ({ROOT: kind} if self.is_root else _hints(kind)).items()
        }

    def view(self, restored: Values) -> Any:
        """What a node with this schema is given."""
        if self.is_root:
            return restored.get(ROOT)
        own = {name: restored[name] for name in self.fields if name in restored}
        if is_pydantic(self.kind):
            return self.kind.model_validate(own, by_name=True)
        if self._is_typed:
            taken = {one.name for one in dataclasses.fields(self.kind) if one.init}
            return self.kind(**{name: value for name, value in own.items() if name in taken})
        return own if len(own) == len(restored) else Extended(own, restored)


class StateFormat:
    """All the keys of a graph, from all its schemas."""

    def __init__(self, fields: Mapping[str, Field] = {}):
        self.fields = dict(fields)

    def add(self, schema: Schema, *, strictly: bool = True) -> None:
        """A key keeps its reducer even if only one schema names it."""
        for name, field in schema.fields.items():
            known = self.fields.get(name)
            if not known or (strictly and known.key == Key()):
                self.fields[name] = field
            elif strictly and field.key.reduce not in ("replace", known.key.reduce):
                raise Invalid(f"the schemas give '{name}' different reducers")

    @property
    def is_root(self) -> bool:
        return ROOT in self.fields

    def restored(self, state: Values) -> Values:
        return {name: self._field(name).restored(one) for name, one in public(state).items()}

    def shown(self, state: Values) -> Any:
        """The state as a caller gets it."""
        restored = self.restored(state)
        return restored.get(ROOT) if self.is_root else restored

    def shown_update(self, update: Values) -> Any:
        shown = {
            name: self._field(name).restored_write(one) for name, one in public(update).items()
        }
        return shown.get(ROOT) if self.is_root else shown

    def writes(self, update: object) -> list[tuple[str, Json]] | None:
        """An update as pairs of a key and stored data. None if it is no kind of update."""
        if (pairs := [(ROOT, update)] if self.is_root else pairs_of(update)) is None:
            return None
        return [(name, self._field(name).stored(value)) for name, value in pairs]

    def _field(self, name: str) -> Field:
        return self.fields.get(name) or _UNKNOWN


_UNKNOWN = Field()


def as_update(writes: list[tuple[str, Json]]) -> Values:
    by_key: dict[str, list[Json]] = {}
    for name, value in writes:
        by_key.setdefault(name, []).append(value)
    return {name: many[0] if len(many) == 1 else {WRITES: many} for name, many in by_key.items()}


def pairs_of(update: Any) -> list[tuple[str, Any]] | None:
    if isinstance(update, Mapping):
        return list(update.items())
    if is_pydantic(kind := type(update)):  # a None that is only the default writes nothing
        return [
            (name, value)
            for name, value in update
            if value is not None
            or name in update.model_fields_set
            or kind.model_fields[name].default is not None
        ]
    if dataclasses.is_dataclass(update) and not isinstance(update, type):
        return [(one.name, getattr(update, one.name)) for one in dataclasses.fields(update)]
    if isinstance(update, list | tuple) and all(map(_is_pair, update)):
        return list(update)
    return None


def is_schema(kind: object) -> bool:
    if not isinstance(kind, type):
        return False
    is_typed_dict = issubclass(kind, dict) and hasattr(kind, "__total__")
    return is_typed_dict or dataclasses.is_dataclass(kind) or is_pydantic(kind)


def _is_pair(item: object) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], str)


def _hints(kind: Any) -> dict[str, Any]:
    if is_pydantic(kind):
        return {
            name: Annotated[(one.annotation, *one.metadata)] if one.metadata else one.annotation
            for name, one in kind.model_fields.items()
        }
    hints = typing.get_type_hints(kind, include_extras=True)
    if dataclasses.is_dataclass(kind):
        return {one.name: hints[one.name] for one in dataclasses.fields(kind)}
    return hints


def _classes(hint: Any) -> Iterator[type]:
    """Those that a type mentions, at any depth."""
    hint = reducers.split(hint)[0]
    if isinstance(origin := typing.get_origin(hint) or hint, type):
        yield origin
    for one in typing.get_args(hint):
        yield from _classes(one)


def _needs_no_conversion(kind: type) -> bool:
    is_abstract = kind.__module__ in ("collections.abc", "typing", "types")
    is_message = issubclass(kind, Message) or is_langchain_class(kind, "BaseMessage")
    return kind in _JSON_TYPES or is_abstract or is_message
