"""Makes ordinary nodes for a workflow that has a `try` list, or no steps at all."""

from typing import get_args

from edged.core.data import Values
from edged.core.errors import INTERNAL, DeviceError, Place
from edged.syntax import Item, check_keys

START = "look"

_KEYS = ("call", "with", "why", "retry", "timeout", "verify", "on_doubt")
_DEFAULT_VERIFY = "10s"


def expand(steps: tuple[Item, ...], place: Place) -> dict[str, Item]:
    """The nodes for `try`. A step whose limit has been reached is skipped.

    A step that fails may still have worked, so health is checked before the next, harsher one. Any
    other refusal ends the run, as does an error in the last step.
    """
    tried = [Item.of(f"try_{number}", place) for number in range(1, len(steps) + 1)]
    nodes: dict[str, Item] = {
        START: Item.of({"verify": "0s", "next": "healthy", "else": tried[0]}, place)
    }
    for number, (step, otherwise) in enumerate(zip(steps, [*tried[1:], None], strict=True), 1):
        nodes |= {
            name: Item.of(node, step.place) for name, node in _step(number, step, otherwise).items()
        }
    ends = {
        "healthy": {"end": "healthy", "reason": "The health check passes, so nothing was done."},
        "still_failing": {
            "end": "escalated",
            "reason": "Every step was tried, and the health check still fails: "
            f"{{{{ results.verify_{len(steps)}.cause | default('no reading was kept') }}}}.",
        },
    }
    return nodes | {name: Item.of(node, place) for name, node in ends.items()}


def only_check(place: Place, *, has_health: bool) -> dict[str, Item]:
    """The nodes of a workflow that only alerts, for when a person runs it."""
    nodes: Values = {START: {"end": "done", "reason": "It has no health check, and no repair."}}
    if has_health:
        cause = f"{{{{ results.{START}.cause }}}}"
        nodes = {
            START: {"verify": "0s", "next": "healthy", "else": "failing"},
            "healthy": {"end": "healthy", "reason": "The health check passes."},
            "failing": {
                "end": "escalated",
                "reason": f"The health check fails, and there is no repair to try: {cause}.",
            },
        }
    return {name: Item.of(node, place) for name, node in nodes.items()}


def _step(number: int, step: Item, otherwise: Item | None) -> dict[str, Values]:
    if limit := step.mapping().get("limit"):
        limit.fail("a 'limit' goes in a rule of the site file's policy, and not in a workflow")
    check_keys(step, _KEYS)
    call: Values = dict(step.mapping())
    if "call" not in call:
        step.fail("each step of 'try' needs a 'call'")
    verify, repaired = f"verify_{number}", f"repaired_{number}"
    duration = call.pop("verify", _DEFAULT_VERIFY)
    if doubt := call.get("on_doubt"):
        if doubt.value != "verify":
            doubt.fail(
                "in 'try', 'on_doubt' can only be 'verify': go on as if the call had happened"
            )
        call["on_doubt"] = verify
    if otherwise:
        routes = [{"when": "error.code == 'limited'", "to": otherwise}, {"to": verify}]
        call["on_error"] = {"only": [*get_args(DeviceError), INTERNAL, "limited"], "next": routes}
    return {
        f"try_{number}": call | {"next": verify},
        verify: {"verify": duration, "next": repaired, "else": otherwise or "still_failing"},
        repaired: {
            "end": "repaired",
            "reason": f"The health check passed after step {number}, {call['call'].text}.",
        },
    }
