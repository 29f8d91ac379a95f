"""Runs a GGUF model in a child process, which starts on demand and ends when idle.

A crash or an out-of-memory kill there loses only one decision, and all its memory is freed.
"""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

import msgspec

from edged.core.clock import Clock, format_duration
from edged.core.data import Values, shorten
from edged.core.errors import ModelError
from edged.core.model import Proposal, Question, Scores, Turn
from edged.core.supervision import describe
from edged.core.waiting import await_to_end
from edged.devices import board
from edged.model import libraries
from edged.model.files import cache
from edged.model.settings import ModelSettings

if TYPE_CHECKING:
    from edged.core.chat import ChatReply, ChatRequest

Answer = TypeVar("Answer")

_OVERHEAD = 200 << 20
"""The bytes that a worker needs in addition to its model files."""
_MAX_THREADS = 4
_THREADING = {"OPENBLAS_NUM_THREADS": "1", "GOMP_SPINCOUNT": "3000"}
"""By default a thread spins for milliseconds at each barrier. On a busy board, the thread that it
waits for may need that very core."""


def memory_needed(sizes: Iterable[int]) -> int:
    """The bytes that a worker needs for model files of these sizes."""
    return sum(sizes) * 11 // 10 + _OVERHEAD


class LocalModel:
    """A language model that runs on this board. Pass it to `StateGraph.compile`.

    The model runs in a child process, which starts at the first question and ends after five idle
    minutes. Use one `LocalModel` on one event loop only. `async with` ends the process on exit.

    Args:
        model: The name of a model that `edged model pull` has installed, or the `Path` of a GGUF
            file.
        clock: The clock for its timeouts. The default is the system's.
        root: The folder that holds `proc` and `sys`, where it reads the board's memory, temperature
            and supply. Only tests change it.
    """

    def __init__(
        self,
        model: str | Path | ModelSettings = "default",
        clock: Clock | None = None,
        *,
        root: Path = Path("/"),
    ):
        if not isinstance(model, ModelSettings):
            model = (
                ModelSettings(path=model) if isinstance(model, Path) else ModelSettings(name=model)
            )
        self._settings, self._clock, self._root = model, clock or Clock(), root
        self._process: asyncio.subprocess.Process | None = None
        self._lock = asyncio.Lock()
        self._cancel_idle_timer: Callable[[], object] = lambda: None
        self._problem: str | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """End the process, after any answer that is being written."""
        try:
            async with self._lock:
                self._cancel_idle_timer()
                await self._end()
        finally:
            self._kill()

    async def score(self, question: Question) -> Scores:
        """Return the probability of each of the question's choices. `decide` calls this.

        Raises:
            ModelError: The model is missing, crashed or timed out. Or the board is too hot, or
                short of memory or voltage.
        """
        return await self._ask(question, Scores, lambda _text: None)

    async def propose(self, turn: Turn, on_token: Callable[[str], object]) -> Proposal:
        """Return the tool call that the model would make next. Nothing is called.

        Args:
            turn: The request, the tools on offer, and the calls made so far.
            on_token: Called with each piece of text as the model writes it.

        Raises:
            ModelError: As for `score`.
        """
        return await self._ask(turn, Proposal, on_token)

    async def chat(self, request: "ChatRequest", on_token: Callable[[str], object]) -> "ChatReply":
        """Return the model's next message. `ChatModel` calls this. It raises as `score` does."""
        from edged.core.chat import ChatReply

        reply = await self._ask(request, ChatReply, on_token)
        return msgspec.structs.replace(reply, model=self._settings.label)

    def status(self) -> Values:
        """Return its `name`, `state` (`unloaded`, `loaded` or `busy`), `pid` and any `problem`."""
        process = self._process if self._process and self._process.returncode is None else None
        return {
            "name": self._settings.label,
            "state": "busy" if self._lock.locked() else "loaded" if process else "unloaded",
            "pid": process and process.pid,
            "problem": self._settings.problem() or self._problem,
        }

    async def _ask(
        self, request: msgspec.Struct, kind: type[Answer], on_token: Callable[[str], object]
    ) -> Answer:
        async with self._lock:
            self._cancel_idle_timer()
            try:
                async with self._clock.deadline(self._clock.now() + self._settings.timeout):
                    answer = await self._exchange(request, on_token)
            except BaseException as error:
                await self._end()  # it may be anywhere in its work, so it cannot be asked again
                if isinstance(error, TimeoutError):
                    limit = format_duration(self._settings.timeout)
                    self._problem = f"the model took longer than {limit}; raise model.timeout"
                    raise ModelError(self._problem) from error
                if isinstance(error, OSError | MemoryError):
                    self._problem = f"the model's process cannot be run: {describe(error)}"
                    raise ModelError(self._problem) from error
                if isinstance(error, ModelError):
                    self._problem = error.message
                raise
            self._problem = None
            self._cancel_idle_timer = self._clock.call_at(
                self._clock.now() + self._settings.idle, self._kill
            )
            assert isinstance(answer, kind)
            return answer

    async def _exchange(self, request: msgspec.Struct, on_token: Callable[[str], object]) -> object:
        from edged.model.local.messages import Failure, TextChunk, decode_reply

        self._check_board()
        if not self._process or self._process.returncode is not None:
            await self._start()
        process = self._process
        assert process and process.stdin and process.stdout and process.stderr  # noqa: PT018
        process.stdin.write(msgspec.json.encode(request) + b"\n")
        while (line := await process.stdout.readline()).endswith(b"\n"):
            match reply := decode_reply(line):
                case TextChunk():
                    on_token(reply.text)
                case Failure():
                    raise ModelError(reply.message)
                case _:
                    return reply
        last_error = (
            (await process.stderr.read()).decode(errors="replace").strip().rpartition("\n")[2]
        )
        code = await process.wait()
        how = (
            f"was killed by {signal.Signals(-code).name}"
            if code < 0
            else f"exited with status {code}"
        )
        raise ModelError(
            f"the model's process {how}" + (f": {shorten(last_error)}" if last_error else "")
        )

    def _files(self) -> tuple[Path | None, Path | None]:
        return self._settings.files()

    async def _start(self) -> None:
        from edged.model.local.messages import Setup

        model, embedding = self._files()
        needed = memory_needed(path.stat().st_size for path in (model, embedding) if path)
        if (free := board.read_memory(self._root / "proc")[1]) < needed:
            raise ModelError(
                f"the model was not started: it needs {needed >> 20} MiB, "
                f"and {free >> 20} MiB is available"
            )
        threads = self._settings.threads or min(len(os.sched_getaffinity(0)), _MAX_THREADS)
        setup = Setup(
            str(model) if model else None,
            str(embedding) if embedding else None,
            threads,
            self._settings.context,
            str(cache.folder() / "prefixes"),
        )
        pipe = subprocess.PIPE
        # -P, so that no module is picked up from the working directory.
        self._process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",
            "-m",
            "edged.model.local.worker",
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            limit=1 << 22,
            env=os.environ | _THREADING | libraries.worker_environment(),
        )
        assert self._process.stdin is not None
        self._process.stdin.write(msgspec.json.encode(setup) + b"\n")

    def _check_board(self) -> None:
        """Refuse to run on a hot board or a weak supply, which the load could bring down."""
        with suppress(OSError, ValueError):
            if board.read_power(self._root / "sys").undervoltage:
                raise ModelError("the model was not used: the board's supply voltage is too low")
        celsius = board.hottest(self._root / "sys")
        if celsius is not None and celsius >= self._settings.max_celsius:
            raise ModelError(
                f"the model was not used: the board is at {celsius:.0f} C, "
                f"and model.max_celsius is {self._settings.max_celsius:g}"
            )

    def _kill(self) -> asyncio.subprocess.Process | None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
        return process

    async def _end(self) -> None:
        if process := self._kill():
            await await_to_end(asyncio.ensure_future(process.communicate()))
