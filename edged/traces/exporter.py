"""Sending the trace of each run that has ended. No run waits for this, or can fail by it."""

import asyncio
import gzip
import itertools
from collections.abc import Awaitable, Callable, Mapping

import httpx2
import structlog
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from edged.core import __version__
from edged.core.errors import EdgedError, Refused
from edged.store import RunRow, Store
from edged.traces.spans import attributes, spans_of

log = structlog.get_logger()

_RUNS_AT_ONCE = 50
_SPANS_AT_ONCE = 1000
_TIMEOUT = 10
_GATHER_FOR = 1
_MAX_BACKOFF = 300
_WORTH_RETRYING = (401, 403, 404, 408, 429, 502, 503, 504)
"""Those that OTLP names, and those that a corrected setting cures."""


class Exporter:
    def __init__(
        self, store: Store, url: str, service: str, headers: Callable[[], Mapping[str, str]]
    ):
        self._store, self._service, self._headers = store, service, headers
        self._url = url.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
        store.traces.are_wanted = True

    async def run(self, changed: Callable[[], Awaitable[object]]) -> None:
        """For ever. `changed` waits until the store may have more to send."""
        failures = 0
        while True:
            while not self._store.traces.due(1):
                await changed()
                await asyncio.sleep(_GATHER_FOR)
            try:
                if problem := await self.send_due():
                    log.warning("traces were rejected", cause=problem)
                failures = 0
            except EdgedError as error:
                if not failures:
                    log.warning(
                        "traces cannot be sent, and are kept for later", cause=error.message
                    )
                failures += 1
                await asyncio.sleep(min(2 ** min(failures, 10), _MAX_BACKOFF))

    async def send_due(self) -> str | None:
        """Raises if they should be sent again. Returns why any was rejected for good."""
        problem = None
        # Making a client reads every trusted certificate, which would hold up the loop.
        async with await asyncio.to_thread(httpx2.AsyncClient, timeout=_TIMEOUT) as http:
            while due := self._store.traces.due(_RUNS_AT_ONCE):
                for body in await asyncio.to_thread(self._bodies, due):
                    problem = await self._post(http, body) or problem
                await self._store.traces.mark_sent(due)
        return problem

    def _bodies(self, due: list[str]) -> list[bytes]:
        runs = self._store.runs
        rows: list[RunRow] = list(map(runs.find, due))
        spans = (span for row in rows for span in spans_of(row, runs.records(row.no)))
        bodies = []
        while some := list(itertools.islice(spans, _SPANS_AT_ONCE)):
            request = ExportTraceServiceRequest()
            (source := request.resource_spans.add()).resource.attributes.extend(
                attributes({"service.name": self._service, "service.version": __version__})
            )
            source.scope_spans.add(scope={"name": "edged"}, spans=some)
            bodies.append(gzip.compress(request.SerializeToString()))
        return bodies

    async def _post(self, http: httpx2.AsyncClient, body: bytes) -> str | None:
        headers = {"Content-Type": "application/x-protobuf", "Content-Encoding": "gzip"}
        try:
            async with http.stream(
                "POST", self._url, content=body, headers={**headers, **self._headers()}
            ) as response:
                problem = f"{self._url} answered {response.status_code}"
        except httpx2.HTTPError as error:
            raise Refused(f"cannot reach {self._url}: {type(error).__name__}") from None
        if response.status_code in _WORTH_RETRYING or response.is_redirect:
            raise Refused(problem)
        return None if response.is_success else f"{problem}, so some traces are lost"
