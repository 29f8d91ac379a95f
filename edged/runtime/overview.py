"""The daemon as a whole, as JSON."""

from collections import Counter
from collections.abc import Mapping

from edged.core.data import Values
from edged.runtime.operator import Operator
from edged.runtime.runtime import Runtime
from edged.site.site import Site


def status(runtime: Runtime) -> Values:
    site, operator, switches = runtime.site, Operator(runtime), runtime.store.ledger.switches()
    counts = Counter(run.journal.progress.moved.status for run in runtime.runs.values())
    devices = [
        {
            "name": name,
            "adapter": device.kinds[0],
            "wiring": device.wiring,
            "simulated": device.adapter.simulated,
            "problem": device.problem,
            "held_by": runtime.leases.holder(device.wiring),
        }
        for name, device in site.devices.items()
    ]
    return {
        "site": str(site.file),
        "store": runtime.store.health() | {"lost": switches.get("lost")},
        "model": runtime.model and runtime.model.status(),
        "maintenance": switches.get("maintenance"),
        "disabled": {
            tool["name"]: tool["disabled"] for tool in tools(site, switches) if tool["disabled"]
        },
        "devices": devices,
        "workflows": [
            {"name": name, "description": one.description}
            for name, one in runtime.workflows.items()
        ],
        "runs": {status: counts[status] for status in ("queued", "running", "waiting")},
        "approvals": operator.waiting("approval"),
        "questions": operator.waiting("answer", "breakpoint"),
        "doubts": operator.doubts(),
    }


def troubles(status: Values) -> tuple[list[str], list[str]]:
    """What stops edged from doing its job, and what a person should look at."""
    store, waiting = (
        status["store"],
        len(status["approvals"] + status["questions"] + status["doubts"]),
    )
    errors = [store["problem"], store["lost"] and "the store was lost"]
    warnings = [
        *(f"{one['workflow']} has an open incident" for one in status["incidents"]),
        *(f"{one['name']}: {one['problem']}" for one in status["devices"] if one["problem"]),
        status["model"] and status["model"].get("problem"),
        status["maintenance"] and "writes are held for maintenance",
        waiting and f"{waiting} waiting for a person",
    ]
    return [one for one in errors if one], [one for one in warnings if one]


def tools(site: Site, switches: Mapping[str, str]) -> list[Values]:
    listed = []
    for device in site.devices.values():
        for tool in device.tools.values():
            spec, name = tool.spec, f"{device.name}.{tool.spec.name}"
            ruling = site.spec.policy.judge(name, spec, {})
            by_args = any(rule.args and rule.covers(name, spec) for rule in site.spec.policy.rules)
            listed.append(
                {
                    "name": name,
                    "description": spec.description,
                    "effect": spec.effect,
                    "raw": spec.raw,
                    "args": spec.args,
                    "returns": spec.returns,
                    "policy": "by arguments" if by_args else ruling.action,
                    "limit": ruling.limit and str(ruling.limit),
                    "disabled": switches.get(f"{device.wiring} {spec.name}"),
                }
            )
    return listed
