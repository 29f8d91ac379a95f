"""Watches in the daemon's own parts on a virtual clock, and at the end in a real daemon."""

import time

import pytest

from edged.core.errors import Invalid
from edged.core.virtual import VirtualClock
from tests.support.daemon import wait_for
from tests.support.site import one_call, write_site
from tests.support.watching import DEVICES, ROLES, relight, report, virtual, watching

pytestmark = pytest.mark.usefixtures("logs")


@virtual
async def test_a_blip_is_ignored_and_a_fault_is_repaired_and_closed(tmp_path):
    async with watching(tmp_path, relight("{every: 10s, fail: 3 of 5, clear: 2}")) as site:
        await site.after(5)
        await site.after(20, lit=False)
        assert (
            await site.after(100, lit=True),
            site.store.runs.latest(),
            site.store.audit.last(),
        ) == ([], [], 0)
        assert await site.after(30, lit=False) == [(1, True)]
        assert await site.after(30) == [(1, False)]
        assert site.store.runs.latest()[0].outcome == "repaired"


@virtual
async def test_a_fault_at_start_up_counts_after_its_grace_and_is_tried_again_until_it_goes(
    tmp_path,
):
    async with watching(tmp_path, relight("{every: 10s, grace: 2m, again: 1h}")) as site:
        assert await site.after(135, lit=False, curable=False) == []
        assert await site.after(3000) == [(1, True)]
        assert await site.after(7200) == [(3, True)]
        assert await site.after(60, lit=True) == [(3, False)]


@virtual
async def test_an_incident_outlives_a_reload_and_a_restart_and_gets_no_second_run(tmp_path):
    async with watching(tmp_path, relight("{every: 10s}")) as site:
        await site.after(60, lit=False, curable=False)
        write_site(tmp_path, {"main": relight("{every: 5s}")}, devices=DEVICES)
        await site.daemon.configuration.reload("tester")
        assert await site.after(600) == [(1, True)]
    async with watching(tmp_path, relight("{every: 10s}"), site.store) as site:
        assert await site.after(600, lit=False) == [(1, True)]
        write_site(tmp_path, {}, devices=DEVICES)
        await site.daemon.configuration.reload("tester")
        assert await site.after(0) == [(1, False)]


@pytest.mark.slow
@pytest.mark.parametrize("period", [10, 45, 200])
@virtual
async def test_a_device_that_flaps_raises_one_incident(tmp_path, period):
    async with watching(tmp_path, relight("{every: 10s, fail: 3 of 5}")) as site:
        for turn in range(100):
            incidents = await site.after(period, lit=bool(turn % 2), curable=False)
        assert (len(incidents), site.store.incidents.latest(1)[0].reopened <= 3) == (1, True)


@virtual
async def test_a_relapse_is_repaired_again_ever_more_slowly(tmp_path):
    async with watching(tmp_path, relight("{every: 10s, fail: 1, clear: 100}")) as site:
        for _ in range(360):
            [(runs, _)] = await site.after(10, lit=False)
        assert 5 <= runs <= 9


@pytest.mark.parametrize("mute", ["{call: mains.read, when: not result.active}", "HOURS"])
@virtual
async def test_a_mute_holds_until_it_ends(tmp_path, mute):
    hour = time.localtime(VirtualClock().wall()).tm_hour
    mute = mute.replace("HOURS", f"{(hour + 23) % 24}:00-{(hour + 2) % 24}:00")
    async with watching(tmp_path, relight(f"{{mute: {mute}}}")) as site:
        assert (
            await site.after(3000, powered=False, lit=False),
            site.status()["watches"][0]["state"],
        ) == ([], "muted")
        assert await site.after(7200, powered=True) == [(1, False)]


@pytest.mark.slow
@virtual
async def test_a_dead_supply_is_one_incident_even_if_its_watch_is_the_slower(tmp_path):
    supply = report("{every: 5m}", "health: {call: mains.read, ok: result.active}")
    async with watching(tmp_path, {"main": relight("{every: 1s}"), "supply": supply}) as site:
        await site.after(3600, powered=False)
        assert [one["workflow"] for one in site.status()["incidents"]] == ["supply"]


@virtual
async def test_a_run_that_waits_for_approval_is_called_off_when_the_fault_clears(tmp_path):
    async with watching(tmp_path, relight("{again: 1m}"), policy="{rules: []}") as site:
        assert await site.after(3600, lit=False) == [(1, True)]
        await site.after(200, lit=True)
        assert [one.status for one in site.store.runs.latest()] == ["cancelled"]


@pytest.mark.parametrize(
    ("trigger", "fault", "cure"),
    [
        ("{edge: mains, to: inactive}", {"powered": False}, {}),
        (
            "{log: host, match: i2c.*timed out}",
            {"log": "i2c-1: transfer timed out"},
            {"log": "other"},
        ),
        ("{silence: bus, id: 0x100}", {"frames": ["200#"]}, {"frames": ["100#"]}),
        ("{stale: ros, topic: /scan, within: 5s}", {"age": 6}, {"age": 4}),
        ("{diagnostic: ros, match: lidar}", {"level": 2}, {"level": 1}),
        ("{call: lamp.read, when: not result.active}", {"lit": False}, {"lit": True}),
    ],
)
@virtual
async def test_each_trigger_opens_an_incident_at_once(tmp_path, trigger, fault, cure):
    async with watching(tmp_path, report(f"{{every: 10s, on: {trigger}}}")) as site:
        assert await site.after(105) == []
        assert await site.after(10, **fault) == [(1, True)]
        assert await site.after(60, **cure) == [(1, False)]


@virtual
async def test_a_storm_is_one_incident_and_one_run(tmp_path):
    async with watching(tmp_path, report("{every: 1s, on: {edge: mains}}")) as site:
        for turn in range(5000):
            incidents = await site.after(0.01, powered=bool(turn % 2))
        assert (incidents, len(site.store.runs.latest())) == ([(1, True)], 1)
        assert site.status()["incidents"][0]["events"] > 40


PRESS = f"{ROLES}watch: {{every: 10s, on: {{edge: mains, to: either}}}}\n" + one_call(
    "call: relay.pulse, with: {duration: 1s}"
)


@virtual
async def test_each_of_two_presses_gets_its_run_even_if_the_device_is_busy(tmp_path):
    async with watching(tmp_path, PRESS) as site:
        await site.after(9)
        runtime = site.daemon.runtime
        async with runtime.gate.lock_of(runtime.gate.devices["mains"]):
            await site.after(30, powered=False)
        assert await site.after(5) == [(1, True)]
        assert await site.after(200, powered=True) == [(2, False)]


@virtual
async def test_a_triggered_run_may_wait_for_its_approval(tmp_path):
    async with watching(tmp_path, PRESS, policy="{rules: []}") as site:
        await site.after(5)
        assert await site.after(3600, powered=False) == [(1, True)]
        assert site.store.runs.latest()[0].waiting_for == "approval"


@virtual
async def test_a_clock_that_is_set_neither_fires_nor_stops_a_daily_schedule(tmp_path):
    async with watching(tmp_path, report("{every: 1m, on: {schedule: '03:00'}}")) as site:
        wall = site.store.clock.wall
        for step in (1000 * 86400, 0):
            site.store.clock.wall = lambda step=step: wall() + step
            await site.after(86400)
        assert len(site.store.runs.latest()) == 2


@pytest.mark.parametrize(("schedule", "runs"), [("6h", 8), ("'03:00'", 2)])
@virtual
async def test_a_schedule_starts_runs_and_opens_no_incident(tmp_path, schedule, runs):
    async with watching(tmp_path, report(f"{{every: 1m, on: {{schedule: {schedule}}}}}")) as site:
        assert (await site.after(2 * 86400 + 90), len(site.store.runs.latest())) == ([], runs)


@pytest.mark.parametrize(
    ("watch", "message"),
    [
        ("{}", "needs 'health'"),
        ("{on: {edeg: mains}}", "did you mean 'edge'"),
        ("{on: {edge: lamp}}", "has no tool 'edges'"),
        ("{on: {call: relay.write, with: {active: true}, when: 'true'}}", "must read a device"),
        ("{on: {schedule: 1h}, mute: nights}", "span of the day"),
    ],
)
@virtual
async def test_a_slip_is_named(tmp_path, watch, message):
    with pytest.raises(Invalid, match=f"main.yaml:5: .*{message}"):
        async with watching(tmp_path, report(watch)):
            pass


def test_a_real_daemon_repairs_and_closes_unprompted_and_flapping_is_one_incident(tmp_path, serve):
    quick = relight("{every: 50ms, fail: 3 of 5, clear: 10}").replace("1s", "10ms")
    daemon = serve(write_site(tmp_path, {"main": quick}, devices=DEVICES))
    wait_for(lambda: "1 watch: 1 healthy" in daemon.cli("status").stdout)
    daemon.cli("simulate", "lit=false")
    [incident] = wait_for(lambda: [one for one in daemon.ask("incidents") if one["closed"]])
    assert (incident["outcome"], daemon.ask("show", run=incident["run"])["by"]) == (
        "repaired",
        "watch",
    )

    daemon.ask("simulate", values={"curable": False})
    for lit in [False, True] * 3:
        daemon.ask("simulate", values={"lit": lit})
        wait_for(lambda lit=lit: bool(daemon.ask("status")["incidents"]) != lit)
    assert [(one["id"], one["reopened"]) for one in daemon.json("incidents")] == [
        (incident["id"], 3)
    ]
