"""Diagnosis for the daemon. It runs in a child process, and uses only rules.

A child's memory is freed when it ends, and a stuck child can be killed. The model is not used: a
repair may need it, and a write that depends on it would have to be marked as the model's choice.
"""

import asyncio
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from edged.core.clock import format_duration
from edged.core.data import Json, Values, shorten
from edged.core.errors import ToolError
from edged.core.tools import ToolSpec
from edged.core.virtual import real_time
from edged.devices.adapter import Adapter, Tool
from edged.devices.board import Board
from edged.diagnosis.findings import Diagnosis
from edged.diagnosis.request import Request
from edged.diagnosis.settings import WhySettings
from edged.syntax import seconds

NORMAL = "normal.json"
"""The name of the record of what is normal, in the state folder."""
TIMEOUT = 300

WHY = ToolSpec(
    name="why",
    effect="read",
    description="What is wrong with the board, from its log and its readings",
    args={"since": {"type": "string", "default": "1h"}},
    returns={
        "cause": {"type": ["string", "null"]},
        "causes": {"type": "array", "items": {"type": "string"}},
        "findings": {"type": "array"},
        "lines_read": {"type": "integer"},
        "notes": {"type": "array", "items": {"type": "string"}},
    },
)


@dataclass(frozen=True)
class Diagnoser:
    settings: WhySettings
    state_dir: Path
    redact: Callable[[str], str]

    def tools(self, adapter: Adapter) -> Sequence[Tool]:
        """The tool `why`, if the device is the board itself."""

        async def why(args: Values, timeout: float) -> Json:
            diagnosis = await self.diagnose(adapter.board(), seconds(args["since"]), timeout)
            causes = [one.cause for one in diagnosis.findings]
            return {"cause": next(iter(causes), None), "causes": causes} | msgspec.to_builtins(
                diagnosis
            )

        return [Tool(WHY, why, TIMEOUT, lambda args: seconds(args["since"]))] * adapter.is_board

    async def diagnose(
        self, board: Board, since: float | None, timeout: float = TIMEOUT
    ) -> Diagnosis:
        """Diagnose the last `since` seconds. Raises `ToolError` if the log cannot be read."""
        request = Request(board, self.settings, self.state_dir / NORMAL, since)
        if board.log is None:
            answer = await _in_child(request, timeout)
        else:  # a simulation may run on virtual time, where a child's answer would come at random
            from edged.diagnosis import worker

            answer = await asyncio.to_thread(worker.answer, request)
        if isinstance(answer, str):
            raise ToolError("absent", answer)
        return answer.redacted(self.redact)


async def _in_child(request: Request, timeout: float) -> Diagnosis | str:
    with real_time():
        try:
            # -P, so that no module is picked up from the working directory.
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "edged.diagnosis.worker"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                process_group=0,
            )
        except OSError as error:
            raise ToolError("absent", f"cannot start the diagnosis: {error.strerror}") from error
        try:
            async with asyncio.timeout(timeout):
                output, errors = await process.communicate(pickle.dumps(request))
        except BaseException as error:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # with its journalctl
            with suppress(TimeoutError):  # one stuck in the kernel cannot be killed
                await asyncio.wait_for(process.communicate(), 1)
            if isinstance(error, TimeoutError):
                raise ToolError(
                    "timeout", f"the diagnosis took over {format_duration(timeout)}"
                ) from None
            raise
    if process.returncode:
        last_error = shorten(errors.decode(errors="replace").strip().rpartition("\n")[2])
        raise ToolError(
            "bad_reply", f"the diagnosis ended with status {process.returncode}: {last_error}"
        )
    answer: Diagnosis | str = msgspec.json.decode(output, type=Diagnosis | str)
    return answer
