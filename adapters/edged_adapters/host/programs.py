"""Runs a program without a shell, and keeps the end of its output."""

import asyncio
import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from edged.devices import INTERNAL, ToolError, format_duration

MAX_OUTPUT = 64 * 1024

_ENVIRONMENT = {
    "PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    "LANG": "C.UTF-8",
}
_DISCARD = ("/bin/sh", "-c", "exec 3<&0; cat <&3 >/dev/null 2>&1 &")


class Finished(NamedTuple):
    status: int
    output: str


async def run(arguments: Sequence[str], timeout: float, *, may_fork: bool = False) -> Finished:
    """With `may_fork`, the call ends when the program does, and what it started lives on.

    Otherwise the call lasts until its output ends. At the timeout, all that it started is killed.
    """
    program = shutil.which(arguments[0]) or arguments[0]
    with _Output() as output:
        try:
            process = await _start([program, *arguments[1:]], subprocess.DEVNULL, output.inlet)
        except OSError as error:
            message = f"cannot run {program}: {error.strerror}"
            raise ToolError(INTERNAL, message, sent=False) from error
        finally:
            os.close(output.inlet)
        try:
            async with asyncio.timeout(timeout):
                status = await process.wait()
                if not may_fork:
                    await output.ended.wait()
        except BaseException as error:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            with suppress(TimeoutError):  # one stuck in the kernel cannot be killed
                await asyncio.wait_for(process.wait(), 1)
            if isinstance(error, TimeoutError):
                message = f"{program} was killed after {format_duration(timeout)}"
                raise ToolError("timeout", message) from None
            raise
        await output.hand_over()
        return Finished(status, output.kept.decode(errors="replace"))


async def _start(arguments: Sequence[str], stdin: int, stdout: int) -> asyncio.subprocess.Process:
    return await asyncio.create_subprocess_exec(
        *arguments,
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.STDOUT,
        env=_ENVIRONMENT,
        start_new_session=True,
    )


class _Output:
    """A pipe that is read as it fills. asyncio's own would tie a program's end to the pipe's."""

    def __init__(self) -> None:
        self._outlet, self.inlet = os.pipe()
        self.kept, self.ended = b"", asyncio.Event()
        self._loop = asyncio.get_running_loop()

    def __enter__(self) -> "_Output":
        os.set_blocking(self._outlet, False)
        self._loop.add_reader(self._outlet, self._read)
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.remove_reader(self._outlet)
        os.close(self._outlet)

    async def hand_over(self) -> None:
        """Give a pipe that is still open to `cat`, which lasts as long as its writers do.

        If it were closed, by this call or by edged's exit, their next write would kill them.
        """
        self._read()  # what is left, and then its end
        self._read()
        if not self.ended.is_set():
            self._loop.remove_reader(self._outlet)
            os.set_blocking(self._outlet, True)
            await (await _start(_DISCARD, self._outlet, subprocess.DEVNULL)).wait()

    def _read(self) -> None:
        with suppress(BlockingIOError):
            if more := os.read(self._outlet, 1 << 20):
                self.kept = (self.kept + more)[-MAX_OUTPUT:]
            else:
                self._loop.remove_reader(self._outlet)
                self.ended.set()
