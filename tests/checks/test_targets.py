"""Each kind of check against the real thing, healthy and not, with the words that a person gets."""

import asyncio
import hashlib
import json
import os
import re
import signal
import socket
import ssl
import subprocess
import sys
import time
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import trustme

from edged_adapters.host.probes.certificates import _not_after
from tests.support.bench import until
from tests.support.checks import free_port, running, script, unique_name, verdicts, web_server


async def expect(folder, table):
    """Each check's verdict must match its pattern from the start."""
    checks = "\n".join(f"c{at}: {{{keys}}}" for at, keys in enumerate(table))
    found = dict(zip(table, (await verdicts(folder, checks)).values(), strict=True))
    assert {keys: one for keys, one in found.items() if not re.match(table[keys], one)} == {}


async def test_a_process_is_found_by_name_script_pattern_and_pidfile(tmp_path):
    program = unique_name(tmp_path)
    name, absent = program.name, f"{program.name}x"
    (python := tmp_path / f"{name}_a_long_python_script.py").write_text("input()")
    (tmp_path / "garbled.pid").write_text("a secret")
    with (
        running(program, 300) as job,
        running(sys.executable, "-u", python, stdin=subprocess.PIPE),
        running("tail", "-F", absent, stderr=subprocess.DEVNULL),
        running(script(tmp_path / "edged", "sleep 300"), "run", f"{name}-dead"),
        running("true") as zombie,
        running("sleep", 300) as frozen,
    ):
        frozen.send_signal(signal.SIGSTOP)
        await asyncio.to_thread(os.waitid, os.P_PID, frozen.pid, os.WSTOPPED)
        (tmp_path / "frozen.pid").write_text(str(frozen.pid))
        await asyncio.to_thread(os.waitid, os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
        (tmp_path / "job.pid").write_text(f" {job.pid}\r\nmore lines, as PostgreSQL has\n")
        (tmp_path / "zombie.pid").write_text(str(zombie.pid))
        await expect(
            tmp_path,
            {
                f"process: {name}": "healthy",
                "pidfile: frozen.pid": ".* has been stopped by a signal",
                f"process: {python.stem}": "healthy",
                f"process: {absent}": f"the process {absent} is not running$",
                f"process: {name[:-1]}": "the process .* is not running",
                f"process: {absent}, exists: false": "healthy",
                f"process: {name}, exists: false": f"the process {name} is there, and must not",
                f"matching: '{name} 3\\d\\d$'": "healthy",
                f"matching: '{name} 4'": f"a process matching /{name} 4/ is not running",
                f"pidfile: job.pid, user: {os.getuid()}, group: {os.getgid()}": "healthy",
                "pidfile: job.pid, user: nobody": ".*its user is .*, and not nobody",
                f"matching: {name}-dead": "a process matching .* is not running",
                "pidfile: zombie.pid": "the process of .* is not running",
                "pidfile: missing.pid": "the process of .* is not running",
                "pidfile: garbled.pid": "unknown: .*holds no process id$",
            },
        )


async def test_what_a_process_uses_is_measured_with_and_without_its_children(tmp_path):
    hog = "import time; kept = b'x' * 60_000_000; print(flush=True)\nwhile True: pass"
    parent = script(tmp_path / "parent", f'{sys.executable} -c "{hog}" &\nsleep 300 &\nwait')
    with running(parent, stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        (tmp_path / "p").write_text(str(job.pid))
        await expect(
            tmp_path,
            {
                "pidfile: p, cpu: 1%, memory: 20MB, children: {is: 2}, threads: 1": "healthy",
                "pidfile: p, total_cpu: 0": r".*CPU use with children is [\d.]+%, over the limit of 0",
                "pidfile: p, total_memory: 50MB": r".*with children is \d\d\.\d MB, over the limit of 50MB",
                "pidfile: p, total_memory: 99%": "healthy",
                "pidfile: p, children: 1": ".*its count of children is 2, over the limit of 1",
                "pidfile: p, uptime: 1h": "healthy",
                "pidfile: p, uptime: {above: 1h}": r".*its uptime is [\dms.]+, and must be above 1h",
                "pidfile: p, open_files: 50%, disk_write: 1kB/s": "healthy",
                "pidfile: p, open_files: 1": r".*its count of open files is \d+, over",
            },
        )


async def test_a_file_is_judged_by_its_age_size_mode_owner_checksum_and_content(tmp_path):
    text = b"\xef\xbb\xbfstate=ok\r\n{{ 1 }}\r\n"
    for name, age in (("new", 0), ("old", 7200), ("future", -7200)):
        (tmp_path / name).write_bytes(text)
        (tmp_path / name).chmod(0o640)
        os.utime(tmp_path / name, (time.time() - age,) * 2)
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "{{ odd }}").touch()
    await expect(
        tmp_path,
        {
            "file: new, newer_than: 10m, size: {above: 0, below: 1kB}, mode: 640": "healthy",
            "file: old, newer_than: 10m": ".*/old: its age is 2h.*, over the limit of 10m",
            "file: future, newer_than: 10m": ".*/future: its age is",
            "file: new, older_than: 1h": ".*its age is .*, under the least of 1h",
            "file: missing, newer_than: 10m": f"{tmp_path}/missing does not exist",
            "file: new/inside": ".* does not exist",
            "file: missing, exists: false": "healthy",
            "file: new, below: 10": ".*its size is 22 Bytes, and must be below 10",
            "file: new, mode: 0o644": ".*its mode is 0640, and not 0644",
            "file: pipe, type: fifo": "healthy",
            "file: ., type: file": ".*its type is directory, and not file",
            f"file: new, checksum: {hashlib.md5(text).hexdigest().upper()}": "healthy",
            f"file: new, checksum: {hashlib.sha256(text).hexdigest()}": "healthy",
            f"file: new, checksum: {'0' * 40}": f".*checksum is {hashlib.sha1(text).hexdigest()}",
            "file: new, contains: '^state=ok$', lacks: error": "healthy",
            "file: new, lacks: '{{ 1 }}'": ".*/new contains /{{ 1 }}/",
            "file: pipe, contains: x": "unknown: .*is not a regular file",
            "file: '{{ odd }}', size: {above: 0}": ".*/{{ odd }}: its size is 0",
        },
    )


async def test_a_program_is_judged_by_its_status_and_output_unless_it_could_not_run(tmp_path):
    script(tmp_path / "exits", 'echo "level: $1"; exit $1')
    script(tmp_path / "crashes", "kill -SEGV $$")
    await expect(
        tmp_path,
        {
            "program: ./exits 0, contains: 'level: \\d'": "healthy",
            "program: [./exits, 3]": "./exits 3 exited with status 3: level: 3$",
            "program: ./exits 3, status: [0, 3]": "healthy",
            "program: ./exits 2, status: {not: 1}": "healthy",
            "program: ./exits 2, status: any, lacks: level": "the output of .* contains /level/",
            "program: [sh, -c, 'test {{.X}} = {{.X}}']": "healthy",
            "program: sleep 300, timeout: 100ms": ".*timeout: .*was killed after 0.1s",
            "program: ./missing": "unknown: .*cannot run",
            "program: [sh, -c, no-such-program]": "unknown: .*status 127",
            "program: ./crashes": "unknown: .*status -11",
        },
    )


async def test_the_board_agrees_with_its_own_tools(tmp_path):
    df = ["df", "--output=pcent,target", tmp_path]
    used = (await asyncio.to_thread(subprocess.check_output, df, text=True)).split()
    share, point = int(used[-2].rstrip("%")), used[-1]
    uptime = int(float(Path("/proc/uptime").read_text().split()[0]))
    await expect(
        tmp_path,
        {
            f"disk: ., above: {share - 3}%, below: {share + 2}%, writable: true": "healthy",
            f"disk: {point}, mounted: true, free: 1kB, inodes: 100%": "healthy",
            "disk: ., mounted: true": "nothing is mounted on",
            "disk: ., free: 900TB": r".*its free space is [\d.]+ .B, under the least of 900TB",
            "disk: missing, below: 90%": ".*absent: .*No such file",
            f"uptime: {{above: {uptime - 1}s, below: {uptime + 600}s}}": "healthy",
            "load: 999, load_15m: 999, cpu: 100%, swap: 100%, memory: {above: 1MB}": "healthy",
            "load_5m: {below: 0}, per_core: true": "the board: its 5-minute load for each core is",
            "memory: 0.01%": r"the board: its memory use is [\d.]+%, over the limit of 0.01%",
            "clock: synchronized": "healthy|the clock is not synchronised",
            "link: lo, upload: 100GB/s, errors: 0": "healthy",
            "link: lo, up: false": "lo is up, and must not",
            "link: nothing0": "there is no interface nothing0",
        },
    )


async def test_a_web_server_is_judged_by_status_and_content_and_a_hung_one_fails(tmp_path):
    pages = {
        "/health": (200, '{"ok": true}'),
        "/down": (503, ""),
        "/moved": (302, ""),
        "/caf%C3%A9?a=1": (200, lambda request: request.headers["Host"]),
        "/huge": (200, "x" * 3_000_000),
    }

    def answers(reply):
        async def serve(reader, writer):
            writer.write(reply)
            writer.write_eof()
            with closing(writer), suppress(ConnectionError):
                await reader.read()

        return asyncio.start_server(serve, "127.0.0.1")

    with web_server(pages) as port, socket.create_server(("127.0.0.1", 0)) as hung:
        switch = (
            b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 101 Switching\r\nUpgrade: websocket\r\n\r\n"
        )
        async with (
            await answers(b"SSH-2.0-x\r\n\r\n") as other,
            await answers(b"") as rude,
            await answers(switch) as websocket,
        ):
            upgrades = f"http://127.0.0.1:{websocket.sockets[0].getsockname()[1]}"
            url, ports = f"http://127.0.0.1:{port}", [hung, *other.sockets, *rude.sockets]
            hangs, speaks_ssh, closes = (f"http://127.0.0.1:{s.getsockname()[1]}" for s in ports)
            await expect(
                tmp_path,
                {
                    f"http: '{url}/health', contains: '\"ok\": true', lacks: error": "healthy",
                    f"http: 'http://localhost:{port}/health', response_time: 1m": "healthy",
                    f"http: '{url}/health', contains: ready": f"{url}/health lacks /ready/",
                    f"http: '{url}/down'": f"{url}/down answered with status 503$",
                    f"http: '{url}/down', status: 503": "healthy",
                    f"http: '{url}/moved'": "healthy",
                    f"http: '{url}/moved', status: 200": ".*status 302",
                    f"http: '{url}/café?a=1', headers: {{host: a.example}}, contains: ^a.ex": "healthy",
                    f"http: '{url}/huge', contains: x": "healthy",
                    f"http: '{hangs}', timeout: 200ms": ".*: no answer in 0.2s",
                    f"http: '{upgrades}', status: 101, lacks: x, headers: {{Upgrade: websocket}}": "healthy",
                    f"http: '{closes}'": ".*: it closed the connection without a whole reply",
                    f"http: '{speaks_ssh}'": "unknown: .*its reply is not HTTP",
                    f"http: 'http://127.0.0.1:{free_port()}'": ".*: Connection refused",
                },
            )


async def test_a_certificate_is_judged_by_its_expiry_and_never_counts_against_a_server(tmp_path):
    authority, now = trustme.CA(), datetime.now(UTC)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def serving(name, days):
        issued = authority.issue_cert("127.0.0.1", not_after=now + timedelta(days, hours=1))
        issued.private_key_and_cert_chain_pem.write_to_path(tmp_path / name)
        issued.configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        return web_server({"/": (200, "")}, context)

    (tmp_path / "junk.pem").write_text("secret")
    with serving("soon.pem", 5) as soon, serving("past.pem", -1) as past:
        await expect(
            tmp_path,
            {
                f"certificate: '127.0.0.1:{soon}', ca_file: ca.pem, valid_for: 4d": "healthy",
                f"certificate: '127.0.0.1:{soon}', ca_file: ca.pem": ".*time left is 5d.*least of 14d",
                f"certificate: '127.0.0.1:{soon}'": ".*unable to get local issuer",
                f"certificate: '127.0.0.1:{past}', ca_file: ca.pem": ".*certificate has expired",
                f"certificate: '127.0.0.1:{past}', insecure: true": ".*certificate has expired",
                "certificate: soon.pem, valid_for: 4d": "healthy",
                "certificate: past.pem": ".*certificate has expired",
                "certificate: junk.pem": "unknown: .*holds no certificate in PEM form$",
                f"http: 'https://127.0.0.1:{soon}/', ca_file: ca.pem": "healthy",
                f"http: 'https://127.0.0.1:{past}/', insecure: true": "healthy",
                f"http: 'https://127.0.0.1:{past}/', ca_file: ca.pem": "unknown: .*has expired",
                f"tcp: {soon}, tls: true, insecure: true": "healthy",
            },
        )


def test_the_expiry_of_every_authority_on_this_machine_is_read_as_openssl_reads_it():
    context = ssl.create_default_context()
    expected = [ssl.cert_time_to_seconds(one["notAfter"]) for one in context.get_ca_certs()]
    found = [_not_after(one).timestamp() for one in context.get_ca_certs(binary_form=True)]
    far = trustme.CA().issue_cert("a", not_after=datetime(2071, 2, 3, tzinfo=UTC))
    encoded = ssl.PEM_cert_to_DER_cert(far.cert_chain_pems[0].bytes().decode())
    assert (found, _not_after(encoded)) == (expected, datetime(2071, 2, 3, tzinfo=UTC))


async def test_ports_and_sockets_are_judged_by_their_answers(tmp_path):
    async def pong(reader, writer):
        if (request := await reader.readline()) == b"MORE\n":
            writer.write(b"and then silence")
            await reader.read()
        if request == b"PING\r\n":
            writer.write(b"+PO")
            await writer.drain()
            await asyncio.sleep(0)
            writer.write(b"NG\r\n")
        writer.close()

    class Echo(asyncio.DatagramProtocol):
        def datagram_received(self, data, sender):
            udp.sendto(data, sender)

    (syslog := socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)).bind(str(tmp_path / "datagrams"))
    udp, _ = await asyncio.get_running_loop().create_datagram_endpoint(Echo, ("127.0.0.1", 0))
    async with (
        await asyncio.start_server(pong, "127.0.0.1") as server,
        await asyncio.start_unix_server(pong, tmp_path / "s"),
    ):
        port, echo = server.sockets[0].getsockname()[1], udp.get_extra_info("sockname")[1]
        await expect(
            tmp_path,
            {
                f"tcp: {port}, protocol: redis": "healthy",
                f'tcp: {port}, send: "PING\\r\\n", expect: PANG': "unknown: .*does not match /PANG/",
                f'tcp: {port}, send: "?\\n", expect: PONG': ".*closed the connection without a reply",
                f"tcp: {port}, protocol: ssh, timeout: 200ms": ".*no answer in 0.2s",
                f"tcp: {port}, reachable: false": f"port {port} answers, and must not",
                f"tcp: '127.0.0.1:{free_port()}'": ".*: Connection refused",
                "socket: s, protocol: redis": "healthy",
                f'tcp: {port}, send: "MORE\\n", expect: x, timeout: 3s': "unknown: .*does not match",
                "socket: datagrams": "healthy",
                "socket: missing": ".*: No such file or directory",
                f"udp: {echo}, send: \"\\xff\\0\", expect: '\\xff\\x00'": "healthy",
                f"udp: '127.0.0.1:{free_port()}'": ".*: Connection refused",
                "dns: localhost": "healthy",
            },
        )
    udp.close()
    syslog.close()


async def test_mqtt_is_spoken_as_mosquitto_expects(tmp_path):
    def listens():
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    with running("mosquitto", "-p", port := free_port(), stderr=subprocess.DEVNULL):
        await until(listens)
        await expect(tmp_path, {f"tcp: {port}, protocol: mqtt": "healthy"})


IN_A_NAMESPACE = """
set -e
ip link set lo up
ip link add here type veth peer name there
ip address add 192.0.2.1/24 dev here
ip link set here up
mkdir full frozen
mount -t tmpfs -o size=1M,nr_inodes=10 none full
head -c 1000000 /dev/zero > full/file
mount -t tmpfs none frozen
mount -o remount,ro frozen
exec {python} -c 'import asyncio, json, pathlib, sys
from tests.support.checks import verdicts
print(json.dumps(asyncio.run(verdicts(pathlib.Path.cwd(), sys.argv[1]))), file=sys.stderr)' "$1"
"""


@pytest.mark.root
async def test_links_pings_names_and_mounts_in_a_namespace_with_no_way_out(tmp_path):
    checks = """
    unplugged: {link: here}
    near: {ping: 192.0.2.1}
    far: {ping: 192.0.2.9, timeout: 300ms}
    name: {dns: broker.invalid}
    full: {disk: full, below: 90%}
    inodes: {disk: full, inodes: 10%}
    frozen: {disk: frozen, writable: true}
    """
    done = subprocess.run(  # noqa: ASYNC221
        [
            *["unshare", "--net", "--pid", "--fork", "--mount-proc", "sh", "-c"],
            *[IN_A_NAMESPACE.format(python=sys.executable), "sh", checks],
        ],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        capture_output=True,
        text=True,
    )
    found = json.loads(done.stderr.splitlines()[-1])
    assert found.pop("name").startswith("broker.invalid: its name does not resolve")
    assert re.match("192.0.2.9: (no answer|it cannot be reached)", found.pop("far"))
    assert found == {
        "unplugged": "here is down",
        "near": "healthy",
        "full": f"{tmp_path}/full: its used space is 95.7%, and must be below 90%",
        "inodes": f"{tmp_path}/full: its use of inodes is 20.0%, over the limit of 10%",
        "frozen": f"{tmp_path}/frozen is read-only",
    }
