"""What the site file says about the host, and the commands that it may run there."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from edged.devices import (
    Duration,
    Pattern,
    Simulated,
    Spec,
    Step,
    Template,
    Text,
    ToolError,
    Values,
    program_path,
)
from edged_adapters.host import paths
from edged_adapters.host.systemd import UNIT_NAME

_USB_PORT = re.compile(r"\d+-\d+(\.\d+)*")
_TEMPLATE = re.compile(r"\{\{.*\}\}|\{%.*%\}")
_SHELLS = {"sh", "ash", "bash", "dash", "zsh", "ksh", "fish"}


class SimulatedHost(Simulated, frozen=True, kw_only=True):
    """A simulated board. Each key that is left out has a healthy value."""

    celsius: Template | None = None
    power: Template | None = None
    disk_percent: Template | None = None
    memory_percent: Template | None = None
    log: Text | None = None
    units: dict[str, Text] = {}
    """Each one's active state, such as `failed`, and then any properties: `NRestarts=3`."""
    files: dict[str, Text] = {}
    probes: dict[str, Template] = {}
    """For a tool such as `process`, the keys of its result that are not healthy, or an error."""

    def __post_init__(self) -> None:
        self.check_failures("timeout", "exit 1")


class HostSettings(Spec, frozen=True, kw_only=True):
    log_file: Path | None = None
    """A text log to read in place of the journal."""
    sysfs: Path = Path("/sys")
    units: tuple[str, ...] = ()
    """The systemd units that may be started, stopped and restarted."""
    usb: tuple[str, ...] = ()
    """The USB ports that may be rebound."""
    files: tuple[str, ...] = ()
    """The files whose content may be read."""
    urls: tuple[str, ...] = ()
    """The URLs that may be fetched."""
    sends: tuple[str, ...] = ()
    """The texts that may be sent to a port or a socket."""
    reboot: bool = False
    """Whether the board has the tool `reboot`."""
    simulated: SimulatedHost | bool = False

    def __post_init__(self) -> None:
        _refuse_templates(log_file=str(self.log_file), sysfs=str(self.sysfs))
        for unit in self.units:
            if not UNIT_NAME.fullmatch(unit):
                raise ValueError(f"'{unit}' is not the name of one systemd unit")
        for text in self.sends:
            text.encode("latin-1")  # each character is sent as one byte
        for port in self.usb:
            if not _USB_PORT.fullmatch(port):
                raise ValueError(f"'{port}' is not a port in /sys/bus/usb/devices, such as 1-1.2")


class ProcessName(Spec, frozen=True, kw_only=True):
    """A process, named as for the tool `process`."""

    by: Literal["name", "matching", "pidfile", "unit"] = "name"
    process: str


class HostStep(Step, frozen=True, kw_only=True):
    run: tuple[Text, ...] = ()
    """A program and its arguments."""
    rejects: tuple[int, ...] = ()
    """The exit statuses by which the program says that it did nothing."""
    any_status: bool = False
    """Take any exit status, and give the `status` and the `output` as the result."""
    stops: ProcessName | None = None
    """The step is skipped if this process is not running. Otherwise it lasts until that ends."""
    starts: ProcessName | None = None
    """The step is refused if this process is running."""
    file: Text | None = None
    write: Text | None = None
    expect: Pattern | None = None
    pause: Duration = Duration(0)

    def __post_init__(self) -> None:
        if bool(self.run) == bool(self.file) or (self.write and not self.file):
            raise ValueError("give either 'run', or a 'file' to read or to 'write'")
        if (self.any_status or self.stops or self.starts) and not self.run:
            raise ValueError("'any_status', 'stops' and 'starts' go with 'run'")
        if self.expect:
            _refuse_templates(expect=self.expect.source)
        if self.file:
            if not self.file.constant:
                paths.check(self.file)
            return
        program = self.run[0].item.text
        if not self.run[0].constant or " " in program:
            raise ValueError(
                "'run' is a list, as in [ip, link, show], and its program cannot be a template"
            )
        if Path(program).name in _SHELLS and any(part.references for part in self.run):
            raise ValueError("a shell would run its arguments as code; run the script itself")

    @property
    def gives(self) -> Sequence[str]:
        return ("status", "output") if self.any_status else ()

    def path(self, names: Values) -> Path | None:
        folder = Path(program_path("./", self.place))  # the board's own, even for a kept version
        return paths.render(self.file, names, folder) if self.file else None

    def arguments(self, names: Values) -> list[str]:
        arguments = [part(names) for part in self.run]
        for part, argument in zip(self.run, arguments, strict=True):
            if re.match(r"-\D", argument) and not part.item.text.startswith("-"):
                raise ToolError("invalid", f"'{argument}' would be read as an option", sent=False)
        return [program_path(one, self.place) for one in arguments[:1]] + arguments[1:]


def _refuse_templates(**texts: str) -> None:
    for key, text in texts.items():
        if found := _TEMPLATE.search(text):
            raise ValueError(f"'{key}' is not a template, so {found[0]} would be taken literally")
