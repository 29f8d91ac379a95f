"""Builds a GBNF grammar that lets a model write only an offered call, with arguments in range.

The JSON has fixed spacing and a fixed order of keys, so the grammar forces most of a call.
"""

import json
from collections.abc import Sequence

from edged.core.data import Json, Values
from edged.core.errors import Invalid
from edged.core.tools import ToolSpec
from edged.model import grammar_numbers
from edged.syntax import Schema

MAX_STRING = 200
MAX_ITEMS = 16
"""The longest string and array in a grammar, even if the schema allows more."""

# These are checked after decoding, and a call that breaks one counts as unsure.
CHECKED_AFTERWARDS = frozenset({"pattern", "multipleOf", "uniqueItems"})

_NOTES = {"title", "description", "default"}
SUPPORTED = {
    "type", "enum", "const", "anyOf", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
    "minLength", "maxLength", "items", "minItems", "maxItems", "properties", "required",
    "additionalProperties",
}  # fmt: skip
# Printable ASCII only: that is what devices take, and a character is then always one byte.
_CHARACTER = r'[ !#-\x5B\x5D-~] | "\\" ["\\]'


def for_calls(tools: Sequence[ToolSpec]) -> str:
    """Matches `{"name": NAME, "arguments": {...}}` for each tool."""
    grammar, calls = Grammar(), []
    for tool in tools:
        start = _text(f'{{"name": {_json(tool.name)}, "arguments": ')
        calls.append(f"{start} {grammar.rule(arguments_of(tool), tool.name)}")
    # Some tokenizers have one token for the last braces and the end of the line.
    return grammar.finish(f'({" | ".join(calls)}) "}}" "\\n"?')


def arguments_of(tool: ToolSpec) -> Values:
    """One schema for all of a tool's arguments."""
    required = [name for name, schema in tool.args.items() if "default" not in schema]
    return {"type": "object", "properties": tool.args, "required": required}


def _json(value: Json) -> str:
    return json.dumps(value)


def _text(text: str) -> str:
    return json.dumps(text)


class Grammar:
    def __init__(self) -> None:
        self._rules: dict[str, str] = {}

    def finish(self, root: str) -> str:
        return "".join(
            f"{name} ::= {body}\n" for body, name in {root: "root", **self._rules}.items()
        )

    def rule(self, schema: Values, where: str) -> str:
        for keyword in schema.keys() - SUPPORTED - _NOTES - CHECKED_AFTERWARDS:
            raise Invalid(f"a model cannot fill {where}: a grammar cannot hold '{keyword}'")
        if "const" in schema or "enum" in schema:
            listed = [schema["const"]] if "const" in schema else schema["enum"]
            options = [
                _text(_json(value)) for value in listed if not Schema(schema).problem(value, where)
            ]
        elif "anyOf" in schema:
            if beside := schema.keys() - _NOTES - {"anyOf"}:
                raise Invalid(f"a model cannot fill {where}: move '{min(beside)}' inside 'anyOf'")
            options = [self.rule(one, where) for one in schema["anyOf"]]
        else:
            kinds = schema.get("type", ())
            options = [
                self._typed(kind, schema, where)
                for kind in ([kinds] if isinstance(kinds, str) else kinds)
            ]
        if not options:
            raise Invalid(
                f"a model cannot fill {where}: it needs a 'type', or an 'enum' with a valid value"
            )
        return self._name(" | ".join(options))

    def _name(self, body: str) -> str:
        return self._rules.setdefault(body, f"r{len(self._rules)}")

    def _typed(self, kind: str, schema: Values, where: str) -> str:
        match kind:
            case "integer" | "number":
                try:
                    return grammar_numbers.rule_for(schema, whole=kind == "integer")
                except Invalid as error:
                    raise Invalid(f"a model cannot fill {where}: {error}") from None
            case "string":
                least, most = _counts(schema, "Length", MAX_STRING, where)
                return (
                    f"""{_text('"')} {_repeat(self._name(_CHARACTER), least, most)} {_text('"')}"""
                )
            case "array":
                return self._array(schema, where)
            case "object":
                return self._object(schema, where)
        return {"boolean": '"true" | "false"', "null": '"null"'}[kind]

    def _array(self, schema: Values, where: str) -> str:
        least, most = _counts(schema, "Items", MAX_ITEMS, where)
        if not most:
            return '"[]"'
        item = self.rule(schema.get("items", {}), f"{where}[]")
        later = _repeat(self._name(f'", " {item}'), max(least - 1, 0), most - 1)
        return f'"[" ({item} {later}){"" if least else "?"} "]"'

    def _object(self, schema: Values, where: str) -> str:
        properties, required = schema.get("properties", {}), schema.get("required", ())
        for name in set(required) - properties.keys():
            raise Invalid(f"a model cannot fill {where}: '{name}' is required, and has no schema")
        # Working backwards: the rest of the members when one has been written, and when none has.
        after_some = after_none = '""'
        for name, one in reversed(properties.items()):
            member = f"{_text(_json(name) + ': ')} {self.rule(one, f'{where}.{name}')} {after_some}"
            skip_some, skip_none = (
                ("", "") if name in required else (f" | {after_some}", f" | {after_none}")
            )
            after_some, after_none = (
                self._name(f'", " {member}{skip_some}'),
                self._name(member + skip_none),
            )
        return f'"{{" {after_none} "}}"'


def _counts(schema: Values, what: str, cap: int, where: str) -> tuple[int, int]:
    least, most = schema.get(f"min{what}", 0), min(schema.get(f"max{what}", cap), cap)
    if least > most:
        raise Invalid(f"a model cannot fill {where}: min{what} is above max{what}, or above {cap}")
    return least, most


def _repeat(rule: str, least: int, most: int) -> str:
    return f"{rule}{{{least},{most}}}" if most else ""
