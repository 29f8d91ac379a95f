"""edged as a ROS 2 node. It uses stock interface types alone, so that a caller builds nothing.

No stock service takes and gives free text. `SetParametersAtomically` comes closest: its parameters
are the operation's, and its `reason` holds the result as JSON, or the error.
"""

import asyncio
import re
from contextlib import suppress
from functools import partial
from typing import Any, Self

import msgspec
import structlog
from msgspec import structs

from edged.control import OPERATIONS, Control, Operation, RosCaller
from edged.core import supervision
from edged.core.clock import timestamp
from edged.core.data import Json, Values, as_text
from edged.core.errors import EdgedError, Invalid, Refused
from edged.core.supervision import Supervisor
from edged.devices.ros import Ros
from edged.devices.ros_messages import (
    WATCH_HARDWARE_ID,
    interface,
    parameter_data,
    to_data,
    to_message,
)
from edged.views.events import AnyEvent
from edged.views.site import AuditRecord
from edged.views.status import WatchStatus

log = structlog.get_logger()

_SERVICE_NAMES = {"run": "start", "show": "get"}
"""Any other service has its operation's name."""
_EVENTS = ["status", "interrupt", "decision", "call"]
_SUBJECT = "the ROS 2 services"
_ANSWER_TIMEOUT = 30
_DIAGNOSTICS_PERIOD = 1
_RETRY = 60
_OK, _WARN, _ERROR, _STALE = range(4)
_INCIDENTS_KEPT = 100
"""How many changes a subscriber that joins late can still get."""


class RosNode:
    def __init__(self, name: str, ros: Ros, control: Control, supervisor: Supervisor):
        self._name, self._ros, self._control, self._supervisor = name, ros, control, supervisor
        self._who = control.principal(RosCaller())  # a change to `ros` takes a restart
        self._loop = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[None]] = set()
        self._publishers: dict[str, Any] = {}
        self._closed = False
        self._audit_read: int | None = None

    async def __aenter__(self) -> Self:
        self._control.on_run(self._who, self._relay_events)
        self._incident_changes()  # before the watches start, so that it misses none of theirs
        self._tasks.add(self._supervisor.keep_running(_SUBJECT, self._serve))
        return self

    async def __aexit__(self, *_: object) -> None:
        self._closed = True
        await supervision.stop(*self._tasks)

    async def _serve(self) -> None:
        """Without ROS, the daemon does all its other work."""
        while not self._publishers:
            try:
                await self._ros.do(self._advertise)
            except Exception as error:
                log.error("the ROS 2 services are not offered", cause=str(error))
                self._supervisor.set_problem(_SUBJECT, f"they are not offered: {error}")
                await asyncio.sleep(_RETRY)
        self._supervisor.clear_problem(_SUBJECT)
        while True:
            statuses = [self._diagnostic_status(), *self._watch_statuses()]
            await self._publish("diagnostics", {"status": statuses})
            for change in self._incident_changes():
                await self._publish("incidents", {"data": as_text(incident_event(change))})
            await asyncio.sleep(_DIAGNOSTICS_PERIOD)

    def _advertise(self, node: Any) -> None:
        from rclpy.qos import DurabilityPolicy, QoSProfile

        latched = QoSProfile(depth=_INCIDENTS_KEPT, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        with_parameters = interface("rcl_interfaces/SetParametersAtomically", "srv")
        trigger, text = interface("std_srvs/Trigger", "srv"), interface("std_msgs/String", "msg")
        diagnostics = interface("diagnostic_msgs/DiagnosticArray", "msg")
        for name, one in OPERATIONS.items():
            if one.right in self._who.rights and not one.streams:
                service = _SERVICE_NAMES.get(name, name.replace(".", "/"))
                node.create_service(with_parameters, f"~/{service}", partial(self._on_request, one))
        for name in self._who.workflows or ():
            service = "~/start/" + re.sub(r"\W", "_", name)
            node.create_service(trigger, service, partial(self._on_trigger, name))
        self._publishers = {
            "incidents": node.create_publisher(text, "~/incidents", latched),
            "events": node.create_publisher(text, "~/events", 100),
            "diagnostics": node.create_publisher(diagnostics, "/diagnostics", 1),
        }

    # These three run on the node's thread.

    def _on_request(self, operation: Operation, request: Any, response: Any) -> Any:
        given = {
            one.name: parameter_data(to_data(one.value, whole=True)) for one in request.parameters
        }
        response.result.successful, response.result.reason = self._answer(operation, given)
        return response

    def _on_trigger(self, workflow: str, _request: Any, response: Any) -> Any:
        response.success, response.message = self._answer(OPERATIONS["run"], {"workflow": workflow})
        return response

    def _answer(self, operation: Operation, given: Values) -> tuple[bool, str]:
        async def call() -> str:
            if self._closed:
                raise Refused("edged is stopping")
            return as_text(await operation.call(self._control, self._who, _decoded(given)))

        try:
            answer = asyncio.run_coroutine_threadsafe(call(), self._loop)
            return True, answer.result(_ANSWER_TIMEOUT)
        except EdgedError as error:
            return False, error.message
        except TimeoutError:
            return False, "edged is too busy to answer, and may yet do it"
        except Exception as error:  # or it would end the node's thread
            self._loop.call_soon_threadsafe(self._supervisor.report, _SUBJECT, error)
            return False, "a fault in edged; its log has the details"

    def _relay_events(self, run: str, workflow: str, after: int) -> None:
        async def publish(event: AnyEvent) -> None:
            text = as_text(structs.asdict(event) | {"workflow": workflow})
            await self._publish("events", {"data": text})

        async def relay() -> None:
            await self._control.follow(self._who, publish, run, after, _EVENTS)

        self._tasks.add(task := self._supervisor.spawn(_SUBJECT, relay()))
        task.add_done_callback(self._tasks.discard)

    def _diagnostic_status(self) -> Values:
        health = self._control.health()
        counts = structs.asdict(health.runs) if health.runs else {}
        return {
            "name": self._name,
            "level": _ERROR if health.errors else _WARN if health.warnings else _OK,
            "message": "; ".join(health.errors + health.warnings) or "all is well",
            "values": [{"key": f"runs {key}", "value": str(one)} for key, one in counts.items()],
        }

    # If the store cannot be read, these two give nothing, and the status above says why.

    def _watch_statuses(self) -> list[Values]:
        with suppress(EdgedError):
            return [watch_status(self._name, one) for one in self._control.watches(self._who)]
        return []

    def _incident_changes(self) -> list[AuditRecord]:
        with suppress(EdgedError):
            self._audit_read, changes = self._control.incident_changes(self._who, self._audit_read)
            return changes
        return []

    async def _publish(self, name: str, values: Values) -> None:
        def publish(node: Any) -> None:
            message = to_message(self._publishers[name].msg_type, values)
            if hasattr(message, "header"):
                message.header.stamp = node.get_clock().now().to_msg()
            self._publishers[name].publish(message)

        if self._publishers:
            await self._ros.do(publish)


def watch_status(node: str, watch: WatchStatus) -> Values:
    """As the fields of a `DiagnosticStatus`."""
    if watch.is_blind or (watch.state == "starting" and not watch.incident):
        level = _STALE
    elif watch.incident and watch.state not in ("clearing", "muted"):
        level = _ERROR
    else:
        level = _OK if watch.state == "healthy" else _WARN
    values = {
        "state": watch.state,
        "incident": watch.incident or "",
        "gave_up": as_text(watch.gave_up),
        "reading": watch.reading,
    }
    return {
        "name": f"{node}: {watch.workflow}",
        "hardware_id": WATCH_HARDWARE_ID,
        "level": level,
        "message": f"{watch.state}: {watch.detail}" if watch.detail else watch.state,
        "values": [{"key": key, "value": one} for key, one in values.items()],
    }


def incident_event(record: AuditRecord) -> Values:
    return {
        "seq": record.no,
        "time": timestamp(record.time),
        "change": record.event.removeprefix("incident "),
        "incident": record.incident,
        "workflow": record.workflow,
        "cause": record.note or None,
    }


def _decoded(given: Values) -> Values:
    """A ROS parameter cannot hold an object, so there are two ways to give one.

    `NAME_json` is JSON as text, as is `inputs`. `inputs.KEY` is one input.
    """
    params, inputs = Values(), Values()
    for name, value in given.items():
        if name.startswith("inputs."):
            inputs[name.removeprefix("inputs.")] = value
        elif name == "inputs" or name.endswith("_json"):
            params[name.removesuffix("_json")] = _from_json(name, value)
        else:
            params[name] = value
    if inputs and isinstance(others := params.get("inputs", {}), dict):
        params["inputs"] = others | inputs
    return params


def _from_json(name: str, text: Json) -> Json:
    try:
        return msgspec.json.decode(text)
    except (TypeError, RecursionError, msgspec.DecodeError) as error:
        raise Invalid(f"'{name}' must be JSON, as text: {error}") from error
