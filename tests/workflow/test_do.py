"""`edged do`."""

import pytest

from edged.core.errors import Refused
from edged.core.journal import RunOptions
from edged.testing import ScriptedModel
from tests.support.site import levels, one_call, write_site
from tests.workflow.test_agents import FAN, READ, TRUSTING

DONE = ("finish", {"answer": ""})


async def submit(bench, text="Set the fan to 9", **options):
    return await bench.runtime.submit_do(RunOptions(inputs={"text": text}, by="ann", **options))


async def do(bench, **options):
    return await bench.settle(await submit(bench, **options))


async def test_its_write_is_model_chosen_and_is_made_once_across_a_restart(bench, controller):
    bench.model = ScriptedModel(FAN, DONE)
    await bench.start({})
    run = await do(bench)
    assert (run["waiting"][0]["why"], controller.received) == ("ann asked: Set the fan to 9", [])
    await bench.restart()
    run = await bench.approve(run)
    assert (run["outcome"], run["reason"], controller.received) == (
        "done",
        "controller.fan percent=9",
        ["FAN 9"],
    )


@pytest.mark.parametrize(("script", "shown"), [([FAN, DONE], "percent=9"), ([READ], "would read")])
async def test_a_dry_run_sends_nothing(bench, controller, script, shown):
    bench.model = ScriptedModel(*script)
    await bench.start({}, policy=TRUSTING)
    assert (shown in (await do(bench, dry_run=True))["reason"], controller.received) == (True, [])


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ([None], "Nothing was done: the model is unsure."),
        ([FAN, None], "It stopped after controller.fan percent=9: the model is unsure."),
    ],
)
async def test_when_unsure_it_says_how_far_it_got(bench, script, reason):
    bench.model = ScriptedModel(*script)
    await bench.start({}, policy=TRUSTING)
    run = await do(bench)
    assert (run["outcome"], run["reason"]) == ("unknown", reason)


async def test_it_is_offered_neither_denied_nor_raw_tools(bench):
    bench.model = ScriptedModel(None)
    await bench.start({}, policy=TRUSTING)
    await do(bench)
    assert {tool.name for tool in bench.model.asked[0].tools} == {
        *("controller.temperature", "controller.fan", "controller.lines", "finish"),
        *("relay.read", "relay.write", "relay.pulse"),
    }


async def test_it_is_not_offered_the_reads_that_contact_other_machines(bench):
    bench.model = ScriptedModel(None)
    await bench.start({}, devices="  host: {adapter: host}\n", policy="")
    await do(bench)
    offered = {tool.name.removeprefix("host.") for tool in bench.model.asked[0].tools}
    assert offered & {"disk", "ping", "dns", "connect", "http", "certificate"} == {"disk"}


async def test_it_keeps_off_a_device_under_repair_and_off_no_other(bench, controller):
    bench.model = ScriptedModel(("relay.write", {"active": False}), DONE, FAN)
    repair = one_call(
        "call: controller.fan, with: {percent: 50}", "  hold: {wait: 1h, next: act}\n"
    )
    await bench.start(repair.replace("start: act", "start: hold"), policy=TRUSTING)
    await bench.run()
    assert ((await do(bench))["outcome"], levels(bench.folder)[-1]) == ("done", "0")
    assert "another run is using 'controller'" in (await do(bench))["reason"]
    assert controller.received == []


async def test_with_no_model_it_says_how_to_get_one(bench):
    await bench.start({})
    with pytest.raises(Refused, match="edged model pull"):
        await submit(bench)


@pytest.mark.model
def test_the_command_shows_makes_or_declines(tmp_path, controller, serve):
    daemon = serve(write_site(tmp_path, policy=TRUSTING, extra="model: {name: default}"))
    shown = daemon.cli("do", "--dry-run", "set the fan to 60 percent")
    assert ("controller.fan percent=60, confidence" in shown.stdout, controller.received) == (
        True,
        [],
    )
    declined = daemon.cli("do", "set the fan to 600 percent")
    assert (declined.returncode, "Nothing was done" in declined.stdout) == (4, True)
    made = daemon.json("do", "set", "the", "fan", "to", "60")
    assert (made["outcome"], made["model_chosen"], controller.received) == (
        "done",
        True,
        ["FAN 60"],
    )
    assert daemon.cli("do", " ").returncode == 2
