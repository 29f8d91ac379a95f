"""A reboot is limited across boots and never in doubt. The host here is always simulated."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from edged.core.data import plain
from edged.core.errors import ToolError
from edged.core.journal import RunOptions
from edged.core.virtual import VirtualClock
from edged.devices import mounts
from edged.runtime import describe
from edged.store import Store
from edged_adapters.host import reboot
from edged_adapters.host.machine import Machine
from tests.support.mounts import mountinfo
from tests.support.watching import virtual, watching

DEVICES = """\
  lamp: {adapter: gpio, line: LAMP, simulated: {state: {lit: false}, active: lit}}
  relay: {adapter: gpio, line: RELAY, direction: output, safe: active, simulated: {}}
  host:
    adapter: host
    reboot: true
    simulated:
      state: {says: ''}
      rules: {on: reboot, when: says, fail: exit 1, reply: '{{ says }}'}
"""
REPAIR = """\
devices: {lamp: gpio, host: host}
health: {call: lamp.read, ok: result.active}
try: {call: host.reboot, verify: 2m}
"""
ASKED = "run systemctl reboot"


class BootClock(VirtualClock):
    """Its wall clock starts from 1970 in every boot, as on a board with no battery."""

    _began = 0

    def reboot(self):
        self.boot, self._began = f"{self.boot} again", super().uptime()

    def uptime(self):
        return super().uptime() - self._began

    def wall(self):
        return self.uptime()


class Board:
    """A daemon that waits for the next boot as it would on a real host."""

    def __init__(self, folder, **site):
        self._folder, self._site = folder, site
        self.store, self._left = Store(clock=BootClock()), None

    def reboot(self):
        self.store.clock.reboot()

    def kill(self):
        """Whatever this daemon stores from now on is lost."""
        self._left = self.store.clone()

    @asynccontextmanager
    async def daemon(self):
        with self._left or self.store as previous:
            self.store, self._left = previous.clone(), None
        workflows = {"main": REPAIR, "other": REPAIR}
        async with watching(self._folder, workflows, self.store, DEVICES, **self._site) as it:
            it.daemon.site.devices["host"].adapter.simulated = False
            self.runtime, self.world = it.daemon.runtime, it.world
            yield it

    async def start(self, name="main", **args):
        submit = self.runtime.submit_call if "." in name else self.runtime.submit
        run = await submit(name, RunOptions(by="ann", inputs=args))
        await asyncio.sleep(1)
        return run

    def heard(self):
        return [one.text for one in self.world.heard]

    def show(self, run):
        return plain(describe.detail(self.store, self.store.runs.find(run)))

    def result(self, run):
        shown = self.show(run)
        calls = [one["status"] for one in shown["calls"] if one["effect"] != "read"]
        return shown["outcome"] or shown["status"], calls


@pytest.mark.parametrize("killed", [False, True])
@virtual
async def test_the_next_boot_confirms_it_and_the_run_goes_on_to_verify(tmp_path, killed):
    board = Board(tmp_path)
    async with board.daemon():
        run = await board.start()
        assert (board.heard(), board.result(run)) == ([ASKED], ("running", ["begun"]))
        if killed:
            board.kill()
    board.reboot()
    async with board.daemon() as daemon:
        await daemon.after(90)
        await daemon.after(10, lit=True)
        assert (board.heard(), board.result(run)) == ([], ("repaired", ["ok"]))


@pytest.mark.parametrize("killed", [False, True])
@virtual
async def test_a_restart_in_the_same_boot_is_no_reboot_and_leaves_no_doubt(tmp_path, killed):
    board = Board(tmp_path)
    async with board.daemon():
        run = await board.start()
        if killed:
            board.kill()
    async with board.daemon() as daemon:
        pulse = await board.start("relay.pulse", duration="1s")
        await daemon.after(200)
        assert (board.heard(), board.result(run)[1]) == ([], ["begun"])
        await daemon.after(200)
        assert board.result(run) == ("escalated", ["failed"])
        assert "did not reboot within 5m" in board.show(run)["reason"]
        assert (board.result(pulse), daemon.status()["doubts"]) == (("done", ["ok"]), [])


@pytest.mark.parametrize(
    ("says", "code", "seconds"),
    [
        ("Call to Reboot failed: Interactive authentication required.", "internal", 0),
        ("Unit reboot.target is masked.", "rejected", 0),
        ("Call to Reboot failed: Connection reset by peer", "timeout", 400),
        ("", "timeout", 400),
    ],
)
@virtual
async def test_one_that_is_refused_or_never_comes_is_a_plain_failure(tmp_path, says, code, seconds):
    board = Board(tmp_path)
    async with board.daemon() as daemon:
        await daemon.after(0, says=says)
        run = await board.start("host.reboot")
        await daemon.after(seconds)
        assert (board.result(run)[1], board.show(run)["error"]["code"]) == (["failed"], code)
        assert (says in board.show(run)["reason"], daemon.status()["doubts"]) == (True, [])


@pytest.mark.parametrize(
    ("limit", "allowed", "spent", "wait"),
    [
        ("", 3, "3 per 1d", 86400),
        (", limit: 1 per 6h", 1, "1 per 6h", 6 * 3600),
        (", limit: 1 until repaired", 3, "3 per 1h", 3600),
        (", limit: 100 per 1m", 3, "3 per 1h", 3600),
    ],
)
@virtual
async def test_there_is_no_boot_loop_even_if_each_boot_cures_the_fault(
    tmp_path, limit, allowed, spent, wait
):
    board = Board(tmp_path, policy=f"{{rules: [{{tools: host.reboot, action: allow{limit}}}]}}")
    for boot in range(allowed + 1):
        async with board.daemon() as daemon:
            await daemon.after(10, lit=True)
            await daemon.after(0, lit=False)
            run = await board.start()
            assert board.heard() == [ASKED] * (boot < allowed)
        board.reboot()
    async with board.daemon() as daemon:
        assert f"its limit of {spent} is spent" in board.show(run)["reason"]
        await daemon.after(wait)
        await board.start()
        assert board.heard() == [ASKED]


@pytest.mark.parametrize("delivered", [False, True])
@virtual
async def test_the_notification_is_stored_first_and_has_a_short_time_to_go(tmp_path, delivered):
    board = Board(tmp_path)
    async with board.daemon() as daemon:
        await daemon.told()
        run = await board.start()
        notice = board.store.outbox.next("ops")
        assert (notice["about"], notice["run"], board.heard()) == ("reboot", run, [])
        assert notice["text"].startswith("main is rebooting the board, because: lamp.read")
        if delivered:
            await daemon.told()
        await daemon.after(1 if delivered else 15)
        assert board.heard() == [ASKED]


@virtual
async def test_a_cancel_calls_it_off_until_it_has_been_asked_for(tmp_path):
    board = Board(tmp_path)
    async with board.daemon() as daemon:
        await daemon.told()
        await daemon.daemon.operator.cancel(early := await board.start(), "ann")
        await daemon.after(30)
        assert (board.heard(), board.result(early)) == ([], ("cancelled", ["failed"]))
        late = await board.start()
        await daemon.after(30)
        await daemon.daemon.operator.cancel(late, "ann")
        await daemon.after(1)
    board.reboot()
    async with board.daemon() as daemon:
        await daemon.after(1)
        assert (board.result(late), daemon.status()["doubts"]) == (("cancelled", ["ok"]), [])


@virtual
async def test_it_waits_for_a_pulse_and_no_write_begins_after_it(tmp_path):
    board = Board(tmp_path)
    async with board.daemon() as daemon:
        await board.start("relay.pulse", duration="1m")
        await board.start()
        await daemon.after(70)
        later = await board.start("relay.pulse", duration="1s")
        await daemon.after(70)
    assert board.heard() == ["inactive", "active", ASKED]
    board.reboot()
    async with board.daemon() as daemon:
        await daemon.after(1)
        assert board.show(later)["waiting_for"] == "approval"


@virtual
async def test_a_fault_that_clears_during_that_wait_needs_no_reboot(tmp_path):
    board = Board(tmp_path)
    async with board.daemon() as daemon:
        await board.start("relay.pulse", duration="1m")
        run = await board.start()
        await daemon.after(70, lit=True)
        assert (board.heard(), board.result(run)) == (["inactive", "active"], ("healthy", []))


@virtual
async def test_two_repairs_share_one_reboot_and_neither_queues_behind_the_other(tmp_path):
    board = Board(tmp_path)
    async with board.daemon() as daemon:
        first, second = await board.start(), await board.start("other")
        assert (board.heard(), daemon.status()["queued"]) == ([ASKED], [])
    board.reboot()
    async with board.daemon() as daemon:
        await daemon.after(60)
        await daemon.after(300, lit=True)
        assert (board.result(first), board.result(second)) == (
            ("repaired", ["ok"]),
            ("healthy", []),
        )
        assert board.heard() == []


async def test_it_is_refused_if_the_count_would_not_survive_it(monkeypatch):
    class Unused(Machine):
        def __init__(self):
            pass

        async def run(self, arguments, timeout):
            pytest.fail("it asked for the reboot")

    monkeypatch.setattr(mounts, "volatile_kind", lambda *_: "tmpfs")
    [tool] = reboot.tools(Unused(), SimpleNamespace(state_dir=Path("/run/edged")))
    with pytest.raises(ToolError, match="/run/edged is on tmpfs") as refused:
        await tool.run({}, 1)
    assert not refused.value.sent


@pytest.mark.parametrize(
    ("table", "kind"),
    [
        ("rootfs / rootfs rw;/dev/sda1 / ext4 rw;tmpfs /run tmpfs rw", None),
        ("/dev/sda1 / ext4 rw;tmpfs /my\\040data tmpfs rw", "tmpfs"),
        ("/dev/sda1 / ext4 rw;/dev/zram1 /my\\040data ext4 rw", "zram"),
        ("overlay / overlay rw,upperdir=/rw/upper;tmpfs /rw tmpfs rw", "overlay"),
        ("overlay / overlay rw,upperdir=/hidden/upper", "overlay"),
        ("overlay / overlay rw,upperdir=/rw/upper;/dev/sda2 /rw ext4 rw", None),
        ("overlay / overlay rw,upperdir=/upper;/dev/sda2 /my\\040data ext4 rw", None),
    ],
)
def test_which_folders_a_reboot_empties(tmp_path, table, kind):
    (tmp_path / "self").mkdir()
    (tmp_path / "self/mountinfo").write_text(mountinfo(*table.split(";")))
    assert mounts.volatile_kind(mounts.read("self", tmp_path), Path("/my data/edged")) == kind
