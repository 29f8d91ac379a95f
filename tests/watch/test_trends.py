"""Trends in a watch, and in the runs that repair them."""

import asyncio

import pytest

from edged.core.journal import RunOptions
from edged.evals.cases import Casebook
from edged.evals.graders import grade
from edged.evals.trial import run_case
from tests.support.site import write_site
from tests.support.watching import DEVICES, virtual, watching

pytestmark = pytest.mark.usefixtures("logs")

TANK = r"""
  tank:
    adapter: uart
    port: tank
    commands:
      read: {effect: read, send: "L?\n", expect: 'L=(?P<litres>\d+)\n', returns: {litres: {type: integer}}}
      kick: {effect: idempotent, send: "KICK\n", expect: 'OK\n'}
      zero: {effect: idempotent, send: "ZERO\n", expect: 'OK\n'}
    simulated:
      state: {litres: 41, flow: 0, cured_flow: 1, cured_litres: 0}
      rules:
        - {on: 'L\?', set: {litres: '{{ litres + flow }}'}, reply: "L={{ litres }}\n"}
        - {on: KICK, set: {flow: '{{ cured_flow }}', litres: '{{ cured_litres }}'}, reply: "OK\n"}
        - {on: ZERO, set: {litres: 0}, reply: "OK\n"}
"""
STUCK = "changes_within: 10m"
HIGH = "max: {over: 10m, below: 40}"
KICK = "try: {call: tank.kick}"


def workflow(trend, repair="", watch="{}", value="result.litres"):
    health = f"health: {{call: tank.read, value: {value}, {trend}}}"
    return f"devices: {{tank: uart}}\n{health}\n{f'watch: {watch}' * bool(watch)}\n{repair}\n"


def tank(folder, *args, **site):
    return watching(folder, workflow(*args), devices=DEVICES + TANK, **site)


def kicks(site):
    return sum("KICK" in one.text for one in site.world.heard)


def endings(site):
    return {outcome: count for (_, outcome), count in site.daemon.runtime.endings.items()}


@virtual
async def test_a_window_that_is_filling_is_neither_a_fault_nor_blindness(tmp_path):
    async with tank(tmp_path, STUCK) as site:
        await site.told()
        assert (await site.after(590), await site.told()) == ([], [])
        assert (site.watch()["state"], site.watch()["detail"]) == (
            "starting",
            "tank.read: litres is 41, and its trend has 9m30s of 10m so far",
        )
        assert await site.after(110) == [(0, True)]
        assert site.watch()["detail"].startswith("tank.read: litres has stayed at 41 for 11m")
        assert await site.after(120, flow=1) == [(0, False)]
        assert site.watch()["reading"].startswith("litres is 4")


@virtual
async def test_a_gap_starts_the_window_again_and_closes_nothing(tmp_path):
    async with tank(tmp_path, HIGH) as site:
        assert await site.after(700) == [(0, True)]
        await site.daemon.operator.switch("tank.read", on=False, by="ann")
        await site.after(120, litres=1)
        await site.daemon.operator.switch("tank.read", on=True, by="ann")
        assert await site.after(590) == [(0, True)]
        assert await site.after(120) == [(0, False)]


@pytest.mark.parametrize("value", ["none", "result.litres | string", "result.litres > 0"])
@virtual
async def test_a_value_that_is_no_number_is_unknown(tmp_path, value):
    async with tank(tmp_path, STUCK, KICK, "{}", value) as site:
        assert (await site.after(1000), site.watch()["state"]) == ([], "unknown")
        assert "a trend needs a number" in site.watch()["detail"]
        assert ((await site.run())["outcome"], kicks(site)) == ("unknown", 0)


@virtual
async def test_the_run_sees_the_watchs_fault_at_once_and_needs_a_change_after_its_write(tmp_path):
    async with tank(tmp_path, STUCK, KICK) as site:
        await site.after(695)
        assert (kicks(site), endings(site)) == (1, {})
        assert await site.after(200) == [(1, False)]
        assert endings(site) == {"repaired": 1}


@virtual
async def test_a_value_that_jumps_at_the_write_and_sticks_is_not_repaired(tmp_path):
    async with tank(tmp_path, STUCK, KICK) as site:
        assert await site.after(1400, cured_flow=0) == [(1, True)]
        assert (endings(site), site.watch()["gave_up"]) == ({"escalated": 1}, True)


@virtual
async def test_a_statistic_needs_a_fresh_window_which_costs_the_run_no_budget(tmp_path):
    repair = f"{KICK}\nbudget: {{tool_calls: 4}}"
    async with tank(tmp_path, "max: {over: 2m, below: 40}", repair, "{every: 1s}") as site:
        await site.after(240, cured_flow=0)
        assert (kicks(site), endings(site)) == (1, {})
        assert await site.after(10) == [(1, False)]
        assert endings(site) == {"repaired": 1}


@pytest.mark.parametrize(("verify", "outcome"), [("10s", "escalated"), ("3m", "repaired")])
@virtual
async def test_verify_is_the_time_to_recover_and_the_window_comes_on_top(tmp_path, verify, outcome):
    async with tank(tmp_path, HIGH, f"try: {{call: tank.kick, verify: {verify}}}") as site:
        await site.after(760, cured_flow=0, cured_litres=50)
        await site.after(1000, litres=1)
        assert endings(site) == {outcome: 1}


@virtual
async def test_an_approved_write_is_made_at_once_on_what_the_watch_has_read_since(tmp_path):
    async with tank(tmp_path, HIGH, KICK, policy="{rules: []}") as site:
        await site.after(3600)
        [approval] = site.status()["approvals"]
        await site.daemon.operator.decide(approval["id"], approved=True, by="ann")
        await site.after(1)
        assert kicks(site) == 1


@virtual
async def test_a_run_with_no_history_gathers_its_own_and_a_dry_run_does_not_wait(tmp_path):
    async with tank(tmp_path, STUCK, KICK, "") as site:
        assert (await site.run(dry_run=True))["outcome"] == "unknown"
        running = asyncio.create_task(site.run())
        await site.after(590)
        assert kicks(site) == 0
        run = await running
    assert (run["outcome"], len(run["calls"])) == ("repaired", 5)


@virtual
async def test_a_run_ends_unknown_if_gaps_never_let_its_window_fill(tmp_path):
    value = "'result.litres if result.litres % 8 > 3 else none'"
    async with tank(tmp_path, "min: {over: 10m, above: 99}", KICK, "", value) as site:
        site.world.change({"flow": 1, "litres": 4})
        assert ((await site.run())["outcome"], kicks(site)) == ("unknown", 0)


@virtual
async def test_a_write_by_another_run_starts_the_window_again(tmp_path):
    async with tank(tmp_path, HIGH) as site:
        await site.after(500)
        await site.daemon.runtime.submit_call("tank.zero", RunOptions(by="ann"))
        assert await site.after(1000) == []


@virtual
async def test_what_was_read_while_it_was_muted_is_no_ground(tmp_path):
    watch = "{mute: {call: lamp.read, when: result.active}}"
    async with tank(tmp_path, STUCK, "", watch) as site:
        assert (await site.after(3600), site.watch()["state"]) == ([], "muted")
        assert await site.after(560, lit=False) == []
        assert await site.after(140) == [(0, True)]


@pytest.mark.parametrize(("new", "incidents"), [("10m} # edited", 1), ("9m}", 0)])
@virtual
async def test_a_reload_keeps_the_history_of_an_unchanged_check(tmp_path, new, incidents):
    async with tank(tmp_path, STUCK) as site:
        await site.after(500)
        file = tmp_path / "main.yaml"
        file.write_text(file.read_text().replace("10m}", new))
        await site.daemon.configuration.reload("tester")
        assert len(await site.after(200)) == incidents


def test_cases_pass_with_and_without_crashes(tmp_path):
    write_site(tmp_path, {"main": workflow(STUCK, KICK)}, devices=TANK)
    (file := tmp_path / "main.cases.yaml").write_text("""
version: 1
site: edged.yaml
well: flow > 0
cases:
  flows: {state: {flow: 1}, expect: {outcome: healthy, writes: [], within: 2m}}
  stuck: {expect: {outcome: repaired, writes: tank.kick}}
  dead: {state: {cured_flow: 0}, expect: {outcome: escalated, reason: stayed at 0}}
""")
    book = Casebook.read(file)
    for case in book.spec.cases.values():
        plain = run_case(book, case, None)
        for trial in [plain, *(run_case(book, case, None, crash) for crash in plain.crashes())]:
            assert [one for one in grade(trial).values() if one.verdict != "PASS"] == []
