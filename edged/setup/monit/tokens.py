"""Splits a monit control file, and those that it includes, into the words that matter."""

import glob
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from edged.core.errors import Invalid, Place
from edged.syntax import Source

MAX_FILES = 2000
MAX_TOKENS = 200_000

_NOISE = re.compile(
    "is|as|are|for|via|on(ly)?|with(in|out)?|programs?|and|has|using|use|the|to|sum|than|usage|was"
    "|times|but|of|or|does|per|in|last|rate|capacity|activity|options?"
)
_TOKEN = re.compile(
    r"""
    (?P<skipped>[\s;,()\\]+|\#.*)
    | "(?P<double>[^"]*)" | '(?P<single>[^']*)'
    | (?P<block>\{[^}]*\}|\[[^\]]*\](?![^\s]))
    | (?P<word>
        [a-z][a-z0-9]*://[^\s"']+ | [<>!=]=? | % | \d+(?:\.\d+)?(?=(?:[kmg]?b(?:/s)?|min|ms)\b)
        | [^\s;,()"'{<>!=%]+
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Token(NamedTuple):
    text: str
    place: Place
    quoted: bool = False

    @property
    def word(self) -> str:
        """The keyword that it may be."""
        return "" if self.quoted else self.text.lower()


class Note(NamedTuple):
    """Something that was not carried over, or not exactly."""

    place: Place
    text: str


class Unsupported(Exception):
    """A statement has no equivalent. The message says why."""


class Reader:
    def __init__(self, notes: list[Note]):
        self._notes, self._files, self._tokens = notes, 0, 0

    def read(self, path: Path, within: Sequence[Path] = ()) -> Iterator[Token]:
        """An `include` stands for the text of its files, so it may come inside a check."""
        self._files += 1
        tokens, before = _split(Source.read(path)), ["", ""]
        for token in tokens:
            self._tokens += 1
            if self._files > MAX_FILES or self._tokens > MAX_TOKENS:
                limits = f"{MAX_FILES:,} files or {MAX_TOKENS:,} words"
                raise Invalid(f"with what it includes, it has over {limits}", place=token.place)
            is_value = before[0] == "check" or before[1] in ("check", "group", "matching", "match")
            if token.word == "include" and not is_value:
                yield from self._include(next(tokens, token), (*within, path))
            elif is_value or not _NOISE.fullmatch(token.word):
                yield token
            before = [before[1], token.word]

    def _include(self, pattern: Token, within: Sequence[Path]) -> Iterator[Token]:
        """A relative path is tried beside this file, and then beside those that included it."""
        paths: list[Path] = []
        for file in reversed(within):
            found = glob.glob(pattern.text, root_dir=file.parent)  # noqa: PTH207
            candidates = (file.parent / name for name in sorted(found) if not name.endswith("~"))
            paths = paths or list(filter(Path.is_file, candidates))
        if not paths:
            self._notes.append(Note(pattern.place, f"no file here matches {pattern.text}"))
        for path in paths:
            if any(map(path.samefile, within)) or len(within) > 50:
                raise Invalid(f"{path} includes itself, or is nested too deep", place=pattern.place)
            yield from self.read(path, within)


def _split(source: Source) -> Iterator[Token]:
    if b"\0" in source.content:
        raise Invalid("not readable as text; save it as UTF-8", place=Place(source.file))
    text = io.TextIOWrapper(io.BytesIO(source.content), "utf-8-sig", "replace").read()
    at, line = 0, 1
    while at < len(text):
        place = Place(source.file, line)
        if not (found := _TOKEN.match(text, at)):
            raise Invalid(f"this {text[at]} is not closed", place=place)
        if (kind := found.lastgroup) and kind != "skipped":
            yield Token(found[kind], place, quoted=kind in ("double", "single"))
        at, line = found.end(), line + found[0].count("\n")


class Words:
    """The tokens of a statement, taken from the front."""

    def __init__(self, tokens: Sequence[Token]):
        self._left = list(reversed(tokens))

    def __bool__(self) -> bool:
        return bool(self._left)

    def peek(self, ahead: int = 0) -> str:
        return self._left[-1 - ahead].word if ahead < len(self._left) else ""

    def token(self) -> Token:
        if not self._left:
            raise Unsupported("it ends too soon")
        return self._left.pop()

    def take(self, pattern: str) -> str:
        """The next word if it matches, or else "" with nothing taken."""
        return self.token().word if self.peek() and re.fullmatch(pattern, self.peek()) else ""

    def value(self) -> str:
        self.take("=")
        return self.token().text

    def number(self) -> str:
        return self.take(r"\d{1,15}(\.\d+)?") or self.refuse()

    def until(self, *words: str) -> list[Token]:
        taken = []
        while self._left and self.peek() not in words:
            taken.append(self.token())
        return taken

    def refuse(self) -> str:
        """A quoted word is not shown, since it may be a password."""
        word = self.token().word
        raise Unsupported(f"'{word}' is not understood here" if word else "it is not understood")
