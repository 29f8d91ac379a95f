"""Changing a running daemon's files: reloads, rollbacks and deploys, and the record of them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Protocol

import structlog
from msgspec import structs

from edged.core.clock import timestamp
from edged.core.errors import EdgedError, Refused, StoreError
from edged.core.supervision import Supervisor, describe
from edged.daemon.loading import (
    Loaded,
    NeedsRestart,
    end_trial_at_next_start,
    load_after_trial,
    load_kept,
    load_own,
)
from edged.site.site import Site
from edged.site.versions import Files, Trial, Version, Versions, digest_of
from edged.store import Store
from edged.views.site import Reloaded
from edged.views.versions import SiteVersion, VersionDiff, VersionHistory

if TYPE_CHECKING:
    from edged.daemon.trials import Subject

log = structlog.get_logger()

_RELOAD = "the last reload was refused"
_FALLBACK = "the site's files"
_RECORD = "the site's versions"
_OF_THE_BOARD = ("name", "state_dir", "socket", "socket_mode", "socket_group")


class Daemon(Protocol):
    loaded: Loaded

    async def switch(self, load: Callable[[Site], Loaded]) -> Reloaded:
        """All or nothing. `load` is given the present site, on another thread."""

    def relabel(self, loaded: Loaded) -> None:
        """`loaded` has the site that is running."""

    def restart(self) -> None: ...

    def as_subject(self) -> "Subject": ...


class Configuration:
    def __init__(self, daemon: Daemon, versions: Versions, store: Store, supervisor: Supervisor):
        self._daemon, self._versions, self._file = daemon, versions, versions.own_file
        self._store, self._clock, self._supervisor = store, store.clock, supervisor
        self._lock = asyncio.Lock()
        """A trial holds it from start to end."""
        self._started = asyncio.Event()
        self._running: int | None = None
        self._used: set[str] = set()
        """The digests of the versions that devices of this process may have been made from."""

    async def start(self) -> None:
        """Call it once the daemon works with what it has loaded."""
        if problem := self._versions.problem:
            self._supervisor.set_problem(_RECORD, f"{problem}; it is set aside, and begun anew")
        await self._note_running("start")
        given_up = self._versions.given_up
        if version := self._versions.unsettled:
            await self._lock.acquire()
            self._begin_trial(version)
        self._started.set()
        if given_up:
            await self._announce(given_up)

    @property
    def trial(self) -> Trial | None:
        return version.trial if (version := self._versions.unsettled) else None

    def status(self) -> tuple[SiteVersion | None, SiteVersion | None]:
        """The version that is running, and a later change that is not, if there is one."""
        versions = self._versions.all
        running = next((one.view for one in versions if one.no == self._running), None)
        is_later = versions and versions[-1].no != self._running and versions[-1].stage != "good"
        return running, versions[-1].view if is_later else None

    def history(self) -> VersionHistory:
        return VersionHistory(self._running, [one.view for one in self._versions.all])

    def diff(self, old: str | None, new: str | None) -> VersionDiff:
        from edged.site import differences

        versions, loaded = self._versions, self._daemon.loaded
        sides = [("the running files", loaded.files)] * (not new)
        sides[:0] = [
            (one.label, versions.read(one)) for one in map(versions.find, filter(None, (old, new)))
        ]
        if len(sides) == 1:
            own = differences.on_disk(versions.site_file.parent, sides[0][1])
            sides.append((f"the files in {versions.site_file.parent}", own))
        (old_name, old_files), (new_name, new_files) = sides
        text = differences.unified(old_files, new_files)
        return VersionDiff(old_name, new_name, loaded.site.secrets.redact(text))

    async def reload(self, by: str, *, local: bool = False, key: str | None = None) -> Reloaded:
        """Load the board's own files. A refusal stays a problem until a later change succeeds.

        `key` is that of an operator who asks from afar.
        """
        self._refuse_during_trial()
        async with self._lock:
            if (kept := self._daemon.loaded.kept) and kept.deployed and not local:
                raise Refused(
                    f"this board runs the deployed {kept.label}, and not {self._file}; "
                    "`edged reload --local` goes back to that file"
                )
            try:
                changes = await self._reload(by, key)
            except Exception as error:
                if not isinstance(error, EdgedError):
                    self._supervisor.report(_RELOAD, error)
                self._supervisor.set_problem(_RELOAD, describe(error))
                log.error("nothing was reloaded", cause=describe(error))
                raise
            self._supervisor.clear_problem(_RELOAD)
            return changes

    async def rollback(self, name: str | None, by: str, trial: Trial | None) -> SiteVersion:
        """With no `name`, to the last version that worked and that differs from this one."""
        self._refuse_during_trial()
        async with self._lock:
            versions, target = self._versions, self._rollback_target(name)
            version = structs.replace(
                self._new(target.name, versions.read(target), by),
                origin="rollback",
                deployed=target.deployed,
                board=target.board,
            )
            if not trial:
                return (await self._switch_to(version)).view
        return await self._accept(structs.replace(version, trial=trial), None)

    async def deploy(
        self, name: str, serial: int, files: Files, by: str, trial: Trial
    ) -> SiteVersion:
        """It returns once the bundle is on disk. An earlier deploy is settled first."""
        spec = self._daemon.loaded.site.spec
        board = {key: str(value) for key in _OF_THE_BOARD if (value := getattr(spec, key))}
        board["socket_mode"] = f"{spec.socket_mode:03o}"
        version = structs.replace(
            self._new(name, files, by),
            origin="deploy",
            serial=serial,
            deployed=True,
            board=board,
            trial=trial,
        )
        return await self._accept(version, files)

    async def _accept(self, version: Version, files: Files | None) -> SiteVersion:
        await self._started.wait()
        await self._lock.acquire()
        try:
            if 0 < version.serial <= max((one.serial for one in self._versions.all), default=0):
                raise Refused("the board has had this bundle, or a later one", code="replayed")
            version = structs.replace(version, no=self._versions.next_no, stage="checking")
            await self._save(version, files)
        except BaseException:
            self._lock.release()
            raise
        self._begin_trial(version)
        return version.view

    def _begin_trial(self, version: Version) -> None:
        """The caller has taken the lock, and this gives it back."""
        task = self._supervisor.spawn(f"the trial of {version.label}", self._try(version))
        task.add_done_callback(lambda _task: self._lock.release())

    async def _try(self, version: Version) -> None:
        from edged.daemon import trials

        versions, subject = self._versions, self._daemon.as_subject()
        try:
            if version.stage == "checking":
                version = await trials.check(version, versions, subject)
                await self._save(version)
                load = partial(load_kept, versions, version, self._clock)
                await trials.switch(version, partial(self._daemon.switch, load), subject)
                await self._note_running(version.by)
            await trials.prove(version, subject)
            await self._save(good := structs.replace(version, stage="good", trial=None))
        except Exception as error:
            is_known = isinstance(error, EdgedError)
            cause = describe(error) if is_known else self._supervisor.report(_RECORD, error)
            await self._give_up(version, self._daemon.loaded.site.secrets.redact(cause))
        else:
            self._daemon.relabel(replace(self._daemon.loaded, kept=good))

    async def _give_up(self, version: Version, cause: str) -> None:
        versions, was_running = self._versions, self._daemon.loaded.on_trial
        ended = versions.give_up(version, cause, was_running=was_running)
        if was_running:
            try:
                await self._daemon.switch(partial(load_after_trial, versions, self._clock))
            except Exception as error:  # nothing may stand in the way of a rollback
                log.warning("rolling back takes a restart", cause=describe(error))
                with suppress(StoreError):
                    end_trial_at_next_start(versions, version, cause)
                return self._daemon.restart()
            await self._note_running("rollback")
        await self._announce(ended)

    async def _reload(self, by: str, key: str | None) -> Reloaded:
        def load(before: Site | None = None) -> Loaded:
            own = load_own(self._file, self._clock, before)
            if key:
                from edged.daemon.trials import refuse_risk_to_link

                refuse_risk_to_link(own.site.spec, self._daemon.loaded.site.spec, key)
            return own

        try:
            changes = await self._daemon.switch(load)
        except NeedsRestart as error:
            if not self._daemon.loaded.kept:
                raise
            # The daemon would only start from the same kept version again, unless it is told now.
            own = await asyncio.to_thread(load)
            await self._save(self._new(own.name, own.files, by), own.files)
            self._daemon.restart()
            return Reloaded(devices=[], workflows=[], notes=[f"{error}; the daemon is restarting"])
        await self._note_running(by)
        return changes

    async def _switch_to(self, version: Version) -> Version:
        try:
            await self._daemon.switch(partial(load_kept, self._versions, version, self._clock))
        except NeedsRestart:
            await self._save(version)
            self._daemon.restart()
        else:
            await self._note_running(version.by)
            try:
                await self._save(version)
            except StoreError as error:
                raise StoreError(f"it is running, but only until a restart: {error}") from error
        return version

    def _rollback_target(self, name: str | None) -> Version:
        running = digest_of(self._daemon.loaded.files)
        earlier = (one for one in self._versions.good if one.digest != running)
        if not (target := self._versions.find(name) if name else next(earlier, None)):
            raise Refused("no other version has worked on this board", code="not_found")
        if target.stage != "good":
            raise Refused(f"{target.label} was {target.stage}: {target.reason}")
        return target

    async def _note_running(self, by: str) -> None:
        """Keep the board's own files, if they are what is running and are new."""
        loaded, latest = self._daemon.loaded, next(iter(self._versions.good), None)
        self._used.add(digest := digest_of(loaded.files))
        self._supervisor.clear_problem(_RELOAD)
        self._supervisor.clear_problem(_FALLBACK)
        if loaded.complaint:
            instead = f"the kept {loaded.kept.label}" if loaded.kept else str(self._file)
            log.error("the site's files cannot be used", running=instead, cause=loaded.complaint)
            cause = f"edged is running {instead}, because {loaded.complaint}"
            self._supervisor.set_problem(_FALLBACK, cause)
        version = loaded.kept
        if not version and latest and (latest.origin, latest.digest) == ("files", digest):
            version = latest
        self._running = version.no if version else None
        if not version:
            try:
                await self._save(version := self._new(loaded.name, loaded.files, by), loaded.files)
                self._running = version.no
            except StoreError as error:
                self._supervisor.set_problem(_RECORD, f"these files are not kept: {error.message}")

    async def _save(self, version: Version, files: Files | None = None) -> None:
        def save() -> None:
            self._versions.save(version, files)
            self._versions.prune(self._used)

        if self._started.is_set():
            await asyncio.to_thread(save)
        else:  # the socket is open, and its first caller must find the version
            save()
        if version.origin != "files":
            await self._announce(version)

    async def _announce(self, version: Version) -> None:
        text = f"{version.label}{': ' * bool(version.reason)}{version.reason}"
        failed = version.is_settled and version.stage != "good"
        (log.error if failed else log.info)(f"{version.origin} {version.stage}", note=text)
        with suppress(StoreError):
            event = f"{version.origin} {version.stage}"
            await self._store.ledger.note(event, by=version.by, note=text)
            if failed:
                await self._store.outbox.problem(
                    self._clock.wall(),
                    f"{version.label} was {version.stage}: {version.reason}",
                    workflow=None,
                    about=version.origin,
                    change="began",
                    cause=version.reason,
                )

    def _new(self, name: str, files: Files, by: str) -> Version:
        return Version(
            no=self._versions.next_no,
            name=name,
            digest=digest_of(files),
            time=timestamp(self._clock.wall()),
            by=by,
            origin="files",
            stage="good",
            site_file=str(self._versions.site_file),
            paths=tuple(files),
        )

    def _refuse_during_trial(self) -> None:
        if version := self._versions.unsettled:
            message = f"{version.label} is on trial; `edged config history` shows when that ends"
            raise Refused(message, code="busy")
