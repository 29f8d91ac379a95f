"""Inside a run too, what edged has not understood is no ground for a write."""

import pytest

from tests.support.watching import DEVICES, ROLES, virtual, watching
from tests.watch.test_unknown import PROBED, assert_blind, repair, with_tool

pytestmark = pytest.mark.usefixtures("logs")

PULSE = "call: relay.pulse, with: {duration: 1s}"
METER = r"""
  meter:
    adapter: uart
    port: meter
    commands:
      energy: {effect: read, send: "WH?\n", expect: 'WH=(?P<wh>\d+)\n', returns: {wh: {type: integer}}}
      wake: {effect: idempotent, send: "WAKE\n", expect: 'OK\n'}
      typo: {effect: read, send: "WH?\n", expect: 'WH=(?P<wh>\d+)\n', python: 'decode.py:typo'}
      text: {effect: read, send: "WH?\n", expect: 'WH=(?P<wh>\d+)\n', returns: {wh: {type: number, value: '{{ wh / 1000 }}'}}}
    simulated:
      state: {says: 'WH=', wh: 5, silent: false}
      rules:
        - {on: ., when: silent}
        - {on: 'WH\?', reply: "{{ says }}{{ wh }}\n"}
        - {on: WAKE, set: {wh: 5}, reply: "AWAKE\n"}
"""
LAMP = "health: {call: lamp.read, ok: result.active}"


@pytest.fixture(autouse=True)
def decoder(tmp_path):
    (tmp_path / "decode.py").write_text("def typo(reply, args):\n    return reply.capturd\n")


def reset_on_error(read, health):
    return f"""devices: {{relay: gpio, lamp: gpio, meter: uart}}
{health}
start: look
nodes:
  look: {{call: {read}, next: fine, on_error: reset}}
  reset: {{{PULSE}, next: fine}}
  fine: {{end: done}}
"""


@pytest.mark.parametrize("health", [LAMP, ""])
@pytest.mark.parametrize("cause", ["disabled", "denied", "unreadable"])
@virtual
async def test_an_error_route_does_not_reset_for_a_read_that_showed_nothing(
    tmp_path, cause, health
):
    workflow = reset_on_error("meter.energy", health)
    deny = "{tools: meter.energy, action: deny}, " * (cause == "denied")
    policy = f"{{rules: [{deny}{{tools: '*', action: allow}}]}}"
    async with watching(tmp_path, workflow, devices=DEVICES + METER, policy=policy) as site:
        site.world.change({"says": "kWh "})
        if cause == "disabled":
            await site.daemon.operator.switch("meter.energy", on=False, by="ann")
        run = await site.run()
        assert site.felt() == []
    assert (run["outcome"], run["waiting_for"]) == (
        ("healthy", None) if health else (None, "approval")
    )


@virtual
async def test_an_error_route_resets_a_silent_device(tmp_path):
    async with watching(
        tmp_path, reset_on_error("meter.energy", ""), devices=DEVICES + METER
    ) as site:
        site.world.change({"silent": True})
        assert ((await site.run())["outcome"], len(site.felt())) == ("done", 2)


@virtual
async def test_try_checks_health_before_a_harsher_step_even_if_the_last_one_failed(tmp_path):
    health = "health: {call: meter.energy, ok: result.wh > 0}"
    workflow = f"devices: {{relay: gpio, meter: uart}}\n{health}\ntry: [{{call: meter.wake}}, {{{PULSE}}}]\n"
    async with watching(tmp_path, workflow, devices=DEVICES + METER) as site:
        site.world.change({"wh": 0})
        run = await site.run()
        assert (run["outcome"], "step 1" in run["reason"], site.felt()) == ("repaired", True, [])


@virtual
async def test_try_goes_on_past_a_step_whose_tool_has_a_bug_if_health_still_fails(tmp_path):
    devices = with_tool(tmp_path, "raise RuntimeError('no')", effect="idempotent")
    workflow = f"devices: {{relay: gpio, lamp: gpio, own: python}}\n{LAMP}\ntry: [{{call: own.probe}}, {{{PULSE}}}]\n"
    async with watching(tmp_path, workflow, devices=devices) as site:
        site.world.change({"lit": False})
        assert (await site.run())["outcome"] == "repaired"


@pytest.mark.parametrize(("last", "code"), [("call: meter.wake", "bad_reply"), (PULSE, "limited")])
@virtual
async def test_when_the_last_step_fails_the_reason_names_the_failing_check(tmp_path, last, code):
    workflow = (
        f"devices: {{relay: gpio, lamp: gpio, meter: uart}}\n{LAMP}\ntry: {{{last}, verify: 0s}}\n"
    )
    policy = "{rules: [{tools: '*', action: allow, limit: 1 per 1h}]}"
    async with watching(tmp_path, workflow, devices=DEVICES + METER, policy=policy) as site:
        site.world.change({"lit": False, "curable": False})
        run = [await site.run() for _ in range(1 + (code == "limited"))][-1]
    assert (run["outcome"], run["error"]["code"]) == ("escalated", code)
    assert "lamp.read: active is false, which fails" in run["reason"]


@virtual
async def test_a_subgraph_whose_health_is_unknown_stops_its_parent(tmp_path):
    child = "devices: {lamp: gpio}\nhealth: {call: lamp.read, ok: result.active < 'hot'}\nstart: a\nnodes: {a: {end: repaired}}\n"
    parent = f"""{ROLES}start: soft
nodes:
  soft: {{graph: child, next: [{{when: result.outcome == 'repaired', to: z}}, {{to: hard}}]}}
  hard: {{{PULSE}, next: z}}
  z: {{end: done}}
"""
    async with watching(tmp_path, parent, subgraphs={"child": child}) as site:
        assert ((await site.run())["outcome"], site.felt()) == ("unknown", [])


@pytest.mark.parametrize(("tool", "cause"), [("typo", "capturd"), ("text", "unsupported operand")])
@virtual
async def test_a_bug_in_a_decoder_is_not_an_unreadable_reply(tmp_path, tool, cause):
    workflow = repair(f"{{call: meter.{tool}, ok: result.wh > 0, unreadable: failing}}")
    async with watching(tmp_path, workflow, devices=DEVICES + METER) as site:
        await assert_blind(site, cause)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("open('/dev/shm/no-such-folder/cache.json')", "cache.json"),
        ("raise GeneratorExit", "GeneratorExit"),
        ("raise type('Abort', (BaseException,), {})()", "Abort"),
        (r"raise ValueError(b'caf\xe9'.decode(errors='surrogateescape'))", r"caf\udce9"),
    ],
)
@virtual
async def test_a_tools_odd_failure_is_its_own_and_fails_only_its_call(tmp_path, body, cause):
    async with watching(tmp_path, PROBED, devices=with_tool(tmp_path, body, "async def")) as site:
        await assert_blind(site, cause)
        assert (await site.run())["outcome"] == "unknown"


@pytest.mark.parametrize(
    "body",
    [
        "raise edged.ToolError('absent', OSError('gone'))",
        r"raise edged.ToolError('absent', b'\xff'.decode(errors='surrogateescape'))",
        "import subprocess; raise subprocess.TimeoutExpired('ping', 1)",
    ],
)
@virtual
async def test_a_fault_is_repaired_however_a_tool_words_it(tmp_path, body):
    async with watching(tmp_path, PROBED, devices=with_tool(tmp_path, body, "async def")) as site:
        await site.after(100)
        assert site.felt()


@virtual
async def test_a_watch_may_compare_with_a_state_key_that_no_node_sets(tmp_path):
    workflow = repair("{call: lamp.read, ok: result.active == state.wanted}", roles="mains: gpio")
    async with watching(
        tmp_path, workflow + "state: {wanted: {type: boolean, default: true}}\n"
    ) as site:
        assert await site.after(100) == []
        assert await site.after(100, lit=False) == [(1, False)]
