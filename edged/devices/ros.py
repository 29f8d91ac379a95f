"""The daemon's ROS 2 node, which the ros2 adapter and edged's own services share.

asyncio cannot await rclpy's futures, and rclpy's entities must not change while its executor spins.
So one thread both spins and runs all use of rclpy. That thread only starts calls and never waits
for them, so a slow call delays no other.
"""

import asyncio
import fcntl
import importlib.util
import math
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

import structlog
from msgspec import Meta, structs

from edged.core.errors import INTERNAL, ToolError
from edged.syntax import Spec

T = TypeVar("T")

log = structlog.get_logger()

_STOP_TIMEOUT = 5
_THREAD_TIMEOUT = 60
"""Seconds for the node's thread to start, or to run one piece of work."""
_DISCOVERY = 3
"""Seconds that a new node is given to find the others."""
_STALL = 2
"""Seconds. If work waits this long for the node's thread, the node was not listening."""
_SIOCGIFFLAGS, _SIOCGIFADDR, _IFF_RUNNING = 0x8913, 0x8915, 0x40


class RosNodeSettings(Spec, frozen=True, kw_only=True):
    name: str = "edged"
    namespace: str = "/"
    domain: Annotated[int, Meta(ge=0, le=232)] | None = None
    """By default, ROS_DOMAIN_ID."""


class Ros:
    """The daemon's ROS 2 node. An adapter gets it with `context.shared(Ros.KEY, Ros)`.

    All use of rclpy must happen on the node's own thread, through `do`, `post` and `watch`.

    Args:
        settings: The node's name, namespace and domain. By default it is `/edged`.
    """

    KEY = "ros"
    """The key for `Context.shared`."""

    def __init__(self, settings: RosNodeSettings | None = None):
        self._settings = settings or RosNodeSettings()
        self._thread: _NodeThread | None = None
        self._successors: list[Ros] = []
        self._is_successor = False
        self._holders = 0

    async def do(self, work: Callable[[Any], T]) -> T:
        """Run `work(node)` on the node's thread, and return its result. `work` must not block.

        The first use starts the node.

        Raises:
            ToolError: The node cannot start, or has stopped answering (code `internal`).
        """
        if self._thread is None or not self._thread.is_alive():
            self._thread = _NodeThread(self._settings)
            self._thread.start()
        thread = self._thread
        try:
            async with asyncio.timeout(_THREAD_TIMEOUT):
                await asyncio.shield(asyncio.wrap_future(thread.ready))
                return await asyncio.wrap_future(thread.submit(work))
        except TimeoutError:
            raise ToolError(INTERNAL, "edged's ROS 2 node has stopped answering") from None

    def post(self, work: Callable[[Any], object]) -> None:
        """Like `do`, but without waiting for the result. Use it for cleaning up."""
        if self._thread:
            self._thread.submit(work)

    async def check_not_stalled(self, seconds: float) -> None:
        """Raise `ToolError` if the node was too busy to listen in the last `seconds`.

        Call it before you report that another node was silent.
        """
        await self.do(lambda _node: None)
        if self._thread and time.monotonic() - self._thread.stalled_at <= seconds:
            raise ToolError(INTERNAL, "edged's ROS 2 node was too busy to listen")

    def discovering(self) -> float:
        """Return the seconds left for discovery. Until then, do not report anything as absent."""
        started = self._thread.started_at if self._thread else -math.inf
        return max(0, started + _DISCOVERY - time.monotonic())

    def newest(self) -> "Ros":
        """Return a node that uses all of the board's current network addresses.

        DDS uses only the addresses that existed when a node started, so a new address needs a
        second node. The first node stays, because edged's services are on it.
        """
        newest = (self._successors or [self])[-1]
        if newest._thread and addresses() - newest._thread.addresses:
            # A name that begins with an underscore is left out of ROS's listings.
            newest = Ros(structs.replace(self._settings, name=f"_{self._settings.name}"))
            newest._is_successor = True
            self._successors = [*(one for one in self._successors if one._thread), newest]
        return newest

    def hold(self) -> None:
        """Mark this node as in use, until `release`."""
        self._holders += 1

    async def release(self) -> None:
        """Undo one `hold`. A second node from `newest` is closed when no device holds it."""
        self._holders -= 1
        if self._is_successor and not self._holders:
            await self.close()

    async def watch(self, start: Callable[[Any], Any]) -> "asyncio.Future[Any]":
        """Run `start(node)`, which returns an rclpy future. Return an asyncio future for it."""
        done: Future[Any] = Future()

        def finish(future: Any) -> None:
            with suppress(InvalidStateError):  # whoever waited has given up
                done.set_result(future.result())

        await self.do(lambda node: start(node).add_done_callback(finish))
        return asyncio.wrap_future(done)

    async def close(self) -> None:
        """Stop the node, and any that `newest` started."""
        while self._successors:
            await self._successors.pop().close()
        thread, self._thread = self._thread, None
        if thread and thread.is_alive():
            thread.stop()
            await asyncio.to_thread(thread.join, _STOP_TIMEOUT)


class _NodeThread(threading.Thread):
    def __init__(self, settings: RosNodeSettings):
        super().__init__(name="ros", daemon=True)
        self._settings = settings
        self.addresses = addresses()
        self.ready: Future[None] = Future()
        self._spinning: tuple[Any, Any] | None = None
        self._stopping = False
        self.started_at = self.stalled_at = -math.inf

    def submit(self, work: Callable[[Any], T]) -> "Future[T]":
        done: Future[T] = Future()
        asked = time.monotonic()

        def run(node: Any) -> None:
            if (now := time.monotonic()) - asked > _STALL:
                self.stalled_at = now
            if done.set_running_or_notify_cancel():
                try:
                    done.set_result(work(node))
                except Exception as error:
                    done.set_exception(error)

        if spinning := self._spinning:
            spinning[0].create_task(run, spinning[1])
        else:
            done.set_exception(ToolError(INTERNAL, "edged's ROS 2 node has stopped", sent=False))
        return done

    def stop(self) -> None:
        self._stopping = True
        self.submit(lambda _node: None)

    def run(self) -> None:
        try:
            context, node, executor = self._start()
        except Exception as error:
            cause = _why_no_rclpy(error) if isinstance(error, ImportError) else error
            message = f"cannot start a ROS 2 node: {cause}"
            self.ready.set_exception(ToolError(INTERNAL, message, sent=False))
            return
        self._spinning, self.started_at = (executor, node), time.monotonic()
        self.ready.set_result(None)
        while not self._stopping:
            try:
                executor.spin_once()
            except Exception:
                log.exception("a ROS callback failed")
        self._spinning = None
        executor.shutdown()
        node.destroy_node()
        context.shutdown()

    def _start(self) -> tuple[Any, Any, Any]:
        import rclpy
        from rclpy.executors import SingleThreadedExecutor

        # Not `rclpy.init`, which would take the daemon's signals.
        settings, context = self._settings, rclpy.Context()
        context.init(args=[], domain_id=settings.domain, initialize_logging=False)
        node = rclpy.create_node(
            settings.name,
            namespace=settings.namespace,
            context=context,
            enable_rosout=False,
            start_parameter_services=False,
        )
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        return context, node, executor


def _why_no_rclpy(error: ImportError) -> str:
    """rclpy's own message for another Python's build, as Humble's is, names only a missing file."""
    found = importlib.util.find_spec("rclpy")
    folder = Path(found.origin).parent if found and found.origin else None
    builds = sorted(folder.glob("_rclpy_pybind11.cpython-3*-*.so")) if folder else []
    versions = [f"3.{one.name.split('-')[1][1:]}" for one in builds]
    own = f"3.{sys.version_info.minor}"
    if versions and own not in versions:
        return (
            f"the rclpy in {folder} is for Python {versions[0]}, and edged runs on {own}; "
            "use a build of the same ROS distribution for edged's Python"
        )
    return f"{error}; source the ROS install's setup file"


def addresses() -> frozenset[str]:
    """The IPv4 address of each interface that has a carrier, which is what DDS goes by."""
    found = set()
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        for _, name in socket.if_nameindex():
            request = struct.pack("40s", name.encode())
            with suppress(OSError):  # it has no address, or has just gone
                [flags] = struct.unpack_from("H", fcntl.ioctl(probe, _SIOCGIFFLAGS, request), 16)
                if flags & _IFF_RUNNING:
                    found.add(socket.inet_ntoa(fcntl.ioctl(probe, _SIOCGIFADDR, request)[20:24]))
    return frozenset(found)
