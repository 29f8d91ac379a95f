"""Workflows that only alert, and the words of a cause."""

import pytest

from edged.core.errors import Invalid
from tests.support.watching import ROLES, virtual, watching

pytestmark = pytest.mark.usefixtures("logs")

LAMP = f"{ROLES}health: {{call: lamp.read, ok: result.active}}\n"
DARK = "lamp.read: active is false, which fails `result.active`"


@virtual
async def test_it_opens_and_closes_an_incident_and_starts_no_run(tmp_path):
    async with watching(tmp_path, LAMP + "watch: {every: 1s, again: 5s}") as site:
        await site.told()
        assert await site.after(60, lit=False) == [(0, True)]
        assert (site.watch()["state"], site.watch()["gave_up"]) == ("failing", False)
        [incident] = site.status()["incidents"]
        assert incident["samples"][-1]["readings"] == ['lamp.read read {"active":false}']
        assert await site.after(60, lit=True) == [(0, False)]
        told = [(one["change"], one["cause"]) for one in await site.told()]
        assert told == [("opened", DARK), ("closed", DARK)]
        assert not site.daemon.runtime.endings


@virtual
async def test_a_run_by_hand_makes_the_check_once(tmp_path):
    async with watching(tmp_path, LAMP) as site:
        assert (await site.run())["outcome"] == "healthy"
        site.world.change({"lit": False})
        run = await site.run()
    assert (run["outcome"], len(run["calls"]), DARK in run["reason"]) == ("escalated", 1, True)


@virtual
async def test_with_only_triggers_the_incident_closes_after_quiet_samples(tmp_path):
    watch = "watch: {every: 10s, clear: 2, on: {edge: mains, to: inactive}}"
    async with watching(tmp_path, ROLES + watch) as site:
        await site.after(5)
        assert await site.after(20, powered=False) == [(0, True)]
        assert await site.after(10) == [(0, False)]
        assert (await site.run())["outcome"] == "done"


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        (
            "ok: result.active, says: '{{ inputs.room }} is dark: {{ result.active }}'",
            "hall is dark: False",
        ),
        ("ok: result.active, says: '{{ \"\" }}'", DARK),
        ("ok: result.active, says: '{{ 1 / 0 }}'", f"{DARK} ("),
        (
            "ok: inputs.room == 'attic' or result.active",
            'lamp.read: active is false and inputs.room is "hall", which fails',
        ),
        ("ok: result | length > 1", 'lamp.read: the result is {"active":false}, which fails'),
        ("ok: 1 > 2", 'lamp.read read {"active":false}, which fails `1 > 2`'),
    ],
)
@virtual
async def test_a_cause_is_what_the_check_says_or_the_values_that_it_used(tmp_path, check, cause):
    workflow = f"""{ROLES}inputs: {{room: {{type: string, default: hall}}}}
health: {{call: lamp.read, {check}}}
watch: {{every: 1s}}
"""
    async with watching(tmp_path, workflow) as site:
        await site.after(10, lit=False)
        assert site.watch()["detail"].startswith(cause)
        assert cause in (await site.run())["reason"]


@pytest.mark.parametrize(
    ("workflow", "error"),
    [
        (ROLES, "one that only alerts needs 'health' or 'watch'"),
        (LAMP + "watch: {on: {schedule: 1h}}", "main.yaml:5: a 'schedule' starts a run"),
        (ROLES + "health: {call: lamp.read, ok: true, says: '{{ result.lit }}'}", "no key 'lit'"),
        (LAMP + "watch: {mute: {call: lamp.read, when: previous.active}}", "'previous' is not"),
    ],
)
@virtual
async def test_mistakes_are_found_at_load(tmp_path, workflow, error):
    with pytest.raises(Invalid, match=error):
        async with watching(tmp_path, workflow):
            pass
