"""Reads monit's comparisons and amounts, and writes them as a check's limits."""

from edged.core.clock import format_duration
from edged.core.data import Json
from edged.setup.monit.tokens import Unsupported, Words

BYTES = r"b|bytes?|[kmg]b|(kilo|mega|giga)bytes?"
TIMES = r"ms|milliseconds?|s|seconds?|m|min|minutes?|h|hours?|d|days?|months?"

_OPERATORS = {
    ">": ">|gt|greater|more|older",
    "<": "<|lt|less|newer",
    ">=": ">=|ge",
    "<=": "<=|le",
    "!=": "!=|ne|notequals?",
    "=": "==?|eq|equals?",
}
_OPPOSITES = {">": "at_most", "<": "at_least", ">=": "below", "<=": "above", "=": "not", "!=": "is"}
"""monit says when a test fails, and a check says when it passes."""
_SECONDS = {"ms": 0.001, "mil": 0.001, "mon": 31 * 86400, "s": 1, "m": 60, "h": 3600, "d": 86400}


def operator(words: Words) -> str:
    found = next((name for name, pattern in _OPERATORS.items() if words.take(pattern)), "=")
    return f"{found}=" if found in "<>" and words.take("equals?") else found


def limit(fails_if: str, amount: Json, usual: str = "at_most") -> Json:
    passes = _OPPOSITES[fails_if]
    return amount if passes == usual else {passes: amount}


def number(words: Words) -> float:
    value = float(words.number())
    return int(value) if value.is_integer() else value


def amount(words: Words) -> Json:
    """A share, a size, a rate, or a bare number. monit's kB is 1,024 bytes."""
    value = number(words)
    if words.take("%|percent"):
        return f"{value}%"
    if not (unit := words.take(f"({BYTES})(/s)?")):
        return value
    per_second = unit.endswith("/s") or words.take("/s")
    return f"{value}{'B' if unit[0] == 'b' else unit[0].upper() + 'iB'}{'/s' * bool(per_second)}"


def size_in_bytes(words: Words) -> float:
    value = number(words)
    if not (unit := words.take(BYTES)):
        raise Unsupported("only a total of bytes has an equivalent")
    return float(value * 1024 ** "bkmg".index(unit[0]))


def seconds(words: Words, count: float | None = None) -> float:
    value, unit = count or number(words), words.take(TIMES) or "s"
    return value * next(size for start, size in _SECONDS.items() if unit.startswith(start))


def duration(words: Words) -> str:
    return format_duration(seconds(words))
