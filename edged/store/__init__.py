"""All of edged's SQL."""

from edged.store.incidents import Incident
from edged.store.journal import RunJournal
from edged.store.lock import exclusive
from edged.store.memory import Memory
from edged.store.retention import Retention
from edged.store.runs import RunRow
from edged.store.store import Store

__all__ = ["Incident", "Memory", "Retention", "RunJournal", "RunRow", "Store", "exclusive"]
