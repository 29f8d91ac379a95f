"""The folders in which models are kept: the user's, and that of the package edged-model."""

import hashlib
import os
import sys
from pathlib import Path

import msgspec
from msgspec import Struct

from edged.core.data import Values
from edged.core.errors import ModelError

EMBEDDING = "default-embedding"

PACKAGED = Path(sys.prefix, "models")
"""Read-only. A model of the same name in the user's folder comes first."""


class Installed(Struct, frozen=True):
    """The JSON record beside a model file. The model counts as installed once this exists."""

    name: str
    source: str
    revision: str
    sha256: str
    size: int
    version: int = 1

    @property
    def path(self) -> Path:
        return _find(self.name)

    def problem(self, *, thorough: bool = False) -> str | None:
        size = self.path.stat().st_size if self.path.exists() else 0
        if size != self.size:
            return f"is {size:,} bytes and should be {self.size:,}"
        if thorough and checksum(self.path) != self.sha256:
            return "does not match its recorded checksum"
        return None

    def view(self, *, thorough: bool = False) -> Values:
        return msgspec.structs.asdict(self) | {
            "path": str(self.path),
            "problem": self.problem(thorough=thorough),
        }


def folder() -> Path:
    if chosen := os.environ.get("EDGED_MODELS"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "edged" / "models"


def path_of(name: str) -> Path:
    return folder() / (name.replace("/", "--").replace(":", "--") + ".gguf")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def lookup(name: str) -> Installed | None:
    return _read(_find(name).with_suffix(".json"))


def installed() -> list[Installed]:
    paths = {path.name: path for one in (PACKAGED, folder()) for path in one.glob("*.json")}
    return list(filter(None, (_read(paths[name]) for name in sorted(paths))))


def usable(name: str) -> Path:
    """The file of an installed model, or an error that says how to get it."""
    pull = "edged model pull" + ("" if name in ("default", EMBEDDING) else f" {name}")
    there = f", with EDGED_MODELS={folder()}" * bool(os.environ.get("EDGED_MODELS"))
    if not (record := lookup(name)):
        raise ModelError(f"the model '{name}' is not in {folder()}; run `{pull}`{there}")
    if problem := record.problem():
        raise ModelError(f"{record.path} {problem}; run `{pull}` to replace it{there}")
    return record.path


def _find(name: str) -> Path:
    own = path_of(name)
    candidates = (own, PACKAGED / own.name)
    return next((one for one in candidates if os.access(one.with_suffix(".json"), os.F_OK)), own)


def _read(path: Path) -> Installed | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Installed)
    except (OSError, msgspec.DecodeError):
        return None
