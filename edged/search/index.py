"""Keeping a site's notes and closed incidents in the long-term store, and searching them.

It blocks, so the daemon calls it on a thread.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from edged.core import entries as e
from edged.core.clock import timestamp
from edged.core.data import call_text, digest, shorten
from edged.core.errors import Invalid, Place
from edged.search import notes
from edged.store import Incident, Store
from edged.views.related import EarlierIncident, Passage, Related

MAX_INCIDENTS = 1000
LIKE_A_NOTE = 0.3
LIKE_AN_INCIDENT = 0.55
"""The least cosine similarity. A note is in other words than a fault, and an incident is not."""

_FILES, _NOTES, _INCIDENTS = ((".edged", one) for one in ("files", "notes", "incidents"))


class SiteIndex:
    def __init__(
        self,
        store: Store,
        embed: Callable[[list[str]], object],
        model: str,
        redact: Callable[[str], str],
    ):
        """All is embedded again when `model` changes."""
        self._store, self._model, self._redact = store, model, redact
        self._memory = store.memory.with_index({"embed": embed, "fields": ["text"]})

    def refresh(self, paths: Sequence[Path]) -> list[str]:
        """It writes only what has changed. Returns why any file was left out."""
        files, memory, problems, room = notes.files_in(paths), self._memory, [], notes.MAX_PASSAGES
        known = {one.key: one.value for one in memory.search(_FILES, limit=2 * notes.MAX_FILES)}
        for name in known.keys() - files.keys():
            self._forget(name)
        for name, file in sorted(files.items()):
            try:
                stamp = digest([self._model, (stat := file.stat()).st_size, stat.st_mtime_ns])
                if known.get(name, {}).get("stamp") != stamp:
                    known[name] = self._take(name, file, stamp, room)
                room -= known[name]["passages"]
            except (Invalid, OSError) as error:
                problems.append(str(error))
                if name in known:
                    self._forget(name)
        self._take_incidents()
        return problems

    def related(self, text: str, limit: int) -> Related:
        passages = self._memory.search(_NOTES, query=text, limit=limit)
        incidents = self._memory.search(_INCIDENTS, query=text, limit=MAX_INCIDENTS)
        # Among those that are just as alike, the latest says most about what works now.
        incidents.sort(
            key=lambda one: (round(one.score or 0, 2), one.value["opened"]), reverse=True
        )
        return Related(
            [
                msgspec.convert(one.value | {"similarity": round(one.score, 2)}, Passage)
                for one in passages
                if one.score and one.score >= LIKE_A_NOTE
            ],
            [
                msgspec.convert(one.value | {"similarity": round(one.score, 2)}, EarlierIncident)
                for one in incidents[:limit]
                if one.score and one.score >= LIKE_AN_INCIDENT
            ],
        )

    def _take(self, name: str, file: Path, stamp: str, room: int) -> dict[str, object]:
        if len(passages := notes.passages_of(file)) > room:
            problem = f"with it, the notes are over the limit of {notes.MAX_PASSAGES:,} passages"
            raise Invalid(problem, place=Place(str(file)))
        self._forget(name)
        self._memory.put(_FILES, name, {"stamp": "", "passages": 0}, index=False)
        values = {
            str(at): {"file": name, "place": place, "text": self._redact(text)}
            for at, (place, text) in enumerate(passages)
        }
        self._memory.put_many((*_NOTES, digest(name)), values)
        self._memory.put(
            _FILES, name, taken := {"stamp": stamp, "passages": len(values)}, index=False
        )
        return taken

    def _forget(self, name: str) -> None:
        self._memory.clear((*_NOTES, digest(name)))
        self._memory.delete(_FILES, name)

    def _take_incidents(self) -> None:
        latest = self._store.incidents.latest(MAX_INCIDENTS)
        closed = {f"{one.id} {one.closed} {self._model}": one for one in latest if one.closed}
        known = {one.key for one in self._memory.search(_INCIDENTS, limit=2 * MAX_INCIDENTS)}
        for key in known - closed.keys():
            self._memory.delete(_INCIDENTS, key)
        new = {key: self._summary(closed[key]) for key in closed.keys() - known}
        self._memory.put_many(_INCIDENTS, new)

    def _summary(self, incident: Incident) -> dict[str, object]:
        store, run = self._store, incident.run
        outcome = store.runs.outcome(run) if run else None
        # Only `repaired` shows that a write was followed by health.
        calls = store.runs.calls(store.runs.find(run).no) if run and outcome == "repaired" else ()
        intents = (one.entry for one in calls if isinstance(one.entry, e.Intent))
        writes = [call_text(one.tool, one.args) for one in intents if not one.tidying]
        findings = [one["means"] for one in store.incidents.findings(incident.id)[:1]]
        return {
            "text": ". ".join([shorten(incident.cause, notes.PASSAGE), *findings]),
            "id": incident.id,
            "workflow": incident.workflow,
            "cause": shorten(incident.cause, notes.PASSAGE),
            "opened": timestamp(incident.opened),
            "outcome": outcome,
            "cure": writes[-1] if writes else None,
        }
