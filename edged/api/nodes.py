"""Turns a Python function and its edges into a node of the engine."""

import typing
from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec import UNSET

from edged.api.parameters import NodeError, UserFunction
from edged.api.schemas import Schema, StateFormat, as_update, pairs_of
from edged.api.values import from_stored, to_stored
from edged.core.data import Json, Values, plain
from edged.core.entries import Send
from edged.core.errors import GraphError, Invalid
from edged.graph import Command, Exit, Graph, Node, RetryPolicy, ReturnToParent, Step, Task


class ParentCommand(ReturnToParent):
    """Raised to the caller when a graph that has no parent returns a `Command` for one."""

    def __init__(self, command: Command[str]):
        super().__init__(Step())
        self.command, self.args = command, (command,)
        """The `Command`."""


@dataclass(frozen=True)
class Branch:
    """A conditional edge."""

    path: UserFunction
    path_map: Mapping[Hashable, str] | None
    schema: Schema

    async def targets(self, state: Values) -> list[str | Send]:
        chosen = await self.path(self.schema.view(state))
        return [
            self._target(one) for one in (chosen if isinstance(chosen, list | tuple) else [chosen])
        ]

    def _target(self, chosen: Any) -> Any:
        if self.path_map is None or isinstance(chosen, Send):
            return chosen
        if chosen not in self.path_map:
            raise GraphError(
                f"a conditional edge returned {chosen!r}, which its path map lacks", code="target"
            )
        return self.path_map[chosen]


@dataclass(frozen=True)
class FirstMatch:
    """Several retry policies.

    The first that covers an error applies, with one count of attempts.
    """

    policies: Sequence[RetryPolicy]

    def delay(self, error: Exception, retries: int) -> float | None:
        policy = next((one for one in self.policies if one.covers(error)), None)
        return policy.after(retries) if policy else None


@dataclass(kw_only=True)
class PythonNode:
    """A node while its graph is being built.

    It collects edges, and `build` makes the final node.
    """

    name: str
    schema: Schema
    format: StateFormat
    action: Callable[[Task, Any], Awaitable[Any]] | None = None
    source: object = None
    """What the program gave for it."""
    retry: Sequence[RetryPolicy] = ()
    timeout: float | None = None
    concurrency: int | None = None
    defer: bool = False
    on_error: Callable[[Any, Exception], Any] | None = None
    error_handler: UserFunction | None = None
    destinations: Mapping[str, str | None] | None = None
    """Where its `Command` may go, each with a label. None if that is not known."""
    subgraph: Graph | None = None
    edges: list[str] = field(default_factory=list)
    branches: list[Branch] = field(default_factory=list)

    def build(self) -> Node:
        exits = [Exit(tuple(self.edges))] if self.edges else []
        for branch in self.branches:
            exits += [
                Exit((target,), str(label)) for label, target in (branch.path_map or {}).items()
            ]
        exits += [Exit((target,), "goto") for target in self.destinations or ()]
        return Node(
            name=self.name,
            run=self._run,
            exits=tuple(exits),
            forks=True,
            # With no declared destinations, its `Command` could go anywhere.
            unlisted=(not exits and self.destinations is None)
            or bool(self.on_error and self.destinations is None)
            or bool(self.error_handler)
            or any(branch.path_map is None for branch in self.branches),
            retry=FirstMatch(self.retry) if self.retry else None,
            timeout=self.timeout,
            concurrency=self.concurrency,
            deferred=self.defer,
            on_error=self._recover if self.on_error or self.error_handler else None,
            kind="graph" if self.subgraph else "",
            subgraph=self.subgraph,
        )

    async def route(self, task: Task, update: Values) -> tuple[str | Send, ...]:
        """Where to go after this node: its edges, and what its conditional edges choose."""
        targets: list[str | Send] = [*self.edges]
        for branch in self.branches:
            targets += await branch.targets(self.format.restored(task.preview(update)))
        return stored_targets(targets)

    def input_of(self, state: Values, arg: Json) -> Any:
        """It is a copy, so the node can change it without harm."""
        return self.schema.view(self.format.restored(state)) if arg is UNSET else from_stored(arg)

    async def _run(self, task: Task) -> Step:
        try:
            returned = self.action and await self.action(task, self.input_of(task.state, task.arg))
        except ParentCommand as left:  # a subgraph's command for its parent, which is this graph
            returned = Command(update=left.command.update, goto=left.command.goto)
        step = self._step(task, returned)
        return Step(step.update, step.goto + await self.route(task, step.update))

    async def _recover(self, task: Task, error: Exception) -> Step:
        state = self.input_of(task.state, task.arg)
        if self.error_handler:
            return self._step(task, await self.error_handler(state, NodeError(self.name, error)))
        assert self.on_error is not None
        return self._step(task, self.on_error(state, error))

    def _step(self, task: Task, returned: Any) -> Step:
        is_many = isinstance(returned, list | tuple) and any(
            isinstance(one, Command) for one in returned
        )
        commands = [self._command(one) for one in (returned if is_many else [returned])]
        if for_parent := [one for one in commands if one.graph]:
            raise ParentCommand(_joined(for_parent))
        try:
            writes = [pair for one in commands for pair in self._writes(one.update)]
            targets = stored_targets([target for one in commands for target in one.targets])
        except Invalid as error:
            raise GraphError(f"node '{self.name}': {error}", code="state") from None
        return Step(task.clean(as_update(writes)), targets)

    def _writes(self, update: object) -> list[tuple[str, Json]]:
        if (writes := [] if update is None else self.format.writes(update)) is None:
            raise GraphError(
                f"node '{self.name}' returned {update!r:.60}; return a dict, a Command or None"
            )
        return writes

    def _command(self, returned: Any) -> Command[str]:
        if not isinstance(returned, Command):
            return Command(update=returned)
        if returned.resume is not UNSET:
            raise GraphError(f"node '{self.name}' returned a Command with 'resume', which is input")
        if returned.graph not in (None, Command.PARENT):
            raise GraphError(f"a Command's graph is Command.PARENT or None, not {returned.graph!r}")
        return returned


def stored_targets(targets: Sequence[str | Send]) -> tuple[str | Send, ...]:
    return tuple(
        Send(one.node, plain(to_stored(one.arg))) if isinstance(one, Send) else one
        for one in targets
    )


def _joined(commands: Sequence[Command[str]]) -> Command[str]:
    if len(commands) == 1:
        return commands[0]
    return Command(
        update=[pair for one in commands for pair in pairs_of(one.update) or ()],
        goto=[target for one in commands for target in one.targets],
        graph=Command.PARENT,
    )


def literal_returns(function: UserFunction) -> list[str] | None:
    """The names in a return annotation of `Literal[...]` or `Command[Literal[...]]`."""
    hint = function.hint("return")
    if typing.get_origin(hint) is Command:
        hint = typing.get_args(hint)[0]
    return list(typing.get_args(hint)) if typing.get_origin(hint) is Literal else None
