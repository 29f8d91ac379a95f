"""A model that follows a script, and a clock that moves when told to."""

import asyncio
import heapq
import itertools
import re
from collections.abc import Callable

from edged.core.chat import ChatMessage, ChatReply, ChatRequest, ToolCall
from edged.core.clock import Clock
from edged.core.data import Values, as_text, new_id
from edged.core.errors import ModelError
from edged.core.model import Proposal, Question, Scores, Turn


class ScriptedModel:
    """A stand-in for a model, which gives prepared answers in order.

    Pass it to `StateGraph.compile`, as in `compile(model=ScriptedModel("no_sim", None))`. Or pass
    it to `ChatModel`, for which a plain answer is the text of a message.

    Args:
        answers: Each is a choice's name, None for "unsure", or an exception for a model that fails.
            For a choice with `fill`, or an agent's next call, give `(name, arguments)`.
    """

    def __init__(self, *answers: str | tuple[str, Values] | Exception | None):
        self._answers = list(answers)
        self.asked: list[Question | Turn | ChatRequest] = []
        """Everything that it has been asked, in order."""

    async def score(self, question: Question) -> Scores:
        """Give the next answer, as a choice with a probability of 1.

        Raises:
            ModelError: The next answer is an exception.
            AssertionError: No answer is left.
        """
        name, args = self._next(question)
        if name and args:
            self._answers.insert(0, (name, args))
        return Scores({name: 1} if name else {}, tokens=len(question.evidence.split()))

    async def propose(self, turn: Turn, on_token: Callable[[str], object]) -> Proposal:
        """Give the next answer, as a tool call. It raises as `score` does."""
        name, args = self._next(turn)
        on_token(as_text(args))
        tool = turn.tools[0].name if name and len(turn.tools) == 1 else name
        return Proposal(tool, args, tokens=len(" ".join(turn.messages).split()))

    async def chat(self, request: ChatRequest, on_token: Callable[[str], object]) -> ChatReply:
        """Give the next answer, as text or as a tool call. It raises as `score` does."""
        is_call = bool(self._answers) and isinstance(self._answers[0], tuple)
        name, args = self._next(request)
        if is_call:
            call = ToolCall(f"call_{len(self.asked)}", str(name), args)
            return ChatReply(ChatMessage("assistant", calls=(call,)), "scripted")
        for word in re.findall(r"\s*\S+", name or ""):
            on_token(word)
        return ChatReply(ChatMessage("assistant", name or ""), "scripted")

    def _next(self, request: Question | Turn | ChatRequest) -> tuple[str | None, Values]:
        self.asked.append(request)
        if not self._answers:
            raise AssertionError(f"the script has no answer left for {request}")
        answer = self._answers.pop(0)
        if isinstance(answer, Exception):
            raise ModelError(str(answer))
        return answer if isinstance(answer, tuple) else (answer, {})

    def status(self) -> Values:
        """Return a fixed `name` and `state`."""
        return {"name": "scripted", "state": "simulated"}


class ManualClock(Clock):
    """A clock that the test moves, so that timers and limits need no real waiting.

    ```python
    from edged import Store
    from edged.testing import ManualClock

    clock = ManualClock()
    with Store(clock=clock) as store:
        store.memory.put(["modems"], "lte", "resetting", ttl=60)
        clock.advance(61)
        assert store.memory.get(["modems"], "lte") is None
    ```

    Args:
        sleeps_wait: By default, `sleep` moves the clock forward and returns at once. With True, it
            waits until the test calls `advance`.
    """

    def __init__(self, *, sleeps_wait: bool = False):
        self.boot = new_id()
        self.wall_offset = 1.8e9
        """The wall time at an uptime of zero. Change it to make the wall clock jump."""
        self._sleeps_wait = sleeps_wait
        self._uptime = 0.0
        self._order = itertools.count()
        self._alarms: list[tuple[float, int, Callable[[], object]]] = []

    def uptime(self) -> float:
        """Return the seconds that the clock has advanced since it was made or rebooted."""
        return self._uptime

    def wall(self) -> float:
        """Return `wall_offset` plus the uptime."""
        return self.wall_offset + self._uptime

    def advance(self, seconds: float) -> None:
        """Move time forward by `seconds`, and fire the timers that become due."""
        self._uptime += max(0, seconds)
        while self._alarms and self._alarms[0][0] <= self.now():
            heapq.heappop(self._alarms)[2]()

    def reboot(self) -> None:
        """Start a new boot, at an uptime of zero. Open the store again afterwards."""
        self.boot, self._uptime, self._alarms = new_id(), 0, []

    def call_at(self, moment: float, callback: Callable[[], object]) -> Callable[[], object]:
        """Call `callback` once the clock reaches `moment`. Returns a function that cancels this."""
        loop, pending = asyncio.get_running_loop(), [callback]

        def ring() -> None:
            if pending:
                pending.pop()()

        heapq.heappush(
            self._alarms,
            (
                moment,
                next(self._order),
                lambda: loop.is_closed() or loop.call_soon_threadsafe(ring),
            ),
        )
        self.advance(0)
        return pending.clear

    async def sleep(self, seconds: float) -> None:
        """Advance by `seconds`. With `sleeps_wait`, wait until the test has done so."""
        if self._sleeps_wait:
            await super().sleep(seconds)
        else:
            self.advance(seconds)
            await asyncio.sleep(0)
