"""The kept versions of a site's files, and the record of which one is in force.

A version's files are on disk before the record names them, and the record is replaced in one step.
So after a power cut the board has one whole version, never parts of two.
"""

import hashlib
import os
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import msgspec
from msgspec import Struct, structs

from edged.core.data import digest
from edged.core.errors import Refused, StoreError
from edged.core.files import replace_file, sync_folder, write_synced
from edged.syntax import overlay
from edged.views.versions import SiteVersion

DEPLOYED_SITE_FILE = "edged.yaml"
KEPT = 20
"""How many versions that worked are kept, and how many that did not."""


class File(Struct, frozen=True, array_like=True):
    content: bytes
    executable: bool = False


Files: TypeAlias = Mapping[str, File]
"""By their paths from the site file's folder."""


class Trial(Struct, frozen=True, kw_only=True):
    """What a version must show in order to stay."""

    within: float
    settle: float
    key: str
    """The fingerprint of the operator who asked for it, and who must not be locked out."""
    excused: tuple[str, ...] = ()
    """What was wrong already before the switch, and what the operator has excused."""
    moves: bool = False
    """It is meant to take the board to another broker."""
    mark: str = ""
    """What the board left at its broker, to know it again under another address."""
    starts: int = 0
    """How often the daemon has started since it was accepted."""


class Version(SiteVersion, frozen=True, kw_only=True):
    site_file: str
    """The board's own site file, which this version stands in for."""
    paths: tuple[str, ...]
    deployed: bool = False
    """Its files came in a bundle, and are nowhere else on the board."""
    board: dict[str, str] = {}
    """The keys that a deployed site file takes from the board, unless it has them itself."""
    trial: Trial | None = None

    @property
    def view(self) -> SiteVersion:
        return msgspec.convert(self, SiteVersion, from_attributes=True)

    @property
    def label(self) -> str:
        return f"version {self.no} ({self.name})"


def watch_of(workflow: str) -> str:
    """As `Trial.excused` names it."""
    return f"the watch of {workflow}"


def digest_of(files: Files) -> str:
    hashes = {
        path: (hashlib.sha256(one.content).hexdigest(), one.executable)
        for path, one in files.items()
    }
    return digest(hashes)[:16]


class Versions:
    def __init__(self, state_dir: Path, site_file: Path):
        self.state_dir = state_dir
        self.own_file = site_file
        """The board's own site file, as it was named."""
        self.site_file = Path(os.path.normpath(site_file.absolute()))
        self._folder = state_dir.absolute() / "versions"
        self._record = self._folder / "history.json"
        self._versions: list[Version] = []
        self.given_up: Version | None = None
        """The latest that this process has given up on."""
        self.problem: str | None = None
        """Why the record could not be read."""
        try:
            self._versions = msgspec.json.decode(self._record.read_bytes(), type=list[Version])
        except FileNotFoundError:
            pass
        except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
            self.problem = f"{self._record} cannot be read: {error}"

    @property
    def all(self) -> list[Version]:
        """Those of this site file, oldest first."""
        return [one for one in self._versions if one.site_file == str(self.site_file)]

    @property
    def good(self) -> list[Version]:
        """Newest first."""
        return [one for one in reversed(self.all) if one.stage == "good"]

    @property
    def unsettled(self) -> Version | None:
        return next((one for one in self.all if not one.is_settled), None)

    @property
    def next_no(self) -> int:
        return max((one.no for one in self._versions), default=0) + 1

    def find(self, name: str) -> Version:
        """By its number, or the latest of that name."""
        for one in reversed(self.all):
            if name in (str(one.no), one.name):
                return one
        raise Refused(f"no version '{name}'; `edged config history` lists them", code="not_found")

    def path(self, version: Version, name: str | None = None) -> Path:
        """Where its copy of a file is. By default, of the site file."""
        site_file = DEPLOYED_SITE_FILE if version.deployed else self.site_file.name
        return self._copy(self._root(version.digest), name or site_file)

    def read(self, version: Version) -> dict[str, File]:
        try:
            files = {name: _read(self.path(version, name)) for name in version.paths}
        except OSError as error:
            message = f"{version.label} cannot be read: {error.filename}: {error.strerror}"
            raise Refused(message, code="damaged") from error
        if digest_of(files) != version.digest:
            raise Refused(f"the kept files of {version.label} have been changed", code="damaged")
        return files

    def save(self, version: Version, files: Files | None = None) -> Version:
        """Add a version, or replace the one with its number. Raises `StoreError`."""
        versions = [one for one in self._versions if one.no != version.no] + [version]
        versions = _trimmed(sorted(versions, key=lambda one: one.no))
        try:
            if files is not None and not self._has_files(version):
                self._write_files(version, files)
            if self.problem:
                self._record.replace(self._record.with_suffix(".damaged"))
                self.problem = None
            replace_file(self._record, msgspec.json.encode(versions))
        except OSError as error:
            raise StoreError(f"cannot write in {self._folder}: {error.strerror}") from error
        self._versions = versions
        return version

    def change(self, version: Version, **changes: object) -> Version:
        return self.save(structs.replace(version, **changes))

    def give_up(self, version: Version, reason: str, *, was_running: bool) -> Version:
        """This holds even if it cannot be written. The next start would then try it once more."""
        stage = "rolled back" if was_running else "refused"
        version = self.given_up = structs.replace(version, stage=stage, reason=reason, trial=None)
        self._versions = [version if one.no == version.no else one for one in self._versions]
        with suppress(StoreError):
            self.save(version)
        return version

    def prune(self, in_use: Collection[str]) -> None:
        """Delete the files that no version has, unless their digest is `in_use`."""
        wanted = {*in_use, *(one.digest for one in self._versions)}
        damaged = self._record.with_suffix(".damaged")  # which may be all that names older ones
        with suppress(OSError):
            since = damaged.stat().st_mtime if damaged.exists() else -1
            for root in self._folder.glob("*.root*"):
                if root.name.removesuffix(".root") not in wanted and root.stat().st_mtime > since:
                    shutil.rmtree(root, ignore_errors=True)

    def _root(self, files_digest: str) -> Path:
        return self._folder / f"{files_digest}.root"

    def _copy(self, root: Path, name: str) -> Path:
        return Path(str(root) + os.path.normpath(self.site_file.parent / name))

    def _has_files(self, version: Version) -> bool:
        with suppress(Refused):
            return bool(self.read(version))
        return False

    def _write_files(self, version: Version, files: Files) -> None:
        root = self._root(version.digest)
        shutil.rmtree(draft := root.with_suffix(".root-new"), ignore_errors=True)
        for name, one in files.items():
            (path := self._copy(draft, name)).parent.mkdir(0o750, parents=True, exist_ok=True)
            write_synced(path, one.content, 0o550 if one.executable else 0o440)
        for folder, _, _ in os.walk(draft):
            sync_folder(Path(folder))
        shutil.rmtree(root, ignore_errors=True)
        draft.rename(root)
        sync_folder(self._folder)
        sync_folder(self._folder.parent)


def relative(read: Mapping[Path, bytes], site_file: Path) -> dict[str, File]:
    """What a `recording` collected, as a version's files."""
    folder = overlay.original(site_file).parent
    return {
        os.path.relpath(overlay.original(path), folder): File(content)
        for path, content in sorted(read.items())
    }


def _read(path: Path) -> File:
    return File(path.read_bytes(), bool(path.stat().st_mode & 0o100))


def _trimmed(versions: list[Version]) -> list[Version]:
    """However many deploys fail, they do not push out the versions that worked."""
    good = [one.no for one in versions if one.stage == "good"]
    others = [one.no for one in versions if one.stage != "good"]
    return [one for one in versions if one.no in {*good[-KEPT:], *others[-KEPT:]}]
