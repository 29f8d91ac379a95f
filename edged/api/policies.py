"""Checks a Python graph's policy, and combines a subgraph's policy with its parent's."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import structs

from edged.actions import Policy
from edged.actions.policy import Limit, PolicyResult, Rule
from edged.core.data import Values
from edged.core.errors import Invalid, Place, suggest
from edged.core.tools import ToolSpec
from edged.syntax import Item, Schema, parse

NO_POLICY = Policy()

_LEAST_STRICT_FIRST = ("allow", "ask", "deny")
_ALLOW_ALL = parse(Item.of({"tools": "*", "action": "allow", "model": True}, Place("policy")), Rule)


def policy_of(rules: Sequence[Values], tools: Mapping[str, Sequence[ToolSpec]]) -> Policy:
    """Parse the rules. One that can have no effect is an error.

    `tools` has a list for each name, because functions in different modules can share a name.
    """
    if not isinstance(rules, list | tuple):
        raise Invalid(f"a policy is a list of rules, not {rules!r:.60}")
    policy = parse(Item.of({"rules": rules}, Place("policy")), Policy)
    for rule in policy.rules:
        for pattern in rule.tools:
            if pattern != "*" and not _covered(structs.replace(rule, tools=(pattern,)), tools):
                raise Invalid(
                    f"the policy names no tool with '{pattern}' (a pattern matches only writes)"
                    + suggest(pattern, tools)
                )
        _check_effect(rule, _covered(rule, tools))
    return policy


def _covered(rule: Rule, tools: Mapping[str, Sequence[ToolSpec]]) -> list[ToolSpec]:
    return [spec for name, specs in tools.items() for spec in specs if rule.covers(name, spec)]


def _check_effect(rule: Rule, covered: Sequence[ToolSpec]) -> None:
    if not covered:
        return
    which = f"the rule for {', '.join(rule.tools)}"
    if rule.limit and all(spec.effect == "read" for spec in covered):
        raise Invalid(f"a limit counts writes, and {which} names a read; remove its 'limit'")
    known = {name for spec in covered for name in spec.args}
    for name, wanted in rule.args.items():
        if name not in known:
            raise Invalid(f"{which} names no argument with '{name}'{suggest(name, known)}")
        schemas = [Schema(spec.args[name]) for spec in covered if name in spec.args]
        for value in wanted.raw.get("enum", ()):
            if all(problems := [schema.problem(value, f"'{name}'") for schema in schemas]):
                raise Invalid(f"{which} can never match: {problems[0]}")


def has_limit(policy: Policy) -> bool:
    return any(rule.limit for rule in policy.rules)


def within(outer: Policy, inner: Policy) -> Policy:
    """The policy inside a subgraph. Its own rules can forbid more, but never allow more."""
    if not inner.rules:
        return inner if outer is NO_POLICY else outer
    return _CombinedPolicy(outer=outer, inner=Policy(rules=(*inner.rules, _ALLOW_ALL)))


def for_undeclared(policy: Policy) -> Policy:
    """A program from LangGraph has no policy, and no one at hand to approve each of its calls."""
    return Policy(rules=(_ALLOW_ALL,)) if policy is NO_POLICY else policy


class _CombinedPolicy(Policy, frozen=True, kw_only=True):
    """Two policies at once. The stricter result applies."""

    outer: Policy
    inner: Policy

    def judge(self, *args: Any, **kwargs: Any) -> PolicyResult:
        rulings = [one.judge(*args, **kwargs) for one in (self.outer, self.inner)]
        stricter = max(rulings, key=lambda one: _LEAST_STRICT_FIRST.index(one.action))
        return PolicyResult(stricter.action, stricter.because, _tightest(rulings))


def _tightest(rulings: Sequence[PolicyResult]) -> Limit | None:
    """A single limit that is at least as strict as each of theirs."""
    if not (limits := [one.limit for one in rulings if one.limit]):
        return None
    longest = max(limits, key=lambda one: one.window or math.inf)
    return Limit(min(one.count for one in limits), longest.window)
