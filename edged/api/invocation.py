"""One `invoke` or `stream`: finding the run that it means, and taking it as far as it goes."""

import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from msgspec import UNSET, structs

from edged.actions import approvals
from edged.api.config import Config
from edged.api.history import History, Point
from edged.api.session import Session, current_session
from edged.api.snapshots import Position, questions, values_so_far
from edged.api.tools import Tool
from edged.api.workers import workers
from edged.core import entries as e
from edged.core.data import Json, Values, plain
from edged.core.errors import Invalid, Refused
from edged.core.journal import Paused, RunOptions, Scope
from edged.core.progress import Progress, breakpoint_key
from edged.graph import START, Command, Engine, ending_of
from edged.runtime.driver import Driver
from edged.store import RunJournal, RunRow, Store
from edged.syntax import Fields

_ID = re.compile(r"[0-9a-f]{10}")
_busy: dict[tuple[Store, str], object] = {}


class _PythonRun(Driver):
    """It holds no device, and an error only stops it: the caller may mend the cause and go on."""

    def __init__(self, journal: RunJournal, run_engine: Callable[[], Awaitable[e.Ending]]):
        super().__init__(journal, waits_for_people=False)
        self._run_engine = run_engine
        self.error: Exception | None = None

    async def _execute(self) -> e.Moved:
        return e.Moved(status="completed", ending=await self._run_engine())

    async def _on_error(self, error: Exception) -> e.Moved:
        self.error = error
        ending = structs.replace(ending_of(error), status="failed", outcome=None)
        return e.Moved(status="failed", ending=ending)


class Invocation:
    """`caller` is the node or tool that it is made from, if any."""

    def __init__(self, session: Session, config: Config, caller: Scope | None, *, live: bool):
        self.layout = layout = session.layouts[""]
        self.graph = replace(
            layout.graph, concurrency=session.concurrency or layout.graph.concurrency
        )
        self.history = History(layout, session.store.runs, config.thread)
        self.session, self.store, self._config, self._live = session, session.store, config, live
        self._caller = caller
        self._in_dry_run = bool(caller and caller.journal.options.dry_run)
        self._input: Values = {}
        self._carried: Values | None = None
        self.journal: RunJournal
        self.last_ran: tuple[str, ...] = ()
        """The nodes of the step before the checkpoint that was taken up."""

    @contextmanager
    def holding_thread(self) -> Iterator[None]:
        key = (self.store, self._config.thread or str(id(self)))
        if _busy.setdefault(key, self) is not self:
            raise Refused(
                f"the thread '{key[1]}' is running already; wait for that call to return",
                code="busy",
            )
        try:
            yield
        finally:
            del _busy[key]

    @property
    def engine(self) -> Engine:
        return Engine(self.journal, self.graph, self.session)

    async def open(self, given: Mapping[str, Json] | Command[str] | None) -> None:
        """New input starts a run. Anything else goes on with one. It is given stored data."""
        wanted = self.wanted()
        if (
            isinstance(given, Command)
            and given.resume is UNSET
            and not (given.goto or self._latest())
        ):
            given = given.update or {}
        elif given is None and wanted and not wanted.seq and not self._is_current(wanted):
            given = wanted.row.options.inputs
        if isinstance(given, Mapping):
            await self._start(plain(dict(given)), wanted)
            return
        resuming = bool(given and given.resume is not UNSET)
        await self._load(wanted, to_edit=bool(given and given.goto), resuming=resuming)
        progress = self.journal.progress
        if progress.moved.status in ("completed", "cancelled") and given is None:
            return
        if given and resuming:
            self._resume(given.resume)
        if given and given.update:
            self.engine.edit(given.update)
        if given and given.goto:
            self.engine.also_run(given.targets)
        for pause in progress.pauses():
            if pause.kind == "breakpoint":
                approvals.answer(self.journal, pause, None, "python")
        self.journal.append(e.Moved(status="running"))

    async def open_to_edit(self, wanted: Point | None, *, is_copy: bool) -> bool:
        """False if there is no checkpoint to edit, because no input has been taken."""
        if not (point := wanted or next(self.history.points(), None)) or not point.seq:
            return False
        await self._load(point if is_copy else wanted, to_edit=not is_copy, must_fork=is_copy)
        return True

    async def begin(self, inputs: Values, wanted: Point | None) -> None:
        """Start a run, and plan its first step without taking it."""
        await self._start(inputs, wanted)
        await self.engine.begin(self._input, self._carried or {})

    def wanted(self) -> Point | None:
        """The checkpoint that the config names, if it names one."""
        config = self._config
        if config.checkpoint:
            return self.history.at(config.checkpoint)
        if config.namespace and not (found := next(self.history.points(config.namespace), None)):
            raise Invalid(
                f"the thread has had no subgraph '{config.namespace}'; see a task's `state`"
            )
        return found if config.namespace else None

    async def rejoin(self, run: str) -> bool:
        """Go on with a run from just where it was left, if it is still the thread's latest."""
        if not (row := self._latest()) or row.id != run:
            return False
        self.journal = self.store.journal(row)
        self._adopt_journal()
        if row.status in ("queued", "running", "failed"):
            self.journal.append(e.Moved(status="running"))
        return True

    async def _load(
        self,
        wanted: Point | None,
        *,
        to_edit: bool,
        resuming: bool = False,
        must_fork: bool = False,
    ) -> None:
        """Load the thread's latest run, or fork it if the config names an earlier checkpoint."""
        if not (row := self._latest()):
            raise Invalid(
                "there is nothing to resume: give input, or the thread_id of an earlier run"
            )
        self.journal = self.store.journal(row)
        self._note_last(self.journal.progress, wanted)
        head = Position(row.id, self.journal.progress.root.seq)
        if wanted and (must_fork or not self._is_current(wanted)):
            await self._fork(wanted, dry_run=not self._live, to_edit=to_edit)
        elif to_edit and row.status in ("completed", "cancelled"):
            await self._fork(self.history.at(head), dry_run=False, to_edit=True)
        elif row.options.dry_run and self._live and not self._in_dry_run:
            await self._go_live(wanted or self.history.at(head), resuming=resuming)
        elif self._in_dry_run and not row.options.dry_run:
            raise Refused("a dry run cannot go on with the live run of another thread")
        self._adopt_journal()

    def _is_current(self, point: Point) -> bool:
        """Whether its graph stands at it now, in the thread's latest run."""
        if not (latest := self._latest()) or latest.id != point.row.id:
            return False
        return self.store.runs.load(latest.no).progress.frame(point.namespace).seq == point.seq

    def _adopt_journal(self) -> None:
        journal = self.journal
        if journal.row.boot != self.store.clock.boot:
            journal.append(e.Rebooted(boot=self.store.clock.boot))
        journal.options = self._config.over(journal.options)
        self._input = journal.options.inputs
        journal.continue_thread()

    async def _go_live(self, head: Point, *, resuming: bool) -> None:
        """A dry run never writes, so a live one takes over from its last checkpoint."""
        if resuming:
            raise Invalid(
                "a dry run asked this; resume it without live=True, "
                "or give None as input to run the step again, live"
            )
        stops = [one for one in self.journal.progress.pauses() if one.kind == "breakpoint"]
        await self._fork(head, dry_run=False)
        key = breakpoint_key(self.engine.checkpoint.step)
        for stop in (one for one in stops if one.task == key):
            with suppress(Paused):  # it has stopped here already, and must not stop twice
                self.engine.task(START, key).ask(stop.value, "breakpoint")

    def result(self) -> Values:
        """As stored data."""
        progress = self.journal.progress
        return {
            "values": values_so_far(self.graph, progress.root),
            "interrupts": [
                {"value": one.value, "id": one.id, "kind": one.kind} for one in questions(progress)
            ],
        }

    async def run(self) -> None:
        """Until the run ends or needs a person. A node's error is raised, and is resumable."""
        progress = self.journal.progress
        if progress.moved.status != "running":
            return
        if self._caller and self._caller.journal.progress.facts.model_chosen:
            progress.facts.model_chosen = True
        driver = _PythonRun(self.journal, lambda: self.engine.run(self._input, self._carried))
        token = current_session.set(self.session)
        try:
            async with workers():
                await driver.drive()
        finally:
            current_session.reset(token)
        if driver.error:
            raise driver.error

    def _latest(self) -> RunRow | None:
        thread = self._config.thread
        return next(iter(self.store.runs.latest(1, thread=thread)), None) if thread else None

    async def _start(self, inputs: Values, wanted: Point | None) -> None:
        options = structs.replace(self._config.options, inputs=inputs)
        if wanted and wanted.namespace:
            raise Invalid("a subgraph's checkpoint takes no new input; use update_state")
        if wanted and not self._is_current(wanted):
            source = self.history.load(wanted)
            await self._create(self._forking(options, wanted, "input", dry_run=not self._live))
            self._carried = source.root.state
            self.journal.progress.facts.model_chosen = source.facts.model_chosen
        else:
            await self._create(options)
            self.journal.continue_thread()
        self._input = inputs
        self.journal.append(e.Moved(status="running"))

    async def _fork(self, origin: Point, *, dry_run: bool, to_edit: bool = False) -> None:
        source, options = self.history.load(origin), self._config.options
        await self._create(
            self._forking(options, origin, "edit" if to_edit else "", dry_run=dry_run)
        )
        self.engine.branch(source, is_inside=bool(origin.namespace))
        self._note_last(source, origin)

    @staticmethod
    def _forking(options: RunOptions, origin: Point, begun_by: str, *, dry_run: bool) -> RunOptions:
        return structs.replace(
            options, dry_run=dry_run, parent=origin.row.id, parent_seq=origin.seq, begun_by=begun_by
        )

    def _note_last(self, progress: Progress, point: Point | None) -> None:
        checkpoint = point.checkpoint if point else progress.root.checkpoint
        self.last_ran = checkpoint.ran if checkpoint else ()

    async def _create(self, options: RunOptions) -> None:
        options = structs.replace(options, dry_run=options.dry_run or self._in_dry_run)
        if (latest := self._latest()) and latest.status not in e.ENDED:
            superseded = self.store.journal(latest)
            superseded.append(
                e.Moved(
                    status="cancelled",
                    ending=e.Ending("cancelled", "A later run took over its thread."),
                )
            )
            await superseded.commit()
        self.journal = await self.store.create_run(
            self.graph.name, options, thread=self._config.thread
        )

    def _resume(self, value: Json) -> None:
        waiting = {
            one.id: one
            for one in self.journal.progress.pauses()
            if one.kind not in ("timer", "breakpoint")
        }
        by_id = (
            isinstance(value, Mapping) and value and all(_ID.fullmatch(str(key)) for key in value)
        )
        if not (waiting or by_id) and self.journal.progress.pauses():
            return  # it is at a breakpoint, which asks nothing
        if not by_id and len(waiting) != 1:
            raise Invalid(
                f"{len(waiting)} interrupts are waiting; with several, "
                "resume with a dict of answers by id"
            )
        answers = dict(value) if by_id else dict.fromkeys(waiting, value)
        changed: dict[str, Values] = {}
        for key, answer in answers.items():
            if key not in waiting:
                raise Invalid(f"no interrupt '{key}' is waiting: the id is unknown or already used")
            if waiting[key].kind == "approval" and isinstance(answer, Mapping):
                changed[key] = _changed(waiting[key].value, answer)
            elif waiting[key].kind != "answer" and not isinstance(answer, bool):
                what = "a doubt" if waiting[key].kind == "doubt" else "an approval"
                raise Invalid(f"the answer to {what} is True or False")
        for key, answer in plain(answers).items():
            match waiting[key].kind:
                case "approval":
                    approvals.decide(
                        self.journal,
                        waiting[key],
                        approved=answer is not False,
                        by="python",
                        args=changed.get(key),
                    )
                case "doubt":
                    approvals.resolve(self.journal, waiting[key], happened=answer, by="python")
                case _:
                    approvals.answer(self.journal, waiting[key], answer, "python")


def _changed(asked: Values, answer: Mapping[str, Json]) -> Values:
    if answer.keys() != {"args"} or not isinstance(answer["args"], Mapping):
        raise Invalid("the answer to an approval is True or False, or {'args': {...}} to change it")
    changes = plain(answer["args"])
    for spec in reversed(Tool.specs.get(asked["tool"], ())):
        if spec.args.keys() == asked["args"].keys():
            validate = Fields(spec.args, "argument").complete
            return approvals.changed(spec, asked["args"], changes, validate)
    raise Invalid(f"this program has no tool {asked['tool']}, so its call cannot be changed")
