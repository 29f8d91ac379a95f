"""A check's reads, as the `health` and the triggers of a workflow."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from edged.checks import limits
from edged.checks.check import Check
from edged.checks.conditions import (
    ALGORITHMS,
    Condition,
    conditions,
    expression_of,
    measure_of,
    name_of,
)
from edged.checks.kinds import PROTOCOLS
from edged.checks.quoting import in_template, literal
from edged.core.data import Values
from edged.core.errors import suggest
from edged.syntax import Duration, Pattern, Verdict, parse
from edged.workflow.trends import TREND_KEYS

_MAY_USE_CHILDREN = {"children", "total_cpu", "total_memory", "ok", "value"}
_TAKE_A_TIMEOUT = ("ping", "dns", "connect", "http", "certificate")


def command_name(verb: str, check: Check) -> str:
    """The name of a command that is added to the host for this check."""
    return f"{verb}_" + re.sub(r"\W", "_", check.name)


def health(check: Check, host: str) -> list[Values]:
    """One read for each tool that its conditions use, and one for a trend."""
    if check.kind_name == "call":
        return [_of_any_tool(check)]
    by_tool: dict[str, list[Condition]] = {}
    for one in conditions(check):
        by_tool.setdefault(one.tool, []).append(one)
    if item := check.keys.get("ok"):
        source = parse(item, Verdict).source
        said = f"{name_of(check)} fails `{in_template(source)}`"
        by_tool.setdefault(check.kind.tool, []).append(
            Condition(check.kind.tool, f"({source})", said)
        )
    reads = {tool: _read(check, host, tool) | _judged(all_of) for tool, all_of in by_tool.items()}
    if trend := _trend(check):
        tool = trend.pop("tool")
        reads[tool] = reads.get(tool, _read(check, host, tool)) | trend
    return list(reads.values())


def triggers(check: Check, host: str) -> Iterator[Values]:
    keys, name = check.keys, name_of(check)
    for item in check.listed("changed"):
        if (word := item.string()) not in check.kind.changes:
            item.fail(f"'{word}' is not valid here{suggest(word, check.kind.changes)}")
        tool, key = check.kind.changes[word]
        both = "result.running and previous.running and " * (tool == "process")
        values = f" from {{{{ previous.{key} }}}} to {{{{ result.{key} }}}}"
        yield _read(check, host, tool) | {
            "when": f"{both}result.{key} != previous.{key}",
            "says": f"{name}: its {word} changed" + values * (word not in ("time", "checksum")),
        }
    if "match" in keys:
        read = _read(check, host, "new_lines")
        read["with"]["after"] = "{{ previous.position | default('') }}"
        yield read | {"when": "result.count", "says": f"{name}: {{{{ result.text }}}}"}
    elif ignore := keys.get("ignore"):
        ignore.fail("'ignore' goes with 'match'")


def _read(check: Check, host: str, tool: str) -> Values:
    name = tool or command_name("check", check)
    return {"call": f"{host}.{name}", "with": literal(arguments(check, tool))}


def arguments(check: Check, tool: str) -> Values:
    keys, kind = check.keys, check.kind
    if tool in ("process", "process_io"):
        alone = tool == "process" and not keys.keys() & _MAY_USE_CHILDREN
        return dict(check.process or {}) | ({"family": False} if alone else {})
    args: Values = {kind.argument: check.subject} if kind.argument else {}
    patterns = {"content": ("contains", "lacks"), "http": ("contains", "lacks")}
    for key in (patterns | {"new_lines": ("match", "ignore")}).get(tool, ()):
        if key in keys:
            args[key] = "|".join(one.source for one in parse(keys[key], tuple[Pattern, ...]))
    if tool == "http" and not re.match("https?://", check.subject):
        check.target.fail("a URL must start with http:// or https://")
    if tool == "checksum" and "checksum" in keys:
        args["algorithm"] = ALGORITHMS[len(keys["checksum"].text)]
    if tool == "connect":
        args |= {"by": "tls" if check.flag("tls") else kind.by} | _conversation(check)
    readers = {"count": int, "headers": dict[str, str], "insecure": bool}
    args |= {key: parse(keys[key], reader) for key, reader in readers.items() if key in keys}
    if "ca_file" in keys:
        args["ca_file"] = str(parse(keys["ca_file"], Path))
    if tool in _TAKE_A_TIMEOUT and "timeout" in keys:
        args["within"] = float(parse(keys["timeout"], Duration))
    return args


def _conversation(check: Check) -> Values:
    keys, send, expect = check.keys, "", ""
    if item := keys.get("protocol"):
        if (name := item.string().lower()) not in PROTOCOLS:
            item.fail(f"no protocol '{name}'{suggest(name, PROTOCOLS)}")
        if (name in ("dns", "ntp")) != (check.kind_name == "udp"):
            item.fail(f"'protocol: {name}' cannot be tested with '{check.kind_name}'")
        send, expect = PROTOCOLS[name]
    given = {key: keys[key].string() for key in ("send", "expect") if key in keys}
    if max(given.get("send", ""), default="") > "\xff":
        keys["send"].fail("in 'send', each character must be one byte; write others as \\xNN")
    return {key: text for key, text in ({"send": send, "expect": expect} | given).items() if text}


def _judged(all_of: Sequence[Condition]) -> Values:
    *first, last = all_of
    branches = "".join(
        f"{{% {'elif' if number else 'if'} not ({one.holds}) %}}{one.otherwise}"
        for number, one in enumerate(first)
    )
    says = f"{branches}{{% else %}}{last.otherwise}{{% endif %}}" if first else last.otherwise
    return {"ok": " and ".join(one.holds for one in all_of), "says": says}


def _trend(check: Check) -> Values:
    """The trend's keys, with its limits as plain numbers, and the `tool` that it reads."""
    if not (given := {key: check.keys[key] for key in TREND_KEYS if key in check.keys}):
        if "value" in check.keys and not check.keys.keys() & {"below", "above"}:
            check.keys["value"].fail("'value' goes with 'below', 'above' or a trend")
        return {}
    measure = measure_of(check, next(iter(given.values())))
    trend, units = {key: item.plain() for key, item in given.items()}, set[limits.Unit]()
    for key, item in given.items():
        for side, amount in item.value.items() if isinstance(item.value, dict) else ():
            if side in ("below", "above"):
                bound = limits.bound(side, amount, units or measure.readings.keys())
                trend[key][side], units = bound.value, {bound.unit}
    unit = next(iter(units or reversed(list(measure.readings))))
    return trend | {"tool": measure.tool, "value": expression_of(check, measure, unit)}


def _of_any_tool(check: Check) -> Values:
    """The keys are those of a workflow's health check, with `below` and `above` for its `value`."""
    keys = check.keys
    read = {key: keys[key].plain() for key in ("with", "unreadable", *TREND_KEYS) if key in keys}
    tests = [f"({parse(keys['ok'], Verdict).source})"] if "ok" in keys else []
    sides = {key: keys[key] for key in ("below", "above") if key in keys}
    has_trend = bool(read.keys() & set(TREND_KEYS))
    if (has_trend or bool(sides)) != ("value" in keys):
        check.item.fail("'value' names a key of the result, for 'below', 'above' or a trend")
    if item := keys.get("value"):
        is_key = item.string().isidentifier() and item.text != "result"
        value = f"result.{item.text}" if is_key else f"({item.text})"
        bounds = [limits.bound(key, amount, ["number"]) for key, amount in sides.items()]
        tests += [f"{value} {limits.COMPARISONS[one.comparison]} {one.value}" for one in bounds]
        read |= {"value": value} if has_trend else {}
    if tests or not has_trend:
        read["ok"] = " and ".join(tests) or "true"  # with no test, it is healthy if it answers
    return {"call": check.target.string()} | read
