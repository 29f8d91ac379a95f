"""A folder to deploy: its files, its `fleet.yaml`, and what each board gets of them."""

import io
import json
import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from msgspec import Meta
from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from edged.core.errors import Invalid, Place, suggest
from edged.fleet.bundle import MAX_FILES, MAX_UNPACKED, SITE_FILE
from edged.site.site import SiteSpec
from edged.site.versions import File, Files, digest_of
from edged.syntax import Duration, Item, Source, Spec, Version, parse

FLEET_FILE = "fleet.yaml"

_TAG = "!value"
_LEFT_OUT = ("__pycache__", "known_boards", FLEET_FILE)
_LONGEST_TRIAL = 86400


class BoardEntry(Spec, frozen=True, kw_only=True):
    labels: tuple[str, ...] = ()
    values: dict[str, Item] = {}


class FleetSpec(Spec, frozen=True, kw_only=True):
    version: Version
    values: dict[str, Item] = {}
    """For a board that does not have its own."""
    boards: dict[str, BoardEntry] = {}
    canaries: tuple[str, ...] = ()
    """Names and labels. By default, edged picks one healthy board."""
    batch: Annotated[int, Meta(ge=1, le=1000)] = 10
    """How many of the other boards switch at a time."""
    within: Duration = Duration(300)
    settle: Duration = Duration(30)
    excuse: tuple[str, ...] = ()
    """Workflows and checks whose watch need not be healthy in the trial."""

    def __post_init__(self) -> None:
        if not self.settle < self.within <= _LONGEST_TRIAL:
            raise ValueError("'within' must be longer than 'settle', and at most 24h")
        for label in {label for one in self.boards.values() for label in one.labels}:
            if label in self.boards:
                raise ValueError(f"'{label}' is both a board and a label; rename the label")


@dataclass(frozen=True)
class Plan:
    folder: Path
    spec: FleetSpec
    templates: Files
    marks: Mapping[str, list[events.ScalarEvent]]
    """Where each file has a `!value`."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (folder / SITE_FILE).is_file():
            raise Invalid(f"there is no {SITE_FILE} in {folder}; give the folder of a site's files")
        spec = FleetSpec(version=Version(1))
        if (file := folder / FLEET_FILE).exists():
            spec = parse(Source.read(file).load(), FleetSpec)
        elif (folder / "fleet.yml").exists():
            raise Invalid(f"rename it to {FLEET_FILE}", place=Place(str(folder / "fleet.yml")))
        files = dict(_read_files(folder))
        marks = {
            name: list(_marks(Source(str(folder / name), one.content)))
            for name, one in files.items()
            if name.endswith((".yaml", ".yml")) and _TAG.encode() in one.content
        }
        return cls(folder, spec, files, marks)

    @property
    def name(self) -> str:
        """The same for every board, whatever its values."""
        return digest_of(self.templates)[:8]

    def select(self, wanted: Collection[str], enrolled: Collection[str]) -> list[str]:
        """The boards that these names and labels mean. With none, all those of `fleet.yaml`."""
        if not (wanted or self.spec.boards):
            raise Invalid(f"say which boards, with --to NAME or in {self.folder / FLEET_FILE}")
        groups = {name: [name] for name in self.spec.boards or enrolled}
        for name, entry in self.spec.boards.items():
            for label in entry.labels:
                groups.setdefault(label, []).append(name)
        for one in wanted:
            if one not in groups:
                where = f"in {FLEET_FILE}" if self.spec.boards else "is enrolled"
                raise Invalid(f"no board or label '{one}' {where}{suggest(one, groups)}")
        return sorted({name for one in wanted or self.spec.boards for name in groups[one]})

    def files_for(self, board: str) -> Files:
        own = self.spec.boards.get(board, BoardEntry()).values
        values = {"name": Item.of(board, self.spec.place), **self.spec.values, **own}
        return {**self.templates} | {
            name: File(self._filled(name, board, values), self.templates[name].executable)
            for name in self.marks
        }

    def check(self, files: Files) -> SiteSpec:
        """As far as a desk can. The board checks the rest, with its own adapters and files."""
        source = Source(str(self.folder / SITE_FILE), files[SITE_FILE].content)
        spec = parse(source.load(), SiteSpec)
        sent = {(self.folder / name).resolve() for name in files}
        for path in _secret_files(spec):
            if path.resolve() in sent:
                message = "it is a secret, and the broker can read a bundle; put it on the board"
                raise Invalid(message, place=Place(str(path)))
        return spec

    def _filled(self, name: str, board: str, values: Mapping[str, Item]) -> bytes:
        """A value takes the place of one whole YAML node, so it cannot change the file's shape."""
        text, filled, at = self.templates[name].content.decode("utf-8-sig"), io.StringIO(), 0
        for mark in self.marks[name]:
            if mark.value not in values:
                place = Place(str(self.folder / name), mark.start_mark.line + 1)
                message = f"{board} has no value '{mark.value}'{suggest(mark.value, values)}"
                raise Invalid(message, place=place)
            anchor = f"&{mark.anchor} " if mark.anchor else ""
            filled.write(text[at : mark.start_mark.index] + anchor + _as_yaml(values[mark.value]))
            at = mark.end_mark.index
        return (filled.getvalue() + text[at:]).encode()


def _secret_files(spec: SiteSpec) -> Iterator[Path]:
    for to in spec.notify.values():
        files = to.webhook_file, to.apprise_file, to.password_file, to.token_file, to.key_file
        yield from filter(None, files)
    if spec.traces and spec.traces.token_file:
        yield spec.traces.token_file
    if spec.model:
        yield from spec.model.secret_files
    for device in spec.devices.values():
        if isinstance(device.value, dict) and (secrets := device.value.get("secrets")):
            yield from parse(secrets, dict[str, Path]).values()


def _as_yaml(item: Item) -> str:
    """On one line, so that errors keep their line numbers. A number stays as it was typed."""
    if isinstance(item.value, dict):
        pairs = (f"{_quoted(key)}: {_as_yaml(one)}" for key, one in item.value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(item.value, list):
        return f"[{', '.join(map(_as_yaml, item.value))}]"
    return _quoted(item.value) if isinstance(item.value, str) else item.text or "null"


def _quoted(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(one if one.isprintable() else f"\\U{ord(one):08x}" for one in quoted)


def _marks(source: Source) -> Iterator[events.ScalarEvent]:
    try:
        for event in YAML(typ="safe", pure=True).parse(source.content.decode("utf-8-sig")):
            if getattr(event, "tag", None) == _TAG:
                if not isinstance(event, events.ScalarEvent):
                    place = Place(source.file, event.start_mark.line + 1)
                    raise Invalid(f"{_TAG} takes one name, as in '{_TAG} port'", place=place)
                yield event
    except (YAMLError, UnicodeError):
        source.load()  # which says what is wrong, and where
        raise


def _read_files(folder: Path) -> Iterator[tuple[str, File]]:
    count = size = 0
    for path in _walk(folder):
        place = Place(str(path))
        if not (name := path.relative_to(folder).as_posix()).isprintable():
            raise Invalid(f"the name {name!a} is not plain UTF-8 text", place=Place(str(folder)))
        if path.is_symlink() or not path.is_file():
            raise Invalid("a bundle holds only plain files; put a copy in its place", place=place)
        if (count := count + 1) > MAX_FILES or (size := size + path.stat().st_size) > MAX_UNPACKED:
            limits = f"{MAX_FILES:,} files and 8 MiB"
            raise Invalid(
                f"with this, the folder is beyond a bundle's limits of {limits}", place=place
            )
        try:
            content = path.read_bytes()
        except OSError as error:
            raise Invalid(f"cannot read it: {error.strerror}", place=place) from None
        if b"PRIVATE KEY-----" in content:
            raise Invalid("it holds a private key, and the broker can read a bundle", place=place)
        is_program = content.startswith((b"#!", b"\x7fELF")) and os.access(path, os.X_OK)
        yield name, File(content, is_program)


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "#")) or path.name.endswith("~") or path.name in _LEFT_OUT:
            continue
        if path.is_symlink() or not path.is_dir():
            yield path
        elif not (path / "edged.db").exists():  # the state folder of a daemon that was tried here
            yield from _walk(path)
