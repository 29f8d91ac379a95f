"""What is kept after runs are deleted: writes, for limits and doubts, and the switches."""

from msgspec import Struct

from edged.core import entries as e
from edged.core.clock import Clock
from edged.core.data import Values, as_text
from edged.core.tools import Effect
from edged.store import audit, outbox
from edged.store.database import Database, Sql, decoded, text_of
from edged.store.runs import RunRow

KEPT_INTENTS = 1000
"""The writes kept for each tool and resource. No limit is higher, so pruning resets none."""

_SAME_TARGET = "wiring = ?1 AND tool = ?2 AND (?3 = '' OR resource IN ('', ?3))"


class OpenIntent(Struct, frozen=True):
    """A write that was begun, and has no definite outcome."""

    run: str
    task: str
    slot: str
    wiring: str
    tool: str
    effect: Effect
    args: Values


class StoredLedger:
    def __init__(self, database: Database, clock: Clock):
        self._database = database
        self._clock = clock

    def intents(self, wiring: str, tool: str, resource: str, *, since: float | None) -> list[float]:
        rows = self._database.rows(
            f"SELECT uptime FROM intents WHERE {_SAME_TARGET} AND NOT rearmed "
            f"AND iif(?4 IS NULL, NOT repaired, uptime > ?4) ORDER BY no DESC LIMIT {KEPT_INTENTS}",
            [wiring, tool, resource, since],
        )
        return [uptime for (uptime,) in rows]

    def runs_in_doubt(self, wiring: str, tool: str, resource: str) -> list[str]:
        rows = self._database.rows(
            "SELECT DISTINCT run FROM intents INDEXED BY open_intents "
            f"WHERE open AND {_SAME_TARGET} AND effect = 'unrepeatable'",
            [wiring, tool, resource],
        )
        return [run for (run,) in rows]

    def open_intents(self) -> list[OpenIntent]:
        rows = self._database.rows(
            "SELECT run, task, slot, wiring, name, effect, CAST(args AS BLOB) FROM intents "
            "WHERE open"
        )
        return [
            OpenIntent(run, task, slot, wiring, tool, effect, decoded(args, Values) or {})
            for run, task, slot, wiring, tool, effect, args in rows
        ]

    def unanswered(self) -> dict[str, tuple[str, float, float]]:
        """For each device whose latest write got no reply: its tool, timeout and age."""
        rows = self._database.rows(
            "SELECT wiring, tool, timeout, max(0, ? - uptime) FROM intents "
            "WHERE NOT answered AND no IN (SELECT max(no) FROM intents GROUP BY wiring)",
            [self._clock.now()],
        )
        return {wiring: (tool, timeout, age) for wiring, tool, timeout, age in rows}

    def switch(self, name: str) -> str | None:
        note = self._database.value(
            "SELECT CAST(note AS BLOB) FROM switches WHERE name = ?", [name]
        )
        return None if note is None else text_of(note)

    def switches(self) -> dict[str, str]:
        rows = self._database.rows("SELECT CAST(name AS BLOB), CAST(note AS BLOB) FROM switches")
        return {text_of(name): text_of(note) for name, note in rows}

    async def set_switch(self, name: str, note: str | None, event: str, /, **details: str) -> None:
        """Set a switch, or clear it with None, and audit that as `event`."""

        def change(sql: Sql) -> None:
            set_switch(sql, name, note)
            audit.add(sql, self._clock.wall(), self._clock.now(), event, **details)

        await self._database.write(change)

    async def note(self, event: str, /, **details: str) -> None:
        """Add a record to the audit trail."""
        clock = self._clock
        await self._database.write(
            lambda sql: audit.add(sql, clock.wall(), clock.now(), event, **details)
        )

    async def rearm(self, wiring: str, name: str, by: str) -> None:
        def change(sql: Sql) -> None:
            sql.execute(
                "UPDATE intents SET rearmed = 1 WHERE wiring = ? AND tool = ?",
                [wiring, _short(name)],
            )
            audit.add(sql, self._clock.wall(), self._clock.now(), "rearm", tool=name, by=by)

        await self._database.write(change)


def set_switch(sql: Sql, name: str, note: str | None) -> None:
    sql.execute("DELETE FROM switches WHERE name = ?", [name])
    if note is not None:
        sql.execute("INSERT INTO switches VALUES (?, ?)", [name, note])


def _short(tool: str) -> str:
    """The tool's name without the device's, which a site may change."""
    return tool.partition(".")[2]


def _announce(run: RunRow, wall: float, reboot: e.Reboot, sql: Sql) -> None:
    text = f"{run.workflow} is rebooting the board" + f", because: {reboot.why}" * bool(reboot.why)
    about = {"workflow": run.workflow, "run": run.id, "about": "reboot", "change": "began"}
    outbox.add(sql, wall, "problem", text, **about, cause=reboot.why)


def project(run: RunRow, record: e.Record, sql: Sql) -> None:
    """Update the other tables for a journal entry, in the same transaction as the entry."""

    def note(event: str, **details: object) -> None:
        audit.add(sql, record.wall, record.uptime, event, run=run.id, **details)

    def close(entry: e.SlotEntry, *, answered: bool = False) -> None:
        where = "open AND run = ? AND task = ? AND slot = ?"
        sql.execute(
            f"UPDATE intents SET open = 0, answered = ? WHERE {where}",
            [answered, run.id, entry.task, entry.slot],
        )

    match entry := record.entry:
        case e.Moved(ending=ending):
            sql.execute(
                "UPDATE runs SET status = ?, waiting_for = ?, outcome = ?, reason = ?, "
                "updated = ?, "
                "uptime = ? WHERE no = ?",
                [
                    entry.status,
                    entry.waiting_for,
                    ending and ending.outcome,
                    ending and ending.reason,
                    record.wall,
                    record.uptime,
                    run.no,
                ],
            )
            for wiring, tool in entry.repaired:
                sql.execute(
                    "UPDATE intents SET repaired = 1 WHERE wiring = ?1 AND tool = ?2 "
                    "AND NOT repaired AND resource IN (SELECT value FROM json_each(?3) "
                    "UNION SELECT resource FROM intents WHERE wiring = ?1 AND run = ?4)",
                    [wiring, tool, as_text(["", *entry.resources]), run.id],
                )
            if entry.damaged:
                sql.execute(
                    "UPDATE intents SET open = 1 WHERE run = ? AND effect = 'unrepeatable'",
                    [run.id],
                )
        case e.Rebooted():
            sql.execute("UPDATE runs SET boot = ? WHERE no = ?", [entry.boot, run.no])
        case e.Intent():
            close(entry)
            sql.execute(
                "INSERT INTO intents (wiring, tool, name, effect, args, run, task, slot, uptime, "
                "timeout, resource, open) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [
                    entry.wiring,
                    _short(entry.tool),
                    entry.tool,
                    entry.effect,
                    as_text(entry.args),
                    run.id,
                    entry.task,
                    entry.slot,
                    record.uptime,
                    entry.timeout,
                    entry.resource,
                    not entry.reboot,  # which is never in doubt
                ],
            )
            if entry.reboot:
                _announce(run, record.wall, entry.reboot, sql)
            note(
                "intent",
                tool=entry.tool,
                args=entry.args,
                wiring=entry.wiring,
                by=run.options.by,
                workflow=run.workflow,
                authority=entry.authority,
                model_chosen=entry.model_chosen,
            )
        case e.Called() if entry.effect != "read" and not run.options.dry_run:
            if entry.status != "doubt":
                close(entry, answered=not entry.error or entry.error.code == "rejected")
            note(
                entry.status,
                tool=entry.tool,
                args=entry.args,
                note=entry.error and entry.error.message,
            )
        case e.Resolved():
            close(entry)
            note("resolve", tool=entry.tool, by=entry.by or "on_doubt", happened=entry.happened)
        case e.Answered(kind="approval") if entry.by:
            verdict = dict(entry.value)
            note(
                "approve" if verdict.pop("approved") else "deny",
                by=entry.by,
                note=entry.note,
                **verdict,
            )
        case e.Halted() if entry.by:
            note("cancel", by=entry.by)
