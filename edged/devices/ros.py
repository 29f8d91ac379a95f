"""The daemon's one ROS 2 node, which the ros2 adapter and edged's own services share.

rclpy's futures cannot be awaited under asyncio, and its entities must not change under a spinning
executor. So one thread both spins and runs every use of rclpy.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Annotated, Any, TypeVar

import structlog
from msgspec import Meta

from edged.core.errors import ToolError
from edged.files import Spec

T = TypeVar("T")

log = structlog.get_logger()

_STOP_TIMEOUT = 5


class RosNodeSettings(Spec, frozen=True, kw_only=True):
    name: str = "edged"
    namespace: str = "/"
    domain: Annotated[int, Meta(ge=0, le=232)] | None = None
    """By default, ROS_DOMAIN_ID."""


class Ros:
    KEY = "ros"
    """Under which a site's devices share it."""

    def __init__(self, settings: RosNodeSettings | None = None):
        self._settings = settings or RosNodeSettings()
        self._thread: threading.Thread | None = None
        self._started: Future[Any] = Future()
        self._stopping = False

    async def do(self, work: Callable[[Any], T]) -> T:
        """Run `work(node)` on the node's thread, which the first use starts."""
        if self._thread is None or not self._thread.is_alive():
            self._started, self._stopping = Future(), False
            self._thread = threading.Thread(target=self._serve, name="ros", daemon=True)
            self._thread.start()
        executor, node = await asyncio.shield(asyncio.wrap_future(self._started))
        done: Future[T] = Future()

        def run() -> None:
            if done.set_running_or_notify_cancel():
                try:
                    done.set_result(work(node))
                except Exception as error:
                    done.set_exception(error)

        executor.create_task(run)
        return await asyncio.wrap_future(done)

    async def watch(self, start: Callable[[Any], Any]) -> "asyncio.Future[Any]":
        """The rclpy future that `start(node)` returns, as one that can be awaited."""
        done: Future[Any] = Future()

        def finish(future: Any) -> None:
            with suppress(InvalidStateError):  # whoever waited has given up
                done.set_result(future.result())

        await self.do(lambda node: start(node).add_done_callback(finish))
        return asyncio.wrap_future(done)

    async def close(self) -> None:
        if self._thread and self._thread.is_alive():
            with suppress(ToolError, TimeoutError):
                async with asyncio.timeout(_STOP_TIMEOUT):
                    await self.do(lambda _node: setattr(self, "_stopping", True))
                    await asyncio.to_thread(self._thread.join, _STOP_TIMEOUT)

    def _serve(self) -> None:
        try:
            context, node, executor = self._start()
        except Exception as error:
            advice = "; source the ROS install's setup file" * isinstance(error, ImportError)
            message = f"cannot start a ROS 2 node: {error}{advice}"
            self._started.set_exception(ToolError("absent", message, sent=False))
            return
        self._started.set_result((executor, node))
        while not self._stopping:
            try:
                executor.spin_once()
            except Exception:
                log.exception("a ROS callback failed")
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
