"""What `status`, a run's reason and a notification say is what is so."""

import asyncio

import pytest

from edged.core.journal import RunOptions
from tests.support.site import one_call
from tests.support.watching import ROLES, relight, virtual, watching

pytestmark = pytest.mark.usefixtures("logs")

LADDER = f"""{ROLES}health:
  - {{call: mains.read, ok: result.active}}
  - {{call: lamp.read, ok: result.active}}
try:
  - {{call: relay.write, with: {{active: true}}, verify: 0s}}
  - {{call: relay.pulse, with: {{duration: 1s}}, verify: 0s}}
  - {{call: relay.pulse, with: {{duration: 5s}}, verify: 0s, why: it is still dark}}
"""


def policy(second, more=""):
    rule = f"{{tools: relay.pulse, args: {{duration: 1s}}, {second}}}"
    return f"{{rules: [{rule}, {{tools: '*', action: allow}}]{more}}}"


def pulses(run):
    made = (one for one in run["calls"] if one["tool"] == "relay.pulse")
    return [one["args"]["duration"] for one in made if one["status"] == "ok"]


@virtual
async def test_a_step_whose_limit_is_spent_is_skipped(tmp_path):
    async with watching(tmp_path, LADDER, policy=policy("action: allow, limit: 1 per 1h")) as site:
        site.world.change({"lit": False, "curable": False})
        first, second = await site.run(), await site.run()
    assert (pulses(first), pulses(second)) == (["1s", "5s"], ["5s"])
    assert "relay.pulse was skipped: its limit of 1 per 1h is spent" in second["reason"]


@virtual
async def test_when_every_step_fails_the_reason_names_the_check_and_its_reading(tmp_path):
    async with watching(tmp_path, LADDER) as site:
        site.world.change({"lit": False, "curable": False})
        run = await site.run()
    assert "lamp.read: active is false, which fails `result.active`" in run["reason"]


@virtual
async def test_an_approver_sees_the_reading_that_failed(tmp_path):
    async with watching(tmp_path, relight("{every: 1h}"), policy="{}") as site:
        site.world.change({"lit": False})
        await site.run()
        [approval] = site.status()["approvals"]
    assert approval["health"] == "lamp.read: active is false, which fails `result.active`"


@pytest.mark.parametrize(("again", "gave_up"), [("", True), (", again: 1h", False)])
@virtual
async def test_a_watch_that_will_start_no_more_runs_says_so(tmp_path, again, gave_up):
    async with watching(tmp_path, relight(f"{{every: 10s{again}}}")) as site:
        await site.after(15, lit=False, curable=False)
        assert (site.watch()["state"], site.watch()["gave_up"]) == ("failing", False)
        assert await site.after(120) == [(1, True)]
        assert (site.watch()["state"], site.watch()["gave_up"]) == ("failing", gave_up)


@virtual
async def test_the_repair_of_one_resource_does_not_pause_the_watch_of_another(tmp_path):
    (tmp_path / "hub.py").write_text(
        "import edged\n@edged.tool(effect='read')\nasync def up(port: int) -> dict: return {'up': False}\n"
        "@edged.tool(effect='idempotent', resource='port')\nasync def cycle(port: int) -> dict: return {}\n"
    )
    workflows = {
        f"port{port}": f"""devices: {{hub: python}}
health: {{call: hub.up, with: {{port: {port}}}, ok: result.up}}
watch: {{every: 10s, grace: {port}m}}
try: {{call: hub.cycle, with: {{port: {port}}}, verify: 20m}}
"""
        for port in (1, 2)
    }
    async with watching(
        tmp_path, workflows, devices="  hub: {adapter: python, module: hub.py}\n"
    ) as site:
        await asyncio.sleep(600)
        assert [one.runs for one in site.store.incidents.latest(100)] == [1, 1]


@pytest.mark.parametrize(
    "other", ["call: host.tidy", "call: host.restart_unit, with: {unit: '{{ inputs.unit }}'}"]
)
@virtual
async def test_a_host_repair_that_names_no_unit_holds_up_no_units_repair(tmp_path, other):
    host = "  host: {adapter: host, units: [a], commands: {tidy: {effect: idempotent, run: [tidy]}}, simulated: {units: {a: failed}}}\n"
    head = "devices: {host: host}\ninputs: {unit: {type: string, default: ''}}\nstart: rest\nnodes:\n  z: {end: done}\n  rest: {wait: 1h, next: act}\n"
    calls = {"other": other, "main": "call: host.restart_unit, with: {unit: a}"}
    workflows = {name: f"{head}  act: {{{call}, next: z}}\n" for name, call in calls.items()}
    async with watching(tmp_path, workflows, devices=host) as site:
        for name in workflows:
            await site.daemon.runtime.submit(name, RunOptions())
        await asyncio.sleep(1)
        assert (site.status()["queued"], site.status()["runs"]["waiting"]) == ([], 2)


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        (policy("action: deny"), "denied"),
        (
            policy(
                "action: allow",
                ", interlocks: {tools: relay.pulse, args: {duration: 1s}, call: mains.read, require: not result.active}",
            ),
            "interlocked",
        ),
    ],
)
@virtual
async def test_any_other_refusal_ends_the_run(tmp_path, rules, code):
    async with watching(tmp_path, LADDER, policy=rules) as site:
        site.world.change({"lit": False, "curable": False})
        run = await site.run()
    assert (run["error"]["code"], pulses(run)) == (code, [])


@virtual
async def test_a_runs_last_health_check_is_the_watchs_latest_sample(tmp_path):
    async with watching(tmp_path, relight("{every: 1h}")) as site:
        await site.after(100, lit=False)
        assert site.watch()["state"] == "failing"
        assert (await site.run())["outcome"] == "repaired"
        assert site.watch()["state"] == "healthy"
        await site.after(100)
        assert site.watch()["age"] == 100


@virtual
async def test_a_queued_run_is_shown_with_what_it_is_behind(tmp_path):
    slow = ROLES + one_call("call: relay.pulse, with: {duration: 5m}")
    workflows = {"main": relight("{every: 10s}"), "slow": slow}
    async with watching(tmp_path, workflows) as site:
        first, second = [
            await site.daemon.runtime.submit(name, RunOptions()) for name in ("slow", "main")
        ]
        await asyncio.sleep(60)
        assert (site.watch()["state"], site.watch()["detail"]) == (
            "queued",
            f"run {second} is behind run {first}",
        )
        assert site.status()["queued"] == [{"run": second, "workflow": "main", "behind": first}]


@virtual
async def test_an_approvals_notification_says_why(tmp_path):
    rules = "{rules: [{tools: relay.pulse, args: {duration: 1s}, action: allow}, {tools: relay.write, action: allow}]}"
    async with watching(tmp_path, LADDER, policy=rules) as site:
        await site.told()
        site.world.change({"lit": False, "curable": False})
        await site.run()
        [notice] = await site.told()
    assert ("it is still dark" in notice["text"], notice["why"]) == (True, "it is still dark")


@virtual
async def test_a_workflow_with_a_dot_in_its_name_is_told_of_and_a_single_call_is_not(tmp_path):
    async with watching(tmp_path, {"lamp.v2": relight("{every: 1h}")}) as site:
        await site.told()
        await site.run("lamp.v2")
        await site.daemon.runtime.submit_call("lamp.read", RunOptions())
        await asyncio.sleep(1)
        assert [one["workflow"] for one in await site.told()] == ["lamp.v2"]
