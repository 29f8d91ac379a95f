"""The real board: reads and writes its files, and runs its programs without a shell."""

import os
import stat
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec import structs

from edged.devices import (
    INTERNAL,
    Board,
    Context,
    Power,
    ToolError,
    hottest,
    read_memory,
    read_power,
)
from edged_adapters.host import failures, log, programs
from edged_adapters.host.programs import MAX_OUTPUT, Finished
from edged_adapters.host.settings import HostSettings
from edged_adapters.host.threads import Threads

T = TypeVar("T")


class Space(NamedTuple):
    total: int
    free: int


class Machine:
    def __init__(self, settings: HostSettings, context: Context):
        self._settings, self.clock, self.redact = settings, context.clock, context.redact
        self.threads = Threads()
        self._saw_undervoltage = False

    def board(self) -> Board:
        return Board(log_file=self._settings.log_file, sysfs=self._settings.sysfs)

    async def celsius(self, timeout: float) -> float | None:
        return await self.read_sensor(
            "the thermal zones", lambda: hottest(self._settings.sysfs), timeout
        )

    async def power(self, timeout: float) -> Power:
        """Read the supply. hwmon alarms keep no history, so past undervoltage is kept here."""
        sysfs = self._settings.sysfs
        power = await self.read_sensor("the supply's sensors", lambda: read_power(sysfs), timeout)
        earlier = power.undervoltage_earlier or self._saw_undervoltage
        self._saw_undervoltage = self._saw_undervoltage or power.undervoltage
        return structs.replace(power, undervoltage_earlier=earlier)

    async def memory(self, timeout: float) -> Space:
        return Space(
            *await self.read_sensor("/proc/meminfo", lambda: read_memory(Path("/proc")), timeout)
        )

    async def disk(self, path: str, timeout: float) -> tuple[Space, Space]:
        """Bytes and inodes, leaving out those reserved for root, as df does."""

        def measure() -> os.statvfs_result:
            # systemd hides a folder by mounting one with no permissions, from another disk, on it.
            if not stat.S_IMODE(Path(path).stat().st_mode):
                message = f"{path} is hidden from edged; see ProtectHome= in its unit"
                raise ToolError(INTERNAL, message, sent=False)
            return os.statvfs(path)

        found = await self.use_file(path, measure, timeout)
        blocks = found.f_blocks - found.f_bfree + found.f_bavail
        return (
            Space(blocks * found.f_frsize, found.f_bavail * found.f_frsize),
            Space(found.f_files, found.f_favail),
        )

    async def log(self, query: log.Query, timeout: float) -> list[str]:
        if path := self._settings.log_file:
            return await self.read_sensor(str(path), lambda: log.from_file(path, query), timeout)
        asleep = (
            time.clock_gettime(time.CLOCK_BOOTTIME) - time.monotonic()
        )  # which stamps leave out
        return await log.from_journal(query, self.clock.uptime() - asleep, timeout)

    async def read(self, path: Path, timeout: float) -> str:
        def read() -> str:
            # Not a file object, which takes EAGAIN for a result.
            data, descriptor = b"", os.open(path, os.O_RDONLY | os.O_NOCTTY)
            try:
                while len(data) < MAX_OUTPUT and (more := os.read(descriptor, MAX_OUTPUT)):
                    data += more
            finally:
                os.close(descriptor)
            text = data[:MAX_OUTPUT].decode(errors="replace")
            return text.replace("\r\n", "\n").replace("\r", "\n")

        return await self.use_file(str(path), read, timeout)

    async def write(self, path: Path, text: str, timeout: float) -> None:
        """Write to a file that already exists, such as one in sysfs."""

        def write() -> None:
            descriptor = os.open(path, os.O_WRONLY | os.O_TRUNC | os.O_NOCTTY)
            try:
                if (taken := os.write(descriptor, data := text.encode())) < len(data):
                    raise ToolError("bad_reply", f"{path} took {taken} of {len(data)} bytes")
            except OSError as error:
                raise ToolError("bad_reply", f"{path} did not take it: {error.strerror}") from error
            finally:
                os.close(descriptor)

        await self.use_file(str(path), write, timeout)

    async def run(
        self, arguments: Sequence[str], timeout: float, *, may_fork: bool = False
    ) -> Finished:
        return await programs.run(arguments, timeout, may_fork=may_fork)

    async def use_file(self, path: str, work: Callable[[], T], timeout: float) -> T:
        """Access a file that the site names. Its failure may be the device's fault."""
        try:
            return await self.threads.run(path, work, timeout)
        except OSError as error:
            raise failures.of_file(error, path) from error

    async def read_sensor(self, subject: str, work: Callable[[], T], timeout: float) -> T:
        """Read one of edged's own sources. Its failure is internal, and never a device's fault."""
        try:
            return await self.threads.run(subject, work, timeout)
        except OSError as error:
            message = f"cannot read {error.filename or subject}: {error.strerror}"
            raise ToolError(INTERNAL, message, sent=False) from error
        except ToolError as error:
            if error.code != "timeout":
                raise
            raise ToolError(INTERNAL, error.message, sent=False) from error
