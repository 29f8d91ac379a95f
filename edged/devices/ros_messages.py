"""Converts between JSON data and ROS 2 messages."""

import importlib
import itertools
import math
from collections.abc import Iterable
from typing import Any

from edged.core.data import Json, Values, shorten
from edged.core.errors import INTERNAL, ToolError, suggest

MAX_ITEMS = 100
"""The most items of an array that a result keeps. An image would otherwise fill the journal."""
MAX_TEXT = 4000
"""The most characters of a string that a result keeps."""
WATCH_HARDWARE_ID = "edged"
"""The `hardware_id` of the status that edged publishes on `/diagnostics` for each watch."""

# The fields of rcl_interfaces/ParameterValue, in the order of its type numbers, from 1.
_FIELDS = (
    "bool",
    "integer",
    "double",
    "string",
    "byte_array",
    "bool_array",
    "integer_array",
    "double_array",
    "string_array",
)
_KINDS = {bool: "bool", int: "integer", float: "double", str: "string"}


def interface(name: str, kind: str) -> Any:
    """Import and return the class of a ROS 2 type.

    Args:
        name: Such as `std_srvs/Trigger` or `std_srvs/srv/Trigger`.
        kind: `msg`, `srv` or `action`.

    Raises:
        ToolError: The type is not installed (code `internal`).
    """
    package, *_, own = name.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.{kind}"), own)
    except (ImportError, AttributeError) as error:
        message = f"there is no type {package}/{kind}/{own}; source the workspace that has it"
        raise ToolError(INTERNAL, message, sent=False) from error


def to_message(kind: Any, values: Values) -> Any:
    """Return a message of the class `kind`, with its fields set from `values`.

    Raises:
        ToolError: A field is unknown or has the wrong type (code `invalid`).
    """
    try:
        return _build(kind, values)
    except (AssertionError, AttributeError, OverflowError, TypeError, ValueError) as error:
        raise ToolError("invalid", f"not a {kind.__name__}: {error}", sent=False) from None


def _build(kind: Any, values: Values) -> Any:
    slots = dict(zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True))
    for key in values.keys() - slots.keys():
        raise ValueError(f"it has no field '{key}'{suggest(key, slots)}")
    # Unchecked, a value of the wrong type aborts the whole process, in C.
    fields = {key: _convert(slots[key], value) for key, value in values.items()}
    return kind(**fields, **{"check_fields": True} if hasattr(kind, "_check_fields") else {})


def _convert(slot: Any, value: Json) -> Any:
    if hasattr(slot, "value_type"):
        if not isinstance(value, list):
            raise TypeError(f"{value!r} is not a list")
        return [_convert(slot.value_type, one) for one in value]
    if hasattr(slot, "namespaces"):
        return _build(getattr(importlib.import_module(".".join(slot.namespaces)), slot.name), value)
    basic = getattr(slot, "typename", "string")
    if basic == "octet":
        return bytes([value])
    return float(value) if basic in ("float", "double") and type(value) is int else value


def to_data(value: Any, *, whole: bool = False) -> Json:
    """Return a message as JSON data. Long arrays and strings are cut, unless `whole` is set."""
    if hasattr(value, "get_fields_and_field_types"):
        keys = value.get_fields_and_field_types()
        return {key: to_data(getattr(value, key), whole=whole) for key in keys}
    if isinstance(value, str):
        return value if whole else shorten(value, MAX_TEXT)
    if isinstance(value, bytes):
        return value[0]
    if isinstance(value, Iterable):
        return [
            to_data(one, whole=whole)
            for one in itertools.islice(value, None if whole else MAX_ITEMS)
        ]
    number = value.item() if hasattr(value, "item") else value
    return number if math.isfinite(number) else None


def parameter_value(value: Json, like: Values | None = None) -> Values:
    """Return `value` as the fields of an `rcl_interfaces/ParameterValue`.

    Args:
        value: A bool, a number, text, or a list of one of those.
        like: The parameter's current value. If that is a double, a whole number becomes one too.

    Raises:
        ToolError: No parameter can hold the value (code `invalid`).
    """
    many = isinstance(value, list)
    kinds = {_KINDS.get(type(one)) for one in (value if many else [value])}
    now = _FIELDS[like["type"] - 1] if like and like["type"] else ""
    if kinds <= {"integer", "double"} and ("double" in kinds or now.startswith("double")):
        kinds = {"double"}
    if len(kinds) != 1 or None in kinds:
        raise ToolError("invalid", f"{value!r} cannot be a parameter's value", sent=False)
    field = f"{kinds.pop()}{'_array' * many}"
    return {"type": _FIELDS.index(field) + 1, f"{field}_value": value}


def parameter_data(value: Values) -> Json:
    """Return the value in the fields of a `ParameterValue`, or None if it is not set."""
    return value[f"{_FIELDS[value['type'] - 1]}_value"] if value["type"] else None
