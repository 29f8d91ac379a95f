"""Reading a site's notes and datasheets as short passages, each with its place."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from edged.core.errors import Invalid, Place

MAX_FILES = 1000
MAX_BYTES = 50 << 20
MAX_PASSAGES = 20_000
PASSAGE = 500
"""Characters. The embedding model reads 256 tokens, and a datasheet's tokens are short."""

_SUFFIXES = (".md", ".txt", ".rst", ".pdf")
_PDF_TIMEOUT = 120
_WORD = re.compile(rf"\S{{1,{PASSAGE}}}")


def files_in(paths: Sequence[Path]) -> dict[str, Path]:
    """By the names that citations give them."""
    found: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise Invalid("there is no such file or folder of notes", place=Place(str(path)))
        for file in path.rglob("*") if path.is_dir() else [path]:
            name = file.relative_to(path.parent)
            is_hidden = any(part.startswith(".") for part in name.parts[1:])
            if file == path or (
                file.suffix.lower() in _SUFFIXES and not is_hidden and file.is_file()
            ):
                label = str(name).encode(errors="backslashreplace").decode()
                found[str(file) if label in found else label] = file
            if len(found) > MAX_FILES:
                raise Invalid(
                    f"there are over {MAX_FILES:,} files of notes", place=Place(str(path))
                )
    return found


def passages_of(file: Path) -> list[tuple[str, str]]:
    """Each with its place, such as `line 12` or `page 3`."""
    place = Place(str(file))
    try:
        if file.stat().st_size > MAX_BYTES:
            raise Invalid(f"it is larger than the limit of {MAX_BYTES >> 20} MiB", place=place)
        if file.suffix.lower() != ".pdf":
            return [(f"line {at}", text) for at, text in _passages(file.read_text("utf-8-sig"))]
    except OSError as error:
        raise Invalid(f"cannot read it: {error.strerror}", place=place) from None
    except UnicodeError:
        raise Invalid("it is not UTF-8 text; save it as that", place=place) from None
    pages = enumerate(_text_of_pdf(file).split("\f"), 1)
    found = [(f"page {number}", text) for number, page in pages for _, text in _passages(page, 200)]
    if not found:
        raise Invalid("it has no text, only pictures", place=place)
    return found


def _passages(text: str, least: int = 60) -> Iterator[tuple[int, str]]:
    """A paragraph each. One that is shorter than `least`, such as a heading, joins the next."""
    start, passage = 0, ""
    for number, line in enumerate(text.split("\n"), 1):
        words = _WORD.findall(line)
        if passage and (line.startswith("#") or (not words and len(passage) >= least)):
            yield start, passage
            passage = ""
        for word in words:
            if passage and len(passage) + len(word) >= PASSAGE:
                yield start, passage
                passage = ""
            start, passage = (start, f"{passage} {word}") if passage else (number, word)
    if passage:
        yield start, passage


def _text_of_pdf(file: Path) -> str:
    place, command = Place(str(file)), ["pdftotext", "-enc", "UTF-8", str(file.absolute()), "-"]
    try:
        done = subprocess.run(command, capture_output=True, timeout=_PDF_TIMEOUT, check=False)
    except FileNotFoundError:
        raise Invalid("reading a PDF needs pdftotext; install poppler-utils", place=place) from None
    except subprocess.TimeoutExpired:
        raise Invalid(f"reading it took over {_PDF_TIMEOUT}s", place=place) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Invalid(f"it cannot be read as a PDF: {said}", place=place)
    return done.stdout.decode(errors="replace")
