"""All the open runs of a daemon: starting them, and resuming them after a restart.

Stop them by stopping the supervisor. Writes that have begun finish, and each run can be resumed.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial

import structlog
from msgspec import structs

from edged.actions import Gate, approvals
from edged.core import entries as e
from edged.core.data import Values, plain
from edged.core.errors import EdgedError, Invalid, Refused, StoreError, suggest
from edged.core.journal import Durability, RunOptions
from edged.core.model import Model
from edged.core.progress import PRIVATE
from edged.core.supervision import SHOWN_FOR, Supervisor, describe, is_cancelled
from edged.devices.outputs import Outputs
from edged.graph import START, fault_of
from edged.graph.state import clean
from edged.runtime.cleaner import Cleaner
from edged.runtime.leases import RunQueue
from edged.runtime.logs import log_entry
from edged.runtime.run import Run
from edged.site.site import Site
from edged.store import RunJournal, RunRow, Store
from edged.store.runs import refuse_damaged
from edged.workflow import Services, Workflow

MAX_OPEN_RUNS = 1000
MAX_CRASHES = 5

_STORE_RETRY = 5

log = structlog.get_logger()


class Runtime:
    def __init__(
        self,
        site: Site,
        workflows: Mapping[str, Workflow],
        store: Store,
        model: Model | None,
        supervisor: Supervisor,
    ):
        outputs = Outputs(site.paths.state_dir)
        self.gate = Gate(site.devices, site.spec.policy, store.ledger, outputs, self._delivered)
        self.runs: dict[str, Run] = {}
        self.queue = RunQueue()
        self.endings: Counter[tuple[str, str]] = Counter()
        """Runs ended since start-up, by workflow and outcome."""
        self.site_version = ""
        """The name of the version of the site's files."""
        self.on_start: list[Callable[[Run], object]] = []
        """Each is called for every run that starts or is resumed."""
        self.on_end: list[Callable[[Run], object]] = []
        """Each is called for every run that ends, before its followers hear of it."""
        self._store, self._supervisor, self._secrets = store, supervisor, site.secrets
        self._services = Services(self.gate, model, store.memory, self.queue.devices.swap)
        self._cleaner = Cleaner(store, site.retention)
        self._use(workflows)
        self._creating = 0
        """How many runs are on their way to the disk."""

    async def start(self) -> None:
        """Resume the runs that the last daemon left open."""
        store, unanswered = self._store, self._store.ledger.unanswered()
        for device in self.gate.devices.values():
            if device.wiring in unanswered:
                device.expect_late_reply(*unanswered[device.wiring])
        journals = [store.journal(row, even_damaged=True) for row in store.runs.open()]
        for journal in journals:
            self.gate.reboots.expect(journal)
        for journal in sorted(journals, key=_precedence):
            with suppress(StoreError):
                await self._recover(journal)
        self._supervisor.keep_running("retention", self._cleaner.run)

    def use_version(self, name: str, *, on_trial: bool) -> None:
        """A version that may yet be rolled back is no ground for a write."""
        was_held, self.site_version = self.gate.hold, name
        self.gate.hold = f"while version {name} of the site is on trial" if on_trial else None
        if was_held and not on_trial:
            for run in self.runs.values():
                self._withdraw(run, self._no_longer_held(run.journal))

    def at_work(self) -> str | None:
        """A run that is in the middle of something, and waits for no person."""
        for run in self.runs.values():
            moved = run.journal.progress.moved
            if moved.status == "running" or moved.waiting_for == "timer":
                return run.id
        return None

    def refuse_changes_in_use(self, site: Site) -> None:
        changed = {
            name for name, one in self.gate.devices.items() if site.devices.get(name) is not one
        }
        for run in self.runs.values():
            if used := changed & run.workflow.devices:
                raise Refused(
                    f"run {run.id} is using '{min(used)}', which has changed; "
                    f"let it end or run `edged cancel {run.id}`, and reload again",
                    code="busy",
                )

    def adopt(self, site: Site, workflows: Mapping[str, Workflow], model: Model | None) -> None:
        """Go on with reloaded files, or raise and change nothing. Runs keep their definitions."""
        self.refuse_changes_in_use(site)
        self.gate.rewire(site.devices, site.spec.policy)
        self._services.model, self._cleaner.retention = model, site.retention
        self._use(workflows)
        for run in self.runs.values():
            self._withdraw(run, self.gate.outdated(run.journal))

    async def submit(
        self,
        name: str,
        options: RunOptions,
        thread: str | None = None,
        durability: Durability | None = None,
    ) -> str:
        """Start a run. It is on disk when this returns its id."""
        if not (workflow := self._workflows.get(name)):
            raise Invalid(f"no workflow '{name}'{suggest(name, self._workflows)}")
        nodes = workflow.graph.nodes.keys() - {START}
        for node in {*options.break_before, *options.break_after} - nodes:
            raise Invalid(f"no node '{node}' to break at{suggest(node, nodes)}")
        self._secrets.refuse(options.inputs, "an input")
        inputs = workflow.inputs.complete(workflow.site_inputs | plain(options.inputs))
        options = structs.replace(
            options,
            inputs=inputs,
            budget=workflow.budget,
            durability=durability or workflow.durability,
        )
        return await self._create(workflow, options, thread)

    async def submit_call(self, tool: str, options: RunOptions, run: str | None = None) -> str:
        workflow = Workflow.of_call(tool, self.gate.devices)
        device, _, name = tool.partition(".")
        args = self.gate.devices[device].validate(name, options.inputs)
        return await self._create(workflow, structs.replace(options, inputs=args), None, run)

    async def submit_do(self, options: RunOptions) -> str:
        if not self._services.model:
            raise Refused(
                "this needs a model: run `edged model pull`, add 'model: {name: default}' to the "
                "site file, and run `edged reload`",
                code="not_found",
            )
        workflow = Workflow.of_do(self.gate.devices)
        self._secrets.refuse(options.inputs, "a request")
        workflow.inputs.complete(options.inputs)
        return await self._create(workflow, options, None)

    async def fork(self, run: str, at: int | None, update: Values, *, live: bool, by: str) -> str:
        """Start a new run from one of another's checkpoints, with its state edited."""
        row = self._store.runs.find(run)
        workflow = self.workflow_of(row)
        if at is None:
            resumable = (
                one.seq
                for one in self._store.runs.checkpoints(row.no)
                if isinstance(one.entry, e.Checkpoint) and one.entry.next and not one.entry.closing
            )
            at = max(resumable, default=0)
        self._store.runs.at(row.id, at)
        update = clean(
            {
                name: key
                for name, key in workflow.graph.keys.items()
                if not name.startswith(PRIVATE)
            },
            update,
            row.id,
        )
        options = structs.replace(
            row.options,
            inputs=update,
            dry_run=not live,
            parent=row.id,
            parent_seq=at,
            by=by,
            break_before=(),
            break_after=(),
        )
        return await self._create(workflow, options, None)

    def workflow_of(self, row: RunRow) -> Workflow:
        """The workflow as it was when the run began."""
        if not row.definition:
            raise Refused(
                f"run {row.id} was made by a Python program, and only that can go on with it"
            )
        definition = self._store.runs.definition(row.definition)
        return self._by_definition.get((row.workflow, definition)) or Workflow.restore(
            row.workflow, definition, self.gate.devices
        )

    def journal_of(self, run: str) -> RunJournal | None:
        return self.runs[run].journal if run in self.runs else None

    async def _delivered(self) -> None:
        while any(self._store.outbox.waiting().values()):
            await self._store.outbox.changed()

    def _use(self, workflows: Mapping[str, Workflow]) -> None:
        self._workflows = workflows
        self._by_definition = {(one.name, one.definition): one for one in workflows.values()}

    async def _create(
        self, workflow: Workflow, options: RunOptions, thread: str | None, run: str | None = None
    ) -> str:
        if len(self.runs) + self._creating >= MAX_OPEN_RUNS:
            raise Refused(
                f"{MAX_OPEN_RUNS:,} runs are open, which is the limit; cancel some, or wait",
                code="busy",
            )
        self._creating += 1
        try:
            journal = await self._store.create_run(
                workflow.name,
                options,
                thread=thread,
                definition=workflow.definition,
                heads=not options.dry_run,
                run=run,
            )
        finally:
            self._creating -= 1
        log.info("run accepted", run=journal.run, workflow=workflow.name, by=options.by)
        self._launch(journal, workflow)
        return journal.run

    async def _recover(self, journal: RunJournal) -> None:
        journal.listener = partial(log_entry, journal.run)
        row, progress, boot = journal.row, journal.progress, self._store.clock.boot
        try:
            refuse_damaged(progress, "its journal")
            if row.boot != boot:
                journal.append(e.Rebooted(boot=boot))
            if progress.moved.status == "running":
                journal.append(e.Moved(status="queued", crashed=True, holding=True))
            if progress.facts.crashes >= MAX_CRASHES:
                raise Refused(
                    f"the daemon died {MAX_CRASHES} times in a row while running it, "
                    "so it was set aside",
                    code="set_aside",
                )
            run = self._launch(journal, self.workflow_of(row))
        except StoreError:
            raise
        except Exception as error:
            self._set_aside(journal, error)
        else:
            log.info("run resumed", run=row.id, workflow=row.workflow)
            self._withdraw(run, self.gate.outdated(journal) + self._no_longer_held(journal))
        await journal.commit()

    def _no_longer_held(self, journal: RunJournal) -> list[e.Pause]:
        if self.gate.hold or self._store.ledger.switch("maintenance") is not None:
            return []
        return [pause for pause in journal.progress.pauses() if pause.kind == "maintenance"]

    def _set_aside(self, journal: RunJournal, error: Exception) -> None:
        subject, known = f"run {journal.run}", isinstance(error, EdgedError)
        cause = describe(error) if known else self._supervisor.report(subject, error)
        fault = e.Fault(fault_of(error).code, cause)
        damaged = bool(journal.progress.damage)
        if damaged:
            self._supervisor.set_problem(subject, f"it was set aside, since {cause}", SHOWN_FOR)
        ending = e.Ending("failed", f"The run cannot go on: {cause}", error=fault)
        journal.append(e.Moved(status="failed", ending=ending, damaged=damaged))

    def _withdraw(self, run: Run, pauses: Iterable[e.Pause]) -> None:
        """The run comes to these calls again, and they are judged afresh."""
        for pause in pauses:
            approvals.answer(run.journal, pause, approvals.VOID, by="", note="the site has changed")
            run.wake()

    def _register(self, journal: RunJournal, workflow: Workflow) -> Run:
        journal.listener = partial(log_entry, journal.run)
        run = self.runs[journal.run] = Run(
            journal, workflow, self._services, self.queue, self._store.runs, self._supervisor
        )
        return run

    def _launch(self, journal: RunJournal, workflow: Workflow) -> Run:
        run = self._register(journal, workflow)
        run.enqueue()
        for listener in self.on_start:
            listener(run)
        self._supervisor.spawn(f"a run of {workflow.name}", self._supervise(run))
        return run

    async def _supervise(self, run: Run) -> None:
        """A run whose journal cannot be written stands still, and then resumes from the disk."""
        try:
            while True:
                try:
                    if run.journal.progress.moved.status not in e.ENDED:
                        await run.drive()
                    return
                except StoreError as error:
                    log.error("the store cannot be written", cause=error.message)
                    if is_cancelled():
                        return
                    failed = run.journal
                    run = self._register(await self._load_again(failed.row), run.workflow)
                    failed.wake_followers()
        finally:
            del self.runs[run.id]
            self.queue.leave(run.id)
            run.journal.wake_followers()
            self._cleaner.run_ended()
            if ending := run.journal.progress.moved.ending:
                self.endings[run.workflow.name, ending.outcome or ending.status] += 1
                for listener in self.on_end:
                    listener(run)

    async def _load_again(self, row: RunRow) -> RunJournal:
        while True:
            await self._store.clock.sleep(_STORE_RETRY)
            with suppress(StoreError):
                return self._store.journal(row)


def _precedence(journal: RunJournal) -> tuple[bool, bool]:
    """Those that held their devices get them back, and then those that held their threads."""
    moved = journal.progress.moved
    held = moved.status == "running" or moved.waiting_for == "timer" or moved.holding
    return not held, not journal.progress.root.checkpoint
