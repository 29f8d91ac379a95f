"""A simulated ROS 2 graph, with one node in it if the device is one.

Rules match `call /a/b {...}`, `goal /a/b {...}`, `publish /a/b {...}`, a transition by its name,
and `set NAME VALUE`. A rule's `reply` is the response.
"""

import asyncio
import json
import math

from edged.devices import Json, Script, Template, ToolError, Values, format_duration, ros_messages
from edged_adapters.ros2 import frames, qos
from edged_adapters.ros2.node import TRANSITIONS
from edged_adapters.ros2.settings import (
    CLOCK,
    MAX_WAIT,
    RosSettings,
    Sample,
    SimulatedRos,
    SimulatedTopic,
    Stamped,
    seconds_of,
)


class SimulatedGraph:
    def __init__(self, settings: RosSettings, spec: SimulatedRos, script: Script):
        self._settings, self._spec, self._script = settings, spec, script
        self._node = settings.node
        self._parameters: Values = {}

    async def open(self) -> None:
        pass

    async def close(self) -> None:
        pass

    async def nodes(self) -> list[str]:
        return [self._node] if self._node and self._script.present else []

    async def publishers(self, topic: str) -> int:
        known = self._spec.topics.get(topic)
        return int(self._value(known.publishers, 1)) if known and self._script.present else 0

    async def recent(self, topic: str, count: int, within: float) -> list[Sample]:
        if not (known := await self._published(topic, within)):
            return []
        return [Sample(self._value(known.age, 0), self._value(known.message, {}))]

    async def stamp(self, topic: str, within: float) -> Stamped | None:
        if not (known := await self._published(topic, within)):
            return None
        age, delay = self._value(known.age, 0), self._value(known.delay, 0)
        return Stamped(self._value(known.stamp, self._now() - age - delay), age)

    async def arrivals(self, topic: str, over: float) -> list[float]:
        if not (known := await self._published(topic, over)):
            return []
        age, rate = self._value(known.age, 0), self._value(known.rate, 10)
        return [age + at / rate for at in range(math.ceil((over - age) * rate))]

    async def chain(self, topic: str, source: str, target: str, within: float) -> frames.Chain:
        links = {
            child: frames.Link(one.parent, None if one.static else self._now() - age, age)
            for child, one in self._spec.transforms.items()
            if self._script.present and (age := self._value(one.age, 0)) is not None
        }
        return frames.chain(links, source, target)

    async def publish(self, topic: str, kind: str, message: Values, timeout: float) -> None:
        await self._hear(f"publish {topic} {json.dumps(message)}", topic, timeout)

    async def act(self, action: str, kind: str, goal: Values, timeout: float) -> Values:
        response = await self._hear(f"goal {action} {json.dumps(goal)}", action, timeout)
        if response is None:
            raise ToolError("rejected", f"{action} did not accept the goal")
        return {"status": "succeeded", "response": response, "feedback": None}

    async def call(
        self, service: str, kind: str, request: Values, timeout: float, *, repeatable: bool = False
    ) -> Values:
        own, key = service.removeprefix(f"{self._node}/"), self._spec.lifecycle
        if own == "change_state" and key:
            return await self._change(key, request["transition"]["id"], service, timeout)
        if own == "set_parameters":
            name, value = (
                request["parameters"][0]["name"],
                ros_messages.parameter_data(request["parameters"][0]["value"]),
            )
            if (
                taken := await self._hear(f"set {name} {json.dumps(value)}", service, timeout)
                is not None
            ):
                self._parameters[name] = value
            return {"results": [{"successful": taken, "reason": "simulated"}]}
        response = await self._hear(f"call {service} {json.dumps(request)}", service, timeout)
        if own == "get_state" and key:
            return {"current_state": {"label": self._script.world.state[key]}}
        if own == "get_parameters":
            known = self._value(self._spec.parameters, {}) | self._parameters
            return {
                "values": [
                    ros_messages.parameter_value(known[name])
                    for name in request["names"]
                    if name in known
                ]
            }
        return {"success": response is not None, "message": "", "goals_canceling": []} | (
            response or {}
        )

    async def _published(self, topic: str, within: float) -> SimulatedTopic | None:
        """The topic, or None after a wait if it has had no message."""
        if (known := self._spec.topics.get(topic)) and self._script.present:
            offer = qos.Policies(known.reliability == "reliable", known.durability != "volatile")
            qos.requests(topic, [offer], self._settings.qos_of(topic))
            if self._value(known.age, 0) is not None:
                return known
        await asyncio.sleep(min(within, MAX_WAIT))
        return None

    def _now(self) -> float:
        if self._settings.use_sim_time and (clock := self._spec.topics.get(CLOCK)):
            return seconds_of(self._value(clock.message, {})["clock"])
        return self._script.world.clock.wall()

    async def _change(self, key: str, number: int, service: str, timeout: float) -> Values:
        name = next(name for name, one in TRANSITIONS.items() if one.id == number)
        if success := await self._hear(name, service, timeout) is not None:
            self._script.world.change({key: TRANSITIONS[name].goal})
        return {"success": success}

    async def _hear(self, text: str, name: str, timeout: float) -> Values | None:
        """Apply the rules to a request. Returns the response, or None if it is refused."""
        reaction = self._script.hear(text) if self._script.present else None
        if not reaction or reaction.fail == "absent":
            raise ToolError("absent", f"there is no {name}", sent=False)
        if reaction.fail == "timeout":
            await asyncio.sleep(timeout)
            raise ToolError("timeout", f"no reply from {name} after {format_duration(timeout)}")
        return None if reaction.fail else reaction.reply or {}

    def _value(self, template: Template | None, default: Json) -> Json:
        return self._script.value(template) if template else default
