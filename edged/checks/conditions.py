"""What a check's keys demand of its target, as conditions on the results of the host's tools."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from edged.checks import limits
from edged.checks.check import Check
from edged.checks.kinds import Measure
from edged.checks.limits import COMPARISONS, Bound, Unit
from edged.checks.quoting import in_expression, in_template
from edged.core.errors import suggest
from edged.syntax import Item, Pattern, parse

ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256"}

_CERTIFICATE_MARGIN = "14d"
_FORMATS: dict[Unit, str] = {
    "number": "{{ %s }}",
    "percent": "{{ %s }}%%",
    "size": "{{ %s | filesizeformat }}",
    "rate": "{{ %s | filesizeformat }}/s",
    "duration": "{{ %s | duration }}",
    "bits": "{{ %s }} Mbit/s",
}
_BREACHES = {
    "below": "and must be below",
    "above": "and must be above",
    "at_most": "over the limit of",
    "at_least": "under the least of",
    "is": "and must be",
    "not": "and must not be",
}


class Condition(NamedTuple):
    tool: str
    holds: str
    """An expression."""
    otherwise: str
    """A template that says what is wrong."""


def conditions(check: Check) -> list[Condition]:
    """In the order in which they are judged. The first are of whether the target is there."""
    kind, keys = check.kind, check.keys
    demands = [*_options(check)]
    for key, measure in kind.measures.items():
        if item := keys.get(key):
            found = limits.bounds(item, measure.readings.keys(), measure.usual)
            demands += [_limit(check, measure, one) for one in found]
    if check.kind_name != "call":
        for key in ("below", "above"):
            if item := keys.get(key):
                measure = measure_of(check, item)
                demands.append(_limit(check, measure, limits.bound(key, item, measure.readings)))
    if not kind.presence or check.flag(kind.presence, default=True):
        return [*_presence(check), *demands, *_defaults(check)]
    if demands:
        keys[kind.presence].fail(f"with '{kind.presence}: false' there is nothing else to test")
    *_, there = _presence(check)
    is_there = {"exists": "is there", "up": "is up", "reachable": "answers"}[kind.presence]
    return [
        Condition(kind.tool, f"not ({there.holds})", f"{name_of(check)} {is_there}, and must not")
    ]


def measure_of(check: Check, asking: Item) -> Measure:
    """The measure that `value` names."""
    measures, named = check.kind.measures, check.keys.get("value")
    if (name := named.string() if named else check.kind.value) in measures:
        return measures[name]
    (named or asking).fail(f"'value' must say which reading this is about{suggest(name, measures)}")


def expression_of(check: Check, measure: Measure, unit: Unit) -> str:
    reading = measure.readings[unit]
    if reading.startswith("load") and check.flag("per_core"):
        return f"(result.{reading} / result.cores) | round(2)"
    return f"result.{reading}"


def name_of(check: Check) -> str:
    forms = {"process": "the process %s", "matching": "a process matching /%s/"}
    forms |= {"pidfile": "the process of %s", "certificate": "the certificate of %s"}
    if check.subject.isdecimal():
        forms |= dict.fromkeys(("tcp", "udp"), "port %s")
    return in_template(forms.get(check.kind_name, "%s") % check.subject)


def _limit(check: Check, measure: Measure, bound: Bound) -> Condition:
    value = expression_of(check, measure, bound.unit)
    label = measure.label + " for each core" * ("cores" in value)
    return Condition(
        measure.tool,
        f"{value} {COMPARISONS[bound.comparison]} {bound.value}",
        f"{name_of(check)}: its {label} is {_FORMATS[bound.unit] % value}, "
        f"{_BREACHES[bound.comparison]} {in_template(bound.text)}",
    )


def _presence(check: Check) -> Iterator[Condition]:
    tool, name = check.kind.tool, name_of(check)
    match tool:
        case "process":
            yield Condition(tool, "result.running", f"{name} is not running")
        case "unit":
            yield Condition(tool, "result.load != 'not-found'", f"systemd has no unit {name}")
            state = "{{ result.state }} ({{ result.result or result.detail }})"
            yield Condition(tool, "result.state in ['active', 'reloading']", f"{name} is {state}")
        case "file":
            yield Condition(tool, "result.exists", f"{name} does not exist")
        case "link":
            yield Condition(tool, "result.exists", f"there is no interface {name}")
            yield Condition(tool, "result.up", f"{name} is down")
        case "ping" | "dns" | "connect" | "http":
            yield Condition(tool, "result.reachable", f"{name}: {{{{ result.error }}}}")
        case "certificate":
            yield Condition(tool, "result.valid", f"{name}: {{{{ result.error }}}}")
        case "clock":
            if check.target.text.lower() not in ("synchronized", "synchronised", "true"):
                check.target.fail("write 'clock: synchronized'")
            yield Condition(tool, "result.synchronized", "the clock is not synchronised")


def _defaults(check: Check) -> Iterator[Condition]:
    """What a kind demands without being asked."""
    if check.kind.tool == "process":
        stopped = f"{name_of(check)} has been stopped by a signal"
        yield Condition("process", "result.state != 'stopped'", stopped)
    if check.kind_name == "certificate" and "valid_for" not in check.keys:
        measure, margin = (
            check.kind.measures["valid_for"],
            Item.of(_CERTIFICATE_MARGIN, check.item.place),
        )
        yield _limit(check, measure, limits.bound(measure.usual, margin, measure.readings))


def _options(check: Check) -> Iterator[Condition]:
    keys, tool, name = check.keys, check.kind.tool, name_of(check)
    if check.kind_name in ("http", "program") and check.flag("reachable", default=True):
        yield from _status(check)
    for key, number in (("user", "uid"), ("group", "gid")):
        if item := keys.get(key):
            is_id = item.string().isdecimal()
            yield _equal(
                check, key, number if is_id else key, int(item.text) if is_id else item.text
            )
    if item := keys.get("type"):
        kind: str = parse(item, Literal["file", "directory", "fifo", "socket", "device"])  # type: ignore[arg-type]
        yield _equal(check, "type", "type", kind)
    if item := keys.get("mode"):
        if not (found := re.fullmatch(r"(?:0o?)?([0-7]{3,4})", item.string())):
            item.fail(f"'{item.text}' is not a file mode such as 0644")
        yield _equal(check, "mode", "mode", found[1].zfill(4))
    if item := keys.get("checksum"):
        if not re.fullmatch(r"[0-9a-fA-F]+", item.string()) or len(item.text) not in ALGORITHMS:
            item.fail("expected a SHA-256, SHA-1 or MD5 checksum in hex; see also 'changed'")
        yield _equal(check, "checksum", "checksum", item.text.lower())._replace(tool="checksum")
    for key, breach in (("contains", "lacks"), ("lacks", "contains")):
        if item := keys.get(key):
            pattern = parse(item, Pattern).source
            holds, shown = f"result.{key}", f"{name} {breach} /{in_template(pattern)}/"
            if check.kind_name == "program":
                holds = (
                    f"{'not ' * (key == 'lacks')}(result.output | search({in_expression(pattern)}))"
                )
                shown = f"the output of {shown}: {{{{ result.output }}}}"
            yield Condition("content" if tool == "file" else tool, holds, shown)
    if check.flag("mounted"):
        yield Condition(tool, "result.mounted", f"nothing is mounted on {name}")
    if "writable" in keys:
        wanted = check.flag("writable")
        found_to_be = "read-only" if wanted else "writable"
        yield Condition(tool, f"{'not ' * wanted}result.read_only", f"{name} is {found_to_be}")


def _equal(check: Check, label: str, key: str, wanted: str | int) -> Condition:
    found = f"its {label} is {{{{ result.{key} }}}}"
    return Condition(
        "process" if check.kind_name == "unit" else check.kind.tool,
        f"result.{key} == {in_expression(wanted)}",
        f"{name_of(check)}: {found}, and not {in_template(str(wanted))}",
    )


def _status(check: Check) -> Iterator[Condition]:
    """By default, HTTP's is below 400 and a program's is 0, unless only its changes matter."""
    is_http, item = check.kind_name == "http", check.keys.get("status")
    if item is None:
        tests = ["< 400" if is_http else "== 0"] * ("changed" not in check.keys)
    elif isinstance(item.value, list):
        tests = [f"in {list(parse(item, tuple[int, ...]))}"]
    else:
        found = [] if item.value == "any" else limits.bounds(item, ["number"], "is")
        tests = [f"{COMPARISONS[one.comparison]} {one.value}" for one in found]
    said = "answered with status" if is_http else "exited with status"
    said += " {{ result.status }}" + "{{ result.output and ': ' ~ result.output }}" * (not is_http)
    for test in tests:
        yield Condition(check.kind.tool, f"result.status {test}", f"{name_of(check)} {said}")
