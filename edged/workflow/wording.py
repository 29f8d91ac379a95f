"""A reading in words: only the values that a test looked at."""

from collections.abc import Iterable, Sequence

from edged.core.data import Json, Values, as_text, shorten
from edged.syntax import Reference

_MOST_VALUES = 6
_LONGEST_VALUE = 200


def shown(value: Json) -> str:
    if isinstance(value, float):
        value = int(value) if value.is_integer() and abs(value) < 1e15 else round_off(value)
    return shorten(as_text(value), _LONGEST_VALUE)


def round_off(value: float) -> float:
    """To six figures, but never coarser than a thousandth."""
    return round(value, 3) if abs(value) >= 1000 else float(f"{value:.6g}")


def values_used(references: Iterable[Reference], names: Values) -> str:
    """Such as `percent is 93.1 and inputs.limit is 90`. Those of `result` come first."""
    found: dict[str, str] = {}
    for name, keys, _ in sorted(references, key=lambda one: one.name != "result"):
        if name in names:
            path, value = _follow(names[name], keys)
            label = ".".join(path if name == "result" else [name, *path]) or "the result"
            found[label] = f"{label} is {shown(value)}"
    parts = list(found.values())[:_MOST_VALUES]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _follow(value: Json, keys: Sequence[str]) -> tuple[Sequence[str], Json]:
    """As far along `keys` as the value goes."""
    for depth, key in enumerate(keys):
        if not isinstance(value, dict) or key not in value:
            return keys[:depth], value
        value = value[key]
    return keys, value
