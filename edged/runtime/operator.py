"""What an operator can do to runs and tools. Whether they may is for `control` to say."""

import asyncio
from collections.abc import Mapping
from functools import partial

from msgspec import UNSET, UnsetType

from edged.actions import Gate, approvals
from edged.core import entries as e
from edged.core.data import Json, Values
from edged.core.errors import Invalid, Refused, suggest
from edged.devices.device import find_tool
from edged.devices.secrets import Secrets
from edged.runtime.run import Run
from edged.store import Store
from edged.store.ledger import OpenIntent
from edged.syntax import Schema
from edged.views.site import Confirmation
from edged.views.waits import AnyWait, Approval, Breakpoint, Doubt, Question, wait_of
from edged.workflow.cases import Cases


class Operator:
    """Each method returns once its effect is on disk. `by` is who asked."""

    def __init__(self, runs: Mapping[str, Run], gate: Gate, store: Store, secrets: Secrets):
        self._runs, self._gate, self._store, self._secrets = runs, gate, store, secrets

    def approvals(self) -> list[Approval]:
        return [one for one in self._waits("approval") if isinstance(one, Approval)]

    def questions(self) -> list[Question | Breakpoint]:
        waits = self._waits("answer", "breakpoint")
        return [one for one in waits if isinstance(one, Question | Breakpoint)]

    def doubts(self) -> list[Doubt]:
        """Those that a run is waiting on, and those that an ended run left behind."""
        return [one for one in self._waits("doubt") if isinstance(one, Doubt)] + [
            Doubt(run=one.run, tool=one.tool, args=one.args, call=f"{one.task}#{one.slot}")
            for one in self._left_in_doubt()
        ]

    def run_waiting_on(self, pause_id: str) -> Run | None:
        pauses = self._pauses("approval", "answer", "breakpoint")
        return next((run for run, pause in pauses if pause.id == pause_id), None)

    async def decide(
        self,
        approval: str,
        *,
        approved: bool,
        by: str,
        note: str = "",
        changes: Values | None = None,
    ) -> str:
        run, pause = self._open_pause(approval, "approval")
        args = self._changed(run, pause.value, changes) if changes else None
        approvals.decide(run.journal, pause, approved=approved, by=by, note=note, args=args)
        return await self._resume(run)

    def _changed(self, run: Run, asked: Values, changes: Values) -> Values:
        """The gate judges it again. It is judged here too, so that a slip leaves it waiting."""
        device, spec = find_tool(self._gate.devices, asked["tool"])
        args = approvals.changed(spec, asked["args"], changes, partial(device.validate, spec.name))
        ruling = self._gate.policy.judge(asked["tool"], spec, args, workflow=run.journal.workflow)
        if ruling.action == "deny":
            raise Refused(f"the changed call is denied by {ruling.because}", code="denied")
        return args

    async def answer(self, question: str, value: Json, by: str) -> str:
        run, pause = self._open_pause(question, "answer", "breakpoint")
        schema = pause.value.get("schema") if isinstance(pause.value, dict) else None
        if schema and (problem := Schema(schema).problem(value, "the answer")):
            raise Invalid(problem)
        self._secrets.refuse(value, "the answer")
        approvals.answer(run.journal, pause, value, by)
        return await self._resume(run)

    async def resolve(
        self, run_id: str, *, happened: bool, by: str, call: str | None = None, result: Json = None
    ) -> str:
        row = self._store.runs.find(run_id)
        doubts = {
            f"{pause.task}#{pause.slot}": pause
            for run, pause in self._pauses("doubt")
            if run.id == row.id
        }
        for left in self._left_in_doubt():
            if left.run == row.id:
                doubts[f"{left.task}#{left.slot}"] = e.Pause(
                    task=left.task, slot=left.slot, id="", kind="doubt", value={"tool": left.tool}
                )
        if not doubts:
            raise Refused(
                f"run {row.id} has no call in doubt; `edged status` lists those that have",
                code="not_found",
            )
        if call not in doubts and (call or len(doubts) > 1):
            raise Invalid(f"say which call, with --call: {', '.join(doubts)}")
        pause, run = doubts[call or next(iter(doubts))], self._runs.get(row.id)
        if run and happened:
            self._check_result(pause.value["tool"], result)
        journal = run.journal if run else self._store.journal(row, even_damaged=True)
        approvals.resolve(journal, pause, happened=happened, by=by, result=result)
        if run:
            run.wake()
        await journal.commit()
        return row.id

    async def cancel(self, run_id: str, by: str) -> str:
        row = self._store.runs.find(run_id)
        run = self._runs.get(row.id)
        if not run or run.journal.progress.moved.status in e.ENDED:
            raise Refused(f"run {row.id} has ended already")
        run.cancel(by)
        await run.journal.commit()
        return row.id

    async def confirm(
        self,
        run_id: str,
        by: str,
        *,
        choice: str | UnsetType | None = UNSET,
        seq: int | None = None,
    ) -> Confirmation:
        """Say what a decision's evidence meant: by default, what was chosen. None is no choice."""
        row = self._store.runs.find(run_id)
        made = {
            one.seq: one.entry
            for one in self._store.runs.calls(row.no)
            if isinstance(one.entry, e.Decided) and one.entry.topic
        }
        if not made:
            raise Refused(f"run {row.id} made no decision", code="not_found")
        if seq not in made and (seq or len(made) > 1):
            raise Invalid(f"say which decision, with --seq: {', '.join(map(str, made))}")
        decision = made[seq or next(iter(made))]
        if choice is UNSET and decision.choice is None:
            raise Invalid(
                "it was unsure; give --none, or --choice with one of: "
                f"{', '.join(decision.choices)}"
            )
        meant = decision.choice if choice is UNSET else choice
        if meant is not None and meant not in decision.choices:
            raise Invalid(f"no choice '{meant}'{suggest(meant, decision.choices)}")
        await asyncio.to_thread(
            Cases(self._store.memory).learn, decision.topic, decision.evidence, meant, by
        )
        return Confirmation(decision.topic, meant)

    async def rearm(self, tool: str, by: str) -> None:
        device, _ = find_tool(self._gate.devices, tool)
        await self._store.ledger.rearm(device.wiring, tool, by)

    async def switch(self, tool: str, *, on: bool, by: str, note: str = "") -> None:
        device, spec = find_tool(self._gate.devices, tool)
        name = f"{device.wiring} {spec.name}"
        await self._store.ledger.set_switch(
            name,
            None if on else _signed(by, note),
            "enable" if on else "disable",
            tool=tool,
            by=by,
            note=note,
        )

    async def maintenance(self, *, on: bool, by: str, note: str = "") -> None:
        event = "maintenance on" if on else "maintenance off"
        await self._store.ledger.set_switch(
            "maintenance", _signed(by, note) if on else None, event, by=by, note=note
        )
        for run, pause in [] if on else self._pauses("maintenance"):
            approvals.answer(run.journal, pause, None, by)
            run.wake()

    async def acknowledge(self, by: str) -> None:
        if self._store.ledger.switch("lost") is None:
            raise Refused("there is no lost store to acknowledge")
        await self._store.ledger.set_switch("lost", None, "acknowledge", by=by)

    def _check_result(self, tool: str, result: Json) -> None:
        returns = find_tool(self._gate.devices, tool)[1].returns
        schema = Schema(
            {"type": "object", "properties": returns or {}, "required": list(returns or ())}
        )
        if returns and (problem := schema.problem({} if result is None else result, "the result")):
            raise Invalid(f"{problem}; the run goes on with it, so give it with --result")

    def _waits(self, *kinds: e.PauseKind) -> list[AnyWait]:
        now = self._store.clock.now()
        return [
            wait_of(pause, now, run.id, run.workflow.name) for run, pause in self._pauses(*kinds)
        ]

    def _pauses(self, *kinds: e.PauseKind) -> list[tuple[Run, e.Pause]]:
        now = self._store.clock.now()
        return [
            (run, pause)
            for run in self._runs.values()
            for pause in run.journal.progress.pauses()
            if pause.kind in kinds and (pause.until is None or now < pause.until)
        ]

    def _left_in_doubt(self) -> list[OpenIntent]:
        intents = self._store.ledger.open_intents()
        return [
            one for one in intents if one.effect == "unrepeatable" and one.run not in self._runs
        ]

    def _open_pause(self, pause_id: str, *kinds: e.PauseKind) -> tuple[Run, e.Pause]:
        for run, pause in self._pauses(*kinds):
            if pause.id == pause_id:
                return run, pause
        noun, listing = ("approval", "approvals") if "approval" in kinds else ("question", "status")
        if ids := [pause.id for run, pause in self._pauses(*kinds) if run.id == pause_id]:
            message = f"{pause_id} is a run; give the id of its {noun}: {', '.join(ids)}"
            raise Refused(message, code="not_found")
        raise Refused(
            f"no {noun} '{pause_id}' is waiting: the id is unknown, already used or expired; "
            f"`edged {listing}` lists those that are",
            code="not_found",
        )

    async def _resume(self, run: Run) -> str:
        run.wake()
        await run.journal.commit()
        return run.id


def _signed(by: str, note: str) -> str:
    return f"by {by} ({note})" if note else f"by {by}"
