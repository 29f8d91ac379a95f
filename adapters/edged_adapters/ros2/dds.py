"""The real ROS 2 graph, through rclpy."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import structlog

from edged.devices import INTERNAL, Ros, ToolError, Values, format_duration, ros_messages
from edged_adapters.ros2 import frames, qos, topics
from edged_adapters.ros2.endpoints import Endpoint, Endpoints
from edged_adapters.ros2.goals import Goal
from edged_adapters.ros2.settings import MAX_WAIT, Qos, Sample, Stamped

T = TypeVar("T")

log = structlog.get_logger()

_POLL = 0.05
_MUTUAL_DISCOVERY = 0.3
_LATCHED = 2
"""Seconds for a new subscription to get what was published before it."""
_ASK_AGAIN = 5
_CANCEL_TIMEOUT = 5
_LONGEST_PAUSE = 60
_STATUSES = {4: "succeeded", 5: "canceled", 6: "aborted"}
_CANCEL_CODES = {0: "cancelled", 1: "refused to stop", 2: "unknown there", 3: "ended already"}


class Dds:
    def __init__(self, ros: Ros, goals: Path, qos_of: Callable[[str], Qos]):
        self._ros, self._goals, self._qos_of = ros, goals, qos_of
        self._endpoints: Endpoints | None = None
        self._abandoned: set[Goal] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._retired: set[asyncio.Task[None]] = set()
        self._looked_for_goals = False

    async def open(self) -> None:
        await self._joined().ros.do(lambda _node: None)
        if not self._looked_for_goals:
            for goal in Goal.abandoned(self._goals):
                self._abandon(goal)
            self._looked_for_goals = True

    async def close(self) -> None:
        await asyncio.gather(*(one for one in self._tasks if one.cancel()), return_exceptions=True)
        while self._abandoned:
            self._abandoned.pop().release()
        self._looked_for_goals = False
        self._retire()
        await asyncio.gather(*self._retired)

    async def nodes(self) -> list[str]:
        self._rejoin(endpoints := self._joined())
        await asyncio.sleep(endpoints.ros.discovering())
        found = await endpoints.ros.do(lambda node: node.get_node_names_and_namespaces())
        return sorted(f"{namespace.rstrip('/')}/{name}" for name, namespace in found)

    async def publishers(self, topic: str) -> int:
        return int(await self._joined().ros.do(lambda node: node.count_publishers(topic)))

    async def call(
        self, service: str, kind: str, request: Values, timeout: float, *, repeatable: bool = False
    ) -> Values:
        def make(node: Any) -> Endpoint:
            client = node.create_client(ros_messages.interface(kind, "srv"), service)
            return Endpoint(client, partial(node.destroy_client, client))

        def start(_node: Any) -> Any:
            sent.append(client.call_async(message))
            return sent[-1]

        sent: list[Any] = []
        endpoints, replies = self._joined(), []
        async with (
            endpoints.use(make, "service", service, kind) as endpoint,
            endpoint.turn(timeout),
        ):
            client, ros = endpoint.entity, endpoints.ros
            message = ros_messages.to_message(client.srv_type.Request, request)
            await self._discover(
                endpoints, endpoint, client.service_is_ready, f"service {service}", timeout
            )
            # The first reply to a new client can be lost, so it is asked for a second time.
            early = min(timeout / 2, _ASK_AGAIN)
            try:
                for wait in (
                    (early, timeout - early)
                    if repeatable and not endpoint.discovered
                    else (timeout,)
                ):
                    replies.append(await ros.watch(start))
                    done, _ = await asyncio.wait(
                        replies, timeout=wait, return_when="FIRST_COMPLETED"
                    )
                    if done:
                        endpoint.discovered = True
                        response: Values = ros_messages.to_data(done.pop().result())
                        return response
            finally:
                ros.post(lambda _node: [client.remove_pending_request(one) for one in sent])
            endpoint.discovered = False
        await ros.check_not_stalled(timeout)
        raise ToolError("timeout", f"no reply from {service} after {format_duration(timeout)}")

    async def act(self, action: str, kind: str, goal: Values, timeout: float) -> Values:
        def make(node: Any) -> Endpoint:
            from rclpy.action import ActionClient

            client = ActionClient(node, interface, action)
            return Endpoint(client, client.destroy)

        endpoints = self._joined()
        interface = await endpoints.ros.do(lambda _node: ros_messages.interface(kind, "action"))
        message = ros_messages.to_message(interface.Goal, goal)
        async with endpoints.use(make, "action", action, kind) as endpoint:
            ready = endpoint.entity.server_is_ready
            await self._discover(endpoints, endpoint, ready, f"action {action}", timeout)
            for earlier in [one for one in self._abandoned if one.action == action]:
                if not await self._cancel(earlier):
                    problem = f"{action} may still have an earlier goal, and does not answer"
                    raise ToolError("owned", problem, sent=False)
            record = await asyncio.to_thread(Goal.record, self._goals, action)
            return await self._run_goal(endpoints.ros, endpoint, record, message, timeout)

    async def publish(self, topic: str, kind: str, message: Values, timeout: float) -> None:
        def make(node: Any) -> Endpoint:
            chosen = self._qos_of(topic)
            offer = qos.with_choice(chosen, qos.Policies(reliable=True, latched=False))
            publisher = node.create_publisher(
                ros_messages.interface(kind, "msg"), topic, offer.profile(chosen.depth or 10)
            )
            return Endpoint(publisher, partial(node.destroy_publisher, publisher))

        endpoints = self._joined()
        async with endpoints.use(make, "publisher", topic, kind) as endpoint:
            publisher = endpoint.entity
            built = ros_messages.to_message(publisher.msg_type, message)
            ready, what = publisher.get_subscription_count, f"subscriber to {topic}"
            try:
                await self._discover(endpoints, endpoint, ready, what, timeout)
            except ToolError as error:
                if error.code == "absent" and await endpoints.ros.do(
                    lambda node: node.count_subscribers(topic)
                ):
                    problem = f"no subscriber to {topic} accepts this type with edged's 'qos'"
                    raise ToolError(INTERNAL, problem, sent=False) from error
                raise
            await endpoints.ros.do(lambda _node: publisher.publish(built))
            endpoint.discovered = True

    async def recent(self, topic: str, count: int, within: float) -> list[Sample]:
        return await asyncio.to_thread(topics.decode, *await self._latest(topic, count, within))

    async def stamp(self, topic: str, within: float) -> Stamped | None:
        heard, now = await self._latest(topic, 1, within)
        if not heard:
            return None
        stamp = await asyncio.to_thread(topics.stamp_of, topic, heard[0])
        return Stamped(stamp, now - heard[0].moment)

    async def arrivals(self, topic: str, over: float) -> list[float]:
        endpoints, wait = self._joined(), min(over, MAX_WAIT)
        make = _endpoint(partial(topics.Arrivals, topic, self._qos_of(topic), over))
        async with endpoints.use(make, "arrivals", topic, str(over)) as endpoint:
            listener: topics.Arrivals = endpoint.entity
            moments, now, since = await _listen(
                endpoints.ros, listener, wait, lambda _, now, since: 0 < since <= now - wait
            )
        await self._check_listening(endpoints, topic, over, now - since if since else over)
        return [now - one for one in reversed(moments) if now - one < over]

    async def chain(self, topic: str, source: str, target: str, within: float) -> frames.Chain:
        def is_whole(links: Mapping[str, frames.Link]) -> bool:
            found = frames.chain(links, source, target)
            return not found.gap and all(one.received <= within for one in found.moving.values())

        endpoints = self._joined()
        make = _endpoint(partial(topics.Transforms, topic, self._qos_of))
        async with endpoints.use(make, "transforms", topic) as endpoint:
            listener: topics.Transforms = endpoint.entity
            # The links come from many nodes, which are not all found at once.
            wait = max(min(within, MAX_WAIT), endpoints.ros.discovering(), _LATCHED)
            links, now, since = await _listen(
                endpoints.ros,
                listener,
                wait,
                lambda links, now, since: is_whole(links) or 0 < since <= now - wait,
            )
        found = frames.chain(links, source, target)
        if not is_whole(links):
            listener.check_understood(max(within, wait))
            listened = now - since if since and found.gap else within
            await self._check_listening(endpoints, topic, within, listened)
        return found

    async def _latest(
        self, topic: str, count: int, within: float
    ) -> tuple[list[topics.RawMessage], float]:
        def has_news(heard: list[topics.RawMessage], now: float, since: float) -> bool:
            """An old message from before a change of publisher says nothing of the new one."""
            return bool(heard) and (heard[0].moment >= since or now - heard[0].moment <= within)

        endpoints = self._joined()
        make = _endpoint(partial(topics.Latest, topic, self._qos_of(topic), count))
        async with endpoints.use(make, "topic", topic, str(count)) as endpoint:
            listener: topics.Latest = endpoint.entity
            heard, now, since = await _listen(
                endpoints.ros, listener, min(within, MAX_WAIT), has_news
            )
        if not heard or now - heard[0].moment > within:
            listened = now - since if since and within > MAX_WAIT else within
            await self._check_listening(endpoints, topic, within, listened)
        return heard, now

    async def _check_listening(
        self, endpoints: Endpoints, topic: str, needed: float, listened: float
    ) -> None:
        """Raise if the topic may have carried messages in the last `needed` that edged missed."""
        await endpoints.ros.check_not_stalled(needed)
        if not await self.publishers(topic):
            self._rejoin(endpoints)
        elif listened < needed:
            share = f"{format_duration(round(listened))} of {format_duration(needed)}"
            raise ToolError(INTERNAL, f"edged has listened to {topic} for only {share}")

    async def _run_goal(
        self, ros: Ros, endpoint: Endpoint, goal: Goal, message: Any, timeout: float
    ) -> Values:
        """Send a goal and await its result. On a failure, cancel it now or keep trying to."""

        def send(_node: Any) -> Any:
            identity = ros_messages.interface("unique_identifier_msgs/UUID", "msg")(uuid=goal.id)
            return endpoint.entity.send_goal_async(message, feedback.append, identity)

        async def submit() -> Any:
            return await (await ros.watch(send))

        feedback: deque[Any] = deque(maxlen=1)
        accepted = asyncio.ensure_future(submit())
        try:
            async with asyncio.timeout(timeout):
                if (handle := await asyncio.shield(accepted)).accepted:
                    ended = await (await ros.watch(lambda _node: handle.get_result_async()))
        except BaseException as error:
            endpoint.discovered = False
            cancelled = await self._give_up(ros, goal, accepted)
            if not isinstance(error, TimeoutError):
                raise
            outcome = "was cancelled" if cancelled else "could not be cancelled"
            problem = f"{goal.action} took over {format_duration(timeout)}, and {outcome}"
            raise ToolError("timeout", problem) from None
        endpoint.discovered = True
        goal.forget()
        if not handle.accepted:
            raise ToolError("rejected", f"{goal.action} did not accept the goal")
        return {
            "status": _STATUSES.get(ended.status, "unknown"),
            "response": ros_messages.to_data(ended.result),
            "feedback": ros_messages.to_data(feedback[0].feedback) if feedback else None,
        }

    async def _give_up(self, ros: Ros, goal: Goal, accepted: "asyncio.Future[Any]") -> bool:
        cancelled = None
        try:
            with suppress(TimeoutError, ToolError):
                async with asyncio.timeout(_CANCEL_TIMEOUT):
                    if (handle := await accepted).accepted:
                        answer = await (await ros.watch(lambda _node: handle.cancel_goal_async()))
                        cancelled = bool(answer.goals_canceling)
                    else:
                        cancelled = True
        finally:
            if cancelled is None:
                self._abandon(goal)
            else:
                goal.forget()
        return bool(cancelled)

    def _abandon(self, goal: Goal) -> None:
        async def keep_asking() -> None:
            pause = 1
            while goal in self._abandoned and not await self._cancel(goal):
                if pause == 1:
                    log.warning("a goal may be under way; edged will cancel it", action=goal.action)
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)

        self._abandoned.add(goal)
        _spawn(self._tasks, keep_asking())

    async def _cancel(self, goal: Goal) -> bool:
        """Cancel one goal by its id, and no one else's. False if the server did not answer."""
        service = f"{goal.action}/_action/cancel_goal"
        request = {"goal_info": {"goal_id": {"uuid": goal.id}}}
        try:
            answer = await self.call(
                service, "action_msgs/CancelGoal", request, _CANCEL_TIMEOUT, repeatable=True
            )
        except ToolError:
            return False
        outcome = _CANCEL_CODES.get(answer["return_code"])
        log.warning("an abandoned goal was asked to stop", action=goal.action, goal=outcome)
        self._abandoned.discard(goal)
        goal.forget()
        return True

    async def _discover(
        self,
        endpoints: Endpoints,
        endpoint: Endpoint,
        ready: Callable[[], object],
        what: str,
        timeout: float,
    ) -> None:
        until = time.monotonic() + max(timeout, endpoints.ros.discovering())
        while not await endpoints.ros.do(lambda _node: ready()):
            endpoint.discovered = False
            if time.monotonic() >= until:
                self._rejoin(endpoints)
                raise ToolError("absent", f"there is no {what}", sent=False)
            await asyncio.sleep(_POLL)
        if not endpoint.discovered:
            # A server drops its reply if it has not yet discovered this end in turn.
            await asyncio.sleep(_MUTUAL_DISCOVERY)

    def _joined(self) -> Endpoints:
        self._endpoints = self._endpoints or Endpoints(self._ros.newest())
        return self._endpoints

    def _rejoin(self, used: Endpoints) -> None:
        """If the network has changed, switch to a new node and raise.

        The old one may miss nodes.
        """
        if used.ros is not (newest := self._ros.newest()):
            if self._joined().ros is not newest:
                self._retire()
            message = "the network has changed, so edged is joining the ROS graph again"
            raise ToolError(INTERNAL, message, sent=False)

    def _retire(self) -> None:
        if old := self._endpoints:
            self._endpoints = None
            _spawn(self._retired, old.close())


def _endpoint(make: Callable[[Any], topics.Listener[object]]) -> Callable[[Any], Endpoint]:
    return lambda node: Endpoint(listener := make(node), listener.destroy)


async def _listen(
    ros: Ros, listener: topics.Listener[T], wait: float, enough: Callable[[T, float, float], bool]
) -> tuple[T, float, float]:
    """Return `(heard, now, since)` once it is `enough`, or a publisher has had `wait` to send."""
    began = time.monotonic()
    found_by = began + max(wait, ros.discovering())
    while True:
        heard, now, since = await ros.do(
            lambda _node: (listener.follow(), time.monotonic(), listener.since)
        )
        due = min(max(since, began), found_by) + wait if since else found_by
        if enough(heard, now, since) or now >= due:
            return heard, now, since
        await asyncio.sleep(_POLL)


def _spawn(tasks: set["asyncio.Task[None]"], work: Coroutine[object, object, None]) -> None:
    def finish(task: "asyncio.Task[None]") -> None:
        tasks.discard(task)
        if not task.cancelled() and task.exception():
            log.error("the ros2 adapter could not tidy up", exc_info=task.exception())

    tasks.add(task := asyncio.create_task(work))
    task.add_done_callback(finish)
