"""What a fleet costs, on real mosquitto with TLS.

    python tools/fleet.py [scale] [idle] [flood]

`scale` has 1,000 simulated boards, each with its own key, connection and signed state, and no
daemon. The other two have a real daemon. `idle` takes ten minutes.
"""

import asyncio
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import AsyncExitStack, ExitStack, contextmanager
from pathlib import Path

import msgspec
import psutil
from msgspec import structs

sys.path.insert(0, str(Path(__file__).parents[1]))

from edged.desk.settings import Desk
from edged.devices.secrets import Secrets
from edged.fleet import signatures
from edged.notify.broker import client
from edged.views.fleet import BoardState
from tests.support.broker import Broker
from tests.support.daemon import LiveDaemon, wait_for
from tests.support.fleet import Fleet, new_key, refusals, waiting_approval

BOARDS = 1000
HEADERS = 52
"""Bytes of IPv4 and TCP in each segment, with timestamps."""
BARE_SUBSCRIBER = """
import asyncio, ssl, sys, aiomqtt
async def main(port, authority, count):
    tls = ssl.create_default_context(cafile=authority)
    login = {"username": "board", "password": "hunter22"}
    async with aiomqtt.Client("127.0.0.1", int(port), tls_context=tls, **login) as client:
        for kind in ("online", "state"):
            await client.subscribe(f"edged/+/{kind}")
            for _ in range(int(count)):
                await anext(client.messages)
asyncio.run(main(*sys.argv[1:]))
"""


@contextmanager
def running():
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        (broker := Broker(Path(name))).start()
        stack.callback(broker.stop)

        def serve(site):
            stack.callback((daemon := LiveDaemon(site)).stop)
            daemon.start()
            return daemon

        yield Fleet(Path(name), broker, serve)


def timed(work):
    times = []
    for _ in range(5):
        began = time.monotonic()
        work()
        times.append(time.monotonic() - began)
    return statistics.median(times)


def real_states(fleet):
    """Those of a real daemon, when it is well and when a repair waits."""
    daemon = fleet.enrolled("real")
    well = fleet.state("real")
    waiting_approval(daemon)
    waiting = wait_for(lambda: (found := fleet.state("real"))["approvals"] and found)
    daemon.stop()
    fleet.cli("fleet", "forget", "real")
    return [msgspec.convert(one, BoardState) for one in (well, waiting)]


async def connect_boards(fleet, stack, well, waiting):
    desk, keys, size = Desk.load(fleet.desk()), {}, 0
    for number in range(BOARDS):
        name = f"board-{number:04}"
        keys[name] = new_key(fleet.folder / name)
        state = structs.replace(well if number % 10 else waiting, board=name, key=str(keys[name]))
        body = msgspec.json.encode(state)
        size += len(signed := await signatures.sign(body, "edged-state", fleet.folder / name))
        connection = await stack.enter_async_context(client(desk.broker, Secrets()))
        await connection.subscribe([(f"edged/{name}/commands", 0), (f"edged/{name}/orders/+", 0)])
        await connection.publish(f"edged/{name}/online", "true", qos=1, retain=True)
        await connection.publish(f"edged/{name}/state", signed, qos=1, retain=True)
    desk.known.update(keys)
    return size / BOARDS


def scale():
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with running() as fleet:
        states, broker = real_states(fleet), psutil.Process(fleet.broker.process.pid)

        def first_page():
            with fleet.console() as address:
                assert b"<b>100</b> need" in urllib.request.urlopen(address).read()

        def listing():
            assert fleet.cli("fleet").stdout.count("online") == BOARDS

        def bare():
            given = map(str, (fleet.broker.keys["port"], fleet.broker.keys["ca_file"], BOARDS))
            subprocess.run([sys.executable, "-c", BARE_SUBSCRIBER, *given], check=True)

        def measure():
            assert {one["trust"] for one in fleet.json("fleet")} == {"verified"}
            peer = timed(bare)
            print(f"a bare subscriber, which verifies nothing: {peer:.2f} s")
            for name, work in (("edged fleet", listing), ("console, start to page", first_page)):
                print(f"{name}: {(took := timed(work)):.2f} s, {took / peer:.1f} times that")
            with fleet.console() as address:
                again = timed(lambda: urllib.request.urlopen(address).read())
                memory = psutil.Process(fleet.console_process.pid).memory_info().rss
            print(f"console, the page again: {again:.3f} s, in {memory / 1e6:.0f} MB")

        async def with_boards():
            before = broker.memory_info().rss
            async with AsyncExitStack() as stack:
                size = await connect_boards(fleet, stack, *states)
                grown = (broker.memory_info().rss - before) / BOARDS
                print(
                    f"for each board: {size:.0f} bytes of state, {grown / 1e3:.0f} kB at the broker"
                )
                await asyncio.to_thread(measure)

        asyncio.run(with_boards())


def traffic(daemon):
    """Bytes sent and received on its connection to the broker, with their headers."""
    [port] = [one.laddr.port for one in psutil.Process(daemon.process.pid).net_connections("tcp")]
    said = subprocess.check_output(["ss", "-tinH", "sport", f":{port}"], text=True)
    count = {key: int(value) for key, value in re.findall(r"(\w+):(\d+)", said)}
    sent = count["bytes_sent"] + HEADERS * count["segs_out"]
    return sent, count["bytes_received"] + HEADERS * count["segs_in"]


def idle():
    with running() as fleet:
        slow = fleet.site().replace('"mqtt"', '"keepalive": "5m", "mqtt"')
        daemons = {"1m": fleet.board("usual"), "5m": fleet.board("slow", site=slow)}
        fleet.enroll("usual", "slow")
        time.sleep(15)
        before = {name: traffic(one) for name, one in daemons.items()}
        print("to connect: {:,} bytes sent, {:,} received".format(*before["1m"]))
        time.sleep(seconds := 600)
        for name, one in daemons.items():
            daily = [
                (a - b) * 86400 / seconds / 1e3
                for a, b in zip(traffic(one), before[name], strict=True)
            ]
            print("keepalive {}: {:.0f} kB a day sent, {:.0f} received".format(name, *daily))
        usual = daemons["1m"]
        before = sum(traffic(usual))
        fleet.cli("--board", "usual", "status")
        print(f"one `status`: {sum(traffic(usual)) - before:,} bytes in all")
        print(f"the daemon: {psutil.Process(usual.process.pid).memory_info().rss / 1e6:.0f} MB")


def flood():
    """Forgeries that quote a good key and nonce, which are the dearest to refuse."""

    async def send(seconds):
        async with fleet.wire("gate") as wire:
            forged = await wire.command("status", {}, signer="stranger")
            end, sent = time.monotonic() + seconds, 0
            while time.monotonic() < end:
                await wire.connection.publish("edged/gate/commands", forged)
                sent += 1
            return sent

    with running() as fleet:
        process = psutil.Process((daemon := fleet.enrolled("gate")).process.pid)
        spent, written = sum(process.cpu_times()[:4]), process.io_counters().write_bytes
        sent = asyncio.run(send(seconds := 60))
        share = (sum(process.cpu_times()[:4]) - spent) / seconds
        written = process.io_counters().write_bytes - written
        print(f"{sent:,} forgeries in {seconds} s: {share:.1%} of a core, with ssh-keygen,")
        print(f"{len(refusals(daemon))} audit records, and {written / 1e3:.0f} kB written")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("scale", "idle", "flood"):
        {"scale": scale, "idle": idle, "flood": flood}[name]()
