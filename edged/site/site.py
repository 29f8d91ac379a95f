"""Reading the site file."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from msgspec import Meta, structs

from edged.actions import Policy
from edged.core.clock import Clock
from edged.core.errors import Invalid, suggest
from edged.devices.adapter import WORLD
from edged.devices.board import Board
from edged.devices.device import Device
from edged.devices.loading import DeviceLoader
from edged.devices.ros import Ros, RosNodeSettings
from edged.devices.secrets import Secrets
from edged.devices.simulation import World
from edged.diagnosis.service import Diagnoser
from edged.diagnosis.settings import WhySettings
from edged.model.settings import ModelSettings
from edged.site.operators import DeskSettings, OperatorSpec
from edged.site.paths import Paths
from edged.site.recipients import TOPIC_LEVEL, Recipient
from edged.store import Retention
from edged.syntax import Duration, Item, Name, Source, Spec, Version, comparable, overlay, parse

if TYPE_CHECKING:
    from edged.checks import CompiledCheck

_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*([kmg])(i?)b?\s*", re.IGNORECASE)
_SMALLEST_STORE = 1_000_000


class Size(int):
    @classmethod
    def parse(cls, item: Item) -> Self:
        if not (found := _SIZE.fullmatch(item.string())):
            item.fail(f"'{item.text}' is not a size; give a unit, as in 200MB or 1GiB")
        size = float(found[1]) * (1024 if found[3] else 1000) ** ("kmg".index(found[2].lower()) + 1)
        if size < _SMALLEST_STORE:
            item.fail("the store needs at least 1MB")
        return cls(size)


class Mode(int):
    """Permission bits, read as octal however they are written."""

    @classmethod
    def parse(cls, item: Item) -> Self:
        if not (found := re.fullmatch(r"(?:0o?)?([0-7]{3})", item.string())):
            item.fail(f"'{item.text}' is not a file mode such as 0660")
        return cls(int(found[1], 8))


class StoreSettings(Spec, frozen=True, kw_only=True):
    keep: Duration = Duration(90 * 86400)
    max_size: Size = Size(200_000_000)


class WorkflowEntry(Spec, frozen=True, kw_only=True):
    graph: Name | None = None
    devices: dict[str, Name] = {}
    inputs: dict[str, Item] = {}
    watch: Item | None = None


class RosServices(RosNodeSettings, frozen=True, kw_only=True):
    """With this section, edged is a ROS 2 node that others can call."""

    workflows: tuple[Name, ...] = ()
    approve: bool = False
    """A ROS caller has no identity, so with this anyone on the graph can approve."""


class MetricsSettings(Spec, frozen=True, kw_only=True):
    port: Annotated[int, Meta(ge=1, le=65535)]


class SearchSettings(Spec, frozen=True, kw_only=True):
    notes: tuple[Path, ...] = ()
    """Files and folders of notes and datasheets: Markdown, text and PDF."""
    embedding: Path | None = None
    """A GGUF embedding model, in place of the one that `edged model pull` installs."""

    def __post_init__(self) -> None:
        if not find_spec("sqlite_vec"):
            raise ValueError("'search' needs the package sqlite-vec; install edged[search]")


class TraceSettings(Spec, frozen=True, kw_only=True):
    url: str
    """A collector's address for OTLP over HTTP."""
    token_file: Path | None = None
    """A file that holds a bearer token."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"https?://[^\s@?]+", self.url):
            raise ValueError("'url' is an address with no key in it, as in http://10.0.0.5:4318")
        if not (find_spec("opentelemetry") and find_spec("opentelemetry.proto")):
            raise ValueError(
                "'traces' needs the package opentelemetry-proto; install edged[traces]"
            )


class SiteSpec(Spec, frozen=True, kw_only=True):
    version: Version
    name: str | None = None
    """The board's name in notifications. The default is its host name."""
    state_dir: Path | None = None
    socket: Path | None = None
    socket_mode: Mode = Mode(0o660)
    socket_group: str | None = None
    graphs: tuple[Path, ...] | None = None
    profiles: tuple[Path, ...] = ()
    model: ModelSettings | None = None
    ros: RosServices | None = None
    store: StoreSettings = StoreSettings()
    devices: dict[str, Item] = {}
    checks: dict[str, Item] = {}
    check_defaults: Item | None = None
    workflows: dict[str, WorkflowEntry] = {}
    policy: Policy = Policy()
    notify: dict[str, Recipient] = {}
    operators: dict[str, OperatorSpec] = {}
    desk: DeskSettings = DeskSettings()
    metrics: MetricsSettings | None = None
    traces: TraceSettings | None = None
    search: SearchSettings | None = None
    why: WhySettings = WhySettings()

    def __post_init__(self) -> None:
        if self.name is not None and not TOPIC_LEVEL.fullmatch(self.name):
            raise ValueError(f"'{self.name}' cannot name a board; use letters, digits, . _ and -")
        names: dict[str, str] = {}
        for name, one in self.operators.items():
            if not self.broker:
                problem = "operators need a broker; add 'notify: {fleet: {mqtt: HOST}}'"
                raise Invalid(problem, place=one.place)
            if (first := names.setdefault(one.key, name)) != name:
                raise Invalid(f"'{name}' has the same key as '{first}'", place=one.place)

    @property
    def broker(self) -> str | None:
        """The recipient that carries commands: the first with `mqtt`."""
        return next((name for name, one in self.notify.items() if one.mqtt), None)

    def operator(self, fingerprint: str) -> str | None:
        """The name of the operator who has this key."""
        listed = self.operators.items()
        return next((name for name, one in listed if one.key.fingerprint == fingerprint), None)


@dataclass(frozen=True)
class Site:
    """A loaded site file. Its devices are created, but not yet opened."""

    file: Path
    spec: SiteSpec
    paths: Paths
    devices: dict[str, Device]
    secrets: Secrets
    shared_objects: dict[str, Any]
    """The objects that its adapters share through `Context.shared`."""
    diagnoser: Diagnoser
    checks: dict[str, "CompiledCheck"]
    is_partial: bool = False
    """Set if workflows have been left out, so that one may need another that is not there."""

    @classmethod
    def load(
        cls,
        file: Path,
        clock: Clock,
        before: "Site | None" = None,
        defaults: Mapping[str, str] = {},
    ) -> Self:
        """Load a site file. On a reload, unchanged devices of `before` are kept, and stay open.

        `defaults` are keys for it to have, unless it has them itself.
        """
        root = Source.read(file).load()
        root = Item.of({**defaults, **root.mapping()}, root.place)
        if before is None:
            return cls.of(root, clock, Secrets(), {})
        site = cls.of(root, clock, before.secrets, before.shared_objects)
        for old in before.devices.values():
            if old.adapter.is_board and comparable(site.spec.why) != comparable(before.spec.why):
                continue  # its `why` holds the old causes
            if old.name in site.devices and old.same_as(site.devices[old.name]):
                site.devices[old.name] = old
        return site

    @classmethod
    def of(cls, root: Item, clock: Clock, secrets: Secrets, shared_objects: dict[str, Any]) -> Self:
        file, spec = Path(root.place.file), parse(root, SiteSpec)
        is_copy = overlay.original(file) != file.absolute()  # which has no empty folders
        for key, folders in (("graphs", spec.graphs or ()), ("profiles", spec.profiles)):
            for folder in folders:
                if not is_copy and not folder.is_dir():
                    root.mapping()[key].fail(f"{folder} is not a folder")
        paths = Paths.of(file, spec.state_dir, spec.socket)
        spec, checks = _with_checks(spec)
        names = [*spec.workflows, *checks]
        for name in spec.ros.workflows if spec.ros else ():
            if name not in names:
                raise Invalid(f"no workflow '{name}'{suggest(name, names)}", place=name.place)
        shared_objects.setdefault(Ros.KEY, Ros(spec.ros))
        if spec.why.causes:  # the shipped ones are read only for a site that adds to them
            from edged.diagnosis import catalogue

            catalogue.extend(catalogue.read_shipped().causes, spec.why.causes)
        diagnoser = Diagnoser(spec.why, paths.state_dir, secrets.redact_fragment)
        profiles = [overlay.beside(one, file) for one in spec.profiles]
        loader = DeviceLoader(
            paths.state_dir, clock, profiles, secrets, shared_objects, diagnoser.tools
        )
        devices = loader.load_all(spec.devices)
        spec.policy.check(devices)
        return cls(file, spec, paths, devices, secrets, shared_objects, diagnoser, checks)

    def board(self) -> Board | None:
        """Where its first `host` device has its log and readings."""
        return next(
            (one.adapter.board() for one in self.devices.values() if one.adapter.is_board), None
        )

    @property
    def name(self) -> str:
        return self.spec.name or os.uname().nodename

    @property
    def ros(self) -> Ros:
        ros: Ros = self.shared_objects[Ros.KEY]
        return ros

    @property
    def world(self) -> World | None:
        """The shared state of its simulated devices, if it has any."""
        return self.shared_objects.get(WORLD)

    @property
    def graph_folders(self) -> tuple[Path, ...]:
        if self.spec.graphs is None:
            return (self.file.absolute().parent,)
        return tuple(overlay.beside(one, self.file) for one in self.spec.graphs)

    @property
    def retention(self) -> Retention:
        return Retention(self.spec.store.keep, self.spec.store.max_size)


def _with_checks(spec: SiteSpec) -> tuple[SiteSpec, dict[str, "CompiledCheck"]]:
    """The site as if its checks' devices and rules had been written out."""
    if not spec.checks:
        return spec, {}
    from edged.checks import compile_checks

    for name in spec.checks.keys() & spec.workflows.keys():
        spec.checks[name].fail(f"'{name}' is also the name of a workflow; rename one of them")
    defaults = spec.check_defaults or Item(None, spec.place)
    compiled = compile_checks(spec.checks, defaults, spec.devices)
    policy = structs.replace(spec.policy, defaults=compiled.rules)
    return structs.replace(spec, devices=compiled.devices, policy=policy), compiled.checks
