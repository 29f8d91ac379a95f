"""A running daemon's devices, as tools for a Python graph."""

from fnmatch import fnmatchcase
from pathlib import Path

import msgspec

from edged.api.tools import Invokable
from edged.api.workers import call_user
from edged.core.data import Json, Values, as_text, new_id, plain
from edged.core.errors import Invalid, ToolError, suggest
from edged.core.journal import current_scope
from edged.core.tools import ToolSpec
from edged.site.paths import find_site_file, locate
from edged.transports.socket.client import Client
from edged.views.runs import RunDetail, RunSummary
from edged.views.site import Tool


def site_tools(*patterns: str, site: str | Path | None = None) -> list[Invokable]:
    """Return tools of the site's devices, for `bind_tools` and `ToolNode`.

    The running daemon makes each call, under the site's policy, limits and interlocks. A call that
    needs an approval waits for `edged approve`. A model knows `relay.pulse` as `relay_pulse`.

    Args:
        patterns: Names such as `relay.pulse` or `modem.*`. A `*` never matches a raw tool.
        site: The site file. The default is the command line's.

    Raises:
        EdgedError: No daemon is running, or a pattern matches no tool.
    """
    if not patterns:
        raise Invalid("say which tools, as in site_tools('relay.pulse', 'modem.*')")
    socket = locate(find_site_file(Path(site) if site else None)).socket
    with Client(socket) as client:
        known = {one.name: one for one in client.fetch(list[Tool], "tools")}
    chosen: dict[str, Tool] = {}
    for pattern in patterns:
        found = {
            name: one
            for name, one in known.items()
            if name == pattern or (fnmatchcase(name, pattern) and not one.raw)
        }
        if not found:
            raise Invalid(f"the site has no tool '{pattern}'{suggest(pattern, known)}")
        chosen |= found
    return [_SiteTool(socket, one) for one in chosen.values()]


class _SiteTool(Invokable):
    def __init__(self, socket: Path, tool: Tool):
        self._socket, self._tool = socket, tool.name
        name = tool.name.replace(".", "_")
        self.spec = ToolSpec(
            name=name, effect=tool.effect, description=tool.description, args=tool.args
        )

    async def make_call(self, args: Values) -> Json:
        """The id of the daemon's run is on disk first, so a rerun finds it and makes no other."""
        if not (scope := current_scope.get(None)):
            return _delivered(await call_user(self._ask, {"args": args}))
        journal, request = scope.journal, f"{self._tool} {as_text(plain(args))}"
        planned, finished = scope.slot(), scope.slot()
        run = (planned.recall(request) or planned.remember(request, new_id())).value
        if not (outcome := finished.recall(request)):
            await journal.commit()
            is_chosen, is_dry = journal.progress.facts.model_chosen, journal.options.dry_run
            params = {"args": args, "run": run, "model_chosen": is_chosen, "dry_run": is_dry}
            outcome = finished.remember(request, await call_user(self._ask, params))
        return _delivered(plain(outcome.value))

    def _ask(self, params: Values) -> Values:
        with Client(self._socket) as client:
            try:
                run = client.fetch(RunSummary, "call", tool=self._tool, **params).id
            except Invalid as error:
                return {"error": {"code": "invalid", "message": error.message}}
            ended = client.fetch(RunDetail, "follow", run=run, types=[])
        if ended.outcome == "done":
            return {"result": ended.output}
        cancelled = {"code": "declined", "message": ended.reason}
        return {"error": msgspec.to_builtins(ended.error) or cancelled}


def _delivered(outcome: Values) -> Json:
    if error := outcome.get("error"):
        raise ToolError(error["code"], error["message"])
    return outcome["result"]
