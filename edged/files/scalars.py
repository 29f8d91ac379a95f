"""Values with a syntax of their own: versions, durations and patterns."""

import math
import re
from typing import TYPE_CHECKING, Self, TypeAlias

from edged.core.data import shorten
from edged.core.errors import Place, ToolError
from edged.files.document import Item

if TYPE_CHECKING:
    import regex

FILE_VERSION = 1
MAX_SECONDS = 366 * 86400
MAX_PATTERN = 10_000
MAX_REPEATS = 100_000
MAX_SEARCH = 0.25
"""Seconds of processor time."""

_UNITS = {
    name: size
    for size, names in (
        (0.001, "ms msec msecs millisecond milliseconds"),
        (1, "s sec secs second seconds"),
        (60, "m min mins minute minutes"),
        (3600, "h hr hrs hour hours"),
        (86400, "d day days"),
        (604800, "w week weeks"),
    )
    for name in names.split()
}
_AMOUNT = re.compile(r"\s*(\d+(?:\.\d*)?|\.\d+)\s*([a-z]+)\s*")


def seconds(text: str) -> float:
    """The length of `500ms`, `10 min` or `1h30m`. Raises `ValueError` for anything else."""
    rest, total = text.lower(), 0.0
    if re.fullmatch(r"[\d.\s]+M\s*", text):
        raise ValueError(f"'{text}' could mean minutes or months; write m, or a number of days")
    if rest.strip() == "0":
        return 0
    while (found := _AMOUNT.match(rest)) and found[2] in _UNITS and len(text) < 100:
        total += float(found[1]) * _UNITS[found[2]]
        if not (rest := rest[found.end() :]):
            if total > MAX_SECONDS:
                raise ValueError(f"'{text}' is longer than the limit of a year")
            return total
    raise ValueError(f"'{text}' is not a duration; give a unit, as in 500ms, 10s, 5m or 1h30m")


class Duration(float):
    """Seconds, written with a unit."""

    @classmethod
    def parse(cls, item: Item) -> Self:
        return cls(seconds(item.string()))


class Version(int):
    @classmethod
    def parse(cls, item: Item) -> Self:
        if item.string() not in (f"{FILE_VERSION}", f"{FILE_VERSION}.0"):
            item.fail(
                f"this edged reads files of version {FILE_VERSION}, not {item.describe()}; "
                "a later version needs a later edged"
            )
        return cls(FILE_VERSION)


Match: TypeAlias = "regex.Match[str]"


class Pattern:
    """A regular expression, searched for anywhere. `^` and `$` match at every line.

    Python's own cannot be stopped, and one careless pattern could then freeze the daemon.
    """

    def __init__(self, source: str, place: Place | None = None):
        import regex

        self.source, self._place = source, place
        try:
            # Repeats are written out as a pattern is compiled, so nested ones multiply.
            if len(source) > MAX_PATTERN or _written_out(source) > MAX_REPEATS:
                raise OverflowError("it is too long, or repeats too much")
            self._compiled = regex.compile(source, regex.MULTILINE)
        except (regex.error, OverflowError, RecursionError) as error:
            raise ValueError(f"not a valid pattern: {error}") from None
        self.groups = list(self._compiled.groupindex)

    @classmethod
    def parse(cls, item: Item) -> Self:
        return cls(item.string(), item.place)

    def search(self, text: str) -> "Match | None":
        try:
            return self._compiled.search(text, timeout=MAX_SEARCH)
        except TimeoutError:
            message = f"/{shorten(self.source, 80)}/ took over {MAX_SEARCH}s; simplify its repeats"
            raise ToolError("bad_reply", f"{self._place or 'a pattern'}: {message}") from None


def _written_out(source: str) -> int:
    """Roughly: counts on groups are taken to nest, with the largest other count inside."""
    of_groups = math.prod(int(count) or 1 for count in re.findall(r"\)\{(\d{1,20})", source))
    return of_groups * max(map(int, re.findall(r"[^)]\{(\d{1,20})", source)), default=1)
