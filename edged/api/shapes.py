"""A program's types as JSON Schemas, and JSON data as those types."""

import typing
from typing import Any

import msgspec

from edged.api.values import is_pydantic
from edged.core.data import Json, Values
from edged.core.errors import Invalid
from edged.model.schemas import inlined


def schema_of(hint: Any) -> Values:
    """`Annotated[int, "text"]` describes a value, as it does in LangChain."""
    try:
        if adapter := _adapter_of(hint):
            schema = adapter.json_schema()
        else:
            schema = msgspec.json.schema(hint, schema_hook=_own_schema)
    except (TypeError, RuntimeError) as error:
        raise Invalid(f"a model cannot fill {hint!r:.80}: {error}") from None
    notes = [one for one in getattr(hint, "__metadata__", ()) if isinstance(one, str)]
    return inlined(schema) | ({"description": notes[0]} if notes else {})


def converted(value: Json, hint: Any) -> Any:
    """Raises `ValueError` if it does not fit."""
    if adapter := _adapter_of(hint):
        return adapter.validate_python(value)
    try:
        return msgspec.convert(value, hint, dec_hook=lambda kind, one: kind.model_validate(one))
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None


def is_of_pydantic(hint: Any) -> bool:
    """Whether it has a model or a constraint that only Pydantic understands."""
    is_constraint = type(hint).__module__.startswith(
        ("pydantic.fields", "pydantic.types", "annotated_types")
    )
    return is_pydantic(hint) or is_constraint or any(map(is_of_pydantic, typing.get_args(hint)))


def _adapter_of(hint: Any) -> Any:
    if not is_of_pydantic(hint):
        return None
    from pydantic import TypeAdapter

    return TypeAdapter(hint)


def _own_schema(kind: Any) -> Values:
    if not is_pydantic(kind):
        raise NotImplementedError("it is not JSON data")
    return inlined(kind.model_json_schema())
