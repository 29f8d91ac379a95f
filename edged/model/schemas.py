"""Bringing the JSON Schemas of Python's libraries down to what a model can be given."""

from edged.core.data import Json, Values
from edged.core.errors import Invalid

_DEEPEST = 30
_MOST_PARTS = 10_000
_OF_ONE = ("items", "additionalProperties", "propertyNames", "not")
_OF_SEVERAL = ("anyOf", "oneOf", "allOf", "prefixItems")


def inlined(schema: Values) -> Values:
    """With each `$ref` replaced by what it refers to, and without titles and formats."""
    definitions = {**schema.get("definitions", {}), **schema.get("$defs", {})}
    parts = iter(range(_MOST_PARTS))

    def expand(one: Json, depth: int) -> Json:
        if not isinstance(one, dict):
            return one
        if depth > _DEEPEST or next(parts, None) is None:
            raise Invalid("a model cannot fill a schema that holds itself, or is this large")
        own = {k: v for k, v in one.items() if k not in ("$defs", "definitions", "$ref", "title")}
        if "$ref" in one:
            if (name := one["$ref"].rpartition("/")[2]) not in definitions:
                raise Invalid(f"the schema refers to {one['$ref']}, which it does not define")
            return expand(definitions[name] | own, depth + 1)
        if len(own.get("allOf", ())) == 1:
            return expand(own.pop("allOf")[0] | own, depth + 1)
        if form := own.pop("format", None):  # which the program's own types check
            own["description"] = f"{own.get('description', '')} (format: {form})".lstrip()
        for key in own.keys() & _OF_ONE:
            own[key] = expand(own[key], depth + 1)
        for key in own.keys() & _OF_SEVERAL:
            own[key] = [expand(item, depth + 1) for item in own[key]]
        if "properties" in own:
            own["properties"] = {k: expand(v, depth + 1) for k, v in own["properties"].items()}
        return own

    expanded: Values = expand(schema, 0)
    return expanded
