"""Limits, interlocks and the operator's switches."""

import pytest

from tests.support.bench import code
from tests.support.site import CONTROLLER, HEALTH, RELAY, levels, one_call

YEAR = 365 * 86400
PULSE = "call: relay.pulse, with: {duration: 1s}"


def limited(limit, tool="relay.pulse"):
    return f"{{rules: [{{tools: {tool}, action: allow, limit: {limit}}}]}}"


async def pulse(bench, device="relay"):
    return code(await bench.call(f"{device}.pulse", duration="1s")) or "ok"


async def test_five_parallel_tasks_under_a_limit_of_two_make_two_writes(bench):
    await bench.start(
        one_call(f"for_each: [1, 2, 3, 4, 5], {PULSE}, on_error: finished"),
        policy=limited("2 per 6h"),
    )
    run = await bench.run()
    assert levels(bench.folder) == "1" + "01" * 2
    assert sorted(call["status"] for call in run["calls"]) == ["ok"] * 2 + ["refused"] * 3


async def test_a_limit_refills_with_uptime_or_by_rearming(bench):
    await bench.start(policy=limited("1 per 6h"))
    assert [await pulse(bench), await pulse(bench)] == ["ok", "limited"]
    bench.clock.advance(6 * 3600)
    assert [await pulse(bench), await pulse(bench)] == ["ok", "limited"]
    await bench.operator.rearm("relay.pulse", "ann")
    assert [await pulse(bench), await pulse(bench)] == ["ok", "limited"]
    assert levels(bench.folder) == "1" + "01" * 3


@pytest.mark.parametrize("step", [YEAR, -YEAR])
async def test_reboots_and_clock_steps_refill_nothing(bench, step):
    await bench.start(policy=limited("1 per 6h"))
    bench.clock.advance(10 * 3600)
    assert await pulse(bench) == "ok"
    for _ in range(3):
        bench.clock.wall_offset += step
        assert await pulse(bench) == "limited"
        await bench.restart(reboot=True)
        bench.clock.advance(1.9 * 3600)
        assert await pulse(bench) == "limited"
    assert levels(bench.folder) == "101"
    bench.clock.advance(0.4 * 3600)  # now six hours of uptime have passed, over three boots
    assert await pulse(bench) == "ok"


async def test_a_limit_survives_renaming_the_device_and_pruning_the_runs(bench):
    await bench.start(policy=limited("1 per 30d"))
    assert await pulse(bench) == "ok"
    bench.clock.advance(2 * 86400)
    renamed = CONTROLLER + RELAY.replace("relay:", "supply:")
    await bench.restart(
        {}, devices=renamed, policy=limited("1 per 30d", "supply.pulse"), extra="store: {keep: 1d}"
    )
    await bench.store.tidy(bench.site.retention)
    assert bench.store.runs.latest() == []
    assert await pulse(bench, "supply") == "limited"


async def test_until_repaired_refills_only_on_a_verified_repair(bench, controller):
    await bench.start(f"{HEALTH}try: [{{{PULSE}, verify: 0s}}]", policy=limited("1 until repaired"))
    assert [code(await bench.run()), code(await bench.run())] == [None, "limited"]
    bench.clock.advance(YEAR)
    assert code(await bench.run()) == "limited"
    await bench.operator.rearm("relay.pulse", "ann")
    controller.replies["TEMP?"] = lambda: "T=20\n" if levels(bench.folder) == "10101" else "T=80\n"
    assert (await bench.run())["outcome"] == "repaired"
    assert await pulse(bench) == "ok"


@pytest.mark.parametrize(
    ("reply", "result", "edges"),
    [("T=20\n", "ok", "101"), ("T=90\n", "interlocked", "1"), ("T=.\n", "interlocked", "1")],
)
async def test_an_interlock_blocks_unless_it_can_be_read_and_holds(
    bench, controller, reply, result, edges
):
    controller.replies["TEMP?"] = reply
    await bench.start(
        policy="{rules: [{tools: '*', action: allow}], interlocks: [{tools: relay.*, call: controller.temperature, require: result.celsius < 60}]}"
    )
    await bench.call("relay.read")
    assert (await pulse(bench), levels(bench.folder)) == (result, edges)


async def test_an_interlock_is_read_after_the_approval_and_not_before(bench, controller):
    controller.celsius = 20
    await bench.start(
        policy="{interlocks: [{tools: controller.dose, call: controller.temperature, require: result.celsius < 60}]}"
    )
    run = await bench.call("controller.dose", batch=1)
    controller.celsius = 90
    assert (code(await bench.approve(run)), controller.received) == ("interlocked", ["TEMP?"])


async def test_two_devices_that_guard_each_other_do_not_deadlock(bench):
    guards = "{tools: relay.*, call: controller.temperature, require: true}, {tools: controller.*, call: relay.read, require: true}"
    both = f"start: [a, b]\nnodes: {{a: {{{PULSE}, next: z}}, b: {{call: controller.dose, with: {{batch: 1}}, next: z}}, z: {{end: done}}}}"
    await bench.start(
        both, policy=f"{{rules: [{{tools: '*', action: allow}}], interlocks: [{guards}]}}"
    )
    assert (await bench.run())["outcome"] == "done"


async def test_a_request_can_narrow_the_tools_of_its_run(bench, controller):
    await bench.start(one_call("call: controller.dose, with: {batch: 1}"))
    assert (code(await bench.run(tools=("controller.temp*",))), controller.received) == (
        "denied",
        [],
    )
    assert code(await bench.run(tools=("controller.dose",))) is None


async def test_a_tool_stays_switched_off_across_a_restart(bench):
    await bench.start({})
    await bench.operator.switch("relay.pulse", on=False, by="ann", note="sticky contact")
    await bench.restart()
    assert (
        "switched off by ann (sticky contact)"
        in (await bench.call("relay.pulse", duration="1s"))["reason"]
    )
    await bench.operator.switch("relay.pulse", on=True, by="ann")
    assert (await pulse(bench), levels(bench.folder)) == ("ok", "101")


async def test_maintenance_holds_writes_across_a_restart_and_lets_reads_through(bench, controller):
    await bench.start(one_call("call: controller.dose, with: {batch: 1}"))
    await bench.operator.maintenance(on=True, by="ann")
    run = await bench.run()
    await bench.restart()
    assert (await bench.settle(run["id"]))["waiting_for"] == "maintenance"
    assert [code(await bench.call("controller.temperature")), await pulse(bench)] == [
        None,
        "denied",
    ]
    assert controller.received == ["TEMP?"]
    await bench.operator.maintenance(on=False, by="ann")
    assert ((await bench.ended(run["id"]))["outcome"], controller.sent("DOSE")) == (
        "done",
        ["DOSE 1"],
    )


@pytest.mark.parametrize(
    ("rule", "statement"),
    [
        ("action: allow", "would allow: the rule at"),
        ("action: ask", "would ask: the rule at"),
        ("action: deny", "denied by the rule at"),
    ],
)
async def test_a_dry_run_reads_for_real_writes_nothing_and_says_what_the_policy_would(
    bench, controller, rule, statement
):
    await bench.start(
        f"{HEALTH}try: [{{call: controller.dose, with: {{batch: 1}}, verify: 1h}}]",
        policy=f"{{rules: [{{tools: '*', {rule}}}]}}",
    )
    run = await bench.run(dry_run=True)
    [write] = [call for call in run["calls"] if call["effect"] != "read"]
    assert statement in (write.get("note") or write["error"]["message"])
    assert (run["outcome"], set(controller.received), bench.store.audit.page(0, 10)) == (
        "escalated",
        {"TEMP?"},
        [],
    )
