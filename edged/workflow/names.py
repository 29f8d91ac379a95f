"""The names that expressions can use: checked when a workflow loads, and supplied when it runs."""

from collections.abc import Collection, Iterable, Mapping
from typing import Protocol, TypeAlias

from edged.core.data import Values
from edged.core.errors import Invalid, suggest
from edged.core.progress import PRIVATE
from edged.syntax import Reference

INPUTS = PRIVATE + "inputs"
ERROR = PRIVATE + "error"
RESULT = PRIVATE + "result:"
SKIPPED = PRIVATE + "skipped"
"""The state key with a sentence for each step of `try` that was skipped because of its limit."""

FAULT = ("code", "message", "tool")

KnownKeys: TypeAlias = Collection[str] | None
"""The keys that a value has, or None where that is not known."""

_WHERE = {
    "result": "only a node's own 'set', 'emit' and 'next' see it; elsewhere use results.NODE",
    "previous": "only a health check's 'ok' and a trigger have it",
    "item": "only a node with 'for_each' has it",
}


class HasReferences(Protocol):
    """A template or an expression."""

    references: list[Reference]


def names_in(state: Values) -> Values:
    """The names that expressions see, from the engine's state."""
    names: Values = {"inputs": state.get(INPUTS, {}), "state": {}, "results": {}}
    for key, value in state.items():
        if not key.startswith(PRIVATE):
            names["state"][key] = value
        elif key.startswith(RESULT):
            names["results"][key.removeprefix(RESULT)] = value
        elif key == ERROR:
            names["error"] = value
    return names


class NameChecker:
    """Checks the names in one workflow's expressions, and notes which results they use."""

    def __init__(self, inputs: KnownKeys, state: KnownKeys):
        self._shapes: dict[str, KnownKeys] = {"inputs": inputs, "state": state}
        self.results: dict[str, KnownKeys] = {}
        self.kept = {SKIPPED}
        """The private state keys that some expression reads."""
        self._later: list[Reference] = []

    def check(self, parts: Iterable[HasReferences | None], **local: KnownKeys) -> None:
        """Check templates and expressions. `local` has the extra names that only they can use."""
        shapes = self._shapes | local
        for reference in (one for part in parts if part for one in part.references):
            name, keys, place = reference
            if name == "results":
                self._later.append(reference)
            elif name in shapes or name == "error":
                if name not in shapes:
                    self.kept.add(ERROR)
                _check_key(reference, name, keys, shapes.get(name, FAULT))
            else:
                owner = next(
                    (scope for scope, shape in reversed(shapes.items()) if shape and name in shape),
                    None,
                )
                hint = (
                    f"; did you mean '{owner}.{name}'?"
                    if owner
                    else suggest(name, [*shapes, "results", "error"])
                    + ("; if it is text, put it in quotes" if not keys else "")
                )
                raise Invalid(
                    f"'{name}' is not defined here"
                    + (f": {_WHERE[name]}" if name in _WHERE else hint),
                    place=place,
                )

    def finish(self) -> None:
        """Check the uses of `results`, now that every node is known."""
        for reference in self._later:
            keys = reference.keys
            _check_key(reference, "results", keys, self.results)
            self.kept.update(RESULT + node for node in keys[:1] or self.results)
            if keys:
                _check_key(reference, f"results.{keys[0]}", keys[1:], self.results[keys[0]])


def _check_key(
    reference: Reference,
    owner: str,
    keys: tuple[str, ...],
    shape: KnownKeys | Mapping[str, KnownKeys],
) -> None:
    if keys and shape is not None and keys[0] not in shape:
        raise Invalid(
            f"'{owner}' has no key '{keys[0]}'{suggest(keys[0], shape)}", place=reference.place
        )
