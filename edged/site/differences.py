"""What differs between two sets of a site's files."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from edged.site.versions import File, Files

_LONGEST = 20_000
"""Lines. difflib's time can grow with the square of this."""


def on_disk(folder: Path, names: Iterable[str]) -> Files:
    """Those that are there, as they are now."""
    files = {}
    for name in names:
        with suppress(OSError):
            files[name] = File((folder / name).read_bytes())
    return files


def unified(old: Files, new: Files) -> str:
    return "".join(
        f"{line}\n"
        for name in sorted({*old, *new})
        for line in _of_file(name, old.get(name), new.get(name))
    )


def _of_file(name: str, old: File | None, new: File | None) -> Iterator[str]:
    if old and new and old.content == new.content:
        if old.executable != new.executable:
            yield f"{name} is {'now' if new.executable else 'no longer'} executable"
        return
    contents = [one.content if one else b"" for one in (old, new)]
    before, after = (one.decode(errors="replace").splitlines() for one in contents)
    if any(b"\0" in one for one in contents) or max(len(before), len(after)) > _LONGEST:
        yield f"{name} differs"
    elif before == after:
        yield f"{name} differs, but not in the text of its lines"
    else:
        names = f"old/{name}" if old else "/dev/null", f"new/{name}" if new else "/dev/null"
        yield from difflib.unified_diff(before, after, *names, lineterm="")
