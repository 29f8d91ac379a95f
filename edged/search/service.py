"""The daemon's search: on request, and ahead of time for each approval that waits."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress

from msgspec import UNSET, structs

from edged.core.errors import EdgedError, ModelError
from edged.core.supervision import Supervisor
from edged.model.local.embeddings import EmbeddingModel
from edged.model.settings import ModelSettings
from edged.search.index import SiteIndex
from edged.site.site import Site
from edged.store import Store
from edged.syntax import Duration
from edged.views.related import Related
from edged.views.waits import Approval

_SUBJECT = "the search of notes"
_CITED = 2
_MOST_APPROVALS = 20
_GATHER_FOR = 0.2
_PATIENCE = 5
"""Seconds for which a list of approvals waits for its citations."""


class Search:
    """It never holds up a run, and a failure of it is only reported."""

    def __init__(self, site: Site, store: Store, supervisor: Supervisor):
        assert site.spec.search is not None
        self._settings, self._store, self._supervisor = site.spec.search, store, supervisor
        own = ModelSettings(name="embedding", embedding=self._settings.embedding, idle=Duration(30))
        self._model, self._loop = EmbeddingModel(own, store.clock), asyncio.get_running_loop()
        name = self._settings.embedding.name if self._settings.embedding else "default"
        self._index = SiteIndex(store, self._embed, name, site.secrets.redact)
        self._lock, self._is_closed = asyncio.Lock(), False
        self._embedding: Future[list[list[float]]] = Future()
        self._cited: dict[str, asyncio.Task[None]] = {}
        self._citations: dict[str, Related] = {}

    async def close(self) -> None:
        self._is_closed = True
        self._embedding.cancel()
        await self._model.__aexit__()

    async def related(self, text: str | None, limit: int = 3) -> Related:
        """With no text, it only brings the index up to date."""

        def work() -> tuple[list[str], Related]:
            problems = self._index.refresh(self._settings.notes)
            return problems, self._index.related(text, limit) if text else Related()

        try:
            async with self._lock:
                problems, found = await asyncio.to_thread(work)
        except EdgedError as error:
            self._supervisor.set_problem(_SUBJECT, error.message)
            raise
        self._supervisor.clear_problem(_SUBJECT)
        if problems:
            self._supervisor.set_problem(_SUBJECT, "; ".join(problems[:3]))
        return found

    def cited(self, approvals: Sequence[Approval]) -> list[Approval]:
        """With the citations that are ready."""
        return [
            structs.replace(one, related=self._citations.get(str(one.id), UNSET))
            for one in approvals
        ]

    async def cite(self, approvals: Sequence[Approval]) -> None:
        waiting = {str(one.id): one for one in approvals[:_MOST_APPROVALS]}
        self._citations = {key: one for key, one in self._citations.items() if key in waiting}
        self._cited = {
            key: self._cited.get(key) or self._supervisor.spawn(_SUBJECT, self._cite(one))
            for key, one in waiting.items()
        }
        if self._cited:
            await asyncio.wait(self._cited.values(), timeout=_PATIENCE)

    async def run(self, approvals: Callable[[], list[Approval]]) -> None:
        with suppress(EdgedError):
            await self.related(None)
        while True:
            if {one.id for one in approvals()[:_MOST_APPROVALS]} == self._cited.keys():
                await self._store.outbox.changed()
                await asyncio.sleep(_GATHER_FOR)
            await self.cite(approvals())

    async def _cite(self, approval: Approval) -> None:
        about = [approval.health, approval.evidence[:300], approval.why]
        with suppress(EdgedError):
            found = await self.related(". ".join(filter(None, about)) or approval.tool, _CITED)
            if found.passages or found.incidents:
                self._citations[str(approval.id)] = found

    def _embed(self, texts: list[str]) -> list[list[float]]:
        if self._is_closed:
            raise ModelError("the daemon is stopping")
        self._embedding = asyncio.run_coroutine_threadsafe(self._model.embed(texts), self._loop)
        return self._embedding.result()
