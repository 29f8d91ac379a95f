"""What a check does about a fault: the steps of its workflow, and the commands that they call."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from edged.checks.check import Check
from edged.checks.quoting import command
from edged.checks.reads import command_name
from edged.core.data import Values, as_text
from edged.syntax import Duration, Item, parse
from edged.workflow import short_form

VERIFY = "1m"
VERIFY_AFTER_REBOOT = "5m"
SCRIPT_TIMEOUT = "30s"

_UNIT = re.compile(r"[\w:@][\w:@.\\-]*")
_UNIT_TYPES = re.compile(r".*\.(service|socket|target|mount|automount|timer|path|slice|scope|swap)")
_REBOOT = re.compile(
    r"(\S*sudo )?(/usr)?(/s?bin/)?(reboot|systemctl( -\S+)* reboot|shutdown( \S+)* -r|(tel)?init 6)"
    r"( .*)?"
)
_UNUSABLE = "result.load in ['not-found', 'masked', 'bad-setting', 'error']"
_CHANGING = "result.pending or result.state in ['activating', 'deactivating', 'reloading']"


class Action(NamedTuple):
    """A write to the host that a check allows by naming it."""

    tool: str
    unit: str = ""
    script: Values | None = None
    """The command to add to the host as `tool`."""

    @property
    def args(self) -> Values:
        return {"unit": self.unit} if self.unit else {}


def actions(check: Check) -> Iterator[Action]:
    """From the gentlest to the harshest."""
    keys = check.keys
    if restart := restart_of(check):
        yield restart
    elif item := keys.get("stop"):
        if unit := _unit(check, item):
            yield Action("stop_unit", unit)
        else:
            yield _script("stop", check, [{"run": command(item)}])
    if item := keys.get("run"):
        yield _script("run", check, [{"run": command(item)}])
    if check.flag("reboot"):
        yield Action("reboot")


def restart_of(check: Check) -> Action | None:
    keys = check.keys
    if start := keys.get("start"):
        if "restart" in keys:
            keys["restart"].fail("give either 'restart', or 'start' and 'stop'")
        if _names_a_unit(start) and _UNIT_TYPES.fullmatch(start.text):
            start.fail(f"'start' takes a command; for a unit, write 'restart: {start.text}'")
        steps = [{"run": command(start)} | ({"starts": check.process} if check.process else {})]
        if stop := keys.get("stop"):
            stops = {"stops": check.process} if check.process else {}
            steps.insert(0, {"run": command(stop)} | stops)
        return _script("restart", check, steps)
    if not (item := keys.get("restart")) or item.value is False:
        return None
    if "stop" in keys:
        keys["stop"].fail("give either 'restart', or 'start' and 'stop'")
    if item.value is True and check.parent and (inherited := restart_of(check.parent)):
        return inherited
    if unit := _unit(check, item):
        return Action("restart_unit", unit)
    return _script("restart", check, [{"run": command(item)}])


def nodes(check: Check, host: str, *, has_health: bool) -> Values:
    """The workflow's `start` and `nodes`, or nothing for a check that only alerts."""
    own, keys = list(actions(check)), check.keys
    verify = keys["verify"].string() if "verify" in keys else VERIFY
    steps: list[Values] = [
        {
            "call": f"{host}.{one.tool}",
            "with": one.args,
            "verify": VERIFY_AFTER_REBOOT if one.tool == "reboot" else verify,
            "on_doubt": "verify",
        }
        for one in own
    ]
    at = len(steps) - check.flag("reboot")
    steps[at:at] = [
        {"verify": verify} | {key: one.plain() for key, one in step.mapping().items()}
        for step in check.listed("try")
    ]
    if not steps:
        return {}
    if not has_health:
        return _for_an_event(check, steps, is_script=any(one.script for one in own))
    place = check.item.place
    expanded = short_form.expand(tuple(Item.of(step, place) for step in steps), place)
    plain = {name: item.plain() for name, item in expanded.items()}
    for number, step in enumerate(steps[:-1], 1):
        plain |= _without_climbing(plain[f"try_{number}"], number, step)
    if len(own) == len(steps) and own[-1].script:
        plain["still_failing"]["reason"] += _how_it_failed(f"results.try_{len(steps)}")
    if own and own[0].tool == "restart_unit":
        first, plain[short_form.START]["else"] = plain[short_form.START]["else"], "unit"
        plain |= _unless_starting(host, own[0].unit, verify, first)
    return {"start": short_form.START, "nodes": plain}


def _how_it_failed(result: str) -> str:
    """A template for what a script said, if it failed."""
    return (
        f"{{% if ({result} | default({{}}, true)).status | default(0) %}} The command exited with "
        f"status {{{{ {result}.status }}}}: {{{{ {result}.output }}}}"
        "{% elif error | default(none) %} The command failed: {{ error.message }}{% endif %}"
    )


def _without_climbing(node: Values, number: int, step: Values) -> Values:
    """A harsher step follows only one that was really tried.

    So a crash of edged's or a missing permission never turns a restart into a reboot. Nor does a
    spent limit, since attempts that were refused count against that too.
    """
    climbs, untried = f"verify_{number}", f"untried_{number}"
    node["on_error"]["only"] = ["timeout", "rejected", "bad_reply"]
    if "on_doubt" not in node:
        return {}
    was_tried = "error.code in ['timeout', 'bad_reply']"
    node["on_doubt"] = [{"when": was_tried, "to": climbs}, {"to": untried}]
    return {
        untried: {"verify": step["verify"], "next": f"repaired_{number}", "else": "cut_short"},
        "cut_short": {
            "end": "escalated",
            "reason": "A step may not have been made, so no harsher one was: {{ error.message }}",
        },
    }


def _unless_starting(host: str, unit: str, verify: str, otherwise: str) -> Values:
    """A unit that systemd is already starting or stopping is given its time, and left alone."""
    return {
        "unit": {
            "call": f"{host}.unit",
            "with": {"unit": unit},
            "next": [
                {"when": _UNUSABLE, "to": "no_unit"},
                {"when": _CHANGING, "to": "starting"},
                {"to": otherwise},
            ],
            "on_error": "blind",
        },
        "starting": {"verify": verify, "next": "healthy", "else": "still_starting"},
        "still_starting": {
            "end": "escalated",
            "reason": f"systemd was already starting or stopping {unit}, so it was left alone. "
            f"After {verify}, {{{{ results.starting.cause }}}}.",
        },
        "no_unit": {
            "end": "escalated",
            "reason": f"systemd cannot restart {unit}: it is {{{{ results.unit.load }}}}.",
        },
        "blind": {"end": "unknown", "reason": f"{unit} cannot be read: {{{{ error.message }}}}"},
    }


def _for_an_event(check: Check, steps: list[Values], *, is_script: bool) -> Values:
    """An event leaves nothing to verify, so there is no telling when to try a second step."""
    [step, *others] = steps
    if others:
        check.item.fail("a check with 'changed' or 'match' takes only one action")
    call = {key: one for key, one in step.items() if key not in ("verify", "on_doubt")}
    routes = [{"when": "result.status", "to": "failed"}] * is_script + [{"to": "done"}]
    failed = {"end": "escalated", "reason": _how_it_failed("results.act").replace(" The", "The")}
    return {
        "start": "act",
        "nodes": ({"failed": failed} if is_script else {})
        | {
            "act": call | {"next": routes, "on_doubt": "unsure"},
            "done": {"end": "done", "reason": f"Called {step.get('call')}."},
            "unsure": {"end": "escalated", "reason": "It may not have worked: {{ error.message }}"},
        },
    }


def is_a_reboot(arguments: Sequence[str]) -> bool:
    return bool(_REBOOT.fullmatch(" ".join(arguments)))


def _names_a_unit(item: Item) -> bool:
    return isinstance(item.value, str) and bool(_UNIT.fullmatch(item.value))


def _unit(check: Check, item: Item) -> str | None:
    """The unit that a key names, with its suffix as polkit sees it. None if it is a command."""
    if item.value is True:
        owner: Check | None = check
        while owner and owner.kind_name != "unit":
            owner = owner.parent
        item = owner.target if owner else item.fail("name the unit, or give a command")
    if not _names_a_unit(item):
        return None
    if item.text.lower() in ("yes", "no", "on", "off"):
        item.fail(f"'{item.text}' would be taken for a unit; write true, false or the unit's name")
    if item.text.endswith((".sh", ".py")):
        item.fail(
            f"'{item.text}' would be taken for a unit; give the script's path, as ./{item.text}"
        )
    return item.text if _UNIT_TYPES.fullmatch(item.text) else f"{item.text}.service"


def _script(verb: str, check: Check, steps: list[Values]) -> Action:
    if any(is_a_reboot(step["run"]) for step in steps):
        check.item.fail("write 'reboot: true', which cannot loop, in place of this command")
    if timeout := check.keys.get("script_timeout"):
        parse(timeout, Duration)
    script = {
        "effect": "unrepeatable",
        "description": f"{verb.capitalize()}{' the script of' * (verb == 'run')} {check.name}",
        "timeout": timeout.text if timeout else SCRIPT_TIMEOUT,
        "steps": [step | {"any_status": True} for step in steps],  # the check says if it worked
    }
    # Checks that run the same programs use one tool, and so share its limit and its lock.
    tool, script = check.scripts.setdefault(as_text(steps), (command_name(verb, check), script))
    return Action(tool, script=script)
