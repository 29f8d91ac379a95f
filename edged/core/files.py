"""Writing files so that a power cut leaves either the old content or the new."""

import os
from pathlib import Path


def write_synced(path: Path, content: bytes, mode: int = 0o640) -> None:
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def replace_file(path: Path, content: bytes, mode: int = 0o640) -> None:
    if not path.parent.is_dir():
        path.parent.mkdir(0o750, parents=True)
        sync_folder(path.parent.parent)
    write_synced(draft := path.with_name(f"{path.name}.new"), content, mode)
    draft.replace(path)
    sync_folder(path.parent)
