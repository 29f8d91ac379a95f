"""What edged costs to leave running.

    python tools/footprint.py [idle] [start] [checks] [watches] [status] [runs] [floods]

The UART is a real pty. This machine may have no GPIO or I2C, so those are simulated, with their
libraries imported all the same. `make test-board` prints the memory on the kernel's own drivers.
"""

import json
import os
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import apsw
import psutil
import trustme

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.daemon.test_floods import BOMB
from tests.support.checks import web_server
from tests.support.daemon import LiveDaemon
from tests.support.site import CONTROLLER, HEALTH, write_site
from tests.support.wire import Controller

DEVICES = f"""{CONTROLLER}\
  relay: {{adapter: gpio, chip: a, line: 1, direction: output, safe: active, simulated: true}}
  sensor: {{adapter: i2c, bus: 1, profile: ina219, simulated: {{registers: {{2: 5d c2}}}}}}
"""
CHECKS = [
    HEALTH,
    "health: {call: relay.read, ok: result.active}\n",
    "health: {call: sensor.measure, ok: result.plausible}\n",
]
WITH_GPIOD = ("-c", "import gpiod, edged.cli; edged.cli.main()")
QUICK = "start: look\nnodes: {look: {call: relay.read, next: over}, over: {end: done}}\n"


@contextmanager
def running(workflows, extra=""):
    with tempfile.TemporaryDirectory() as name:
        controller = Controller(Path(name) / "controller.tty")
        controller.celsius = 40
        daemon = LiveDaemon(
            write_site(Path(name), workflows, devices=DEVICES, extra=extra), WITH_GPIOD
        )
        daemon.start()
        daemon.controller = controller
        try:
            yield daemon
        finally:
            controller.unplug()
            daemon.kill()


def watches(count, every):
    roles, cure = (
        "devices: {controller: uart, relay: gpio, sensor: i2c}\n",
        "try: {call: sensor.reset}\n",
    )
    return {
        f"w{at}": f"{roles}{CHECKS[at % 3]}watch: {{every: {every}}}\n{cure}" for at in range(count)
    }


def proc(pid, file, key):
    return int(re.search(rf"{key}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text())[1])


def resident(pid):
    return proc(pid, "status", "VmRSS") * 1024 / 1e6


def cpu(pid):
    return (
        sum(
            int(path.read_text().split()[0])
            for path in Path(f"/proc/{pid}/task").glob("*/schedstat")
        )
        / 1e9
    )


def monit():
    if not shutil.which("monit"):
        return "monit is not installed"
    with tempfile.TemporaryDirectory() as name:
        checks = "".join(f"check file f{at} path /etc/passwd\n" for at in range(3))
        (config := Path(name) / "monitrc").write_text(
            f"set daemon 1\nset idfile {name}/id\nset statefile {name}/state\nset pidfile "
            f"{name}/pid\n{checks}"
        )
        config.chmod(0o600)
        with subprocess.Popen(["monit", "-I", "-c", config], stdout=subprocess.DEVNULL) as peer:
            time.sleep(3)
            size = resident(peer.pid)
            peer.terminate()
    return f"monit {size:.1f} MB"


def idle():
    with running(watches(3, "1s"), "model: {name: default}") as daemon:
        pid, state = daemon.process.pid, daemon.site.with_name("state")
        time.sleep(3)
        before = (
            proc(pid, "io", "write_bytes"),
            {one: one.stat().st_mtime_ns for one in state.rglob("*")},
        )
        time.sleep(30)
        touched = sum(one.stat().st_mtime_ns != before[1].get(one) for one in state.rglob("*"))
        print(
            f"idle: {resident(pid):.1f} MB, {proc(pid, 'io', 'write_bytes') - before[0]} bytes "
            f"written and {touched} files touched in 30 s; {monit()}"
        )
        assert {one["state"] for one in daemon.ask("status")["watches"]} == {"healthy"}


def start():
    """From the command to the first request at the controller, by turns with the bare imports."""

    def edged():
        daemon.stop()
        heard, began = len(daemon.controller.received), time.perf_counter()
        daemon.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        while len(daemon.controller.received) == heard:
            time.sleep(0.001)
        return time.perf_counter() - began

    def bare():
        return timed(sys.executable, "-c", "import asyncio, apsw, msgspec, jinja2")

    with running(watches(3, "1h"), "model: {name: default}") as daemon:
        command = [sys.executable, *WITH_GPIOD, "serve", "-c", daemon.site]
        rounds = [(bare(), edged()) for _ in range(15)]
    peer, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"start to first sample: {ours * 1000:.0f} ms, {ours / peer:.1f} times the bare imports")


def timed(*command):
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def checks():
    """Twenty at the default period, beside the site of `idle`. The second site has every kind."""
    with tempfile.TemporaryDirectory() as name, web_server({"/": (200, "ready")}) as port:
        (pidfile := Path(name) / "pid").write_text(str(os.getpid()))
        trustme.CA().cert_pem.write_to_path(certificate := Path(name) / "ca.pem")
        usual = [
            f"process: {Path('/proc/self/comm').read_text().strip()}, restart: job.service",
            f"http: 'http://127.0.0.1:{port}/', restart: api.service",
            f"file: {pidfile}, newer_than: 1d",
            "disk: /, below: 100%",
        ]
        others = [
            f"pidfile: {pidfile}, cpu: 100%, start: /bin/true",
            "matching: footprint, open_files: 9999",
            f"file: {pidfile}, changed: checksum",
            f"file: {pidfile}, match: panic",
            "disk: /, rate: {over: 1h, below: 100GB}",
            "load: 999",
            "memory: 100%, swap: 100%",
            "link: lo",
            "program: /bin/true",
            "ping: 127.0.0.1",
            "dns: localhost",
            f"tcp: {port}",
            f"http: 'http://127.0.0.1:{port}/', contains: ready",
            f"certificate: {certificate}",
            "clock: synchronized, fail: 999",
            "call: host.memory, value: percent, below: 100",
        ]
        sites = {"no checks": [], "20 usual checks": usual * 5, "20 of all kinds": usual + others}
        with ExitStack() as stack:
            daemons = {}
            for label, listed in sites.items():
                entries = ", ".join(f"c{at}: {{{keys}}}" for at, keys in enumerate(listed))
                site = running(watches(3, "30s"), f"checks: {{{entries}}}")
                daemons[label] = stack.enter_context(site)
            time.sleep(35)
            pids = {label: one.process.pid for label, one in daemons.items()}
            before = {pid: (all_cpu(pid), proc(pid, "io", "write_bytes")) for pid in pids.values()}
            time.sleep(120)
            for label, pid in pids.items():
                used, written = before[pid]
                print(
                    f"{label}: {resident(pid):.1f} MB, {(all_cpu(pid) - used) / 120:.2%} of a "
                    f"core, {proc(pid, 'io', 'write_bytes') - written} bytes written in 120 s"
                )
                assert not daemons[label].ask("incidents")
                assert "unknown" not in {
                    one["state"] for one in daemons[label].ask("status")["watches"]
                }
    print(monit())


def all_cpu(pid):
    """With that of threads and programs that have ended."""
    return sum(psutil.Process(pid).cpu_times()[:4])


def many_watches():
    with running(watches(100, "10s")) as daemon:
        time.sleep(5)
        before = cpu(pid := daemon.process.pid)
        time.sleep(60)
        print(
            f"100 watches at 10 s: {(cpu(pid) - before) / 60:.2%} of a core, {resident(pid):.1f} MB"
        )


def status():
    with running({"main": QUICK, **watches(3, "10s")}) as daemon:
        daemon.settle(daemon.ask("run", workflow="main"))
        for stored in (1, 100_000):
            daemon.stop()
            with apsw.Connection(str(daemon.site.with_name("state") / "edged.db")) as sql:
                columns = (
                    "workflow, definition, options, created, updated, uptime, boot, status, "
                    "outcome, reason, heads"
                )
                sql.executemany(
                    f"INSERT INTO runs (id, {columns}) SELECT ?, {columns} FROM runs WHERE no = 1",
                    [[f"{at:010x}"] for at in range(stored - 1)],
                )
                sql.execute(
                    "INSERT INTO entries SELECT no, seq, entries.uptime, wall, role, "
                    "body FROM runs, entries WHERE run = 1 AND no > 1"
                )
            sql.close()
            daemon.site.write_text(
                daemon.site.read_text() + "store: {max_size: 1GB}\n" * (stored > 1)
            )
            daemon.start()
            ours, theirs = (
                [Path(sys.executable).with_name("edged"), "-c", daemon.site, "status"],
                [sys.executable, "-c", "import asyncio"],
            )
            edged, peer = map(
                statistics.median,
                zip(*((timed(*ours), timed(*theirs)) for _ in range(15)), strict=True),
            )
            print(
                f"status with {stored:,} runs: {edged * 1000:.0f} ms, "
                f"{edged / peer:.1f} times `import asyncio`"
            )


def runs():
    with running({"main": QUICK}, "store: {max_size: 5MB}") as daemon, daemon.client() as client:
        pid, largest = daemon.process.pid, 0
        for number in range(1, 10_001):
            run = client.call("run", workflow="main")["id"]
            with socket.socket(socket.AF_UNIX) as leaver:  # one follower hangs up, and one stays
                leaver.connect(str(daemon.site.with_name("state") / "edged.sock"))
                leaver.sendall(
                    json.dumps(
                        {"jsonrpc": "2.0", "id": 1, "method": "follow", "params": {"run": run}}
                    ).encode()
                    + b"\n"
                )
            daemon.ask("follow", run=run)
            if number % 10 == 0:
                largest = max(largest, client.call("status")["store"]["bytes"])
            if number in (2000, 4000, 7000, 10_000):
                print(
                    f"{number:,} runs: {resident(pid):.1f} MB, "
                    f"{len(list(Path(f'/proc/{pid}/fd').iterdir()))} descriptors, "
                    f"store at most {largest / 1e6:.2f} of 5 MB"
                )


def floods():
    with running({"main": QUICK}) as daemon:
        sound = daemon.site.read_text()

        def bomb():
            daemon.site.write_text(sound + BOMB)
            with suppress(Exception):
                return daemon.ask("reload")

        def reply():
            daemon.controller.replies["TEMP?"] = "x" * 5_000_000
            return daemon.settle(daemon.ask("call", tool="controller.temperature"))["output"]

        def message():
            with socket.socket(socket.AF_UNIX) as flood, suppress(OSError):
                flood.connect(str(daemon.site.with_name("state") / "edged.sock"))
                while True:
                    flood.sendall(b"[" * 1_000_000)

        for flood in (bomb, reply, message):
            began = time.perf_counter()
            assert flood() is None
            print(
                f"{flood.__name__}: refused in {time.perf_counter() - began:.2f} s, "
                f"peak {proc(daemon.process.pid, 'status', 'VmHWM') / 1000:.0f} MB"
            )


if __name__ == "__main__":
    os.environ["MALLOC_ARENA_MAX"] = "2"  # for the daemons, as in the shipped unit
    every = {
        "idle": idle,
        "start": start,
        "checks": checks,
        "watches": many_watches,
        "status": status,
        "runs": runs,
        "floods": floods,
    }
    for name in sys.argv[1:] or every:
        every[name]()
