"""What checks do about a fault: with real processes and scripts, and then on a virtual clock."""

import os
import signal
import socket
import threading
from contextlib import suppress

import psutil
import pytest

from edged.core.virtual import VirtualClock
from tests.support.bench import until
from tests.support.checks import checking, script, unique_name
from tests.support.watching import virtual

SIMULATED = """
devices:
  board:
    adapter: host
    simulated:
      state: {process: {}, file: {}, lines: {}, disk: {}, curable: true, says: "", unit: failed}
      units: {job.service: "{{ unit }}"}
      probes:
        process: "{{ process }}"
        file: "{{ file }}"
        new_lines: "{{ lines }}"
        filesystem: "{{ disk }}"
      rules:
        - {on: restart|/opt/job, when: says, fail: exit 1, reply: "{{ says }}"}
        - {on: restart, when: curable, set: {process: {}}}
  tank: {adapter: gpio, line: TANK, simulated: {state: {full: true}, active: full}}
  pump: {adapter: gpio, line: PUMP, direction: output, safe: inactive, simulated: {rules: {on: ^active, set: {full: true}}}}
"""
DEAD = {"running": False}


def simulated(folder, checks, more=""):
    return checking(folder, checks, SIMULATED + more, VirtualClock())


def commands(site):
    return [one.text for one in site.world.heard if one.text.startswith("run ")]


@pytest.fixture
def pidfile(tmp_path):
    yield (path := tmp_path / "pid")
    with suppress(FileNotFoundError, ProcessLookupError):
        os.kill(int(path.read_text()), signal.SIGKILL)


async def test_what_a_start_script_forks_outlives_the_call_and_the_daemon(tmp_path, pidfile):
    """It keeps the script's output, and writes far more to it than a pipe holds."""
    os.mkfifo(go := tmp_path / "go")
    script(
        tmp_path / "chatty",
        f"read x < {go}; head -c 1000000 /dev/zero && touch {go}.done; sleep 300",
    )
    script(tmp_path / "start", f"{tmp_path}/chatty &\necho $! > {pidfile}")
    async with checking(tmp_path, "job: {pidfile: pid, start: ./start, every: 1h}") as site:
        assert (await site.run("job"))["outcome"] == "repaired"
    go.write_text("\n")
    await until((tmp_path / "go.done").exists)
    os.killpg(os.getpgid(int(pidfile.read_text())), signal.SIGKILL)


async def test_the_start_waits_until_the_stopped_process_has_gone(tmp_path, pidfile):
    job = unique_name(tmp_path)
    script(
        tmp_path / "start",
        f"cat /proc/$(cat {pidfile} || echo 0)/cmdline >> {job}.seen\n{job} 300 &\necho $! > {pidfile}",
    )
    script(tmp_path / "stop", f"(sleep 0.3; kill $(cat {pidfile})) &\nexit 1")
    checks = """
    job: {pidfile: pid, start: ./start, stop: ./stop, every: 1h}
    old: {of: job, uptime: 0s, restart: true, verify: 0s, every: 1h}
    """
    async with checking(tmp_path, checks) as site:
        await site.run("job")
        first = pidfile.read_text()
        await site.run("old")
    assert pidfile.read_text() != first
    assert job.with_suffix(".seen").read_text() == ""


async def test_a_process_that_will_not_stop_is_not_started_a_second_time(tmp_path, pidfile):
    job = unique_name(tmp_path)
    script(tmp_path / "start", f"{job} 300 &\necho $! > {pidfile}")
    checks = """
    job: {pidfile: pid, start: ./start, stop: 'true', script_timeout: 2s, every: 1h}
    old: {of: job, uptime: 0s, restart: true, verify: 0s, every: 1h}
    """
    async with checking(tmp_path, checks) as site:
        await site.run("job")
        run = await site.run("old")
    assert run["outcome"] == "escalated"
    assert "is still running after 2s" in str(run["calls"])
    assert [one.name() for one in psutil.process_iter()].count(job.name) == 1


async def test_targets_that_hang_delay_no_other_check(tmp_path, monkeypatch):
    """More of them than the event loop has threads. The resolver that hangs is simulated."""
    released = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: released.wait())
    with socket.create_server(("127.0.0.1", 0), backlog=99) as silent:
        hung = [f"tcp: '127.0.0.1:{silent.getsockname()[1]}', protocol: ssh", "program: sleep 999"]
        hung += [f"dns: host{number}.invalid" for number in range(40)]
        checks = "".join(f"hung{at}: {{{keys}, timeout: 100s}}\n" for at, keys in enumerate(hung))
        async with checking(tmp_path, checks + "flag: {file: flag, every: 50ms}") as site:
            await until(lambda: site.watch("flag")["incident"])
            (tmp_path / "flag").touch()
            await until(lambda: site.watch("flag")["state"] == "healthy")
            assert site.watch("hung0")["sample"] is site.watch("hung1")["sample"] is None
    released.set()


async def test_each_new_line_of_a_log_is_reported_once_through_rotation(tmp_path):
    (log := tmp_path / "log").write_text("ERROR from before\n")
    checks = "log: {file: log, match: [ERROR, panic], ignore: harmless, every: 50ms}"
    async with checking(tmp_path, checks) as site:
        await site.told()

        async def reported_after(change):
            await until(lambda: site.watch("log")["state"] == "healthy")
            before = sum(one.events for one in site.store.incidents.latest(9))
            change()
            await until(lambda: site.store.outbox.waiting()["ops"] >= 2)
            assert sum(one.events for one in site.store.incidents.latest(9)) == before + 1
            return (await site.told())[0]["cause"].removeprefix(f"{log}: ")

        def append():
            with log.open("a") as file:
                file.write("ERROR, but harmless\nfine\nERROR {{ 1 }}\nERROR unfini")

        def rotate():
            with log.open("a") as file:
                file.write("shed\n")
            log.rename(tmp_path / "log.1")
            log.write_text("panic in a new file\n")

        def overwrite():
            with log.open("r+") as file:
                file.write("ERROR after copytruncate, and longer than before\n")

        assert await reported_after(append) == "ERROR {{ 1 }}"
        assert await reported_after(rotate) == "ERROR unfinished\npanic in a new file"
        assert await reported_after(overwrite) == "ERROR after copytruncate, and longer than before"


@virtual
async def test_a_check_with_no_repair_only_alerts(tmp_path):
    async with simulated(tmp_path, "root: {disk: /, below: 90%}") as site:
        await site.told()
        assert await site.after(3600, disk={"percent": 93.1}) == [(0, True)]
        assert await site.after(200, disk={}) == [(0, False)]
        assert [one["text"] for one in await site.told()] == [
            "root: incident opened: /: its used space is 93.1%, and must be below 90%",
            "root: incident closed",
        ]


@virtual
async def test_restarts_need_no_policy_and_stop_at_a_limit_that_checks_share(tmp_path):
    checks = """
    job: {process: job, restart: job, every: 5s, again: 1m}
    big: {of: job, memory: 1GB, restart: true, every: 5s, again: 1m}
    """
    async with simulated(tmp_path, checks) as site:
        await site.after(60, process=DEAD)
        assert commands(site) == ["run systemctl restart job.service"]
        assert [one.workflow for one in site.store.incidents.latest(9)] == ["job"]
        await site.after(3000, process={"memory": 2 * 10**9}, curable=False)
        assert len(commands(site)) == 3
        await site.after(700)
        assert len(commands(site)) > 3


@pytest.mark.parametrize(
    ("limit", "rule", "restarts", "asked"),
    [
        (", limit: 1 per 1d", "", 1, 0),
        ("", "{tools: '*', action: allow}", 3, 0),
        ("", "{tools: '*', action: allow, limit: 2 per 1d}", 2, 0),
        ("", "{tools: board.restart_unit, action: deny}", 0, 0),
        ("", "{tools: '*', action: ask}", 0, 1),
    ],
)
@virtual
async def test_the_sites_policy_comes_before_a_checks_own(tmp_path, limit, rule, restarts, asked):
    checks = f"job: {{process: job, restart: job, again: 1m{limit}}}"
    async with simulated(tmp_path, checks, f"policy: {{rules: [{rule}]}}") as site:
        await site.after(3000, process=DEAD, curable=False)
        assert (len(commands(site)), len(site.status()["approvals"])) == (restarts, asked)


@virtual
async def test_a_step_of_try_needs_the_policy_as_in_any_workflow(tmp_path):
    checks = (
        "water: {call: tank.read, ok: result.active, try: {call: pump.pulse, with: {duration: 1s}}}"
    )
    async with simulated(tmp_path, checks) as site:
        await site.after(200, full=False)
        assert [one["tool"] for one in site.status()["approvals"]] == ["pump.pulse"]


@virtual
async def test_a_change_is_acted_on_once(tmp_path):
    checks = "config: {file: /etc/app.conf, changed: [time, size], run: /bin/reload}"
    async with simulated(tmp_path, checks) as site:
        await site.after(100)
        assert await site.after(3600, file={"modified": 5, "size": 7}) == [(1, False)]
        assert commands(site) == ["run /bin/reload"]


@virtual
async def test_a_trend_takes_the_units_of_its_reading(tmp_path):
    checks = """
    filling: {disk: /, rate: {over: 1h, below: 1GB}}
    stuck: {file: /var/log/app, changes_within: 10m}
    level: {call: tank.read, value: result.active | int, min: {over: 5m, above: 0}}
    """
    async with simulated(tmp_path, checks) as site:
        for minute in range(70):
            await site.after(60, disk={"used": minute * 10**7}, file={"size": minute})
        assert await site.after(0) == []
        for minute in range(70):
            await site.after(60, disk={"used": 10**9 + minute * 10**8}, full=False)
        found = {one.workflow for one in site.store.incidents.open()}
        assert found == {"filling", "stuck", "level"}


@pytest.mark.parametrize(
    ("action", "state", "reboots"),
    [
        ("restart: job", {"says": "Interactive authentication required."}, False),
        ("restart: job", {"unit": "inactive LoadState=not-found"}, False),
        ("start: /opt/job", {"says": "mkdir: /run/job: Permission denied"}, False),
        ("start: /opt/job", {"says": "job.pid: Read-only file system"}, False),
        ("restart: job", {"says": "Job for job.service failed."}, True),
        ("start: /opt/job", {"says": "no modem found"}, True),
    ],
)
@virtual
async def test_a_reboot_follows_only_a_restart_that_was_really_tried(
    tmp_path, action, state, reboots
):
    async with simulated(tmp_path, f"job: {{process: job, {action}, reboot: true}}") as site:
        await site.after(2 * 3600, process=DEAD, curable=False, **state)
        assert ("run systemctl reboot" in commands(site)) == reboots


@virtual
async def test_a_running_process_with_no_stop_is_not_started_a_second_time(tmp_path):
    async with simulated(tmp_path, "job: {process: job, memory: 1MB, start: /opt/job}") as site:
        assert await site.after(300) == [(1, True)]
        assert commands(site) == []


@virtual
async def test_a_board_that_has_just_started_is_given_its_time_before_a_reboot(tmp_path):
    async with simulated(tmp_path, "job: {process: job, reboot: true, fail: 1}") as site:
        await site.after(250, process=DEAD)
        assert await site.after(3600, process={}) == [(1, False)]
        assert commands(site) == []


@virtual
async def test_checks_that_run_one_script_share_its_limit_and_say_how_it_failed(tmp_path):
    checks = "a: {process: a, run: /opt/job, again: 1m}\nb: {process: b, run: /opt/job, again: 1m}"
    async with simulated(tmp_path, checks) as site:
        await site.told()
        await site.after(3000, process=DEAD, says="no modem found")
        assert commands(site) == ["run /opt/job"] * 3
        assert "The command exited with status 1: no modem found" in str(await site.told())


@virtual
async def test_a_trend_that_a_mute_never_lets_fill_says_that_it_is_blind(tmp_path):
    checks = "full: {disk: /, mean: {over: 1d, below: 50%}, mute: 02:00-03:00, every: 10m}"
    async with simulated(tmp_path, checks) as site:
        await site.told()
        assert await site.after(4 * 86400, disk={"percent": 99}) == []
        [notice] = await site.told()
        assert "has had no whole window" in notice["text"]
