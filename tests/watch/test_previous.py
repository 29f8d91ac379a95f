"""Triggers that compare with their previous result, or use it as a cursor."""

import pytest

from tests.support.watching import DEVICES, virtual, watching

pytestmark = pytest.mark.usefixtures("logs")

FEED = r"""
  feed:
    adapter: uart
    port: feed
    commands:
      news:
        effect: read
        args: {after: {type: integer, default: -1}}
        send: "AFTER {{ after }}\n"
        expect: '(?P<position>\d+) (?P<count>\d+)\n'
        returns: {position: {type: integer}, count: {type: integer}}
    simulated:
      state: {last: 7}
      rules:
        - {on: 'AFTER -1', reply: "{{ last }} 0\n"}
        - {on: 'AFTER (?P<after>\d+)', reply: "{{ last }} {{ last - after | int }}\n"}
"""
CHANGED = "{call: feed.news, when: result.position != previous.position}"
CURSOR = "{call: feed.news, with: {after: '{{ previous.position | default(-1) }}'}, when: result.count > 0, says: '{{ result.count }} new'}"
SLOW = "start: a\nnodes: {a: {wait: 1m, next: z}, z: {end: done}}"


def watch(*triggers):
    return f"devices: {{feed: uart}}\nwatch: {{every: 10s, on: [{', '.join(triggers)}]}}\n"


def events(site):
    """Each is counted in the store by the time that its incident closes."""
    return sum(one.events for one in site.store.incidents.latest(100))


@virtual
async def test_the_first_read_is_no_event_and_two_triggers_report_one_change_once(tmp_path):
    async with watching(tmp_path, watch(CHANGED, CURSOR), devices=DEVICES + FEED) as site:
        assert await site.after(35) == []
        assert await site.after(100, last=9) == [(0, False)]
        [incident] = site.store.incidents.latest(5)
    assert incident.cause == "feed.news: position is 9 and previous.position is 7; 2 new"
    assert incident.events == 1


@pytest.mark.parametrize("trigger", [CHANGED, CURSOR])
@virtual
async def test_an_event_during_a_run_is_seen_once_after_it(tmp_path, trigger):
    async with watching(tmp_path, watch(trigger) + SLOW, devices=DEVICES + FEED) as site:
        await site.after(5)
        assert await site.after(20, last=8) == [(1, True)]
        assert await site.after(500, last=9) == [(2, False)]
        assert events(site) == 2


@virtual
async def test_an_event_is_kept_while_the_read_fails(tmp_path):
    async with watching(tmp_path, watch(CURSOR), devices=DEVICES + FEED) as site:
        await site.after(5)
        await site.daemon.operator.switch("feed.news", on=False, by="ann")
        assert await site.after(60, last=8) == []
        await site.daemon.operator.switch("feed.news", on=True, by="ann")
        await site.after(100)
        assert events(site) == 1


@pytest.mark.parametrize(
    ("edit", "expected"),
    [(("on: [", "on: [{edge: mains}, "), 1), (("!=", ">"), 0)],
    ids=["moved", "changed"],
)
@virtual
async def test_a_reload_keeps_the_place_of_an_unchanged_trigger(tmp_path, edit, expected):
    async with watching(tmp_path, watch(CHANGED), devices=DEVICES + FEED) as site:
        await site.after(1)
        file = tmp_path / "main.yaml"
        file.write_text(file.read_text().replace(*edit))
        await site.daemon.configuration.reload("tester")
        await site.after(100, last=8)
        assert events(site) == expected


@virtual
async def test_a_first_result_that_cannot_be_compared_is_not_kept_for_ever(tmp_path):
    trigger = "{call: feed.news, when: result.position / previous.position > 1}"
    async with watching(
        tmp_path, watch(trigger), devices=DEVICES + FEED.replace("7}", "0}")
    ) as site:
        await site.after(5)
        assert await site.after(30, last=1) == []
        assert await site.after(10, last=2) == [(0, True)]


@virtual
async def test_a_trigger_on_the_host_keeps_its_place_when_the_hosts_settings_change(tmp_path):
    trigger = "{call: host.log, with: {since: 1h}, when: result.count != previous.count}"
    async with watching(tmp_path, f"devices: {{host: host}}\nwatch: {{on: {trigger}}}") as site:
        await site.after(1)
        file = tmp_path / "edged.yaml"
        file.write_text(
            file.read_text().replace("adapter: host,", "adapter: host, units: [a.service],")
        )
        assert (await site.daemon.configuration.reload("tester")).devices == ["host"]
        await site.after(200, log="a line")
        assert events(site) == 1
