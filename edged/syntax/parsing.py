"""Converts YAML items into typed structs, guided by their annotations.

msgspec can do this alone, but its errors have no line number and suggest no valid name.
"""

import functools
import itertools
import types
import typing
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import msgspec
from msgspec import structs

from edged.core.errors import Place, suggest
from edged.syntax import overlay
from edged.syntax.document import Item

T = TypeVar("T")


class Spec(msgspec.Struct, frozen=True, kw_only=True):
    """The base class for a group of YAML keys, such as an adapter's settings.

    Each annotated field is a key. A field with no default is required, and an unknown key is an
    error. A `Path` is relative to the YAML file. A `ValueError` from `__post_init__` is reported
    with the file and line.

    ```python
    from edged.devices import Duration, Spec


    class PumpSettings(Spec, frozen=True, kw_only=True):
        address: int
        warm_up: Duration = Duration(2)

        def __post_init__(self):
            if not 1 <= self.address <= 247:
                raise ValueError("'address' must be from 1 to 247")
    ```
    """

    place: Place = Place("")
    """The file and line where the keys were written."""


class Name(str):
    """Text from a YAML file that remembers where it was written. It is a `str`.

    Use it for a key that refers to something, so that an error can point to its line.
    """

    __slots__ = ("place",)

    place: Place
    """The file and line."""

    @classmethod
    def parse(cls, item: Item) -> Self:
        """Read a name from a YAML value. Raises `Invalid` if that is not text."""
        name = cls(item.string())
        name.place = item.place
        return name


def parse(item: Item, kind: type[T]) -> T:
    """`item` as a `kind`, or an `Invalid` that names the line.

    A class with a `parse(item)` method reads itself. Where a tuple is expected, one value will do.
    """
    return typing.cast(T, _parse(item, kind))


def program_path(name: str, place: Place) -> str:
    """Return the path to run for a program that a YAML file names.

    Args:
        name: With no `/`, it is returned unchanged, to be found on the PATH. Otherwise it is
            relative to the YAML file.
        place: Where it was written, such as a `Spec`'s `place`.
    """
    return str(overlay.resolve(name, place.file)) if "/" in name else name


def comparable(value: object) -> object:
    """A spec without its line numbers, to tell whether an edited file still says the same."""
    if isinstance(value, Spec):
        return {
            key: comparable(one) for key, one in structs.asdict(value).items() if key != "place"
        }
    if isinstance(value, dict):
        return {key: comparable(one) for key, one in value.items()}
    if isinstance(value, tuple):
        return tuple(map(comparable, value))
    return value


def _parse(item: Item, kind: Any) -> Any:
    if kind is Any:
        return item.plain()
    if kind is Item:
        return item
    origin, args = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return _union(item, args)
    if origin is tuple:
        many = item.value if isinstance(item.value, list) else [] if item.value is None else [item]
        return tuple(_parse(one, args[0]) for one in many)
    if origin is dict:
        return {key: _parse(value, args[1]) for key, value in item.mapping().items()}
    if origin is Literal:
        if item.string() not in args:
            item.fail(f"'{item.text}' is not valid here{suggest(item.text, args)}")
        return item.text
    try:
        if origin is not Annotated and hasattr(kind, "parse"):
            return kind.parse(item)
        if _is_struct(kind):
            return _struct(item, kind)
    except ValueError as error:
        item.fail(str(error))
    return _scalar(item, kind)


def _is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, msgspec.Struct)


def _union(item: Item, members: tuple[Any, ...]) -> Any:
    """Parse as the member that has the item's shape. If none has, the first one gives the error."""
    # A section may be left empty. But an empty `limit:` is a mistake, and never means "no limit".
    if item.value is None and types.NoneType in members and any(map(_is_struct, members)):
        return None

    def fits(member: Any) -> bool:
        origin = typing.get_origin(member)
        if origin is dict or _is_struct(member):
            return isinstance(item.value, dict)
        if origin is tuple:
            return isinstance(item.value, list)
        return member not in (bool, int, types.NoneType) and not isinstance(item.value, dict | list)

    exact = type(item.value) if type(item.value) in (bool, int) else None
    return _parse(item, exact if exact in members else next(filter(fits, members), members[0]))


@functools.cache
def fields_of(kind: type[msgspec.Struct]) -> dict[str, structs.FieldInfo]:
    return {
        field.encode_name: field
        for field in structs.fields(kind)
        if field.name != "place" and not field.encode_name.startswith("_")
    }


def keys_of(kind: type[msgspec.Struct]) -> tuple[str, ...]:
    return tuple(fields_of(kind))


def check_keys(item: Item, known: tuple[str, ...]) -> None:
    for key, value in item.mapping().items():
        if key not in known:
            hint = suggest(key, known)
            if value.value is None and not key.replace("-", "_").isidentifier():
                hint = "; inside { }, quote text that holds a comma"
            elif isinstance(value.value, dict) and "did you mean" not in hint:
                hint = f"; check its indentation{hint}"
            value.fail(f"unknown key '{key}'{hint}")


def _check_indentation(given: dict[str, Item], fields: dict[str, structs.FieldInfo]) -> None:
    """Refuse a key that is unknown here, and that the section above it would take."""
    for above, key in itertools.pairwise(given):
        if above in fields and key not in fields:
            kinds = (fields[above].type, *typing.get_args(fields[above].type))
            is_section = typing.get_origin(kinds[0]) not in (dict, tuple)
            if is_section and any(_is_struct(one) and key in fields_of(one) for one in kinds):
                given[key].fail(f"unknown key '{key}'; indent it, to put it under '{above}'")


def _struct(item: Item, kind: type[msgspec.Struct]) -> Any:
    fields, given = fields_of(kind), item.mapping()
    # A file of another version is refused for that, and not for the keys that it brings.
    if "version" in fields and "version" in given:
        _parse(given["version"], fields["version"].type)
    _check_indentation(given, fields)
    check_keys(item, tuple(fields))
    for key, field in fields.items():
        if field.required and key not in given:
            item.fail(f"'{key}' is missing" + ("; add 'version: 1'" if key == "version" else ""))
    values = {
        fields[key].name: _parse(value, fields[key].type)
        for key, value in given.items()
        if value.value is not None or fields[key].default != ""
    }
    if issubclass(kind, Spec):
        values["place"] = item.place
    return kind(**values)


def _scalar(item: Item, kind: Any) -> Any:
    if kind is str:
        return item.string()
    if kind is Path:
        return overlay.resolve(Path(item.string()).expanduser(), item.place.file)
    try:
        return msgspec.convert(item.value, kind, strict=False)
    except msgspec.ValidationError as error:
        base = typing.get_args(kind)[0] if typing.get_origin(kind) is Annotated else kind
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[base]
        bound = str(error).rpartition("`")[2] if ", got" not in str(error) else ""
        item.fail(f"expected {wanted}{bound}, found {item.describe()}")
