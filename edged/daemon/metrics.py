"""Prometheus metrics, on loopback."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager

from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from edged.control.methods import Daemon
from edged.core.errors import Refused

_PATIENCE = 10


class _Status(Collector):
    def __init__(self, daemon: Daemon):
        self._daemon, self._loop = daemon, asyncio.get_running_loop()

    def collect(self) -> list[Metric]:
        """On the server's thread. A frozen daemon fails the scrape."""

        async def gather() -> list[Metric]:
            return list(self._metrics())

        return asyncio.run_coroutine_threadsafe(gather(), self._loop).result(_PATIENCE)

    def _metrics(self) -> Iterator[Metric]:
        status = self._daemon.status()
        watches, waits = status["watches"], ("approvals", "questions", "doubts")
        for name, meaning, label, values in (
            (
                "watch_healthy",
                "Whether its latest sample was good",
                "workflow",
                {one["workflow"]: one["state"] in ("healthy", "clearing") for one in watches},
            ),
            (
                "incident_open",
                "Whether it has an open incident",
                "workflow",
                {one["workflow"]: bool(one["incident"]) for one in watches},
            ),
            (
                "device_open",
                "Whether it could be opened",
                "device",
                {one["name"]: not one["problem"] for one in status["devices"]},
            ),
            ("runs_open", "Runs that have not ended", "status", status["runs"]),
            (
                "waiting",
                "What waits for a person",
                "kind",
                {kind: len(status[kind]) for kind in waits},
            ),
            (
                "outbox_waiting",
                "Notifications not yet delivered",
                "to",
                {one["name"]: one["waiting"] for one in status["notify"]},
            ),
        ):
            gauge = GaugeMetricFamily(f"edged_{name}", meaning, labels=[label])
            for key, value in values.items():
                gauge.add_metric([key], value)
            yield gauge
        yield GaugeMetricFamily("edged_store_bytes", "The store's size", status["store"]["bytes"])
        ended = CounterMetricFamily(
            "edged_runs", "Runs ended since start-up", labels=["workflow", "outcome"]
        )
        for labels, count in self._daemon.runtime.endings.items():
            ended.add_metric(labels, count)
        yield ended


@asynccontextmanager
async def serving(daemon: Daemon, port: int) -> AsyncIterator[None]:
    registry = CollectorRegistry()
    registry.register(_Status(daemon))
    ProcessCollector(registry=registry)
    try:
        server, _ = start_http_server(port, "127.0.0.1", registry)
    except OSError as error:
        raise Refused(f"cannot serve metrics on port {port}: {error.strerror}") from None
    try:
        yield
    finally:
        await asyncio.to_thread(server.shutdown)
        server.server_close()
