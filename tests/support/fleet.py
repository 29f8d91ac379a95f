"""Real daemons on a real broker, operators' keys, and a desk for each operator."""

import asyncio
import json
import secrets
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

import msgspec
import pytest

from edged.desk.settings import Desk
from edged.devices.secrets import Secrets
from edged.fleet import protocol, signatures
from edged.notify.broker import client
from edged.site.operators import PublicKey
from tests.support.daemon import edged, wait_for

RIGHTS = {
    "admin": "[look, run, approve, configure]",
    "viewer": "look",
    "runner": "run",
    "approver": "approve",
    "deployer": "configure",
}
DEVICES = """\
devices:
  lamp: {adapter: gpio, line: LAMP, simulated: {state: {lit: true}, active: lit}}
  relay: {adapter: gpio, chip: test, line: 1, direction: output, safe: inactive, simulated: relay.line}
  host: {adapter: host, simulated: {state: {log: ''}, log: '{{ log }}'}}
workflows: {main: {}}
"""
MAIN = """\
version: 1
name: main
devices: {lamp: gpio, relay: gpio}
health: {call: lamp.read, ok: result.active}
watch: {every: 300ms, fail: 1}
try: {call: relay.pulse, with: {duration: 50ms}, verify: 300ms, why: The lamp is out.}
"""


def new_key(path, *options):
    command = ["ssh-keygen", "-q", "-f", path, *(options or ("-t", "ed25519", "-N", ""))]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    return PublicKey.of(path.with_suffix(".pub").read_text())


class Fleet:
    def __init__(self, folder, broker, serve):
        if not shutil.which("ssh-keygen"):
            pytest.skip("needs ssh-keygen")
        self.folder, self.broker, self._serve = folder, broker, serve
        self.keys = {name: new_key(folder / name) for name in (*RIGHTS, "stranger")}
        self.notify = f"notify: {{fleet: {broker.entry}}}\n"
        for name in self.keys:
            self.desk(name).write_text(f"version: 1\n{self.notify}desk: {{key: {name}}}\n")

    def desk(self, operator="admin"):
        return self.folder / f"{operator}.yaml"

    def site(self, rights=RIGHTS):
        listed = "".join(
            f"  {name}: {{key: {self.keys[name]}, rights: {one}}}\n" for name, one in rights.items()
        )
        return f"version: 1\n{DEVICES}{self.notify}operators:\n{listed}"

    def board(self, name, *program, site=None, **files):
        folder = self.write(f"boards/{name}", f"{site or self.site()}name: {name}\n", **files)
        return self._serve(folder / "edged.yaml", *program)

    def enrolled(self, name, *program, **files):
        daemon = self.board(name, *program, **files)
        self.enroll(name)
        return daemon

    def enroll(self, *names):
        wait_for(lambda: set(names) <= {one["name"] for one in self.json("fleet") if one["key"]})
        assert self.cli("fleet", "enroll", "--yes").returncode == 0

    def write(self, name, site=None, **files):
        """A folder of a site's files. A keyword is the name of a YAML file."""
        (folder := self.folder / name).mkdir(parents=True, exist_ok=True)
        for stem, text in {"edged": site or self.site(), "main": MAIN, **files}.items():
            (folder / f"{stem}.yaml").write_text(text)
        return folder

    def cli(self, *args, by="admin"):
        return edged("-c", self.desk(by), *args)

    def json(self, *args, by="admin"):
        done = self.cli(*args, "--json", by=by)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def state(self, name):
        return next(one for one in self.json("fleet") if one["name"] == name)

    @asynccontextmanager
    async def wire(self, board):
        """What someone with an account at the broker can see and send."""
        async with client(Desk.load(self.desk()).broker, Secrets()) as connection:
            await connection.subscribe(f"edged/{board}/replies")
            yield Wire(self, connection, board)

    @contextmanager
    def console(self, by="admin", site=None):
        """Its address."""
        command = [sys.executable, "-m", "edged", "-c", site or self.desk(by), "console"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as self.console_process:
            try:
                yield [self.console_process.stdout.readline() for _ in range(2)][1].strip()
            finally:
                self.console_process.terminate()


class Wire:
    def __init__(self, fleet, connection, board):
        self._fleet, self.connection, self._board = fleet, connection, board

    async def send(self, payload, to=None, topic="commands"):
        """The board's answer."""
        await self.connection.publish(f"edged/{self._board}/{topic}", payload)
        async with asyncio.timeout(60):
            async for message in self.connection.messages:
                if (heard := json.loads(message.payload))["to"] == (
                    to or protocol.reference(payload)
                ):
                    return heard

    async def code(self, payload, **options):
        return (await self.send(payload, **options)).get("error", {"code": "done"})["code"]

    async def nonce(self):
        return (await self.send(b'{"kind":"hello","id":"me"}', to="me"))["nonce"]

    async def command(
        self, method, params, by="admin", signer=None, namespace="edged-command", **fields
    ):
        known = Desk.load(self._fleet.desk()).known
        body = {
            "kind": "command",
            "id": secrets.token_hex(8),
            "key": str(self._fleet.keys[by]),
            "board": self._board,
            "board_key": known.key_of(self._board).fingerprint,
            "nonce": await self.nonce(),
            "method": method,
            "params": params,
        } | fields
        return await signatures.sign(
            msgspec.json.encode(body), namespace, self._fleet.folder / (signer or by)
        )


def pulses(daemon):
    """As the relay felt them."""
    line = daemon.site.with_name("relay.line")
    return line.read_text().split().count("1") if line.exists() else 0


def waiting_approval(daemon):
    daemon.ask("simulate", values={"lit": False})
    return wait_for(lambda: daemon.ask("approvals"))[0]


def refusals(daemon):
    return [one for one in daemon.ask("audit", limit=1000) if one["event"] == "command refused"]
