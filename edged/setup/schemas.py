"""JSON Schemas for editors, generated from the structs that parse the files.

They cover the keys and their types. Other checks, such as whether a node exists, are left to `edged
check`.
"""

import types
import typing
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import entry_points
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from edged.checks.check import EVERY_KEY, SHARED_KEYS
from edged.core.data import Values
from edged.devices.adapter import Adapter
from edged.devices.commands import Declared
from edged.devices.loading import Entry, Profile
from edged.evals.cases import CasesSpec
from edged.site.site import SiteSpec, WorkflowEntry
from edged.syntax import Item, fields_of
from edged.workflow.spec import NodeSpec, WorkflowSpec
from edged.workflow.watch import Watch

FILES = {"site": SiteSpec, "workflow": WorkflowSpec, "profile": Profile, "cases": CasesSpec}

_TEXT = {"type": ["string", "number", "boolean"]}
_SCALARS: dict[object, Values] = {
    str: _TEXT,
    Path: {"type": "string"},
    types.NoneType: {"type": "null"},
}
# The keys whose structs hold them as plain items, and what each is read as later.
_LATER: dict[tuple[type, str], Any] = {
    (WorkflowSpec, "nodes"): dict[str, NodeSpec],
    (WorkflowSpec, "watch"): Watch,
    (WorkflowEntry, "watch"): Watch | bool,
}


def schema_of(name: str) -> Values:
    schema = _schema(FILES[name])
    if name == "site":
        schema["properties"]["devices"]["additionalProperties"] = _device()
        schema["properties"]["checks"]["additionalProperties"] = _any_of_keys(EVERY_KEY)
        schema["properties"]["check_defaults"] = _any_of_keys(SHARED_KEYS)
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": f"An edged {name} file",
    } | schema


def _any_of_keys(keys: Iterable[str]) -> Values:
    return _object({key: {} for key in keys})


def _device() -> Values:
    branches = []
    for point in sorted(entry_points(group="edged.adapters"), key=lambda point: point.name):
        with suppress(ImportError):
            adapter: type[Adapter] = point.load()
            keys = _properties(Entry) | _properties(adapter.Settings)
            if adapter.Step:
                step = _properties(adapter.Step)
                command = _properties(Declared) | step | {"steps": _many(_object(step))}
                keys["commands"]["additionalProperties"] = _object(command)
            branches.append(
                {"if": {"properties": {"adapter": {"const": point.name}}}, "then": _object(keys)}
            )
    return {"type": "object", "required": ["adapter"], "allOf": branches}


def _schema(kind: Any) -> Values:
    origin, args = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return {"anyOf": list(map(_schema, args))}
    if origin is tuple:
        return _many(_schema(args[0]))
    if origin is dict:
        return {"type": ["object", "null"], "additionalProperties": _schema(args[1])}
    if origin in (Literal, Annotated) or kind in (bool, int, float):
        return msgspec.json.schema(kind)
    if kind in _SCALARS:
        return dict(_SCALARS[kind])
    if kind in (Any, Item) or hasattr(kind, "parse"):
        return {}
    required = [key for key, field in fields_of(kind).items() if field.required]
    return _object(_properties(kind)) | ({"required": required} if required else {})


def _properties(kind: type[msgspec.Struct]) -> Values:
    return {
        key: _schema(_LATER.get((kind, key), field.type)) for key, field in fields_of(kind).items()
    }


def _object(properties: Values) -> Values:
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": False}


def _many(one: Values) -> Values:
    """The schema for a list, which also accepts a single value."""
    return {"anyOf": [{"type": ["array", "null"], "items": one}, one]} if one else {}
