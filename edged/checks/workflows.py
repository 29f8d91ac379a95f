"""Writes the workflow file that a check stands for."""

from collections.abc import Mapping
from dataclasses import replace

from edged.checks import reads, repairs
from edged.checks.check import REPAIR_KEYS, SHARED_KEYS, Check
from edged.checks.conditions import conditions
from edged.core.data import Values
from edged.core.errors import suggest
from edged.syntax import Item, Source, keys_of, one_line, parse
from edged.workflow.trends import TREND_KEYS
from edged.workflow.watch import Watch

AGAIN = "10m"
"""A service that is down needs a restart for as long as it is down. The limit bounds them."""


def workflow_of(check: Check, host: str, adapters: Mapping[str, str]) -> Values:
    """`adapters` gives the adapter of each of the site's devices."""
    triggers, health = list(reads.triggers(check, host)), reads.health(check, host)
    acts = bool(check.keys.get("try") or list(repairs.actions(check)))
    if triggers and acts:
        _refuse_a_mixture(check)
        health = []
    if triggers and not health and (count := check.item.mapping().get("fail")):
        count.fail("'changed' and 'match' fire at once, so 'fail' would have no effect")
    parent = check.parent
    if parent and not triggers and _adds_nothing(check, parent):
        check.item.fail(f"this fails only when '{parent.name}' does, which mutes it; remove 'of'")
    if not health and not triggers:
        example = "below: 90%" if check.kind_name == "disk" else "process: collector"
        check.item.fail(f"'{check.name}' has nothing to test; give it a key such as '{example}'")
    nodes = repairs.nodes(check, host, has_health=bool(health))
    calls = [one["call"] for one in (*health, *nodes.get("nodes", {}).values()) if "call" in one]
    roles = {str(call).partition(".")[0] for call in calls} | {host}
    for role in roles - adapters.keys():
        check.item.fail(f"no device '{role}'{suggest(role, adapters)}")
    described = check.keys.get("description")
    return {
        "version": 1,
        "name": check.name,
        "description": described.string()
        if described
        else f"{check.kind_name} {check.subject}".strip(),
        "devices": {role: adapters[role] for role in sorted(roles)},
        "health": health,
        "watch": _watch(check, triggers, has_health=bool(health)),
    } | nodes


def source_of(check: Check, workflow: Values) -> Source:
    """It is all on the check's own line, so that an error in it points to the site file."""
    file, line = check.item.place
    return Source(file, ("\n" * (line - 1) + one_line(workflow)).encode())


def _watch(check: Check, triggers: list[Values], *, has_health: bool) -> Values:
    given = {key: check.keys[key] for key in keys_of(Watch) if key in check.keys}
    spec = parse(Item(given, check.item.place), Watch)
    watch = {key: item.plain() for key, item in given.items()}
    needs = [*map(str, spec.needs), *([check.parent.name] if check.parent else [])]
    watch["needs"] = [name for name in dict.fromkeys(needs) if name != check.name]
    watch["on"] = [*(one.plain() for one in check.listed("on")), *triggers]
    # A program that `run` names is often a message to someone, which should go out once.
    if has_health and check.keys.keys() & {"restart", "start", "try", "reboot"}:
        watch.setdefault("again", AGAIN)
    if triggers:
        watch.setdefault("clear", 1)
    return watch


def _adds_nothing(check: Check, parent: Check) -> bool:
    same_target = (check.kind_name, check.subject) == (parent.kind_name, parent.subject)
    tests = check.item.mapping().keys() - {check.kind_name, "of", "description", "count"}
    return same_target and tests <= {*REPAIR_KEYS, *SHARED_KEYS}


def _refuse_a_mixture(check: Check) -> None:
    """A run for an event acts at once, whereas one for a fault first looks whether it remains."""
    bare = replace(check, keys={"changed": check.item})
    if len(conditions(check)) > len(conditions(bare)) or check.keys.keys() & {"ok", *TREND_KEYS}:
        check.item.fail(
            "a check that acts on 'changed' or 'match' cannot have other tests; "
            f"put them in a check with 'of: {check.name}'"
        )
    changed = [one.string() for one in check.listed("changed")]
    if {"pid", "ppid", "restarts"} & set(changed) and repairs.restart_of(check):
        check.item.fail(f"a restart changes the {changed[0]}, so this would restart it for ever")
