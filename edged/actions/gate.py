"""The one path from a request to a device.

validate -> policy -> approval -> under the device's lock: policy and interlocks, afresh
         -> commit the intent -> act -> commit the outcome
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext, suppress
from functools import partial
from weakref import WeakValueDictionary

from edged.actions import approvals, reboots
from edged.actions.authorization import authorize, check_call, why_blocked, why_disabled
from edged.actions.call import Call, Request
from edged.actions.policy import Interlock, Policy
from edged.core import entries as e
from edged.core.data import Json, Values, as_text, shorten
from edged.core.errors import GraphError, Invalid, ToolError
from edged.core.journal import Halt, Journal, Ledger, Paused, Scope, Slot, current_scope
from edged.core.waiting import await_to_end
from edged.devices.device import Device, find_tool
from edged.devices.outputs import Outputs

_SETTLE_TIMEOUT = 2
_EMPTY_VALUES = {
    "string": "",
    "integer": 0,
    "number": 0,
    "boolean": False,
    "array": [],
    "object": {},
}


class Gate:
    """Checks, records and makes every tool call."""

    def __init__(
        self,
        devices: Mapping[str, Device],
        policy: Policy,
        ledger: Ledger,
        outputs: Outputs | None = None,
        delivered: Callable[[], Awaitable[None]] | None = None,
    ):
        self.reboots = reboots.Reboots(delivered)
        self.hold: str | None = None
        """Why the daemon itself holds every write just now, as maintenance does."""
        self._ledger = ledger
        self._outputs = outputs
        self._locks: dict[str, asyncio.Lock] = {}
        self._resource_locks = WeakValueDictionary[tuple[str, str], asyncio.Lock]()
        self.rewire(devices, policy)

    def rewire(self, devices: Mapping[str, Device], policy: Policy) -> None:
        self.devices, self.policy = devices, policy
        for device in devices.values():  # all the names of one physical device share a lock
            self._locks.setdefault(device.wiring, device.lock)

    def lock_of(self, device: Device) -> asyncio.Lock:
        return self._locks[device.wiring]

    async def call(self, scope: Scope, request: Request) -> Json:
        """Make a call once: a task that runs again gets the recorded result, or the same error."""
        call, problem = self._validate(scope.slot(), request)
        call.check_replay()
        if (changed := approvals.change_in(call.slot.entries)) is not None:
            asked, call.args = call.args, changed
            try:
                approvals.changed(
                    call.spec, asked, changed, partial(call.device.validate, call.spec.name)
                )
            except Invalid as error:
                problem = ToolError("invalid", error.message)
        while not (outcome := call.settled()):
            await self._attempt(call, problem)
        return call.deliver(outcome)

    async def read_live(self, scope: Scope, request: Request) -> tuple[int, e.Called]:
        """Make a read that a rerun makes again. Returns its sequence number and its outcome."""
        call, problem = self._validate(Slot(scope, ""), request)
        assert not call.writes
        outcome = await self._attempt(call, problem)
        return scope.journal.progress.seq, outcome

    async def read_unrecorded(self, tool: str, arguments: Callable[[], Values]) -> Json:
        """Make a read that belongs to no run, and so leaves no record. Watches use this.

        `arguments` is called once the device is locked, so that "since the last sample" is exact.
        """
        async with self._to_read(find_tool(self.devices, tool)[0]):
            try:
                device, spec = find_tool(self.devices, tool)  # a reload may have come in between
                assert spec.effect == "read"
                args = device.validate(spec.name, arguments())
            except Invalid as error:
                raise ToolError("invalid", error.message) from None
            if (ruling := self.policy.judge(tool, spec, args)).action != "allow":
                raise ToolError("denied", f"a watch cannot read it, by {ruling.because}")
            if why := why_disabled(self._ledger, tool, device):
                raise ToolError("denied", why)
            await device.open()
            return await device.call(spec.name, args)

    async def settle(self, wirings: Collection[str]) -> None:
        """Wait for any late replies from these devices. Errors are left for the next call."""
        for device in self.devices.values():
            if device.wiring in wirings:
                async with self._locks[device.wiring]:
                    with suppress(ToolError):
                        await device.settle(_SETTLE_TIMEOUT, writes=False)

    def offers(self, journal: Journal, tool: str) -> bool:
        """Whether to show a tool to a model. The policy still judges each call of it."""
        device, spec = find_tool(self.devices, tool)
        return not why_blocked(journal, self._ledger, tool, device) and self.policy.could_permit(
            tool, spec
        )

    def outdated(self, journal: Journal) -> list[e.Pause]:
        """The run's waiting approvals that no longer apply: the device or the policy changed."""
        facts = journal.progress.facts

        def holds(asked: Values) -> bool:
            device = self.devices.get(asked["tool"].partition(".")[0])
            if not device or device.fingerprint != asked["fingerprint"]:
                return False
            spec, marked = find_tool(self.devices, asked["tool"])[1], facts.model_chosen
            try:
                ruling = self.policy.judge(
                    asked["tool"],
                    spec,
                    asked["args"],
                    model_chosen=marked,
                    workflow=journal.workflow,
                )
            except ToolError:  # a rule's pattern ran out of time, and the call will be refused
                return False
            return ruling.action == "ask" or facts.rebooted

        pauses = journal.progress.pauses()
        return [one for one in pauses if one.kind == "approval" and not holds(one.value)]

    def _validate(self, slot: Slot, request: Request) -> tuple[Call, ToolError | None]:
        device, spec = find_tool(self.devices, request.tool)
        try:
            return Call(slot, request, device, spec, device.validate(spec.name, request.args)), None
        except Invalid as error:
            return Call(slot, request, device, spec, {}), ToolError("invalid", error.message)

    async def _attempt(self, call: Call, problem: ToolError | None) -> e.Called:
        """Take the call as far as an outcome, which is recorded, or as far as a pause."""
        call.slot.scope.check_budget("tool_calls")
        try:
            if problem:
                raise problem
            if not call.writes:
                return await self._read(call)
            if call.slot.journal.options.dry_run:
                return await self._dry_run(call)
            return await self._write(call)
        except ToolError as refusal:
            return call.record("refused", error=refusal)

    async def _read(self, call: Call) -> e.Called:
        authorize(call, check_call(call, self.policy, self._ledger), self.policy)
        with call.slot.scope.spending("tool_calls"):
            async with self._to_read(call.device):
                try:
                    await call.device.open()
                    return call.record("ok", await self._use_device(call))
                except ToolError as error:
                    return call.record_failure(error)

    async def _write(self, call: Call) -> e.Called:
        slot, journal = call.slot, call.slot.journal
        stale = journal.progress.facts.stale and not slot.scope.closing
        early = reboots.boot_time_left(call)
        if (stale or early) and call.request.recheck and not approvals.declined(slot.entries):
            if early:
                await journal.clock.sleep(early)
            await call.request.recheck()
        self._authorize_write(call)
        async with self.reboots.admit(call), AsyncExitStack() as held:
            async with AsyncExitStack() as sensors:
                await self._lock(call, held, sensors)
                try:
                    # This can take a while, and a crash in that time must leave nothing in doubt.
                    await call.device.settle(call.timeout, writes=True)
                except ToolError as error:
                    return call.record_failure(error)
                await self._check_interlocks(call)
            # Nothing is awaited between this last check and the intent.
            authority = self._authorize_write(call)
            slot.scope.check_budget("tool_calls")
            journal.append(
                e.Intent(
                    task=slot.task,
                    slot=slot.ordinal,
                    tool=call.tool,
                    args=call.args,
                    effect=call.spec.effect,
                    wiring=call.device.wiring,
                    authority=authority,
                    interlocks=tuple(call.readings),
                    timeout=call.timeout,
                    model_chosen=journal.progress.facts.model_chosen,
                    tidying=slot.scope.closing,
                    resource=call.resource,
                    reboot=reboots.plan(call),
                )
            )
            if call.spec.reboots:
                return await self.reboots.carry_out(call, self._use_device)
            cut_short = asyncio.Event()
            acting = asyncio.create_task(self._act(call, cut_short))
            return await await_to_end(acting, on_cancel=cut_short.set)

    def _authorize_write(self, call: Call) -> str:
        """Return what allows the write. Raises or pauses if it may not go ahead now."""
        slot = call.slot
        if (halt := slot.journal.progress.facts.halt) and not slot.scope.closing:
            raise Halt(halt)
        ruling = check_call(call, self.policy, self._ledger)
        if (note := self.hold or self._ledger.switch("maintenance")) is not None:
            if call.request.chosen_by == "operator":  # it must not fire hours later, unwatched
                raise ToolError("denied", f"writes are held for maintenance {note}")
            slot.pause("maintenance", {"tool": call.tool, "args": call.args, "note": note})
        return authorize(call, ruling, self.policy)

    async def _act(self, call: Call, cut_short: asyncio.Event) -> e.Called:
        """Commit the intent, make the call and commit the outcome. A cancel only ends a pulse."""
        journal = call.slot.journal
        await journal.commit()
        try:
            if call.spec.interruptible:
                outcome = call.record("ok", await self._use_until(call, cut_short))
            else:
                outcome = call.record("ok", await self._use_device(call))
        except ToolError as error:
            outcome = call.record_failure(error)
        except Paused:
            if call.spec.effect == "idempotent" or call.request.may_pause:
                call.record("paused")
                raise
            outcome = call.record_failure(
                ToolError(
                    "invalid", "an unrepeatable tool cannot pause halfway; ask before calling it"
                )
            )
        await journal.commit()
        return outcome

    async def _use_until(self, call: Call, cut_short: asyncio.Event) -> Json:
        if cut_short.is_set():
            raise ToolError("interrupted", "it was called off before it began", sent=False)
        outputs = self._outputs if call.device.adapter.has_safe_level else None
        with outputs.mark_pulsing(call.device) if outputs else nullcontext():
            using = asyncio.create_task(self._use_device(call))
            stop = asyncio.create_task(cut_short.wait())
            await asyncio.wait([using, stop], return_when=asyncio.FIRST_COMPLETED)
            stop.cancel()
            using.cancel()
            await asyncio.wait([using])
            if not using.cancelled():
                return using.result()
        back = ", and the output is back at its safe level" * call.device.adapter.has_safe_level
        raise ToolError("interrupted", f"it was cut short{back}")

    async def _use_device(self, call: Call) -> Json:
        token = current_scope.set(call.slot.tool_scope(is_nested=call.request.may_pause))
        try:
            return await call.device.call(call.spec.name, call.args, call.timeout)
        finally:
            current_scope.reset(token)

    async def _dry_run(self, call: Call) -> e.Called:
        """Record what would have happened to a write. Its result has empty values."""
        ruling = check_call(call, self.policy, self._ledger)
        async with AsyncExitStack() as held:
            await self._lock(call, held, held)
            await self._check_interlocks(call)
        blank = {
            key: _EMPTY_VALUES.get(str(one.get("type")))
            for key, one in (call.spec.returns or {}).items()
        }
        held_up = (
            " once maintenance is over" if self._ledger.switch("maintenance") is not None else ""
        )
        return call.record("dry", blank, note=f"would {ruling.action}{held_up}: {ruling.because}")

    async def _lock(self, call: Call, own: AsyncExitStack, sensors: AsyncExitStack) -> None:
        """Lock the call's device and those of its interlocks.

        Locks are always taken in the same order, so two devices that guard each other cannot
        deadlock.
        """
        interlocks = self.policy.interlocks_on(call.tool, call.spec, call.args)
        read = (find_tool(self.devices, interlock.call)[0] for interlock in interlocks)
        locks = {one.wiring: (sensors, self._to_read(one)) for one in read}
        locks[call.device.wiring] = own, self._to_write(call)
        for _, (stack, lock) in sorted(locks.items()):
            await stack.enter_async_context(lock)

    def _to_read(self, device: Device) -> AbstractAsyncContextManager[None]:
        return nullcontext() if device.adapter.concurrent else self.lock_of(device)

    def _to_write(self, call: Call) -> AbstractAsyncContextManager[None]:
        """The lock for a write. Calls that share a limit share a lock, so none can exceed it."""
        adapter = call.device.adapter
        if adapter.concurrent and (call.resource or adapter.has_many_resources):
            key = call.device.wiring, call.resource or f"the tool {call.spec.name}"
            return self._resource_locks.setdefault(key, asyncio.Lock())
        return self.lock_of(call.device)

    async def _read_interlock(self, call: Call, interlock: Interlock) -> Json:
        device, spec = find_tool(self.devices, interlock.call)
        tool, args = str(interlock.call), device.validate(spec.name, interlock.with_)
        try:
            await device.open()
            result = await device.call(spec.name, args)
        except ToolError as error:
            call.readings.append(e.Reading(tool, args, error=e.Fault(error.code, error.message)))
            raise
        call.readings.append(e.Reading(tool, args, result))
        return result

    async def _check_interlocks(self, call: Call) -> None:
        for interlock in self.policy.interlocks_on(call.tool, call.spec, call.args):
            which = f"the interlock at {interlock.place}"
            try:
                result = await self._read_interlock(call, interlock)
                holds = interlock.require({"result": result, "args": call.args})
            except (ToolError, GraphError) as error:
                message = f"{which} cannot read {interlock.call}: {error}"
                raise ToolError("interlocked", message) from error
            if not holds:
                reading = f"{interlock.call} read {shorten(as_text(result))}"
                message = f"{which} requires `{interlock.require.source}`, and {reading}"
                raise ToolError("interlocked", message)
