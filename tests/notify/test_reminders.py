"""Reminders while an incident lasts."""

from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest

from edged.core.errors import Refused
from edged.core.virtual import VirtualClock
from edged.notify import direct
from edged.store import Store
from tests.support.watching import DEVICES, relight, virtual, watching

pytestmark = pytest.mark.usefixtures("logs")

HOUR = 3600
NOTIFY = """name: gate
notify: {ann: {run: [ann], remind: 6h}, bob: {run: [bob], remind: 6h}, log: {run: [log]}}"""
BROKEN = DEVICES.replace("lit: true}, active", "lit: false}, active").replace(
    "curable: true", "curable: false"
)


@pytest.fixture
def link(monkeypatch):
    """In place of programs, which do not run on a virtual clock."""
    link = SimpleNamespace(up=True, ann=[], bob=[], log=[])

    @asynccontextmanager
    async def program(to):
        async def send(notification):
            if not link.up:
                raise Refused("the link is down")
            getattr(link, to.run[0]).append(notification)

        yield send

    monkeypatch.setattr(direct, "program", program)
    return link


def broken(folder, store=None, watch="{every: 5m, fail: 1}"):
    return watching(folder, relight(watch), store, BROKEN, extra=NOTIFY)


def reminders(told):
    return [one["text"] for one in told if one.get("change") == "reminder"]


@virtual
async def test_only_those_who_ask_are_reminded_and_only_while_it_is_open(tmp_path, link):
    async with broken(tmp_path, watch="{every: 5m, fail: 1, again: 1h}") as site:
        await site.after(13 * HOUR)
        await site.after(13 * HOUR, lit=True)
    cause = "lamp.read: active is false, which fails `result.active`"
    assert reminders(link.ann) == [
        f"gate: main: incident reminder: open for {hours}h, now failing: {cause}"
        for hours in (6, 12)
    ]
    assert (reminders(link.bob), reminders(link.log)) == (reminders(link.ann), [])


@virtual
async def test_a_restart_neither_repeats_a_reminder_nor_puts_it_off(tmp_path, link):
    store, counts = Store(clock=VirtualClock()), []
    for _ in range(4):
        async with broken(tmp_path, store) as site:
            await site.after(3.5 * HOUR)
        counts.append(len(reminders(link.ann)))
    assert counts == [0, 1, 1, 2]


@virtual
async def test_reminders_do_not_pile_up_in_an_outage(tmp_path, link):
    async with broken(tmp_path) as site:
        await site.after(60)
        link.up = False
        await site.after(20 * HOUR)
        assert len(site.store.outbox._database.rows("SELECT 1 FROM outbox")) == 2
        link.up = True
        await site.after(HOUR)
    assert [one.split("open for ")[1][:3] for one in reminders(link.ann)] == ["6h,", "20h"]


@virtual
async def test_a_reminder_waits_while_its_watch_is_muted(tmp_path, link):
    watch = "{every: 5m, fail: 1, mute: {call: mains.read, when: not result.active}}"
    async with broken(tmp_path, watch=watch) as site:
        await site.after(HOUR)
        await site.after(6 * HOUR, powered=False)
        assert reminders(link.ann) == []
        await site.after(HOUR, powered=True)
        assert len(reminders(link.ann)) == 1
