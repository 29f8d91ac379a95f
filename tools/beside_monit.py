"""Give monit and edged the same real faults, and say what each did. It needs root and monit.

    python tools/beside_monit.py

Each supervisor gets its own copy of every service, in a network, process and mount namespace made
for the run. edged's site file is what `edged import monit` makes of monit's configuration.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import trustme

from edged.setup.monit import import_monit
from edged.transports.socket.client import Client

PATIENCE = 120
NAMESPACE = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]

SERVICE = """
import http.server, os, signal, socket, ssl, sys
folder, port, name = os.getcwd(), int(sys.argv[1]), sys.argv[2]
page, kept = [200, b"ready"], []

class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(page[0]); self.end_headers(); self.wfile.write(page[1])
    def log_message(self, *_):  # monit closes the output of what it starts
        pass

def misbehave(*_):
    exec(open(f"{name}.fault").read(), globals())

server = http.server.HTTPServer(("127.0.0.1", port), Handler)
if name == "tls":
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER); context.load_cert_chain("long.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
unix = socket.create_server(f"{name}.sock", family=socket.AF_UNIX, backlog=4096)
signal.signal(signal.SIGUSR1, misbehave)
if pid := os.fork():
    open(f"{name}.pid", "w").write(str(pid)); os._exit(0)
os.setsid()
server.serve_forever()
"""
CONTROL = """#!/bin/sh
cd "$(dirname "$0")"
case $1 in
  start) rm -f "$2.sock"; exec {python} -S service.py "$3" "$2" "$PWD" ;;
  stop) kill -9 -"$(cat "$2.pid")" ;;
esac
"""


class World:
    """One supervisor's services, files, disks and links."""

    def __init__(self, folder: Path, number: int):
        self.folder, self.number = folder, number
        self.link, self.address = f"veth{number}", f"192.0.2.{number}"
        self._ports: dict[str, int] = {}
        folder.mkdir()
        (folder / "service.py").write_text(SERVICE)
        (folder / "ctl").write_text(CONTROL.format(python=sys.executable))
        for name, days in (("long", 90), ("short", 3)):
            issued = trustme.CA().issue_cert(
                "localhost", not_after=datetime.now(UTC) + timedelta(days)
            )
            issued.private_key_and_cert_chain_pem.write_to_path(folder / f"{name}.pem")
        self.sh("chmod +x ctl")

    def fill(self, text: str, name: str) -> str:
        port = self._ports.setdefault(name, 1000 * self.number + 2000 + len(self._ports))
        scripts = f'start program = "{{dir}}/ctl start {name} {port}" stop program = "{{dir}}/ctl stop {name}"'
        text = text.replace("{service}", "check process {name} pidfile {path}.pid {scripts}")
        return text.replace("{scripts}", scripts).format(
            dir=self.folder,
            name=name,
            path=self.folder / name,
            port=port,
            link=self.link,
            address=self.address,
        )

    def sh(self, command: str, name: str = "") -> bool:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return not subprocess.call(self.fill(command, name), shell=True, cwd=self.folder, **quiet)

    def pid(self, name: str) -> int:
        return int((self.folder / f"{name}.pid").read_text() or 0)

    def serves(self, name: str) -> bool:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with (
            suppress(OSError),
            direct.open(self.fill("http://127.0.0.1:{port}", name), timeout=1) as reply,
        ):
            return reply.read() == b"ready"
        return False


class Fault(NamedTuple):
    configuration: str
    prepare: str
    cause: str
    """A shell command or, for a service, `python: CODE` to run inside it."""
    is_gone: str = ""
    """A shell command that passes once it is repaired. For a service, `restarted`."""


def service(rule: str, cause: str, *, repaired: bool = True) -> Fault:
    return Fault("{service} " + rule, "./ctl start {name} {port}", cause, "restarted" * repaired)


def file(rule: str, cause: str, is_gone: str = "") -> Fault:
    return Fault(
        "check file {name} path {path} " + rule,
        "echo ok > {name}; chmod 644 {name}",
        cause,
        is_gone,
    )


def disk(rule: str, cause: str, is_gone: str = "") -> Fault:
    prepare = "mkdir {name}; mount -t tmpfs -o size=1M,nr_inodes=20 {name}{link} {name}"
    return Fault("check filesystem {name} path {path} " + rule, prepare, cause, is_gone)


HTTP = "if failed host 127.0.0.1 port {port} protocol http"
KILL = "kill -9 $(cat {name}.pid)"
FAULTS = {
    "killed": service("", KILL),
    "matched": Fault('check process {name} matching "{name} {dir}$" {scripts}', "./ctl start {name} {port}", KILL, "restarted"),
    "hung": service(HTTP + " timeout 3 seconds for 2 cycles then restart", "kill -STOP $(cat {name}.pid)"),
    "status500": service(HTTP + " for 2 cycles then restart", "python: page[0] = 500"),
    "content": service(HTTP + ' content = "ready" for 2 cycles then alert', "python: page[1] = b'?'", repaired=False),
    "leak": service("if memory > 60 MB then restart", "python: kept.append(b'x' * 80_000_000)"),
    "spin": service("if cpu > 4% for 3 cycles then restart", "python: while True: pass"),
    "children": service("if children > 2 then restart", "python: [os.spawnlp(os.P_NOWAIT, 'sleep', 'sleep', '999') for _ in 'abc']"),
    "socket": service("if failed unixsocket {path}.sock for 2 cycles then restart", "python: unix.close()"),
    "tls": service("if failed host localhost port {port} protocol https and certificate valid > 30 days for 2 cycles then alert", "python: context.load_cert_chain('short.pem')", repaired=False),
    "stale": file('if mtime > 1 hour then exec "/usr/bin/touch {path}"', "touch -d '2 hours ago' {name}", "find {name} -mmin -9 | grep ."),
    "missing": file("", "rm {name}"),
    "large": file('if size > 1 kB then exec "/usr/bin/truncate -s 0 {path}"', "seq 999 > {name}", "test ! -s {name}"),
    "chmod": file("if failed permission 644 then alert", "chmod 666 {name}"),
    "chown": file("if failed uid root then alert", "chown 1 {name}"),
    "edited": file("if changed checksum then alert", "echo no > {name}"),
    "logged": file('if content = "panic" then exec "/usr/bin/touch {path}.seen"', "echo a panic >> {name}", "test -e {name}.seen"),
    "full": disk('if space usage > 90% then exec "/bin/rm {path}/big"', "head -c 1000000 /dev/zero > {name}/big", "test ! -e {name}/big"),
    "inodes": disk("if inode usage > 80% then alert", "cd {name}; touch $(seq 18)"),
    "readonly": disk("if changed fsflags then alert", "mount -o remount,ro {name}"),
    "unmounted": disk('start program = "/bin/mount -t tmpfs again{link} {path}"', "umount -l {name}", "mountpoint {name}"),
    "script": Fault('check program {name} path "/usr/bin/test -e {path}" if status != 0 then alert', "touch {name}", "rm {name}"),
    "link": Fault(
        'check network {name} interface {link} start program = "/bin/ip link set {link} up" if link down then restart',
        "ip link add {link} up type veth peer name {link}b; ip link set {link}b up",
        "ip link set {link} down",
        "ip link show {link} | grep LOWER_UP",
    ),
    "ping": Fault(
        "check host {name} address {address} if failed ping timeout 1 second for 2 cycles then alert",
        "ip address add {address}/32 dev lo",
        "ip address del {address}/32 dev lo",
    ),
}  # fmt: skip


def cause(world: World, name: str, fault: Fault) -> Callable[[], bool]:
    """Returns a test of whether the fault has been repaired."""
    before = world.pid(name) if fault.is_gone == "restarted" else None
    if fault.cause.startswith("python: "):
        (world.folder / f"{name}.fault").write_text(fault.cause.removeprefix("python: "))
        os.kill(world.pid(name), signal.SIGUSR1)
    else:
        assert world.sh(fault.cause, name), fault.cause
    if before:
        return lambda: world.pid(name) != before and world.serves(name)
    return lambda: bool(fault.is_gone) and world.sh(fault.is_gone, name)


def configure(world: World) -> Path:
    lines = [
        "set daemon 2",
        *(
            f"set {key} {world.folder}/monit.{key}"
            for key in ("log", "idfile", "statefile", "pidfile")
        ),
    ]
    for name, fault in FAULTS.items():
        assert world.sh(fault.prepare, name), fault.prepare
        lines.append(world.fill(fault.configuration, name))
    (file := world.folder / "monitrc").write_text("\n".join(lines) + "\n")
    file.chmod(0o600)
    return file


def wait_for(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + PATIENCE
    while not (met := bool(condition())) and time.monotonic() < deadline:
        time.sleep(1)
    return met


def compare(folder: Path) -> dict[str, dict[str, str]]:
    subprocess.run("ip link set lo up && mount -t sysfs none /sys", shell=True, check=True)
    worlds = {"monit": World(folder / "m", 1), "edged": World(folder / "e", 2)}
    theirs, ours = worlds.values()
    (site := ours.folder / "edged.yaml").write_text(import_monit(configure(ours)).site_file())
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (monitrc := configure(theirs)).open("a") as file:
        file.write("check file the-end path /no/such/file\n")
    subprocess.Popen(["monit", "-I", "-c", monitrc], **quiet)
    subprocess.Popen([sys.executable, "-m", "edged", "-c", site, "serve"], **quiet)

    def ask(method: str, **params: object):
        with Client(ours.folder / "state/edged.sock") as client:
            return client.call(method, **params)

    def noticed() -> dict[str, set[str]]:
        log = (theirs.folder / "monit.log").read_text()
        incidents = ask("incidents", limit=1000)
        return {
            "monit": set(re.findall(r"error +: '(\w+)'", log)),
            "edged": {one["workflow"].partition("-")[0] for one in incidents},
        }

    assert wait_for((ours.folder / "state/edged.sock").exists)
    assert wait_for(lambda: {one["state"] for one in ask("status")["watches"]} == {"healthy"}), ask(
        "status"
    )
    # monit's tests of changes need one whole cycle, which ends at this missing file.
    assert wait_for(lambda: "'the-end'" in (theirs.folder / "monit.log").read_text())
    assert noticed() == {"monit": set(), "edged": set()}, noticed()
    repaired = {
        who: {name: cause(world, name, one) for name, one in FAULTS.items()}
        for who, world in worlds.items()
    }

    def results() -> dict[str, dict[str, str]]:
        seen = noticed()
        return {
            name: {
                who: "missed"
                if name not in seen[who]
                else "repaired"
                if repaired[who][name]()
                else "noticed"
                for who in worlds
            }
            for name in FAULTS
        }

    expected = {
        name: dict.fromkeys(worlds, "repaired" if one.is_gone else "noticed")
        for name, one in FAULTS.items()
    }
    wait_for(lambda: results() == expected)
    return results()


def main() -> None:
    if "--inside" not in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            # A shell is process 1 there, and reaps the services that are killed.
            shell = [
                "sh",
                "-c",
                '"$@"; exit $?',
                "sh",
                sys.executable,
                *sys.argv,
                "--inside",
                folder,
            ]
            sys.exit(subprocess.call([*NAMESPACE, *shell]))
    results = compare(Path(sys.argv[-1]))
    if "--json" in sys.argv:
        print(json.dumps(results))
        return
    print(f"{'FAULT':12}{'MONIT':10}EDGED")
    for name, found in results.items():
        print(f"{name:12}{found['monit']:10}{found['edged']}")


if __name__ == "__main__":
    main()
