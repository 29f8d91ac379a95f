"""A watch that needs another."""

import pytest

from edged.core.errors import Invalid
from edged.core.virtual import VirtualClock
from edged.runtime import load_workflows
from edged.site.site import Site
from edged.workflow import check_needs
from tests.support.site import write_site
from tests.support.watching import DEVICES, virtual, watching

pytestmark = pytest.mark.usefixtures("logs")

LINES = DEVICES + "".join(
    f"  {name}: {{adapter: gpio, line: {name}, simulated: {{state: {{{name}: true}}, active: {name}}}}}\n"
    for name in ("link", "vpn", "app")
)


def alert(line, watch):
    return f"devices: {{{line}: gpio, relay: gpio}}\nhealth: {{call: {line}.read, ok: result.active}}\nwatch: {watch}\n"


def incidents(site):
    return sorted(one["workflow"] for one in site.status()["incidents"])


@virtual
async def test_a_chain_is_muted_by_its_root_even_before_that_has_looked(tmp_path):
    workflows = {
        "link": alert("link", "{every: 1h, fail: 1}"),
        "vpn": alert("vpn", "{every: 1h, needs: link}"),
        "main": alert("app", "{every: 1s, fail: 1, needs: [vpn]}"),
    }
    async with watching(tmp_path, workflows, devices=LINES) as site:
        await site.after(5)
        assert await site.after(60, link=False, app=False) == []
        assert site.watch()["detail"] == "because it needs 'link', which is failing"
        await site.after(3600)
        assert incidents(site) == ["link"]
        await site.after(5, link=True)
        assert incidents(site) == ["link", "main"]


@virtual
async def test_it_is_muted_while_what_it_needs_is_repaired(tmp_path):
    repair = "start: a\nnodes: {a: {wait: 1m, next: z}, z: {end: done}}"
    workflows = {
        "link": alert("link", "{every: 1s, fail: 1}") + repair,
        "main": alert("app", "{every: 1s, needs: link}"),
    }
    async with watching(tmp_path, workflows, devices=LINES) as site:
        await site.after(5, link=False, app=False)
        await site.after(50, link=True)
        assert site.watch()["detail"] == "because it needs 'link', which is being repaired"
        await site.after(20)
        assert incidents(site) == ["main"]


@virtual
async def test_a_failure_is_unknown_while_what_it_needs_is(tmp_path):
    workflows = {"link": alert("link", "{}"), "main": alert("app", "{every: 1s, needs: link}")}
    async with watching(tmp_path, workflows, devices=LINES) as site:
        await site.daemon.operator.switch("link.read", on=False, by="ann")
        await site.after(10)
        assert site.watch()["state"] == "healthy"
        assert await site.after(10, app=False) == []
        assert site.watch()["state"] == "unknown"
        assert "it needs 'link', which is unknown" in site.watch()["detail"]


@virtual
async def test_a_watch_of_triggers_is_failing_while_its_incident_is_open(tmp_path):
    workflows = {
        "power": "devices: {mains: gpio}\nwatch: {every: 1s, clear: 30, on: {edge: mains, to: inactive}}",
        "main": alert("app", "{every: 1s, needs: power}"),
    }
    async with watching(tmp_path, workflows, devices=LINES) as site:
        await site.after(5)
        await site.after(20, powered=False, app=False)
        assert incidents(site) == ["power"]
        await site.after(20)
        assert incidents(site) == ["main"]


@pytest.mark.parametrize(
    ("link", "error"),
    [
        ("{needs: mian}", "link.yaml:5: 'link' needs 'mian', but .* did you mean 'main'"),
        ("{needs: link}", "link.yaml:5: a watch cannot need itself: link -> link"),
        ("{needs: main}", "link.yaml:5: a watch cannot need itself: link -> main -> link"),
        ("", "main.yaml:5: 'main' needs 'link', but that has no watch"),
    ],
)
@virtual
async def test_mistakes_are_found_with_their_line(tmp_path, link, error):
    workflows = {
        "link": alert("link", link).removesuffix("watch: \n"),
        "main": alert("app", "{needs: link}"),
    }
    site = Site.load(write_site(tmp_path, workflows, devices=LINES), VirtualClock())
    with pytest.raises(Invalid, match=error):
        check_needs(load_workflows(site))
