"""Site and workflow files for tests."""

import textwrap

CONTROLLER = r"""
  controller:
    adapter: uart
    port: controller.tty
    late: 300ms
    commands:
      temperature:
        effect: read
        send: "TEMP?\n"
        expect: 'T=(?P<celsius>-?[\d.]+)\r?\n'
        returns: {celsius: {type: number}}
      fan:
        effect: idempotent
        args: {percent: {type: integer, minimum: 0, maximum: 100}}
        send: "FAN {{ percent }}\n"
        expect: 'OK\r?\n'
        reject: 'ERR.*\n'
      dose:
        effect: unrepeatable
        args: {batch: {type: integer, minimum: 1}}
        send: "DOSE {{ batch }}\n"
        expect: 'OK\r?\n'
        reject: 'ERR.*\n'
"""
RELAY = """\
  relay: {adapter: gpio, chip: test, line: 1, direction: output, safe: active, simulated: relay.line}
"""
ALLOW = "{rules: [{tools: '*', action: allow}]}"
HEALTH = "health: {call: controller.temperature, ok: result.celsius < 60}\n"
ROLES = "devices: {controller: uart, relay: gpio}\n"


def write_site(
    folder, workflows=None, *, policy=ALLOW, devices=CONTROLLER + RELAY, extra="", subgraphs=None
):
    """A workflow's text goes without its version, name and, if it has both roles, `devices`."""
    workflows = workflows or {}
    for name, text in (workflows | (subgraphs or {})).items():
        text = textwrap.dedent(text).lstrip("\n")
        roles = "" if text.startswith("devices:") else ROLES
        (folder / f"{name}.yaml").write_text(f"version: 1\nname: {name}\n{roles}{text}")
    listed = ", ".join(f"{name}: {{}}" for name in workflows)
    site = folder / "edged.yaml"
    site.write_text(
        f"version: 1\ndevices:\n{devices}workflows: {{{listed}}}\npolicy: {policy}\n{extra}\n"
    )
    return site


def one_call(call, more=""):
    """A workflow that makes one call, and is done."""
    return (
        f"start: act\nnodes:\n  act: {{{call}, next: finished}}\n  finished: {{end: done}}\n{more}"
    )


def levels(folder):
    """Every level that the simulated relay has had."""
    return "".join((folder / "relay.line").read_text().split())
