"""The operations. To add one, write a method here and a command for it in `cli`."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Protocol

import msgspec
from msgspec import UNSET, Meta, Struct, structs

from edged.control.keys import fingerprint_of, keys_of
from edged.control.operations import EventSink, operation, operations_of
from edged.control.principals import Caller, Principal, Right, principal_of
from edged.control.site_views import audit_record, tools_of
from edged.core import entries as e
from edged.core.data import Json, Values, digest
from edged.core.errors import EdgedError, Invalid, Refused, StoreError, suggest
from edged.core.journal import Durability, RunOptions
from edged.devices.board import Board
from edged.diagnosis.findings import Diagnosis
from edged.runtime import Operator, Runtime, describe, events
from edged.runtime.run import Run
from edged.site.site import Site
from edged.site.versions import Files, Trial, watch_of
from edged.store import RunJournal, RunRow, Store
from edged.views.related import Related
from edged.views.runs import Checkpoint, GraphShape, RunDetail, RunSummary
from edged.views.site import (
    AuditChain,
    AuditRecord,
    Confirmation,
    ConfirmedCase,
    Reloaded,
    RunCount,
    Tool,
)
from edged.views.status import Health, Incident, Status, WatchStatus
from edged.views.versions import Keys, SiteVersion, VersionDiff, VersionHistory
from edged.views.waits import Approval
from edged.workflow.cases import Cases

if TYPE_CHECKING:
    from edged.fleet.keyring import Keyring
    from edged.search.service import Search

Seq = Annotated[int, Meta(ge=0, le=2**53)]
Page = Annotated[int, Meta(ge=1, le=10_000)]
Few = Annotated[int, Meta(ge=1, le=100)]
Label = Annotated[str, Meta(min_length=1, max_length=200)]
Note = Annotated[str, Meta(max_length=2000)]
Seconds = Annotated[float, Meta(ge=0, le=86400)]
Serial = Annotated[int, Meta(ge=1, le=2**53)]
RunId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{10}\Z")]
VersionName = Annotated[str, Meta(pattern=r"\A[\w.-]{1,40}\Z")]


class ShownCall(Struct, frozen=True, forbid_unknown_fields=True):
    """The call as its approver saw it."""

    tool: str
    args: Values


class Configuration(Protocol):
    """The site's files. A change with a `trial` returns once it is accepted."""

    def history(self) -> VersionHistory: ...

    def diff(self, old: str | None, new: str | None) -> VersionDiff: ...

    @property
    def trial(self) -> Trial | None: ...

    async def reload(self, by: str, *, local: bool = False, key: str | None = None) -> Reloaded: ...

    async def rollback(self, name: str | None, by: str, trial: Trial | None) -> SiteVersion: ...

    async def deploy(
        self, name: str, serial: int, files: Files, by: str, trial: Trial
    ) -> SiteVersion: ...


class Daemon(Protocol):
    """What only the daemon as a whole knows or can do."""

    @property
    def site(self) -> Site:
        """As it was last loaded."""

    @property
    def configuration(self) -> Configuration: ...

    @property
    def keyring(self) -> "Keyring": ...

    @property
    def search(self) -> "Search | None": ...

    def status(self) -> Status: ...


class Control:
    """`who` is the caller. `Json` and `Values` are only ever users' own data."""

    def __init__(self, daemon: Daemon, runtime: Runtime, operator: Operator, store: Store):
        self._daemon, self._runtime, self._operator, self._store = daemon, runtime, operator, store
        self._diagnosing, self._calling = asyncio.Lock(), asyncio.Lock()

    def principal(self, caller: Caller) -> Principal:
        """Ask for each request, since a reload may change the answer."""
        return principal_of(caller, self._daemon.site.spec)

    def health(self) -> Health:
        try:
            status = self._daemon.status()
        except EdgedError as error:
            return Health([error.message], [], None)
        return Health(status.errors(), status.warnings(), status.runs)

    def watches(self, who: Principal) -> list[WatchStatus]:
        """Any caller may see each watch's state, and the readings of the workflows it may use."""
        return [
            one
            if who.may_use(one.workflow)
            else WatchStatus(
                workflow=one.workflow,
                state=one.state,
                detail="",
                incident=one.incident,
                sample=one.sample,
                age=one.age,
                gave_up=one.gave_up,
            )
            for one in self._daemon.status().watches
        ]

    def incident_changes(self, who: Principal, after: int | None) -> tuple[int, list[AuditRecord]]:
        """The next `after`, and the audit records of incidents since this one. None is now.

        Their causes hold readings, and so are left out as in `watches`.
        """
        audit = self._store.audit
        if after is None:
            return audit.last(), []
        page = [audit_record(one) for one in audit.page(after, 1000)]
        return page[-1].no if page else after, [
            one if who.may_use(str(one.workflow)) else structs.replace(one, note=UNSET)
            for one in page
            if one.event.startswith("incident ")
        ]

    def on_run(self, who: Principal, listener: Callable[[str, str, int], object]) -> None:
        """For each run that starts or is resumed, and that `who` may see, call `listener`.

        It is given the run's id, its workflow, and the sequence number that it has reached.
        """

        def started(run: Run) -> None:
            if who.may_use(run.workflow.name):
                listener(run.id, run.workflow.name, run.journal.progress.seq)

        self._runtime.on_start.append(started)

    # Workflows and their runs

    @operation(Right.RUN)
    async def run(
        self,
        who: Principal,
        workflow: str,
        inputs: Values | None = None,
        thread: Label | None = None,
        dry_run: bool = False,
        tools: tuple[str, ...] | None = None,
        durability: Durability | None = None,
        break_before: tuple[str, ...] = (),
        break_after: tuple[str, ...] = (),
        tags: tuple[Label, ...] = (),
        metadata: Values | None = None,
    ) -> RunSummary:
        """The run is on disk when this returns."""
        if not who.may_use(workflow):
            nearest = suggest(workflow, who.workflows or ())
            raise Invalid(f"no workflow '{workflow}' is exposed to ROS{nearest}")
        options = RunOptions(
            inputs=inputs or {},
            dry_run=dry_run,
            tools=tools,
            break_before=break_before,
            break_after=break_after,
            tags=tags,
            metadata=metadata or {},
            by=who.name,
        )
        if thread or durability or options != RunOptions(inputs=options.inputs, by=who.name):
            who.require(Right.OPERATE)  # a thread, for one, carries other workflows' state
        return self._summary(await self._runtime.submit(workflow, options, thread, durability))

    @operation(Right.VIEW)
    async def show(self, who: Principal, run: str, at: Seq | None = None) -> RunDetail:
        return describe.detail(self._store, self._find(who, run), at)

    @operation(Right.VIEW)
    async def follow(
        self,
        who: Principal,
        send: EventSink,
        run: str,
        after: Seq = 0,
        types: list[str] | None = None,
        until: Literal["ended", "person", "now"] = "ended",
    ) -> RunDetail:
        """Send the run's events, and then return as `show` does."""
        row = self._find(who, run)

        def still_going() -> RunJournal | None:
            if until == "now" or not (found := self._runtime.runs.get(row.id)):
                return None
            needs_person = found.waits_for_a_person and found.journal.settled
            return None if until == "person" and needs_person else found.journal

        if types == []:
            while journal := still_going():
                await journal.stopped.wait()
        else:
            wanted = events.Events(self._store, row, after, types)
            async for record in events.records(self._store, row, after, still_going):
                if event := wanted.of(record):
                    await send(event)
        return describe.detail(self._store, self._store.runs.find(row.id))

    @operation(Right.CANCEL)
    async def cancel(self, who: Principal, run: str) -> RunSummary:
        row = self._find(who, run)
        if row.options.by != who.name:
            who.require(Right.APPROVE)
        return self._summary(await self._operator.cancel(row.id, who.name))

    # Looking at the site

    @operation(Right.INSPECT)
    async def status(self, who: Principal) -> Status:
        return self._daemon.status()

    @operation(Right.INSPECT)
    async def tools(self, who: Principal) -> list[Tool]:
        return tools_of(self._daemon.site, self._store.ledger.switches())

    @operation(Right.INSPECT)
    async def runs(
        self,
        who: Principal,
        limit: Page = 20,
        status: e.Status | None = None,
        workflow: str | None = None,
        thread: str | None = None,
    ) -> list[RunSummary]:
        rows = self._store.runs.latest(limit, status=status, workflow=workflow, thread=thread)
        return [describe.summary(row) for row in rows]

    @operation(Right.INSPECT)
    async def history(self, who: Principal, run: str) -> list[Checkpoint]:
        return describe.history(self._store, self._find(who, run))

    @operation(Right.INSPECT)
    async def shape(self, who: Principal, run: str) -> GraphShape:
        """The graph as it was when the run began."""
        return describe.shape(self._runtime.workflow_of(self._find(who, run)).graph)

    @operation(Right.INSPECT)
    async def incidents(
        self, who: Principal, limit: Page = 20, workflow: str | None = None
    ) -> list[Incident]:
        latest = self._store.incidents.latest(limit, workflow)
        return [describe.incident(self._store, one) for one in latest]

    @operation(Right.INSPECT)
    async def approvals(self, who: Principal) -> list[Approval]:
        if not (search := self._daemon.search):
            return self._operator.approvals()
        await search.cite(self._operator.approvals())
        return search.cited(self._operator.approvals())

    @operation(Right.INSPECT)
    async def search(self, who: Principal, text: Note, limit: Few = 3) -> Related:
        """The passages of the site's notes, and the earlier incidents, that are most like it."""
        if not (search := self._daemon.search):
            raise Refused("the site file has no 'search'", code="not_found")
        return await search.related(text, limit)

    @operation(Right.INSPECT)
    async def cases(self, who: Principal) -> list[ConfirmedCase]:
        return msgspec.convert(Cases(self._store.memory).listed(), list[ConfirmedCase])

    @operation(Right.INSPECT)
    async def audit(
        self, who: Principal, after: Seq | None = None, limit: Page = 50
    ) -> list[AuditRecord]:
        """With no `after`, the latest records."""
        audit = self._store.audit
        page = audit.page(audit.last() - limit if after is None else after, limit)
        return [audit_record(one) for one in page]

    @operation(Right.INSPECT)
    async def audit_verify(self, who: Principal) -> AuditChain:
        return msgspec.convert(await asyncio.to_thread(self._store.audit.verify), AuditChain)

    @operation(Right.INSPECT)
    async def why(
        self, who: Principal, since: Annotated[float, Meta(gt=0)] | None = None
    ) -> Diagnosis:
        """By the rules alone. `since` is in seconds."""
        if self._diagnosing.locked():
            raise Refused("the board's log is being read for someone else", code="busy")
        async with self._diagnosing:
            site = self._daemon.site
            return await site.diagnoser.diagnose(site.board() or Board(), since)

    # Runs that are not simply of a workflow

    @operation(Right.OPERATE)
    async def call(
        self,
        who: Principal,
        tool: str,
        args: Values | None = None,
        dry_run: bool = False,
        model_chosen: bool = False,
        run: RunId | None = None,
    ) -> RunSummary:
        """With `run`, an id that the caller has made up, asking again repeats nothing."""
        options = RunOptions(
            inputs=args or {}, dry_run=dry_run, by=who.name, model_chosen=model_chosen
        )
        async with self._calling:
            if not (run and self._store.runs.has_been(run)):
                return self._summary(await self._runtime.submit_call(tool, options, run))
        if (row := self._store.runs.find(run)).workflow != tool or row.options.by != who.name:
            raise Refused(f"run {run} is not this call; make up another id", code="mismatch")
        return self._summary(run)

    @operation(Right.OPERATE)
    async def do(self, who: Principal, text: str, dry_run: bool = False) -> RunSummary:
        options = RunOptions(inputs={"text": text}, dry_run=dry_run, by=who.name)
        return self._summary(await self._runtime.submit_do(options))

    @operation(Right.OPERATE)
    async def fork(
        self,
        who: Principal,
        run: str,
        at: Seq | None = None,
        update: Values | None = None,
        live: bool = False,
    ) -> RunSummary:
        if live:  # it can start past the checks that a workflow makes before it writes
            who.require(Right.ADMINISTER)
        source = self._find(who, run).id
        forked = await self._runtime.fork(source, at, update or {}, live=live, by=who.name)
        return self._summary(forked)

    @operation(Right.OPERATE)
    async def thread_copy(self, who: Principal, thread: str, to: Label) -> RunCount:
        self._check_idle(thread)
        return RunCount(await asyncio.to_thread(self._store.copy_thread, thread, to))

    # Giving a run what it waits for

    @operation(Right.APPROVE)
    async def approve(
        self,
        who: Principal,
        approval: str,
        note: Note = "",
        call: ShownCall | None = None,
        changes: Values | None = None,
    ) -> RunSummary:
        """With `call`, only if that is exactly what waits. A remote operator must give it.

        `changes` has new values for some of the call's arguments.
        """
        self._check_wait(who, approval)
        if who.key and not call:
            raise Refused("a remote approval must name its call and arguments", code="mismatch")
        for one in self._operator.approvals() if call else ():
            if one.id == approval and digest(ShownCall(one.tool, one.args)) != digest(call):
                raise Refused(f"approval {approval} is for another call", code="mismatch")
        run = await self._operator.decide(
            approval, approved=True, by=who.name, note=note, changes=changes
        )
        return self._summary(run)

    @operation(Right.APPROVE)
    async def deny(self, who: Principal, approval: str, note: Note = "") -> RunSummary:
        self._check_wait(who, approval)
        run = await self._operator.decide(approval, approved=False, by=who.name, note=note)
        return self._summary(run)

    @operation(Right.APPROVE)
    async def answer(self, who: Principal, question: str, value: Json = None) -> RunSummary:
        self._check_wait(who, question)
        return self._summary(await self._operator.answer(question, value, who.name))

    @operation(Right.APPROVE)
    async def resolve(
        self, who: Principal, run: str, happened: bool, call: str | None = None, result: Json = None
    ) -> RunSummary:
        run = self._find(who, run).id
        await self._operator.resolve(run, happened=happened, by=who.name, call=call, result=result)
        return self._summary(run)

    # Changing the daemon

    @operation(Right.ADMINISTER)
    async def confirm(
        self,
        who: Principal,
        run: str,
        choice: str | None = None,
        none: bool = False,
        seq: Seq | None = None,
    ) -> Confirmation:
        if none and choice:
            raise Invalid("give either a choice or none")
        meant = None if none else choice or UNSET
        return await self._operator.confirm(run, who.name, choice=meant, seq=seq)

    @operation(Right.ADMINISTER)
    async def forget(self, who: Principal, case: str) -> None:
        if not await asyncio.to_thread(Cases(self._store.memory).forget, case):
            raise Refused(f"no case '{case}'; `edged cases` lists them", code="not_found")

    @operation(Right.ADMINISTER)
    async def rearm(self, who: Principal, tool: str) -> None:
        await self._operator.rearm(tool, who.name)

    @operation(Right.ADMINISTER)
    async def disable(self, who: Principal, tool: str, note: Note = "") -> None:
        await self._operator.switch(tool, on=False, by=who.name, note=note)

    @operation(Right.ADMINISTER)
    async def enable(self, who: Principal, tool: str) -> None:
        await self._operator.switch(tool, on=True, by=who.name)

    @operation(Right.ADMINISTER)
    async def maintenance(self, who: Principal, on: bool, note: Note = "") -> None:
        await self._operator.maintenance(on=on, by=who.name, note=note)

    @operation(Right.ADMINISTER)
    async def tell(self, who: Principal) -> None:
        """Send every recipient a test notification."""
        if not self._daemon.site.spec.notify:
            raise Refused("the site file has no 'notify'", code="not_found")
        await self._store.outbox.test(self._store.clock.wall(), who.name)

    @operation(Right.ADMINISTER)
    async def simulate(self, who: Principal, values: Values | None = None) -> Values:
        """Change the state of the simulated devices, and return all of it."""
        if not (world := self._daemon.site.world):
            raise Refused("no device of this site is simulated", code="not_found")
        world.change(values or {})
        return world.state

    @operation(Right.ADMINISTER)
    async def acknowledge(self, who: Principal) -> None:
        await self._operator.acknowledge(who.name)

    @operation(Right.CONFIGURE)
    async def backup(self, who: Principal, path: str) -> None:
        if not Path(path).is_absolute():
            raise Invalid("the path of a backup must be absolute")
        await asyncio.to_thread(self._store.backup, Path(path))

    @operation(Right.ADMINISTER)
    async def thread_prune(self, who: Principal, thread: str, keep: Page = 1) -> RunCount:
        self._check_idle(thread)
        return RunCount(await asyncio.to_thread(self._store.prune_thread, thread, keep))

    @operation(Right.ADMINISTER)
    async def thread_delete(self, who: Principal, thread: str) -> RunCount:
        self._check_idle(thread)
        return RunCount(await asyncio.to_thread(self._store.delete_thread, thread))

    # The site's files, and the board's keys

    @operation(Right.CONFIGURE)
    async def reload(self, who: Principal, local: bool = False) -> Reloaded:
        """With `local`, even if the board runs a deployed version."""
        return await self._daemon.configuration.reload(who.name, local=local, key=who.key)

    @operation(Right.INSPECT)
    async def config_history(self, who: Principal) -> VersionHistory:
        return self._daemon.configuration.history()

    @operation(Right.CONFIGURE)
    async def config_diff(
        self, who: Principal, old: str | None = None, new: str | None = None
    ) -> VersionDiff:
        """Not for everyone, since a site file may hold a secret address."""
        return await asyncio.to_thread(self._daemon.configuration.diff, old, new)

    @operation(Right.CONFIGURE)
    async def config_rollback(
        self,
        who: Principal,
        version: str | None = None,
        within: Seconds = 120,
        settle: Seconds = 10,
    ) -> SiteVersion:
        """From afar it goes on trial, as a deploy does, since it too can cut the board off."""
        trial = _trial(who.key, within, settle) if who.key else None
        return await self._daemon.configuration.rollback(version, who.name, trial)

    @operation(Right.DEPLOY, may_wait=True)
    async def config_deploy(
        self,
        who: Principal,
        name: VersionName,
        serial: Serial,
        bundle: str,
        within: Seconds,
        settle: Seconds,
        excuse: tuple[Label, ...] = (),
        move: bool = False,
    ) -> SiteVersion:
        from edged.fleet.bundle import unpack

        keyring, trial = self._daemon.keyring, _trial(str(who.key), within, settle)
        trial = structs.replace(trial, excused=tuple(map(watch_of, excuse)), moves=move)
        if serial <= (await keyring.read()).serial:
            raise Refused("the board has had this bundle, or a later one", code="replayed")
        files = await asyncio.to_thread(unpack, bundle)
        version = await self._daemon.configuration.deploy(name, serial, files, who.name, trial)
        await keyring.note_serial(serial)
        return version

    @operation(Right.INSPECT)
    async def keys(self, who: Principal) -> Keys:
        return keys_of(await self._daemon.keyring.read(), self._daemon.site.spec)

    @operation(Right.CONFIGURE, may_wait=True)
    async def keys_revoke(self, who: Principal, key: Label) -> Keys:
        """For good, whatever any version of the site says."""
        keyring, spec = self._daemon.keyring, self._daemon.site.spec
        if (fingerprint := fingerprint_of(key, spec)) == who.key:
            raise Refused("a key cannot revoke itself, or no one might be left; use another")
        if (trial := self._daemon.configuration.trial) and trial.key == fingerprint:
            message = "that key's version is on trial, and a rollback might leave no other key"
            raise Refused(message, code="busy")
        if fingerprint not in (await keyring.read()).revoked:
            await keyring.revoke(fingerprint)
            with suppress(StoreError):
                await self._store.ledger.note("key revoked", by=who.name, note=fingerprint)
        return keys_of(await keyring.read(), spec)

    @operation(Right.CONFIGURE)
    async def keys_rotate(self, who: Principal) -> Keys:
        """Replace the board's own key."""
        keys = await self._daemon.keyring.rotate()
        with suppress(StoreError):  # the caller must still learn the new key
            await self._store.ledger.note("key rotated", by=who.name, note=keys.fingerprint)
        return keys_of(keys, self._daemon.site.spec)

    def _find(self, who: Principal, run: str) -> RunRow:
        row = self._store.runs.find(run)
        if not who.may_use(row.workflow):
            message = f"run {row.id} is of a workflow that is not exposed to ROS"
            raise Refused(message, code="forbidden")
        return row

    def _check_wait(self, who: Principal, wait_id: str) -> None:
        if run := self._operator.run_waiting_on(wait_id):
            self._find(who, run.id)

    def _check_idle(self, thread: str) -> None:
        if not thread or not self._store.runs.latest(1, thread=thread):
            raise Refused(f"no thread '{thread}'", code="not_found")
        for run in self._runtime.runs.values():
            if run.journal.row.thread == thread:
                raise Refused(f"run {run.id} is open on that thread; let it end, or cancel it")

    def _summary(self, run: str) -> RunSummary:
        return describe.summary(self._store.runs.find(run))


def _trial(key: str, within: float, settle: float) -> Trial:
    if within <= settle:
        raise Invalid("'within' must be longer than 'settle'")
    return Trial(within=within, settle=settle, key=key)


OPERATIONS = operations_of(Control)
