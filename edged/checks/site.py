"""What a site's checks add to it: workflows, the host's lists and commands, and default rules."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from edged.actions.policy import Limit, Rule
from edged.checks import reads, repairs
from edged.checks.check import SHARED_KEYS, Check
from edged.checks.quoting import command
from edged.checks.repairs import Action
from edged.checks.workflows import source_of, workflow_of
from edged.core.data import Values
from edged.core.errors import Place
from edged.syntax import Item, Source, check_keys, parse

MAX_CHECKS = 1000
LIMIT = "3 per 1h"
PROGRAM_TIMEOUT = "1m"

_HOST = "host"
_READ_CONTENT = ("checksum", "content", "new_lines")
_UNIT_TOOLS = ("restart_unit", "stop_unit")


@dataclass(frozen=True)
class CompiledCheck:
    source: Source
    place: Place
    reads: list[tuple[str, Values]]
    """Each of the host's tools that it reads, with the arguments."""
    actions: list[Action]
    commands: dict[str, Values]
    """What it adds to the host's commands."""


@dataclass(frozen=True)
class CompiledChecks:
    checks: dict[str, CompiledCheck]
    devices: dict[str, Item]
    """The site's devices, with a host that has all that the checks use."""
    rules: dict[str, tuple[Rule, ...]]


def with_host(devices: Mapping[str, Item], place: Place) -> tuple[str, dict[str, Item]]:
    """The name of the site's host, and its devices. A site that has no host is given one."""
    for name, adapter in _adapters(devices).items():
        if adapter == _HOST:
            return name, dict(devices)
    if taken := devices.get(_HOST):
        taken.fail("checks need a device with 'adapter: host'; add one, or rename this device")
    return _HOST, {**devices, _HOST: Item.of({"adapter": _HOST}, place)}


def compile_checks(
    entries: Mapping[str, Item], defaults: Item, devices: Mapping[str, Item]
) -> CompiledChecks:
    check_keys(defaults, SHARED_KEYS)
    first = next(iter(entries.values()))
    if len(entries) > MAX_CHECKS:
        first.fail(f"a site may have at most {MAX_CHECKS:,} checks")
    host, devices = with_host(devices, first.place)
    checks: dict[str, Check] = {}
    for name, item in entries.items():
        checks[name] = Check.parse(name, item, defaults, checks)
    compiled = {name: _compile(one, host, _adapters(devices)) for name, one in checks.items()}
    devices[host] = _extend_host(devices[host], checks, compiled)
    rules = _rules(host, checks, compiled, defaults.mapping().get("limit", LIMIT))
    return CompiledChecks(compiled, devices, rules)


def _adapters(devices: Mapping[str, Item]) -> dict[str, str]:
    found = {name: item.mapping().get("adapter") for name, item in devices.items()}
    return {name: item.text if item else "" for name, item in found.items()}


def _compile(check: Check, host: str, adapters: Mapping[str, str]) -> CompiledCheck:
    workflow = workflow_of(check, host, adapters)
    calls = (one.get("call", "") for one in (*workflow["health"], *workflow["watch"]["on"]))
    own = {check.kind.tool, *_READ_CONTENT, *(one.tool for one in check.kind.measures.values())}
    tools = dict.fromkeys(call.partition(".")[2] for call in calls if check.kind.tool)
    used = [(tool, reads.arguments(check, tool)) for tool in tools if tool in own]
    actions = list(repairs.actions(check))
    commands = dict(_commands(check, actions))
    return CompiledCheck(source_of(check, workflow), check.item.place, used, actions, commands)


def _extend_host(
    host: Item, checks: Mapping[str, Check], compiled: Mapping[str, CompiledCheck]
) -> Item:
    keys, empty = dict(host.mapping()), Item(None, host.place)
    lists = {
        key: {one.string(): one for one in parse(keys.get(key, empty), tuple[Item, ...])}
        for key in ("units", "files", "urls", "sends")
    }
    declared = keys.get("commands", empty).mapping()
    commands = dict(declared)
    for name, check in checks.items():
        place = check.item.place
        for tool, _ in compiled[name].reads:
            if tool in declared:
                check.item.fail(f"this needs the host's tool '{tool}'; rename the command so named")
        for key, text in _listed(compiled[name]):
            lists[key].setdefault(text, Item.of(text, place))
        for tool, script in compiled[name].commands.items():
            if tool in _UNIT_TOOLS or (tool in commands and commands[tool].plain() != script):
                check.item.fail(f"this needs a command named '{tool}', which is taken; rename it")
            commands.setdefault(tool, Item.of(script, place))
        reboots = Action("reboot") in compiled[name].actions
        if reboots and not parse(keys.setdefault("reboot", Item.of(True, place)), bool):
            check.item.fail("this would reboot, and the host has 'reboot: false'")
    keys |= {key: Item(list(one.values()), host.place) for key, one in lists.items() if one}
    return Item(keys | {"commands": Item(commands, host.place)}, host.place)


def _listed(compiled: CompiledCheck) -> Iterator[tuple[str, str]]:
    yield from (("units", one.unit) for one in compiled.actions if one.unit)
    for tool, args in compiled.reads:
        if tool in _READ_CONTENT:
            yield "files", args["path"]
        elif tool == "http":
            yield "urls", args["url"]
        elif "send" in args:
            yield "sends", args["send"]


def _commands(check: Check, actions: list[Action]) -> Iterator[tuple[str, Values]]:
    yield from ((one.tool, one.script) for one in actions if one.script)
    if check.kind_name == "program":
        timeout = check.keys.get("timeout")
        yield (
            reads.command_name("check", check),
            {
                "effect": "read",
                "description": f"Run the test program of {check.name}",
                "timeout": timeout.string() if timeout else PROGRAM_TIMEOUT,
                "steps": [{"run": command(check.target), "any_status": True}],
            },
        )


def _rules(
    host: str, checks: Mapping[str, Check], compiled: Mapping[str, CompiledCheck], usual: Item | str
) -> dict[str, tuple[Rule, ...]]:
    """What each check is allowed. Checks that take the same action share its limit."""
    stated: dict[tuple[str, str], tuple[str, Item]] = {}
    for name, check in checks.items():
        if not (limit := check.item.mapping().get("limit")):
            continue
        if not (actions := compiled[name].actions):
            limit.fail("'limit' is for 'restart', 'start', 'stop', 'run' and 'reboot'")
        # Beside other steps, a reboot keeps the tighter limit that the gate gives it.
        for action in [one for one in actions if one.tool != "reboot"] or actions:
            other, theirs = stated.setdefault((action.tool, action.unit), (name, limit))
            if parse(limit, Limit) != parse(theirs, Limit):
                limit.fail(f"'{other}' does the same, and sets the limit for both to {theirs.text}")

    def rule(check: Check, action: Action) -> Rule:
        keys: Values = {"tools": f"{host}.{action.tool}", "action": "allow", "args": action.args}
        if found := stated.get((action.tool, action.unit)):
            keys["limit"] = found[1]
        elif action.tool != "reboot":
            keys["limit"] = usual
        return parse(Item.of(keys, check.item.place), Rule)

    return {
        name: tuple(rule(check, one) for one in compiled[name].actions)
        for name, check in checks.items()
    }
