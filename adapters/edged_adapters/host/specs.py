"""The specs of the host's tools."""

from collections.abc import Iterator, Sequence

from edged.devices import Power, ToolSpec, Values

_WHOLE, _NUMBER, _TEXT = ({"type": kind} for kind in ("integer", "number", "string"))
_UNIT = {"unit": {"type": "string", "pattern": r"^[\w:@][\w:@.\\-]*$", "maxLength": 256}}

LOG = ToolSpec(
    name="log",
    effect="read",
    description="The latest lines of the system log that match a pattern",
    args={
        "match": {"type": "string", "maxLength": 500, "default": ""},
        "since": {"type": "string", "default": "10m"},
        "lines": {"type": "integer", "minimum": 1, "maximum": 200, "default": 20},
    },
    returns={"text": _TEXT, "count": _WHOLE},
)
UNIT_LOG = ToolSpec(
    name="unit_log",
    effect="read",
    description="The latest log lines of a systemd unit's programs, and systemd's about it",
    args={**_UNIT, **LOG.args},
    returns=LOG.returns,
)
POWER = ToolSpec(
    name="power",
    effect="read",
    description="Whether the supply is too low, on a board that can tell",
    returns={name: {"type": "boolean"} for name in Power.__struct_fields__},
)
TEMPERATURE = ToolSpec(
    name="temperature",
    effect="read",
    description="The hottest thermal zone, or null on a board with none",
    returns={"celsius": {"type": ["number", "null"]}},
)
MEMORY = ToolSpec(
    name="memory",
    effect="read",
    description="How much memory is in use",
    returns={"percent": _NUMBER, "free_mb": _WHOLE},
)
DISK = ToolSpec(
    name="disk",
    effect="read",
    description="How full the file system that holds a path is",
    args={"path": {"type": "string", "pattern": "^/", "maxLength": 1000, "default": "/"}},
    returns={"percent": _NUMBER, "free_mb": _WHOLE, "inodes_percent": _NUMBER},
)
UNIT = ToolSpec(
    name="unit",
    effect="read",
    description="How a systemd unit stands",
    args=_UNIT,
    returns={"state": _TEXT, "detail": _TEXT, "result": _TEXT, "load": _TEXT, "restarts": _WHOLE}
    | {"pending": {"type": "boolean"}},
)


def _one_of(names: Sequence[str]) -> Values:
    return {"enum": list(names)} if names else _TEXT


def unit_commands(units: Sequence[str]) -> Iterator[tuple[str, ToolSpec]]:
    for verb in ("start", "stop", "restart"):
        yield (
            verb,
            ToolSpec(
                name=f"{verb}_unit",
                effect="unrepeatable" if verb == "restart" else "idempotent",
                description=f"{verb.capitalize()} a systemd unit",
                args={"unit": _one_of(units)},
                resource="unit",
                returns={},
            ),
        )


def rebind(ports: Sequence[str]) -> ToolSpec:
    """Idempotent, so that a crash between its two halves ends with the device bound again."""
    return ToolSpec(
        name="rebind_usb",
        effect="idempotent",
        description="Take a USB device from its drivers, and give it back",
        args={"port": _one_of(ports)},
        resource="port",
        returns={},
    )
