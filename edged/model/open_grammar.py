"""The grammar of a chat model's calls, whose arguments are any JSON that a program's types allow.

A keyword that a grammar cannot hold is left out here. The arguments are checked against it later.
"""

import json
from collections.abc import Sequence

from edged.core.chat import ChatTool
from edged.core.data import Values
from edged.model.grammar import SUPPORTED, Grammar

_CHARACTER = r'[^"\\\x00-\x1F] | "\\" ["\\/nrt]'
_LONGEST_COUNT = 200
"""llama.cpp unrolls a counted repetition."""
_SCALARS = ["string", "number", "boolean", "null"]


def for_calls(tools: Sequence[ChatTool]) -> str:
    grammar, calls = _OpenGrammar(), []
    for tool in tools:
        start = json.dumps(f'{{"name": {json.dumps(tool.name)}, "arguments": ')
        arguments = {"type": "object", "properties": {}} | tool.parameters
        calls.append(f"{start} {grammar.rule(arguments, tool.name)}")
    return grammar.finish(f'({" | ".join(calls)}) "}}" "\\n"?')


class _OpenGrammar(Grammar):
    def rule(self, schema: Values | bool, where: str) -> str:
        given = schema if isinstance(schema, dict) else {}
        if options := given.get("anyOf") or given.get("oneOf"):
            return super().rule({"anyOf": options}, where)
        if items := given.get("prefixItems"):
            listed = ' ", " '.join(self.rule(one, where) for one in items)
            return self._name(f'"[" {listed} "]"')
        if not given.keys() & {"type", "enum", "const"}:
            return super().rule(_anything(depth=2), where)
        return super().rule({key: given[key] for key in given.keys() & SUPPORTED}, where)

    def _typed(self, kind: str, schema: Values, where: str) -> str:
        if kind == "string":
            return f'"\\"" {self._name(_CHARACTER)}{_count(schema, "Length")} "\\""'
        if kind == "array" and schema.get("maxItems") != 0:
            item = self.rule(schema.get("items", {}), f"{where}[]")
            later = self._name(f'", " {item}') + _count(schema, "Items", less=1)
            return f'"[" ({item} {later}){"" if schema.get("minItems") else "?"} "]"'
        if kind == "object" and "properties" not in schema:
            key = self.rule({"type": "string"}, where)
            member = f'{key} ": " {self.rule(schema.get("additionalProperties", {}), where)}'
            return f'"{{" ({member} (", " {member})*)? "}}"'
        return super()._typed(kind, schema, where)


def _count(schema: Values, what: str, less: int = 0) -> str:
    least = max(min(schema.get(f"min{what}", 0), _LONGEST_COUNT) - less, 0)
    most = schema.get(f"max{what}", _LONGEST_COUNT + 1)
    return f"{{{least},{most - less if most <= _LONGEST_COUNT else ''}}}"


def _anything(depth: int) -> Values:
    if not depth:
        return {"type": _SCALARS}
    inner = _anything(depth - 1)
    return {"type": [*_SCALARS, "array", "object"], "items": inner, "additionalProperties": inner}
