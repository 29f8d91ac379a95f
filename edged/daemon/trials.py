"""What a version sent from afar must pass: its checks before the switch, and a trial after it.

Each step raises an `EdgedError` that says why the version cannot stay.
"""

import asyncio
import os
import re
import signal
import subprocess
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

import msgspec
from msgspec import structs

from edged.core.clock import Clock, format_duration
from edged.core.data import new_id, shorten
from edged.core.errors import EdgedError, Refused
from edged.daemon.loading import NeedsRestart
from edged.fleet.keyring import Keyring
from edged.site.paths import Paths
from edged.site.site import Site, SiteSpec
from edged.site.versions import Version, Versions, watch_of
from edged.syntax import Item, Source, comparable, parse
from edged.views.status import Status
from edged.watch import Watches

CHECK_TIMEOUT = 300
"""Seconds for a version's files to load, and as many again for its cases."""

_CASES = re.compile(r"(.*[./])?cases\.ya?ml")
_LOOKS = 5
"""How often health is read while it must stay good."""


class Broker(Protocol):
    async def hears_itself(self) -> bool: ...

    async def leave_mark(self, mark: str) -> bool: ...

    async def has_mark(self, mark: str) -> bool: ...


@dataclass(frozen=True)
class Subject:
    """The parts of a daemon that a trial looks at and moves."""

    clock: Clock
    keyring: Keyring
    watches: Watches
    site: Callable[[], Site]
    status: Callable[[], Status]
    reconnect: Callable[[], Awaitable[None]]
    broker: Broker
    restart: Callable[[], None]


class _Grade(msgspec.Struct):
    verdict: str
    note: str = ""


class _Case(msgspec.Struct):
    workflow: str
    case: str
    grades: dict[str, _Grade]


class _Evaluation(msgspec.Struct):
    cases: list[_Case]


async def check(version: Version, versions: Versions, subject: Subject) -> Version:
    """The version, ready for its trial. Nothing of the running site has been touched."""
    assert version.trial is not None
    file = versions.path(version)
    try:
        root = Source.read(file).load()
        spec = parse(Item.of(version.board | root.mapping(), root.place), SiteSpec)
        _refuse_another_board(spec, Paths.of(file, spec.state_dir, spec.socket), subject.site())
        _refuse_lockout(spec, version.trial.key, (await subject.keyring.read()).revoked)
        await _edged("-c", str(file), "check")
        if books := list(filter(_CASES.fullmatch, version.paths)):
            paths = (str(versions.path(version, one)) for one in books)
            _refuse_failed_cases(await _edged("-c", str(file), "eval", "--json", *paths))
    except EdgedError as error:  # name the files as the desk knows them
        raise Refused(error.message.replace(f"{file.parent}/", "")) from error
    trial = version.trial
    if _address(spec) != _address(subject.site().spec) and not trial.moves:
        trial = structs.replace(trial, mark=new_id())
        if not await subject.broker.leave_mark(trial.mark):
            raise Refused("it changes the broker's address, and the present link is down")
    trial = structs.replace(trial, excused=(*trial.excused, *await _troubles(subject)))
    return structs.replace(version, stage="trial", trial=trial)


async def switch(
    version: Version, reload: Callable[[], Awaitable[object]], subject: Subject
) -> None:
    """It waits for a repair that is in the way. If the switch takes a restart, it never returns."""
    assert version.trial is not None
    clock = subject.clock
    deadline = clock.now() + version.trial.within
    while True:
        try:
            await reload()
            return await subject.reconnect()
        except NeedsRestart:
            if not _holds_a_device(subject.status()):
                subject.restart()
                await asyncio.Event().wait()
            in_the_way = "it takes a restart, and a run is under way"
        except Refused as error:
            if error.code != "busy":
                raise
            in_the_way = error.message
        if clock.now() >= deadline:
            raise Refused(in_the_way)
        await clock.sleep(min(version.trial.within / _LOOKS, 5))


async def prove(version: Version, subject: Subject) -> None:
    """Returns once the board has been well for long enough, and hears the broker."""
    assert version.trial is not None
    trial, clock = version.trial, subject.clock
    wrong = f"it has not been healthy for {format_duration(trial.settle)}"
    well_since = None
    with suppress(TimeoutError):
        async with clock.deadline(clock.now() + trial.within):
            while True:
                began, troubles = clock.now(), await _troubles(subject)
                if new := [
                    f"{one}: {why}" for one, why in troubles.items() if one not in trial.excused
                ]:
                    wrong, well_since = shorten("; ".join(new), 500), None
                elif began >= (well_since := well_since or began) + trial.settle:
                    wrong = f"it has not reached the broker{_broker_problem(subject)}"
                    if await subject.broker.hears_itself():
                        wrong = "it is on another broker or prefix; if that is meant, use --move"
                        if not trial.mark or await subject.broker.has_mark(trial.mark):
                            return
                await clock.sleep(min(max(trial.settle / _LOOKS, 0.2), 10))
    raise Refused(f"after {format_duration(trial.within)}, {wrong}")


def refuse_risk_to_link(new: SiteSpec, old: SiteSpec, key: str) -> None:
    """For a change from afar that has no trial, and so could not be undone."""
    _refuse_lockout(new, key, ())
    links = [comparable(one.notify.get(one.broker or "")) for one in (new, old)]
    if links[0] != links[1]:
        raise Refused(
            "these files change the link to the broker, and a reload cannot roll back; deploy "
            "them, or reload on the board"
        )


def _address(spec: SiteSpec) -> object:
    link = spec.notify.get(spec.broker or "")
    return link and (link.mqtt, link.port, link.tls, link.prefix)


async def _troubles(subject: Subject) -> dict[str, str]:
    """All that is wrong with the board just now, by what it is about."""
    found = {watch_of(name): why for name, why in (await subject.watches.unwell()).items()}
    status = subject.status()
    found |= {f"the device {one.name}": one.problem for one in status.devices if one.problem}
    return found | {one.about: one.cause for one in status.problems}


def _holds_a_device(status: Status) -> bool:
    return any(one.held_by for one in status.devices)


def _broker_problem(subject: Subject) -> str:
    name = subject.site().spec.broker
    return "".join(
        f": {one.problem}" for one in subject.status().notify if one.name == name and one.problem
    )


def _refuse_another_board(spec: SiteSpec, paths: Paths, site: Site) -> None:
    own = {
        "name": (spec.name or os.uname().nodename, site.name),
        "state_dir": (paths.state_dir, site.paths.state_dir),
        "socket": (paths.socket, site.paths.socket),
    }
    for key, (given, present) in own.items():
        if os.path.normpath(str(given)) != os.path.normpath(str(present)):
            raise Refused(f"'{key}' is {present} on this board, and can be changed only there")


def _refuse_lockout(spec: SiteSpec, key: str, revoked: tuple[str, ...]) -> None:
    name = spec.operator(key)
    if not name or key in revoked or "configure" not in spec.operators[name].rights:
        raise Refused(
            "the key that sent it would lose the right to configure; to change keys, first add the "
            "new one, and then use that to remove the old"
        )


def _refuse_failed_cases(output: bytes) -> None:
    """A case that needs a model is not judged."""
    for case in msgspec.json.decode(output, type=_Evaluation).cases:
        for name, grade in case.grades.items():
            if grade.verdict in ("FAIL", "ERROR"):
                failure = f"{name}: {shorten(grade.note, 300)}"
                raise Refused(f"the case {case.workflow}/{case.case} fails: {failure}")


async def _edged(*arguments: str) -> bytes:
    """In a child, since a bundle's code may hang or crash, and its memory must come back."""
    try:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "edged", *arguments),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            process_group=0,
        )
    except OSError as error:
        raise Refused(f"it cannot be checked: {error.strerror}") from error
    try:
        async with asyncio.timeout(CHECK_TIMEOUT):
            output, errors = await process.communicate()
    except TimeoutError:
        raise Refused(f"checking it took over {format_duration(CHECK_TIMEOUT)}") from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    if process.returncode and not ("--json" in arguments and output.startswith(b"{")):
        said = errors.decode(errors="replace").strip().rpartition("\n")[2].removeprefix("edged: ")
        raise Refused(said or f"checking it ended with status {process.returncode}")
    return output
