"""`edged`, but it sends itself SIGKILL at a named point of the gate, on the call for batch 2."""

import asyncio
import os
import signal
import sys

from edged.cli import main
from edged.core import entries as e
from edged.devices.device import Device
from edged.store import RunJournal

POINT = sys.argv.pop(1)
reached = set()
append, commit, open_, call = RunJournal.append, RunJournal.commit, Device.open, Device.call


def passing(point):
    if point == POINT:
        os.kill(os.getpid(), signal.SIGKILL)


def name_of(entry):
    args = (
        entry.value["args"]
        if isinstance(entry, e.Pause | e.Answered)
        else getattr(entry, "args", None)
    )
    names = {e.Pause: "asked", e.Answered: "approved", e.Intent: "intent", e.Called: "outcome"}
    return names.get(type(entry)) if args == {"batch": 2} else None


def appending(self, entry, **options):
    if name := name_of(entry):
        passing(f"before {name}")
        reached.add(name)
    return append(self, entry, **options)


async def committing(self):
    committed = set(reached)
    await commit(self)
    for name in committed:
        passing(f"after {name}")


async def calling(self, tool, args, timeout=None):
    if args == {"batch": 2}:
        passing("before act")
    return await call(self, tool, args, timeout)


async def opening(self):
    if POINT == "after approved" and "approved" in reached:
        await asyncio.Event().wait()  # or the call would race with the kill
    await open_(self)


RunJournal.append, RunJournal.commit = appending, committing
Device.open, Device.call = opening, calling
main()
