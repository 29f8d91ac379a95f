"""One of the daemon's open runs: its place in the queue, and how it is cancelled or fails."""

import asyncio
from dataclasses import replace

from msgspec import structs

from edged.core import entries as e
from edged.core.errors import BudgetSpent, EdgedError, StoreError, ToolError
from edged.core.journal import Halt, Scope
from edged.core.samples import Sample
from edged.core.supervision import Supervisor, is_cancelled
from edged.core.tools import Claim
from edged.core.waiting import await_to_end
from edged.devices.device import find_tool
from edged.graph import Engine, ending_of
from edged.runtime.driver import Driver
from edged.runtime.leases import RunQueue
from edged.store import RunJournal
from edged.store.runs import Runs
from edged.workflow import Services, Workflow
from edged.workflow.health import sample_of


class Run(Driver):
    def __init__(
        self,
        journal: RunJournal,
        workflow: Workflow,
        services: Services,
        queue: RunQueue,
        stored_runs: Runs,
        supervisor: Supervisor,
    ):
        super().__init__(journal, waits_for_people=True)
        self.id, self.workflow = journal.run, workflow
        self.last_sample: Sample | None = None
        """Once it has ended: its last health check, unless it wrote after that."""
        self._services, self._queue = services, queue
        self._stored_runs, self._supervisor = stored_runs, supervisor
        self._engine = Engine(journal, workflow.graph, services)
        self._task: asyncio.Task[e.Moved | None] | None = None
        self._interrupted = False
        """Whether `cancel` has cancelled the attempt that is under way."""
        devices, options = services.gate.devices, journal.options
        found = (find_tool(devices, one.tool) for one in workflow.writes)
        self._writes = tuple(sorted({(device.wiring, spec.name) for device, spec in found}))
        # The gate keeps reboots apart, so a repair whose last resort is one holds up no other.
        held = [one for one in workflow.writes if not find_tool(devices, one.tool)[1].reboots]
        # What a fork is given edits its state, and says nothing of its inputs.
        inputs = {} if options.parent else options.inputs
        self._claims = replace(workflow, writes=held).claims(inputs, devices)
        if options.dry_run:
            self._writes, self._claims = (), set()

    @property
    def waits_for_a_person(self) -> bool:
        return self.journal.progress.moved.waiting_for not in (None, "timer")

    def enqueue(self) -> None:
        """Ask for its thread, and for its devices unless it waits for a person or the thread."""
        queue, thread = self._queue, self.journal.row.thread
        queue.threads.request(self.id, {Claim(thread)} if thread else set())
        if queue.threads.holds(self.id) and not self.waits_for_a_person:
            queue.devices.request(self.id, self._claims)

    def blocker(self) -> str | None:
        """The run that it is queued behind."""
        return self._queue.blocker(self.id)

    def cancel(self, by: str) -> None:
        """A second cancel gives up its `finally` too."""
        ending = e.Ending("cancelled", f"Cancelled by {by}.")
        again = self.journal.progress.facts.cancelled
        self.journal.append(e.Halted(ending=ending, by=by, abandon=again))
        self.wake()
        if self._task:
            self._interrupted |= self._task.cancel()

    async def _attempt(self) -> e.Moved | None:
        """In a task of its own, so that neither `cancel` nor a bug can end the driving."""
        self._task = task = asyncio.create_task(super()._attempt())
        try:
            return await await_to_end(task, on_cancel=task.cancel)
        except StoreError:
            raise
        except (Exception, asyncio.CancelledError, SystemExit) as error:
            if is_cancelled():
                raise
            if isinstance(error, asyncio.CancelledError) and self._interrupted:
                return None
            return self._on_error_outside_engine(error)
        finally:
            self._interrupted = False

    async def _acquire(self) -> None:
        queue, progress = self._queue, self.journal.progress
        await self._services.gate.reboots.settle(self.journal)
        has_work = progress.root.checkpoint and self.workflow.graph.has_finally
        if progress.facts.halt and not has_work:
            return  # it was cancelled, and has nothing to tidy up
        await queue.threads.granted(self.id)
        queue.devices.request(self.id, self._claims)
        await queue.devices.granted(self.id)
        self.journal.continue_thread()
        if progress.facts.crashes:
            # While it is still queued, so that a crash in this time is not held against it.
            await self._services.gate.settle({one.wiring for one in self._claims})

    def _release(self) -> None:
        self._queue.devices.release(self.id)

    async def _execute(self) -> e.Moved:
        journal, options, workflow = self.journal, self.journal.options, self.workflow
        self._engine = engine = Engine(journal, workflow.graph, self._services)
        if options.parent and not engine.frame.checkpoint:
            engine.branch(self._stored_runs.at(options.parent, options.parent_seq))
            engine.edit(options.inputs)
        ending = await engine.run(workflow.first_update(options.inputs))
        scope = Scope(journal, "", closing=True)
        return self._ended(await workflow.health.conclude(scope, self._services.gate, "", ending))

    async def _on_error(self, error: Exception) -> e.Moved:
        if not isinstance(error, EdgedError | Halt):
            self._report(error)
        ending, last = ending_of(error), self._engine.frame.checkpoint
        if isinstance(error, ToolError) and not (last and last.closing):
            ending = self.workflow.explain(ending, self._engine.frame)
        if last and last.closing and last.ending and not isinstance(error, Halt):
            reason = f"{last.ending.reason} Then 'finally' failed: {ending.reason}"
            is_worse = last.ending.status == "completed" or not isinstance(error, ToolError)
            ending = structs.replace(ending if is_worse else last.ending, reason=reason)
        if last and last.next:
            await self._engine.close(ending)
        return self._ended(ending)

    async def _on_time_spent(self, error: BudgetSpent) -> e.Moved | None:
        facts = self.journal.progress.facts
        if facts.abandoned and facts.halt:
            return self._ended(facts.halt)
        self._halt(e.Fault(error.code, error.message), abandon=bool(facts.halt))
        return None

    def _on_error_outside_engine(self, error: BaseException) -> e.Moved | None:
        """The run has one try at its `finally`."""
        if isinstance(error, EdgedError):
            fault = e.Fault(error.code, error.message)
        else:
            fault = e.Fault("exception", self._report(error))
        if halt := self.journal.progress.facts.halt:
            return self._ended(halt)
        self._halt(fault)
        return None

    def _halt(self, fault: e.Fault, *, abandon: bool = False) -> None:
        ending = e.Ending("failed", fault.message, error=fault)
        self.journal.append(e.Halted(ending=ending, abandon=abandon))
        self.wake()

    def _report(self, error: BaseException) -> str:
        return self._supervisor.report(f"a run of {self.workflow.name}", error)

    def _ended(self, ending: e.Ending) -> e.Moved:
        progress = self.journal.progress
        if self.journal.options.dry_run:
            reason = f"Dry run, with writes skipped: {ending.reason}"
            ending = structs.replace(ending, reason=reason)
        if (checked := progress.root.checked) and checked.since >= progress.last_change:
            self.last_sample = sample_of(checked)
        repaired = self._writes if ending.outcome == "repaired" else ()
        resources = tuple(sorted({one.resource for one in self._claims if repaired} - {""}))
        return e.Moved(status=ending.status, ending=ending, repaired=repaired, resources=resources)
