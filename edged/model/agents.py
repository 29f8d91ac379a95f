"""A bounded loop in which a model calls tools toward a goal, one recorded proposal at a time."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from msgspec import structs

from edged.core import entries as e
from edged.core.data import Json, Values, as_text
from edged.core.errors import ModelError
from edged.core.journal import Scope
from edged.core.model import Model, Turn
from edged.core.tools import ToolSpec
from edged.model.decisions import propose

FINISH = ToolSpec(
    name="finish",
    effect="read",
    description="Stop, once the goal is reached, and say what you found",
    args={"answer": {"type": "string"}},
)

_INSTRUCTIONS = "You look after a machine. Reach the user's goal, by one call at a time."


@dataclass
class Conversation:
    goal: str
    calls: list[Values] = field(default_factory=list)
    """Each with its `tool`, `args` and `result`."""
    answer: str | None = None
    """None if it did not finish, and then `note` says why."""
    note: str = ""

    def messages(self) -> tuple[str, ...]:
        exchanges = (
            (as_text({"tool": one["tool"], "args": one["args"]}), as_text(one["result"]))
            for one in self.calls
        )
        return (self.goal, *(text for exchange in exchanges for text in exchange))


async def pursue(
    scope: Scope,
    model: Model | None,
    goal: str,
    tools: Sequence[ToolSpec],
    max_calls: int,
    call: Callable[[str, Values], Awaitable[Json]],
) -> Conversation:
    talk = Conversation(goal)
    while True:
        # With its calls used up, it can still say what it has found.
        offered = (*(tools if len(talk.calls) < max_calls else ()), FINISH)
        step = await _next_step(scope, model, Turn(_INSTRUCTIONS, offered, talk.messages()))
        if step.choice is None:
            talk.note = step.note or "the model is unsure"
        elif step.choice == FINISH.name:
            talk.answer = step.args["answer"]
        elif talk.calls and (talk.calls[-1]["tool"], talk.calls[-1]["args"]) == (
            step.choice,
            step.args,
        ):
            talk.note = f"the model repeated its call of {step.choice}"
        else:
            talk.calls.append(
                {
                    "tool": step.choice,
                    "args": step.args,
                    "result": await call(step.choice, step.args),
                }
            )
            continue
        return talk


async def _next_step(scope: Scope, model: Model | None, turn: Turn) -> e.Decided:
    slot, evidence = scope.slot(), turn.messages[-1]
    if before := slot.decided(evidence):
        return before
    step = e.Decided(
        task=slot.task,
        slot=slot.ordinal,
        evidence=evidence,
        choice=None,
        by=None,
        confidence=0,
        note="no model is configured",
    )
    if model:
        scope.check_budget("tokens")
        with scope.spending("model_calls"):
            try:
                made = await propose(scope, model, turn)
                step = structs.replace(
                    step,
                    choice=made.tool,
                    by="model",
                    args=made.args,
                    tokens=made.tokens,
                    note=made.note,
                )
            except ModelError as error:
                step = structs.replace(step, note=error.message)
        step = structs.replace(step, asked_model=True)
    scope.journal.append(step)
    return step
