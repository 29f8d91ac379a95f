"""`edged status` at a glance."""

import click
import pytest

from edged.views.summary import status_lines
from tests.support.watching import ROLES, relight, virtual, watching


@pytest.mark.usefixtures("logs")
@virtual
async def test_there_is_a_line_for_each_watch_with_trouble_first(tmp_path):
    says = r'says: "dark\e[2J\nagain"'
    workflows = {
        "power": f"{ROLES}health: {{call: mains.read, ok: result.active}}\nwatch: {{}}",
        "alarm": f"{ROLES}health: {{call: lamp.read, ok: result.active, {says}}}\nwatch: {{}}",
        "relight": relight("{}"),
        "manual": f"{ROLES}health: {{call: mains.read, ok: result.active}}",
    }
    async with watching(tmp_path, workflows) as site:
        await site.after(125, lit=False, curable=False)
        lines = click.unstyle("\n".join(status_lines(site.daemon.status(), 80))).splitlines()
    assert lines[:6] == [
        "WATCH    STATE    SAMPLED  DETAIL",
        r"alarm    FAILING  5s ago   dark\x1b[2J again",
        "relight  FAILING  5s ago   lamp.read: active is false, which fails `result.active`",
        "power    healthy  5s ago   active is true",
        "3 watches: 2 failing, 1 healthy",
        "",
    ]
    assert lines[6].endswith("UTC; it has no repair")
    assert lines[7].endswith(": escalated")
    assert lines[8].endswith("`edged run relight` retries")
    assert "workflows  manual (not watched)" in lines
