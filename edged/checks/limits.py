"""A limit on a reading, as a check writes it: `90%`, `200MB`, `{above: 1, below: 5}`."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Literal, NamedTuple, TypeAlias

from edged.syntax import Item, check_keys, seconds

Unit: TypeAlias = Literal["number", "percent", "size", "rate", "duration", "bits"]

COMPARISONS = {
    "below": "<",
    "above": ">",
    "at_most": "<=",
    "at_least": ">=",
    "is": "==",
    "not": "!=",
}

_EXAMPLES: dict[Unit, str] = {
    "number": "a number",
    "percent": "a share such as 90%",
    "size": "a size such as 200MB",
    "rate": "a rate such as 1MB/s",
    "duration": "a time such as 10m",
    "bits": "a speed such as 100Mbit/s",
}
_AMOUNT = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*(.*?)\s*")
_BYTES = re.compile(r"(?:([kKMGT])(i?)B?|([kmgt])(i?)b|B)(/s)?")
_BITS = re.compile(r"([MG])(?:bit(?:/s)?|bps)")


class Bound(NamedTuple):
    comparison: str
    """A key of `COMPARISONS`."""
    unit: Unit
    value: float
    text: str
    """The amount as it was written."""


def bounds(item: Item, units: Collection[Unit], usual: str) -> list[Bound]:
    """`usual` is the comparison for an amount that comes with none."""
    if not isinstance(item.value, dict):
        return [bound(usual, item, units)]
    check_keys(item, tuple(COMPARISONS))
    if not item.value:
        item.fail("give a limit, such as {below: 5}")
    return [bound(key, one, units) for key, one in item.value.items()]


def bound(comparison: str, item: Item, units: Collection[Unit]) -> Bound:
    text = item.string()
    for unit, value in _readings_of(text, units):
        if unit == "percent" and unit in units and value > 100:
            item.fail(f"a share is at most 100%, so '{text}' could never be reached")
        if unit in units:
            return Bound(comparison, unit, int(value) if value == int(value) else value, text)
    hint = "; write a decimal point, and no commas" * ("," in text)
    item.fail(f"expected {' or '.join(_EXAMPLES[one] for one in units)}, found '{text}'{hint}")


def _readings_of(text: str, units: Collection[Unit]) -> list[tuple[Unit, float]]:
    """What the text could mean. A bare number has a unit only where just one is possible."""
    if not (found := _AMOUNT.fullmatch(text)) or len(text) > 40:
        return []
    number, suffix = float(found[1]), found[2]
    if not suffix:
        [first, *others] = units
        is_plain = not others and first in ("percent", "size", "bits")
        return [("number", number), *[(first, number)] * (is_plain or not number)]
    if suffix == "%":
        return [("percent", number)]
    if speed := _BITS.fullmatch(suffix):
        return [("bits", number * (1000 if speed[1] == "G" else 1))]
    meanings: list[tuple[Unit, float]] = []
    if size := _BYTES.fullmatch(suffix):
        power = " kmgt".index((size[1] or size[3] or " ").lower())
        scale = (1024 if size[2] or size[4] else 1000) ** power
        meanings.append(("rate" if size[5] else "size", round(number * scale)))
    with suppress(ValueError):
        meanings.append(("duration", seconds(text)))
    return meanings
