"""A ROS 2 graph, or one node of it, as a device."""

import asyncio
import json
from collections.abc import Sequence

from edged.devices import (
    Adapter,
    Context,
    Exchange,
    Json,
    Reply,
    Ros,
    Tool,
    ToolError,
    Values,
    at_step,
    ros_messages,
    shorten,
)
from edged_adapters.ros2 import specs
from edged_adapters.ros2.dds import Dds
from edged_adapters.ros2.node import Node
from edged_adapters.ros2.settings import MAX_WAIT, Graph, RosSettings, RosStep, Sample, SimulatedRos
from edged_adapters.ros2.simulator import SimulatedGraph
from edged_adapters.ros2.timing import Timing, within_of

_DIAGNOSTICS_KEPT = 100
_LOOK_AGAIN = 0.2


class Ros2(Adapter):
    Settings = RosSettings
    Step = RosStep
    concurrent = True

    def __init__(self, settings: RosSettings, context: Context):
        super().__init__(settings, context)
        self._node, self._use_sim_time = settings.node, settings.use_sim_time
        self._graph: Graph = Dds(
            context.shared(Ros.KEY, Ros), context.state_dir / "ros-goals", settings.qos_of
        )
        if spec := SimulatedRos.of(settings.simulated):
            self._graph, self.simulated = (
                SimulatedGraph(settings, spec, context.script(spec)),
                True,
            )

    @property
    def wiring(self) -> str:
        return f"ros2:{self._node or ''}"

    def tools(self) -> Sequence[Tool]:
        return [
            Tool(specs.NODES, self._nodes),
            Tool(specs.TOPIC, self._topic, check=within_of),
            *Timing(self._graph, self.context.clock, self._use_sim_time).tools(),
            Tool(specs.DIAGNOSTICS, self._diagnostics, check=within_of),
            Tool(specs.CANCEL, self._cancel),
            Tool(specs.CALL, self._call),
            Tool(specs.PUBLISH, self._publish),
            Tool(specs.SEND_GOAL, self._send_goal, timeout=60),
            *(Node(self._node, self._graph).tools() if self._node else ()),
        ]

    async def open(self) -> None:
        await self._graph.open()

    async def close(self) -> None:
        await self._graph.close()

    async def exchange(self, exchange: Exchange) -> Reply:
        reply, timeout = Reply(), exchange.timeout
        for index, step in enumerate(exchange.steps):
            with at_step(index, writes=exchange.writes):
                args = {"type": step.type, "with": step.with_(exchange.names) if step.with_ else {}}
                if step.service:
                    reply.captured |= await self._call(
                        args | {"service": step.service}, timeout, repeatable=not exchange.writes
                    )
                elif step.action:
                    reply.captured |= await self._send_goal(args | {"action": step.action}, timeout)
                else:
                    await self._publish(args | {"topic": step.publish}, timeout)
                reply.text = json.dumps(reply.captured)
                if step.require and not step.require(reply.captured):
                    raise ToolError(
                        "rejected", f"the answer was {shorten(self.context.redact(reply.text))}"
                    )
        return reply

    async def _call(self, args: Values, timeout: float, *, repeatable: bool = False) -> Values:
        service, kind, request = args["service"], args["type"], args["with"]
        return {
            "response": await self._graph.call(
                service, kind, request, timeout, repeatable=repeatable
            )
        }

    async def _send_goal(self, args: Values, timeout: float) -> Values:
        return await self._graph.act(args["action"], args["type"], args["with"], timeout)

    async def _publish(self, args: Values, timeout: float) -> Values:
        await self._graph.publish(args["topic"], args["type"], args["with"], timeout)
        return {}

    async def _cancel(self, args: Values, timeout: float) -> Json:
        """Cancel all of an action's goals, which a request with no goal id and no time does."""
        service = f"{args['action']}/_action/cancel_goal"
        answer = await self._graph.call(service, "action_msgs/CancelGoal", {}, timeout)
        return {"cancelled": len(answer["goals_canceling"])}

    async def _nodes(self, _args: Values, _timeout: float) -> Json:
        return {"names": await self._graph.nodes()}

    async def _topic(self, args: Values, _timeout: float) -> Json:
        within = within_of(args)
        latest = next(iter(await self._graph.recent(args["topic"], 1, within)), None)
        return {
            "fresh": bool(latest and latest.age <= within),
            "age": latest and round(latest.age, 3),
            "publishers": await self._graph.publishers(args["topic"]),
            "message": latest and latest.message,
        }

    async def _diagnostics(self, args: Values, _timeout: float) -> Json:
        """Wait for a matching status. Many nodes share the topic, so it may not come first."""
        within, loop = within_of(args), asyncio.get_running_loop()
        until = loop.time() + min(within, MAX_WAIT)
        while True:
            samples = await self._graph.recent("/diagnostics", _DIAGNOSTICS_KEPT, within)
            if found := _statuses([one for one in samples if one.age <= within], args["match"]):
                break
            if loop.time() >= until:
                return {"level": "stale", "text": f"no diagnostics for '{args['match']}'"}
            await asyncio.sleep(_LOOK_AGAIN)
        found.sort(key=lambda one: -one["level"])
        worst = found[0]["level"]
        # A mere warning, such as of an emergency stop, can be the cause of the errors above it.
        lines = [f"{one['name']}: {one['message']}" for one in found if one["level"] or not worst]
        return {"level": specs.LEVELS[min(worst, 3)], "text": "\n".join(lines[:20])}


def _statuses(samples: Sequence[Sample], match: str) -> list[Values]:
    """The latest status for each name that contains `match`.

    Those of edged's own watches are left out, or a failing watch would be its own evidence.
    """
    every = (
        status
        for sample in reversed(samples)
        for status in sample.message["status"]
        if status.get("hardware_id") != ros_messages.WATCH_HARDWARE_ID
    )
    return list({one["name"]: one for one in every if match in one["name"]}.values())
