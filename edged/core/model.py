"""What edged asks of a model: to pick one of some choices, and to write one call."""

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from edged.core.data import Values
from edged.core.tools import ToolSpec


class Choice(Struct, frozen=True):
    """One thing that the evidence might mean."""

    name: str
    means: str
    examples: tuple[str, ...] = ()


class Case(Struct, frozen=True):
    """Evidence, and the choice that an operator said it meant. None means that no choice fits."""

    text: str
    choice: str | None


class Question(Struct, frozen=True, tag=True):
    evidence: str
    choices: tuple[Choice, ...]
    cases: tuple[Case, ...] = ()


class Neighbour(Struct, frozen=True):
    """An example or a case that resembles the evidence."""

    text: str
    choice: str | None
    similarity: float


class Scores(Struct, frozen=True, tag=True):
    """The probability of each choice. What they leave of 1 is that of none being right."""

    choices: dict[str, float]
    nearest: tuple[Neighbour, ...] = ()
    tokens: int = 0
    note: str = ""


class Turn(Struct, frozen=True, tag=True):
    """A conversation that is waiting for a call."""

    instructions: str
    tools: tuple[ToolSpec, ...]
    messages: tuple[str, ...]
    """By turns from the user and from the model. The first and the last are the user's."""


class Proposal(Struct, frozen=True, tag=True):
    """A call that a model would like to make. `tool` is None when it is unsure."""

    tool: str | None
    args: Values = {}
    tokens: int = 0
    note: str = ""


class Model(Protocol):
    """Its methods raise `ModelError` when it cannot answer."""

    async def score(self, question: Question) -> Scores: ...

    async def propose(self, turn: Turn, on_token: Callable[[str], object]) -> Proposal: ...

    def status(self) -> Values:
        """Its `name` and `state`, and any `problem`, for `edged status`."""
