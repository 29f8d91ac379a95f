"""Builds a device from its entry under `devices` in the site file, and from its profile."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from pathlib import Path
from typing import Any

from msgspec import structs

from edged.core.clock import Clock
from edged.core.data import digest
from edged.core.errors import Invalid, suggest
from edged.devices.adapter import Adapter, Context, Tool
from edged.devices.commands import Command
from edged.devices.device import Device
from edged.devices.secrets import Secrets
from edged.syntax import (
    Item,
    Name,
    Source,
    Spec,
    Version,
    check_keys,
    keys_of,
    overlay,
    parse,
    yaml_files,
)

SHIPPED_ADAPTERS = ("can", "gpio", "host", "i2c", "modbus", "network", "python", "ros2", "uart")


class Entry(Spec, frozen=True, kw_only=True):
    """The keys that every device takes, whatever its adapter."""

    adapter: Name
    description: str = ""
    profile: Name | None = None
    commands: dict[str, Item] = {}
    secrets: dict[str, Path] = {}
    needs: tuple[Name, ...] = ()


class Profile(Spec, frozen=True, kw_only=True):
    version: Version
    name: str
    description: str = ""
    adapter: Name
    settings: dict[str, Item] = {}
    commands: dict[str, Item] = {}


def find_adapter(name: Name) -> type[Adapter]:
    try:
        return _shipped_adapter(name) if name in SHIPPED_ADAPTERS else _installed_adapter(name)
    except ImportError as error:
        raise Invalid(f"the adapter '{name}' cannot load: {error}", place=name.place) from error


def _shipped_adapter(name: str) -> type[Adapter]:
    """It has an entry point too, but reading those takes a megabyte and a search of the disk."""
    adapter: type[Adapter] = getattr(import_module(f"edged_adapters.{name}"), name.capitalize())
    return adapter


def _installed_adapter(name: Name) -> type[Adapter]:
    from importlib.metadata import entry_points

    installed = entry_points(group="edged.adapters")
    if name not in installed.names:
        raise Invalid(f"no adapter '{name}'{suggest(name, installed.names)}", place=name.place)
    adapter: type[Adapter] = installed[name].load()
    return adapter


@dataclass
class DeviceLoader:
    state_dir: Path
    clock: Clock
    profile_folders: Sequence[Path] = ()
    secrets: Secrets = field(default_factory=Secrets)
    commons: dict[str, Any] = field(default_factory=dict)
    """The objects that the devices' adapters share through `Context.shared`."""
    more_tools: Callable[[Adapter], Sequence[Tool]] = lambda _adapter: ()
    """Gives a device extra tools, such as `why`, from a layer that adapters cannot import."""

    def load_all(self, entries: dict[str, Item]) -> dict[str, Device]:
        devices = {name: self.load(name, item, list(entries)) for name, item in entries.items()}
        try:
            TopologicalSorter({name: one.needs for name, one in devices.items()}).prepare()
        except CycleError as error:
            cycle = error.args[1]
            entries[cycle[0]].fail(
                f"'needs' forms a cycle: {' -> '.join(cycle)}; remove one of them"
            )
        return devices

    def load(self, name: str, item: Item, device_names: Sequence[str] = ()) -> Device:
        if not name.replace("-", "_").isidentifier() or name == "store":
            item.fail(
                f"'{name}' cannot name a device; use letters, digits, _ and -, and not 'store'"
            )
        common, own = item.split(keys_of(Entry))
        if "adapter" not in common.mapping():
            item.fail(f"the device '{name}' needs an 'adapter', such as uart, gpio or host")
        entry = parse(common, Entry)
        adapter = find_adapter(entry.adapter)
        check_keys(item, keys_of(Entry) + keys_of(adapter.Settings))
        for needed in entry.needs:
            if needed not in device_names:
                raise Invalid(
                    f"no device '{needed}'{suggest(needed, device_names)}", place=needed.place
                )

        settings, declared = own.mapping(), entry.commands
        if entry.profile:
            profile = self._profile(entry.profile, entry.adapter, adapter)
            settings, declared = profile.settings | settings, profile.commands | declared
        commands = {}
        for key, command in declared.items():
            if adapter.Step is None:
                command.fail(f"the {entry.adapter} adapter takes no commands")
            commands[key] = Command(key, command, adapter.Step, entry.secrets)

        context = Context(
            name, self.state_dir, self.clock, self.secrets.redact_fragment, self.commons
        )
        wired = Item(settings, item.place)
        typed = parse(wired, adapter.Settings)
        paths = {
            key: str(one) for key, one in structs.asdict(typed).items() if isinstance(one, Path)
        }
        try:
            driver = adapter(typed, context)
            for step in (step for one in commands.values() for step in one.steps):
                driver.check_step(step)
        except ValueError as error:
            item.fail(f"{name}: {error}")
        if dbc := paths.get("dbc"):  # the one kind of definition that an adapter reads for itself
            overlay.note_read(Path(dbc), Path(dbc).read_bytes())
        return Device(
            name,
            driver,
            kinds=(str(entry.adapter), *([str(entry.profile)] if entry.profile else [])),
            fingerprint=digest(
                [str(entry.adapter), wired.plain(), Item(declared, item.place).plain()]
            ),
            settings=wired.plain() | paths,
            secrets=self.secrets,
            secret_files=entry.secrets,
            needs=entry.needs,
            commands=commands,
            more_tools=self.more_tools(driver),
        )

    def _profile(self, name: Name, adapter_name: str, adapter: type[Adapter]) -> Profile:
        folders = [*self.profile_folders, *filter(None, [adapter.profiles])]
        found = {path.stem: path for folder in reversed(folders) for path in yaml_files(folder)}
        if name not in found:
            raise Invalid(f"no profile '{name}'{suggest(name, found)}", place=name.place)
        profile = parse(Source.read(found[name]).load(), Profile)
        if profile.adapter != adapter_name:
            message = (
                f"the profile '{name}' is for the {profile.adapter} adapter, not {adapter_name}"
            )
            raise Invalid(message, place=name.place)
        return profile
