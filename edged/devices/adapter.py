"""What an adapter is given, and what it must provide."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, TypeVar, cast

from edged.core.clock import Clock
from edged.core.data import Json, Values
from edged.core.errors import ToolError
from edged.core.tools import ToolSpec
from edged.devices.board import Board
from edged.devices.simulation import Script, Simulated, World
from edged.syntax import Spec

T = TypeVar("T")

WORLD = "world"


@dataclass(frozen=True)
class Tool:
    """Something that a device can do: a `ToolSpec`, and the function that does it."""

    spec: ToolSpec
    """Its name, effect, arguments and result."""
    run: Callable[[Values, float], Awaitable[Json]]
    """Awaited as `run(args, timeout)`, with arguments that have been checked.

    It must return within `timeout` seconds, or raise `ToolError`.
    """
    timeout: float = 5
    """The default time limit, in seconds."""
    check: Callable[[Values], object] | None = None
    """A further check of the arguments, for what a schema cannot say. It raises `ValueError`."""


@dataclass(frozen=True)
class Context:
    """What edged gives an adapter, besides its settings."""

    name: str
    """The device's name in the site file."""
    state_dir: Path
    """The site's state folder, for files that must survive a restart."""
    clock: Clock
    """The clock to use for waiting and for timestamps."""
    redact: Callable[[str], str]
    """Removes secrets from text. Apply it to a device's text before quoting or shortening it."""
    commons: dict[str, Any] = field(default_factory=dict)
    """The objects that all the site's devices share. Use `shared` to reach them."""

    def shared(self, key: str, make: Callable[[], T]) -> T:
        """Return the object that the site's devices share under `key`, such as a bus's thread.

        The first device to ask for it creates it by calling `make`.
        """
        if key not in self.commons:
            self.commons[key] = make()
        return cast(T, self.commons[key])

    def script(self, spec: Simulated) -> Script:
        """Return the `Script` for a simulated device, from its `simulated` key."""
        return Script(self.name, spec, self.shared(WORLD, lambda: World(self.clock)))


class Step(Spec, frozen=True, kw_only=True):
    """The keys of one step of a command. Subclass it with the keys that your adapter takes.

    The named groups of a `Pattern` key, and the fields of a `Layout` key, become the command's
    result. Templates are checked when the site file is loaded.
    """

    @property
    def gives(self) -> Sequence[str]:
        """The names of any other values that this step captures."""
        return ()

    @property
    def interruptible(self) -> bool:
        """Whether cancelling the run should stop this step at once, and not wait for it."""
        return False


@dataclass(frozen=True)
class Exchange:
    """One call of a command, as `Adapter.exchange` gets it.

    A command is a list of steps that a profile or the site file declares.
    """

    steps: Sequence[Any]
    """The steps to perform, in order. Each is an instance of the adapter's `Step`."""
    names: Values
    """What to pass to the steps' templates: the call's arguments, and `secrets`."""
    writes: bool
    """False if the command's effect is `read`."""
    timeout: float
    """The time limit for each step, in seconds."""


@contextmanager
def at_step(index: int, *, writes: bool) -> Iterator[None]:
    """Wrap one step of a command, so that a `ToolError` takes the earlier steps into account.

    After the first step, something has already reached the device. So the error gets the step's
    number and counts as sent, and in a write `rejected` becomes `bad_reply`.

    Args:
        index: The step's position, from 0.
        writes: `Exchange.writes`.
    """
    try:
        yield
    except ToolError as error:
        if index == 0:
            raise
        code = "bad_reply" if error.code == "rejected" and writes else error.code
        message = f"at step {index + 1}: {error.message}"
        raise ToolError(code, message, at_fault=error.at_fault) from error


@dataclass
class Reply:
    """What `Adapter.exchange` returns."""

    captured: Values = field(default_factory=dict)
    """The values that the steps captured, by name."""
    text: str = ""
    """All that the device sent back, as text or hex."""


class Adapter(ABC):
    """Drives one device. Register your subclass under the `edged.adapters` entry point.

    ```python
    from pathlib import Path

    from edged.devices import Adapter, Spec, Tool, ToolError, ToolSpec


    class FanSettings(Spec, frozen=True, kw_only=True):
        file: Path


    class Fan(Adapter):
        Settings = FanSettings

        def __init__(self, settings, context):
            super().__init__(settings, context)
            self._file = settings.file

        @property
        def wiring(self):
            return f"fan:{self._file}"

        def tools(self):
            return [Tool(ToolSpec(name="speed", effect="read"), self._speed)]

        async def _speed(self, args, timeout):
            try:
                return {"rpm": int(self._file.read_text())}
            except FileNotFoundError as error:
                raise ToolError("absent", f"{self._file} does not exist") from error
    ```

    The constructor must not touch hardware, because `edged check` calls it too. A `ValueError` from
    it is reported at the device's line in the site file.

    Report a device's failure with a `ToolError`. edged treats most other exceptions as bugs, which
    never start a repair.

    edged calls `open` before every call. It makes one call at a time for each `wiring`, unless
    `concurrent` is set.

    Args:
        settings: The device's keys from the site file, as an instance of `Settings`.
        context: The device's name, the clock and other things that edged provides.
    """

    Settings: ClassVar[type[Spec]] = Spec
    """The keys that a device of this kind takes in the site file."""
    Step: ClassVar[type[Step] | None] = None
    """The keys of one step of a command, for an adapter that implements `exchange`."""
    profiles: ClassVar[Path | None] = None
    """The folder with the profiles that come with this adapter."""

    simulated = False
    """Set it if this device is simulated, and so has no hardware."""
    has_safe_level = False
    """Set it for an output that has a safe level, and implement `make_safe`."""
    has_many_resources = False
    """Set it if the device stands for many things, as the host does for its services.

    Watches on it then keep running while a repair uses it.
    """
    concurrent = False
    """Set it if reads, and writes to different resources, may run at the same time."""
    is_board = False
    """Set it if the device is the board itself, and implement `board`. It gets the tool `why`."""

    def __init__(self, settings: Any, context: Context):
        self.context = context

    @property
    @abstractmethod
    def wiring(self) -> str:
        """Text that identifies the physical device, such as `uart:/dev/ttyS0`.

        Locks and limits use it, so they still apply if the site file renames the device.
        """

    @abstractmethod
    def tools(self) -> Sequence[Tool]:
        """Return the tools that every device of this kind has. Commands are added to them."""

    @classmethod
    def discover(cls, root: Path) -> Iterable[tuple[Values, str]]:
        """List the devices of this kind, for `edged init`. Do not send anything to them.

        Args:
            root: The folder that holds `dev` and `sys`. It is `/`, except in tests.

        Returns:
            For each device, its keys for the site file and a comment.
        """
        return ()

    def paths(self) -> Sequence[Path]:
        """Return the files that must exist, such as a port. `edged doctor` checks them."""
        return ()

    def polkit_actions(self) -> Mapping[str, str]:
        """Return the polkit actions that its tools need. `edged doctor` checks them.

        Each is mapped to the name of the rules file that grants it.
        """
        return {}

    def board(self) -> Board:
        """Return where `edged why` finds the log and the readings. Needed only with `is_board`."""
        raise NotImplementedError

    def check_step(self, step: Any) -> None:
        """Raise `ValueError` if a command's step does not suit this device's settings."""

    async def open(self) -> None:
        """Open the device, unless it is open already. This must not change the device's state."""

    async def close(self) -> None:
        """Release the device. This may be called when it is not open."""

    async def exchange(self, exchange: Exchange) -> Reply:
        """Perform the steps of a command, and return what they captured. Needed only with `Step`.

        Raises:
            ToolError: A step failed. Wrap each step in `at_step`.
        """
        raise NotImplementedError

    def expect_late_reply(self, steps: Sequence[Any], timeout: float, age: float) -> None:
        """Note that the reply to a command from before the daemon's restart may still arrive.

        Args:
            steps: The command's steps.
            timeout: Its time limit, in seconds.
            age: The seconds since it was sent.
        """

    async def settle(self, timeout: float, *, writes: bool) -> None:
        """Wait until no late reply can be mistaken for the reply to the next call.

        edged calls this before it records that a write begins, so a crash here leaves nothing in
        doubt.

        Args:
            timeout: The time limit of the next call, in seconds.
            writes: Whether the next call is a write.
        """

    async def make_safe(self) -> None:
        """Open the output and set it to its safe level. Needed only with `has_safe_level`."""
        raise NotImplementedError
