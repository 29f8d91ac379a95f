"""The specs of the tools that every ROS 2 device has."""

from edged.devices import ToolSpec
from edged_adapters.ros2.settings import NAME, TYPE

LEVELS = ("ok", "warn", "error", "stale")

_NAME = {"type": "string", "pattern": NAME, "maxLength": 256}
_BODY = {"type": {"type": "string", "pattern": TYPE}, "with": {"type": "object", "default": {}}}
_WITHIN = {"within": {"type": "string", "default": "3s"}}
_AGE = {"type": ["number", "null"]}
_FRAME = {"type": "string", "minLength": 1, "maxLength": 256}

NODES = ToolSpec(
    name="nodes",
    effect="read",
    description="The nodes that can be seen",
    returns={"names": {"type": "array", "items": {"type": "string"}}},
)
TOPIC = ToolSpec(
    name="topic",
    effect="read",
    description="A topic's latest message and its age, and whether that is `within` a time",
    args={"topic": _NAME, **_WITHIN},
    returns={
        "fresh": {"type": "boolean"},
        "age": _AGE,
        "publishers": {"type": "integer"},
        "message": {"type": ["object", "null"]},
    },
)
RATE = ToolSpec(
    name="rate",
    effect="read",
    description="How many messages a second a topic has carried, `over` a time",
    args={"topic": _NAME, "over": {"type": "string", "default": "5s"}},
    returns={
        "hz": {"type": "number"},
        "messages": {"type": "integer"},
        "longest_gap": {"type": "number"},
        "publishers": {"type": "integer"},
    },
)
STAMP = ToolSpec(
    name="stamp",
    effect="read",
    description="The age of a topic's latest header stamp, and whether that is `within` a time",
    args={"topic": _NAME, **_WITHIN},
    returns={
        "fresh": {"type": "boolean"},
        "age": _AGE,
        "received": _AGE,
        "publishers": {"type": "integer"},
    },
)
TRANSFORM = ToolSpec(
    name="transform",
    effect="read",
    description="Whether two frames are connected, by transforms that are all `within` a time",
    args={"source": _FRAME, "target": _FRAME, **_WITHIN, "topic": _NAME | {"default": "/tf"}},
    returns={
        "fresh": {"type": "boolean"},
        "connected": {"type": "boolean"},
        "age": _AGE,
        "detail": {"type": "string"},
    },
)
DIAGNOSTICS = ToolSpec(
    name="diagnostics",
    effect="read",
    description="The worst of the diagnostics whose name holds `match`, or `stale` with none",
    args={"match": {"type": "string", "maxLength": 256, "default": ""}, **_WITHIN},
    returns={"level": {"enum": list(LEVELS)}, "text": {"type": "string"}},
)
CANCEL = ToolSpec(
    name="cancel",
    effect="idempotent",
    description="Cancel every goal of an action, whoever sent it",
    args={"action": _NAME},
    returns={"cancelled": {"type": "integer"}},
)
CALL = ToolSpec(
    name="call",
    effect="unrepeatable",
    raw=True,
    description="Call any service",
    args={"service": _NAME, **_BODY},
    returns={"response": {"type": "object"}},
)
PUBLISH = ToolSpec(
    name="publish",
    effect="unrepeatable",
    raw=True,
    description="Publish any message",
    args={"topic": _NAME, **_BODY},
    returns={},
)
SEND_GOAL = ToolSpec(
    name="send_goal",
    effect="unrepeatable",
    raw=True,
    interruptible=True,
    description="Send any goal, and wait for its result",
    args={"action": _NAME, **_BODY},
    returns={"status": {"type": "string"}, "response": {"type": "object"}, "feedback": {}},
)
