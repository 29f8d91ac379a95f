"""`host.why`, and the findings of an incident."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import nullcontext

import pytest

from edged.core.errors import Invalid, ToolError
from edged.daemon import diagnoses
from edged.diagnosis.service import Diagnoser
from tests.notify.test_senders import NASTY
from tests.report.test_page import Page
from tests.support.bench import until
from tests.support.daemon import wait_for
from tests.support.site import write_site
from tests.support.watching import DEVICES, relight, virtual, watching
from tests.support.why import CRASH, FULL, entry, install_journalctl

pytestmark = pytest.mark.usefixtures("logs")

HOST = "  host: {adapter: host}\n"
ROUTE = """
devices: {host: host}
start: ask
nodes:
  ask: {call: host.why, next: finished}
  finished: {end: done, output: "{{ results.ask.cause }}"}
"""


async def test_a_workflow_reads_the_simulated_hosts_log_and_readings(bench):
    await bench.start(
        ROUTE,
        devices=f"  host: {{adapter: host, simulated: {{log: '{CRASH}', disk_percent: 100}}}}\n",
    )
    assert (await bench.run())["output"] == "disk_full"
    assert (await bench.call("host.why"))["output"]["causes"] == ["disk_full", "process_crashed"]
    with pytest.raises(Invalid, match="not a duration"):
        await bench.call("host.why", since="soon")


@pytest.mark.slow
async def test_a_log_that_cannot_be_read_is_an_error(bench):
    await bench.start(devices="  host: {adapter: host, log_file: gone}\n")
    run = await bench.call("host.why")
    assert "gone: cannot read it" in str(run["reason"]) + str(run["output"])


@pytest.mark.slow
async def test_the_real_host_is_read_with_the_sites_causes_and_without_its_secrets(bench):
    (bench.folder / "pin").write_text("73519\n")
    (bench.folder / "messages").write_text("app: fault E17 with pin 73519\n")
    await bench.start(
        devices="  host: {adapter: host, log_file: messages, secrets: {pin: pin}}\n",
        extra="why: {causes: {modem_fault: {certain: fault e17}}}",
    )
    found = {one["cause"]: one for one in (await bench.call("host.why"))["output"]["findings"]}
    assert found["modem_fault"]["lines"] == [
        {"number": 1, "text": "app: fault E17 with pin [secret]"}
    ]


@pytest.mark.slow
async def test_a_diagnosis_that_is_stopped_takes_its_journalctl_along(bench, monkeypatch):
    noted = bench.folder / "pid"
    install_journalctl(bench.folder, monkeypatch, [], first=f"echo $$ >{noted}; exec sleep 1000")
    await bench.start(devices=HOST)
    site = bench.site
    work = asyncio.create_task(site.diagnoser.diagnose(site.board(), 60))
    pid = await until(lambda: noted.exists() and noted.read_text().strip())
    work.cancel()
    await asyncio.wait([work])
    await until(lambda: not os.path.exists(f"/proc/{pid}/cwd"))  # noqa: PTH110
    with pytest.raises(ToolError, match="took over"):
        await site.diagnoser.diagnose(site.board(), 60, timeout=0.01)


def test_an_incidents_notifications_and_report_carry_its_findings(tmp_path, serve, monkeypatch):
    gate, told = tmp_path / "gate", tmp_path / "told"
    os.mkfifo(gate)
    held = f"[ -p {gate} ] && cat {gate} && rm {gate}"
    install_journalctl(tmp_path, monkeypatch, [entry(f"HC died {NASTY}", 10**9)], first=held)
    devices = "".join(HOST if "adapter: host" in row else row for row in DEVICES.splitlines(True))
    patient = "from edged.daemon import diagnoses; diagnoses.MAX_WAIT = 1000; from edged.cli import main; main()"
    site = write_site(
        tmp_path,
        {"main": relight("{every: 100ms, fail: 1}")},
        devices=devices,
        extra=f"notify: {{ops: {{run: [tee, -a, {told}]}}}}",
    )
    daemon = serve(site, "-c", patient)
    daemon.ask("simulate", values={"lit": False})
    [incident] = wait_for(lambda: [one for one in daemon.ask("incidents") if one["closed"]])
    assert (incident["outcome"], incident["findings"]) == ("repaired", [])

    gate.write_text("")
    wait_for(lambda: not daemon.ask("status")["notify"][0]["waiting"])
    opened, ended, closed = map(json.loads, told.read_text().splitlines())
    [finding] = [one for one in opened["findings"] if one["cause"] == "usb_fault"]
    assert (finding["lines"][0]["text"].endswith(NASTY), "usb_fault" in opened["text"]) == (
        True,
        True,
    )
    assert opened["findings"] == ended["findings"] == closed["findings"]
    page = Page(daemon.cli("report", incident["run"], "-o", "-").stdout)
    assert NASTY.replace("\x1b", r"\x1b") in page.text
    assert "script" not in dict(page.tags)
    for shown in (daemon.cli("incidents"), daemon.cli("show", incident["run"])):
        assert "usb_fault" in shown.stdout


def found(site):
    [incident] = site.store.incidents.latest(100)
    return [one["cause"] for one in site.store.incidents.findings(incident.id)]


@virtual
async def test_findings_outlast_the_incident_and_are_replaced_when_it_reopens(tmp_path):
    async with watching(tmp_path, relight("{every: 10s, fail: 1, clear: 1}")) as site:
        assert await site.after(60, lit=False, log=FULL) == [(1, False)]
        assert found(site) == ["disk_full"]
        assert await site.after(120, lit=False, log="") == [(2, False)]
        assert found(site) == []


@virtual
async def test_the_site_can_turn_it_off_and_a_reload_brings_new_causes(tmp_path):
    async with watching(
        tmp_path, relight("{every: 10s, fail: 1}"), extra="why: {incidents: false}"
    ) as site:
        await site.after(60, lit=False, log=FULL)
        assert found(site) == []
        file = tmp_path / "edged.yaml"
        file.write_text(
            file.read_text().replace("incidents: false", "causes: {can_fault: {likely: E17}}")
        )
        await site.daemon.configuration.reload("tester")
        await site.after(120, lit=False, log="fault E17")
        assert found(site) == ["can_fault"]
        why = site.daemon.site.devices["host"].tools["why"]
        assert (await why.run({"since": "1h"}, 10))["causes"] == ["can_fault"]


@pytest.mark.parametrize("failure", [None, ToolError("absent", "no journal"), KeyError("a bug")])
@virtual
async def test_a_diagnosis_that_hangs_or_fails_holds_up_no_repair_and_loses_no_notification(
    tmp_path, monkeypatch, failure
):
    async def diagnose(*_):
        if failure:
            raise failure
        await asyncio.Event().wait()

    monkeypatch.setattr(Diagnoser, "diagnose", diagnose)
    notify = "notify: {ops: {run: [unused], events: incident}}"
    sent = []
    monkeypatch.setattr("edged.notify.direct.program", lambda _to: recording(sent))
    async with watching(tmp_path, relight("{every: 1s, fail: 1, clear: 1}"), extra=notify) as site:
        assert await site.after(diagnoses.MAX_WAIT - 5, lit=False) == [(1, False)]
        assert bool(sent) == bool(failure)
        await site.after(10)
    problems = [one["cause"] for one in sent if one["event"] == "problem"]
    incidents = [(one["change"], one["findings"]) for one in sent if one["event"] == "incident"]
    assert incidents == [("opened", []), ("closed", [])]
    assert problems == ["KeyError: 'a bug'"] * isinstance(failure, KeyError)


def recording(sent):
    async def send(notice):
        sent.append(notice)

    return nullcontext(send)


def test_an_idle_daemon_loads_no_catalogue(tmp_path):
    script = (
        "import sys, pathlib, edged.cli, edged.daemon.loading as p\n"
        "p.Site.load(pathlib.Path(sys.argv[1]), p.Clock())\n"
        "print(*sorted(one for one in sys.modules if one.startswith('edged.diagnosis.')))"
    )
    command = [sys.executable, "-c", script, write_site(tmp_path, devices=HOST)]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert loaded.replace("edged.diagnosis.", "").split() == [
        "findings",
        "request",
        "service",
        "settings",
    ]
