"""Incidents: one row each, written only when something happens to one."""

from collections.abc import Collection, Sequence

from msgspec import Struct, structs

from edged.core.clock import Clock, format_duration
from edged.core.data import Values, as_text
from edged.store import audit, outbox
from edged.store.database import Database, Sql, decoded, text_of
from edged.store.uptime import UptimeCounter

KEPT = 10_000
COUNTED_FOR = 30 * 86400
"""Seconds of uptime for which an incident counts among a board's faults."""

_FINDINGS = "iif(json_valid(body), json_extract(body, '$.findings'), NULL)"
_TOLD = "iif(json_valid(body), json_extract(body, '$.told'), NULL)"
_SELECT_TOLD = f"SELECT CAST({_TOLD} AS BLOB) FROM incidents WHERE id = ?"


class Incident(Struct, frozen=True, kw_only=True):
    id: str
    workflow: str
    cause: str
    opened: float
    """Seconds since 1970, like `closed`."""
    closed: float | None = None
    changed: float = 0
    """The uptime at which it last opened, closed or started a run."""
    run: str | None = None
    runs: int = 0
    reopened: int = 0
    events: int = 0
    """How many times a trigger has fired during it."""
    samples: tuple[Values, ...] = ()
    """The last few samples before it opened."""
    site_version: str = ""
    """The name of the version of the site's files that was running when it opened."""


class _Told(Struct, frozen=True):
    """The uptimes that reminders count from. It is an extra key, which an older edged ignores."""

    opened: float
    reminded: dict[str, float] = {}
    """By recipient."""


class Incidents:
    def __init__(self, database: Database, uptime_counter: UptimeCounter, clock: Clock):
        self._database, self._uptime_counter, self._clock = database, uptime_counter, clock

    def latest(self, limit: int, workflow: str | None = None) -> list[Incident]:
        where = "workflow = ?" if workflow else "? IS NULL"
        return self._select(f"{where} ORDER BY no DESC LIMIT ?", workflow, limit)

    def open(self) -> list[Incident]:
        return self._select("open ORDER BY no")

    def counts(self) -> list[tuple[str, str, int]]:
        """How often recent incidents opened, by cause and site version: the fifty commonest.

        The cause is an incident's first finding, or else the name of its workflow.
        """
        rows = self._database.rows(
            "SELECT CAST(coalesce(body ->> '$.findings[0].cause', workflow) AS BLOB), "
            "CAST(coalesce(body ->> 'site_version', '') AS BLOB), "
            "CAST(total(1 + coalesce(body ->> 'reopened', 0)) AS INTEGER) "
            "FROM (SELECT * FROM incidents ORDER BY no DESC LIMIT 1000) "
            "WHERE iif(json_valid(body), open OR body ->> 'changed' > ?, 0) "
            "GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 50",
            [self._clock.now() - COUNTED_FOR],
        )
        return [(text_of(cause), text_of(version), count) for cause, version, count in rows]

    def findings(self, incident: str) -> list[Values]:
        sql = f"SELECT CAST({_FINDINGS} AS BLOB) FROM incidents WHERE id = ?"
        return decoded(self._database.value(sql, [incident]), list[Values]) or []

    async def attach(self, incidents: Collection[str], findings: Sequence[Values]) -> None:
        """Store findings with incidents. They go in an extra key, which an older edged ignores."""

        def change(sql: Sql) -> None:
            sql.executemany(
                "UPDATE incidents SET body = json_set(body, '$.findings', json(?)) "
                "WHERE id = ? AND json_valid(body)",
                [[as_text(findings), one] for one in incidents],
            )

        if findings or any(map(self.findings, incidents)):
            await self._database.write(change)

    async def save(self, incident: Incident, event: str | None = None) -> Incident:
        """Store an incident. With an `event`, also add an audit record and a notification."""
        clock = self._clock
        incident = structs.replace(incident, changed=clock.now())

        def change(sql: Sql) -> None:
            sql.execute(
                "INSERT INTO incidents (id, workflow, open, body) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET open = excluded.open, "
                f"body = json_set(excluded.body, '$.findings', json({_FINDINGS}), "
                f"'$.told', json({_TOLD}))",
                [incident.id, incident.workflow, incident.closed is None, as_text(incident)],
            )
            sql.execute(
                "DELETE FROM incidents WHERE NOT open "
                "AND no <= (SELECT max(no) FROM incidents) - ?",
                [KEPT],
            )
            if event and incident.closed is None:
                _set_told(sql, incident, _Told(clock.now()))
            if event:
                details = {"incident": incident.id, "workflow": incident.workflow}
                audit.add(sql, clock.wall(), clock.now(), event, **details, note=incident.cause)
                text = f"{incident.workflow}: {event}" + f": {incident.cause}" * (
                    not incident.closed
                )
                outbox.add(
                    sql,
                    clock.wall(),
                    "incident",
                    text,
                    **details,
                    change=event.split()[1],
                    cause=incident.cause,
                )
            self._uptime_counter.note(sql, always=True)

        await self._database.write(change)
        return incident

    def last_told(self, incident: Incident, recipient: str) -> float:
        """The uptime at which it last opened or, if later, the recipient was reminded of it."""
        told = self._told(incident)
        return told.reminded.get(recipient, told.opened)

    async def remind(self, incident: Incident, recipient: str, cause: str, state: str) -> None:
        """Queue a reminder for one recipient, and note it in the same commit."""
        clock, told = self._clock, self._told(incident)
        lasted = format_duration((clock.now() - told.opened) // 60 * 60)
        text = f"{incident.workflow}: incident reminder: open for {lasted}, now {state}: {cause}"

        def change(sql: Sql) -> None:
            # Read again here, since another recipient may have been reminded in the meantime.
            for [stored] in sql.execute(f"{_SELECT_TOLD} AND open", [incident.id]).fetchall():
                last = decoded(stored if isinstance(stored, bytes) else None, _Told) or told
                reminded = last.reminded | {recipient: clock.now()}
                _set_told(sql, incident, _Told(last.opened, reminded))
                details = {"incident": incident.id, "workflow": incident.workflow, "to": recipient}
                outbox.add(
                    sql, clock.wall(), "incident", text, **details, change="reminder", cause=cause
                )
                self._uptime_counter.note(sql, always=True)

        await self._database.write(change)

    def _told(self, incident: Incident) -> _Told:
        stored = self._database.value(_SELECT_TOLD, [incident.id])
        return decoded(stored, _Told) or _Told(incident.changed)

    def _select(self, where: str, *args: object) -> list[Incident]:
        sql = f"SELECT id, workflow, open, CAST(body AS BLOB) FROM incidents WHERE {where}"
        return [
            decoded(body, Incident)
            or Incident(
                id=id_,
                workflow=workflow,
                cause="its record is damaged",
                opened=0,
                closed=None if is_open else 1,
            )
            for id_, workflow, is_open, body in self._database.rows(sql, args)
        ]


def _set_told(sql: Sql, incident: Incident, told: _Told) -> None:
    """A damaged record is replaced, or its reminder would be due again at once."""
    sql.execute(
        "UPDATE incidents SET body = json_set("
        "iif(json_valid(body) AND substr(body, 1, 1) = '{', body, ?), '$.told', json(?)) "
        "WHERE id = ?",
        [as_text(incident), as_text(told), incident.id],
    )
