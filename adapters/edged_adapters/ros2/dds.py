"""The real ROS 2 graph, through rclpy."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from edged.devices import Ros, ToolError, Values, ros_messages, spell
from edged_adapters.ros2.settings import Sample

MAX_ENDPOINTS = 200

_POLL = 0.05
_MUTUAL_DISCOVERY = 0.3
_CANCEL_TIMEOUT = 5
_STATUSES = {4: "succeeded", 5: "canceled", 6: "aborted"}


@dataclass
class _Topic:
    kind: Any
    heard: deque[tuple[float, bytes]]


class Dds:
    """Its clients and subscriptions last, since each new one must first be discovered."""

    def __init__(self, ros: Ros):
        self._ros = ros
        self._met: set[str] = set()
        self._endpoints: dict[tuple[str, ...], tuple[Any, Callable[[], object]]] = {}

    async def open(self) -> None:
        await self._ros.do(lambda _node: None)

    async def close(self) -> None:
        self._met.clear()
        while self._endpoints:
            _, (_, destroy) = self._endpoints.popitem()
            await self._ros.do(lambda _node, destroy=destroy: destroy())  # type: ignore[misc]

    async def nodes(self) -> list[str]:
        found = await self._ros.do(lambda node: node.get_node_names_and_namespaces())
        return sorted(f"{namespace.rstrip('/')}/{name}" for name, namespace in found)

    async def publishers(self, topic: str) -> int:
        return int(await self._ros.do(lambda node: node.count_publishers(topic)))

    async def call(self, service: str, kind: str, request: Values, timeout: float) -> Values:
        def make(node: Any) -> tuple[Any, Callable[[], object]]:
            client = node.create_client(ros_messages.interface(kind, "srv"), service)
            return client, partial(node.destroy_client, client)

        client, pending = await self._endpoint(make, "service", service, kind), []
        message = ros_messages.to_message(client.srv_type.Request, request)
        await self._discover(client.service_is_ready, f"service {service}", timeout)

        def start(_node: Any) -> Any:
            pending.append(client.call_async(message))
            return pending[0]

        try:
            async with asyncio.timeout(timeout):
                response: Values = ros_messages.to_data(await (await self._ros.watch(start)))
                return response
        except TimeoutError:
            await self._ros.do(
                lambda _node: [client.remove_pending_request(one) for one in pending]
            )
            raise ToolError("timeout", f"no reply from {service} after {spell(timeout)}") from None

    async def act(self, action: str, kind: str, goal: Values, timeout: float) -> Values:
        def make(node: Any) -> tuple[Any, Callable[[], object]]:
            from rclpy.action import ActionClient

            client = ActionClient(node, ros_messages.interface(kind, "action"), action)
            return client, client.destroy

        client = await self._endpoint(make, "action", action, kind)
        message, feedback = (
            ros_messages.to_message(ros_messages.interface(kind, "action").Goal, goal),
            deque[Any](maxlen=1),
        )
        await self._discover(client.server_is_ready, f"action {action}", timeout)
        accepted = await self._ros.watch(
            lambda _node: client.send_goal_async(message, feedback.append)
        )
        try:
            async with asyncio.timeout(timeout):
                if not (handle := await asyncio.shield(accepted)).accepted:
                    raise ToolError("rejected", f"{action} did not accept the goal")
                ended = await (await self._ros.watch(lambda _node: handle.get_result_async()))
        except asyncio.CancelledError:
            await self._cancel(accepted)
            raise
        except TimeoutError:
            fate = "was cancelled" if await self._cancel(accepted) else "could not be cancelled"
            raise ToolError("timeout", f"{action} took over {spell(timeout)}, and {fate}") from None
        return {
            "status": _STATUSES.get(ended.status, "unknown"),
            "response": ros_messages.to_data(ended.result),
            "feedback": ros_messages.to_data(feedback[0].feedback) if feedback else None,
        }

    async def publish(self, topic: str, kind: str, message: Values, timeout: float) -> None:
        def make(node: Any) -> tuple[Any, Callable[[], object]]:
            publisher = node.create_publisher(ros_messages.interface(kind, "msg"), topic, 10)
            return publisher, partial(node.destroy_publisher, publisher)

        publisher = await self._endpoint(make, "publisher", topic, kind)
        built = ros_messages.to_message(publisher.msg_type, message)
        await self._discover(publisher.get_subscription_count, f"subscriber to {topic}", timeout)
        await self._ros.do(lambda _node: publisher.publish(built))

    async def recent(self, topic: str, count: int, within: float) -> list[Sample]:
        key, listening = ("topic", topic, str(count)), None
        with suppress(TimeoutError):
            async with asyncio.timeout(within):
                while key not in self._endpoints and not await self.publishers(topic):
                    await asyncio.sleep(_POLL)
                listening = await self._endpoint(partial(_subscribe, topic, count), *key)
                while not listening.heard:
                    await asyncio.sleep(_POLL)
        return await self._ros.do(lambda _node: _samples(listening)) if listening else []

    async def _endpoint(
        self, make: Callable[[Any], tuple[Any, Callable[[], object]]], *key: str
    ) -> Any:
        def find(node: Any) -> Any:
            if key not in self._endpoints:
                if len(self._endpoints) == MAX_ENDPOINTS:
                    self._endpoints.pop(next(iter(self._endpoints)))[1]()
                self._endpoints[key] = make(node)
            return self._endpoints[key][0]

        return await self._ros.do(find)

    async def _discover(self, ready: Callable[[], object], what: str, timeout: float) -> None:
        try:
            async with asyncio.timeout(timeout):
                while not await self._ros.do(lambda _node: ready()):
                    await asyncio.sleep(_POLL)
        except TimeoutError:
            self._met.discard(what)
            raise ToolError("absent", f"there is no {what}", sent=False) from None
        if what not in self._met:
            # A server drops its reply if it has not yet discovered this end in turn.
            await asyncio.sleep(_MUTUAL_DISCOVERY)
            self._met.add(what)

    async def _cancel(self, accepted: "asyncio.Future[Any]") -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(_CANCEL_TIMEOUT):
                if not (handle := await accepted).accepted:
                    return True
                answer = await (await self._ros.watch(lambda _node: handle.cancel_goal_async()))
                return bool(answer.goals_canceling)
        return False


def _subscribe(topic: str, count: int, node: Any) -> tuple[_Topic, Callable[[], object]]:
    """Best effort hears every publisher. Only a latched topic needs more, for its past message."""
    from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

    publishers = node.get_publishers_info_by_topic(topic)
    if not publishers:
        raise ToolError("absent", f"the publisher of {topic} has just gone")
    quality = QoSProfile(depth=count, reliability=ReliabilityPolicy.BEST_EFFORT)
    if all(
        (one.qos_profile.durability, one.qos_profile.reliability)
        == (DurabilityPolicy.TRANSIENT_LOCAL, ReliabilityPolicy.RELIABLE)
        for one in publishers
    ):
        quality = QoSProfile(depth=count, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    listening = _Topic(ros_messages.interface(publishers[0].topic_type, "msg"), deque(maxlen=count))
    # Raw, so that a camera's frames are not all decoded on the chance that one is asked for.
    subscription = node.create_subscription(
        listening.kind,
        topic,
        lambda raw: listening.heard.appendleft((time.monotonic(), raw)),
        quality,
        raw=True,
    )
    return listening, partial(node.destroy_subscription, subscription)


def _samples(topic: _Topic) -> list[Sample]:
    from rclpy.serialization import deserialize_message

    now = time.monotonic()
    return [
        Sample(now - at, ros_messages.to_data(deserialize_message(raw, topic.kind)))
        for at, raw in topic.heard
    ]
