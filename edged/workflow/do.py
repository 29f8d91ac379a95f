"""`edged do`: a request in plain words, as a run of one agent that has all of the site's tools."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from msgspec import structs

from edged.actions import Request
from edged.core import entries as e
from edged.core.data import Json, Values, call_text
from edged.core.errors import Invalid
from edged.core.tools import Claim, ToolSpec
from edged.devices.device import Device, all_tools, find_tool
from edged.graph import Step, Task
from edged.workflow.names import INPUTS
from edged.workflow.work import services_of

NAME = "do"
ARGUMENTS = {"text": {"type": "string", "pattern": r"\S", "maxLength": 1000}}


class _Stop(Exception):
    """Ends the run at a call that it will not make."""

    def __init__(self, reason: str, outcome: e.Outcome):
        self.ending = e.Ending("completed", reason, outcome)


async def run(task: Task) -> Step:
    from edged.model import agents

    services, options, progress = services_of(task), task.journal.options, task.journal.progress
    text, gate, replayed = task.state[INPUTS]["text"], services.gate, progress.facts.model_calls

    async def call(tool: str, args: Values) -> Json:
        device, spec = find_tool(gate.devices, tool)
        if options.dry_run and spec.effect == "read":
            raise _Stop(f"It would read {call_text(tool, args)}.", "done")
        if not options.dry_run and spec.effect != "read":
            # A new call does not queue behind a repair, which may change what it was based on.
            resuming = progress.facts.model_calls == replayed
            claim = Claim(device.wiring, spec.resource_of(args))
            if not await services.lease(task.journal.run, claim, resuming):
                busy = f"another run is using '{device.name}'; ask again when it has ended"
                raise _Stop(f"It stopped before {call_text(tool, args)}: {busy}.", "unknown")
        why = f"{options.by} asked: {text}"
        return await gate.call(task, Request(tool, args, why=why, chosen_by="model"))

    tools = [tool for tool in _callable(gate.devices) if gate.offers(task.journal, tool.name)]
    try:
        conversation = await agents.run_agent(task, services.model, text, tools, call)
    except _Stop as stop:
        return Step(ending=stop.ending)
    if conversation.answer is not None:
        return Step(ending=e.Ending("completed", conversation.answer, "done"))
    so_far = (
        f"It stopped after {conversation.summary()}" if conversation.calls else "Nothing was done"
    )
    return Step(ending=e.Ending("completed", f"{so_far}: {conversation.note}.", "unknown"))


def _callable(devices: Mapping[str, Device]) -> Iterator[ToolSpec]:
    """The tools that a model may call: not raw or remote, and within what a grammar can say."""
    from edged.model import grammar

    for name, spec in all_tools(devices).items():
        with suppress(Invalid):
            grammar.for_calls([spec])
            if not (spec.raw or spec.remote):
                yield structs.replace(spec, name=name)
