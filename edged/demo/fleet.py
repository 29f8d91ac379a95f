"""The fleet demo: a real broker, real daemons with simulated devices, and the console."""

import asyncio
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import click

from edged.core.errors import Refused
from edged.demo.process import Daemon
from edged.demo.tour import command_name
from edged.fleet import signatures

_SITE = Path(__file__).with_name("station")
_BOARDS = ("north-pump", "south-pump", "east-well", "west-well", "ridge-tank")
_FAULTS = {"north-pump": "blocked", "east-well": "jammed"}
_OFFLINE = "ridge-tank"
_PATIENCE = 60

_TRY = """
In the console, approve the flush that north-pump is waiting for, and watch its run.
Then, in another terminal:

  cd {folder}
  {edged} fleet                      the boards, and their faults by cause
  {edged} --board east-well why      what is wrong, asked through the broker
  {edged} --board south-pump simulate blocked=true
  {edged} fleet deploy site          edit site/pump.yaml first; ridge-tank is offline
  {edged} fleet deploy broken        the canary rolls back by itself, and it goes no further
  {edged} --board south-pump config history

Ctrl-C ends it all."""


def run_fleet_demo() -> None:
    mosquitto = shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")
    if not mosquitto:
        raise Refused("the fleet demo needs an MQTT broker; install mosquitto", code="not_found")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="edged-fleet-")))
        click.echo(
            f"{len(_BOARDS)} pump stations. Their devices and logs are simulated; the daemons,"
        )
        click.echo("the broker and the signatures are real. All of it is on loopback.\n")
        _write_desk(folder, _start_broker(mosquitto, folder, stack))
        daemons = {name: _start_board(folder, name, stack) for name in _BOARDS}
        _until(lambda: _enroll(folder) == len(_BOARDS), "the boards did not reach the broker")
        daemons[_OFFLINE].stop()
        for name, fault in _FAULTS.items():
            with daemons[name].client() as client:
                client.call("simulate", values={fault: True})
        console = _start([*_edged(folder), "console"], stack, stdout=subprocess.PIPE)
        assert console.stdout is not None
        if not (address := b"".join(console.stdout.readline() for _ in range(2)).decode()):
            raise Refused("the console did not start")
        click.echo(address.rstrip())
        click.echo(_TRY.format(folder=folder, edged=command_name()))
        console.wait()


def _start_broker(mosquitto: str, folder: Path, stack: ExitStack) -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port: int = free.getsockname()[1]
    settings = f"listener {port} 127.0.0.1\nallow_anonymous true\nlog_dest none\n"
    (file := folder / "mosquitto.conf").write_text(settings)
    _start([mosquitto, "-c", str(file)], stack)

    def is_listening() -> bool:
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    _until(is_listening, "mosquitto did not start")
    return port


def _write_desk(folder: Path, port: int) -> None:
    """Its own site file and key, a site to deploy, and a broken copy of that."""
    asyncio.run(signatures.generate(folder / "key"))
    notify = f"notify:\n  fleet: {{mqtt: 127.0.0.1, port: {port}, tls: false}}\n"
    (folder / "edged.yaml").write_text(f"version: 1\n{notify}desk: {{key: key}}\n")
    key = (folder / "key.pub").read_text().strip()
    operators = f"operators:\n  you:\n    key: {key}\n    rights: [run, approve, configure]\n"
    site = f"{(_SITE / 'edged.yaml').read_text()}\n{notify}{operators}"
    boards = "".join(f"  {name}: {{}}\n" for name in _BOARDS)
    for name, text in (("site", site), ("broken", site.replace("lowest: 2", "lowest: 20"))):
        shutil.copytree(_SITE, folder / name)
        (folder / name / "edged.yaml").write_text(text)
        (folder / name / "fleet.yaml").write_text(
            f"version: 1\nwithin: 10s\nsettle: 2s\ncanaries: west-well\nboards:\n{boards}"
        )


def _start_board(folder: Path, name: str, stack: ExitStack) -> Daemon:
    shutil.copytree(folder / "site", home := folder / "boards" / name)
    with (home / "edged.yaml").open("a") as file:
        file.write(f"name: {name}\n")
    stack.callback((daemon := Daemon(home / "edged.yaml")).stop)
    daemon.start()
    return daemon


def _enroll(folder: Path) -> int:
    subprocess.run(
        [*_edged(folder), "fleet", "enroll", "--yes"], stdout=subprocess.DEVNULL, check=False
    )
    known = folder / "known_boards"
    return len(known.read_text().splitlines()) if known.exists() else 0


def _edged(folder: Path) -> list[str]:
    return [sys.executable, "-m", "edged", "-c", str(folder / "edged.yaml")]


def _start(
    command: list[str], stack: ExitStack, stdout: int | None = None
) -> subprocess.Popen[bytes]:
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, process_group=0)
    stack.enter_context(process)
    stack.callback(process.terminate)
    return process


def _until(condition: Callable[[], bool], otherwise: str) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise Refused(otherwise)
        time.sleep(0.1)
