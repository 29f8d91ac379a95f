"""What the site allows. Judging a call is a pure function."""

import grp
import pwd
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal, Self, TypeAlias

from msgspec import field

from edged.core.clock import format_duration
from edged.core.data import Values
from edged.core.errors import Invalid, located, suggest
from edged.core.tools import ToolSpec
from edged.devices.device import Device, all_tools, find_tool
from edged.syntax import Duration, Item, Name, Schema, Spec, Verdict, seconds

Action: TypeAlias = Literal["allow", "ask", "deny"]

MAX_LIMIT = 1000

_LIMIT = re.compile(
    r"\s*(\d{1,9})\s*(?:times?\s+)?(?:(?:per\s|/)\s*(.+?)|until\s+repaired)\s*", re.IGNORECASE
)


@dataclass(frozen=True)
class Limit:
    """At most `count` writes in `window` seconds of uptime or, with no window, until a repair."""

    count: int
    window: float | None

    @classmethod
    def parse(cls, item: Item) -> Self:
        if not (found := _LIMIT.fullmatch(item.string())):
            item.fail(f"'{item.text}' is not a limit; write '2 per 6h' or '1 until repaired'")
        count, window = int(found[1]), found[2]
        if not 1 <= count <= MAX_LIMIT:
            item.fail(f"a limit counts from 1 to {MAX_LIMIT:,}")
        length = seconds(f"1{window}" if window.isalpha() else window) if window else None
        if length == 0:
            item.fail("a limit's window must be longer than 0s")
        return cls(count, length)

    def __str__(self) -> str:
        return f"{self.count} " + (
            "until repaired" if self.window is None else f"per {format_duration(self.window)}"
        )


REBOOT_LIMIT = Limit(3, 24 * 3600)
"""The limit of a reboot whose rule has none."""
REBOOT_CEILING = Limit(3, 3600)
"""This applies besides any rule's limit, since `until repaired` alone would allow a boot loop."""


class ArgumentFilter(Schema):
    """What one argument must be for a rule to apply: a value, a list of values, or a schema."""

    @classmethod
    def parse(cls, item: Item) -> Self:
        if isinstance(item.value, dict):
            return super().parse(item)
        return cls({"enum": item.plain() if isinstance(item.value, list) else [item.value]})


def _is_wild(pattern: str) -> bool:
    return any(char in pattern for char in "*?[")


def _matches(patterns: Sequence[str], tool: str, *, wild: bool) -> bool:
    return any(pattern == tool or (wild and fnmatchcase(tool, pattern)) for pattern in patterns)


def _fits(wanted: Mapping[str, ArgumentFilter], args: Values) -> bool:
    return all(name in args and not one.problem(args[name], name) for name, one in wanted.items())


class Rule(Spec, frozen=True, kw_only=True):
    tools: tuple[Name, ...]
    action: Action
    args: dict[str, ArgumentFilter] = {}
    limit: Limit | None = None
    model: bool = False
    """The rule allows the write even if a model helped to choose it."""

    def covers(self, tool: str, spec: ToolSpec) -> bool:
        return _matches(self.tools, tool, wild=spec.effect != "read" and not spec.raw)


def _first(rules: Sequence[Rule], tool: str, spec: ToolSpec, args: Values) -> Rule | None:
    return next((one for one in rules if one.covers(tool, spec) and _fits(one.args, args)), None)


class Interlock(Spec, frozen=True, kw_only=True):
    tools: tuple[Name, ...]
    call: Name
    require: Verdict
    args: dict[str, ArgumentFilter] = {}
    with_: Values = field(name="with", default_factory=dict)

    def covers(self, tool: str, spec: ToolSpec) -> bool:
        # Unlike in a rule, a wildcard matches raw tools too, because an interlock can only forbid.
        return spec.effect != "read" and _matches(self.tools, tool, wild=True)


class Approvers(Spec, frozen=True, kw_only=True):
    """The users and groups that may approve, by name or numeric id."""

    users: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()

    def unknown(self) -> Iterator[str]:
        """A warning for each that does not exist here. The file may be for another machine."""
        for kind, names, find in (
            ("user", self.users, pwd.getpwnam),
            ("group", self.groups, grp.getgrnam),
        ):
            for name in names:
                try:
                    name.isdecimal() or find(name)
                except KeyError:
                    yield f"the approver {kind} '{name}' does not exist on this machine"


@dataclass(frozen=True)
class PolicyResult:
    """What the policy says about one call, and why."""

    action: Action
    because: str
    limit: Limit | None = None


class Policy(Spec, frozen=True, kw_only=True):
    rules: tuple[Rule, ...] = ()
    interlocks: tuple[Interlock, ...] = ()
    approvers: Approvers | None = None
    approval_expiry: Duration = Duration(24 * 3600)
    defaults: dict[str, tuple[Rule, ...]] = field(name="_defaults", default_factory=dict)
    """What each check's own runs may do. These come last, and give a limit to a rule with none."""

    def judge(
        self,
        tool: str,
        spec: ToolSpec,
        args: Values,
        *,
        model_chosen: bool = False,
        workflow: str = "",
    ) -> PolicyResult:
        default = _first(self.defaults.get(workflow, ()), tool, spec, args)
        built_in = REBOOT_LIMIT if spec.reboots else None
        if rule := _first(self.rules, tool, spec, args) or default:
            because = f"the {'check' if rule is default else 'rule'} at {rule.place}"
            limit = rule.limit or (default.limit if default else None) or built_in
            if rule.action == "allow" and model_chosen and spec.effect != "read" and not rule.model:
                return PolicyResult(
                    "ask", f"a model chose it, and {because} lacks 'model: true'", limit
                )
            return PolicyResult(rule.action, because, limit)
        if spec.effect == "read":
            return PolicyResult("allow", "reads are allowed by default")
        return PolicyResult("ask", "no rule covers this write", built_in)

    def could_permit(self, tool: str, spec: ToolSpec) -> bool:
        """Whether there are any arguments with which the tool is not denied."""
        for rule in self.rules:
            if rule.covers(tool, spec) and (rule.action != "deny" or not rule.args):
                return rule.action != "deny"
        return True

    def shadowed(self, devices: Mapping[str, Device]) -> Iterator[str]:
        """A warning for each rule that an earlier one hides, so that its limit never applies."""
        tools, decided = all_tools(devices), set[str]()
        for rule in self.rules:
            covered = {tool for tool, spec in tools.items() if rule.covers(tool, spec)}
            if lost := sorted(decided & (covered if covered <= decided else set(rule.tools))):
                yield (
                    f"the rule at {rule.place} never applies to {lost[0]}, because an earlier rule "
                    "matches first; move it above that rule"
                )
            decided |= set() if rule.args else covered

    def interlocks_on(self, tool: str, spec: ToolSpec, args: Values) -> list[Interlock]:
        return [one for one in self.interlocks if one.covers(tool, spec) and _fits(one.args, args)]

    def check(self, devices: Mapping[str, Device]) -> None:
        """Raise for a misspelt name, which would silently leave a rule without effect."""
        tools = all_tools(devices)
        for entry in self.rules + self.interlocks:
            for pattern in entry.tools:
                with located(pattern.place):
                    if not _is_wild(pattern):
                        find_tool(devices, pattern)
                    elif (
                        not _is_wild(device := pattern.partition(".")[0]) and device not in devices
                    ):
                        raise Invalid(f"no device '{device}'{suggest(device, devices)}")
            covered = [spec for tool, spec in tools.items() if entry.covers(tool, spec)]
            with located(entry.place):
                if not covered and tuple(entry.tools) != ("*",):
                    raise Invalid(
                        "'tools' matches no write, so this would have no effect; "
                        "`edged tools` lists the names"
                    )
                _check_arguments(entry.args, covered)
                if isinstance(entry, Interlock):
                    _check_interlock(entry, covered, devices)
                elif entry.limit and any(spec.effect == "read" for spec in covered):
                    raise Invalid(
                        "a limit counts writes, and this rule names a read; "
                        "move the read to a rule with no 'limit'"
                    )


def _check_arguments(wanted: Mapping[str, ArgumentFilter], covered: Sequence[ToolSpec]) -> None:
    known = {name for spec in covered for name in spec.args}
    for name, one in wanted.items():
        if name not in known:
            raise Invalid(f"these tools have no argument '{name}'{suggest(name, known)}")
        schemas = [Schema(spec.args[name]) for spec in covered if name in spec.args]
        for value in one.raw.get("enum", ()):
            if all(problems := [schema.refusal(value, f"'{name}'") for schema in schemas]):
                raise Invalid(f"this can never match: {problems[0]}")


def _check_interlock(
    interlock: Interlock, covered: Sequence[ToolSpec], devices: Mapping[str, Device]
) -> None:
    device, spec = find_tool(devices, interlock.call)
    if spec.effect != "read":
        raise Invalid(f"an interlock must call a read, and {interlock.call} is {spec.effect}")
    device.validate(spec.name, interlock.with_)
    known = {"result": spec.returns, "args": {name for one in covered for name in one.args}}
    for name, keys, _ in interlock.require.references:
        if name not in known:
            raise Invalid(f"'{name}' is not defined here{suggest(name, known)}")
        if keys and (fields := known[name]) is not None and keys[0] not in fields:
            raise Invalid(f"'{name}' has no key '{keys[0]}'{suggest(keys[0], fields)}")
