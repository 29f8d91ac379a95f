"""Which runs' traces have yet to be sent. The spans themselves are made from the journal."""

from edged.store.database import Database
from edged.store.runs import OPEN


class Traces:
    def __init__(self, database: Database):
        self._database = database
        self.are_wanted = False
        """Whether runs that begin now are marked as due."""

    def due(self, limit: int) -> list[str]:
        sql = f"SELECT id FROM runs WHERE trace_due AND NOT {OPEN} ORDER BY no LIMIT ?"
        return [run for (run,) in self._database.rows(sql, [limit])]

    async def mark_sent(self, runs: list[str]) -> None:
        statement = "UPDATE runs SET trace_due = 0 WHERE id = ?"
        await self._database.write(lambda sql: sql.executemany(statement, list(zip(runs))))
