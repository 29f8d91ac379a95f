"""The daemon loads nothing that its site does not use, and whatever it put off still works."""

import signal
import ssl
import subprocess
import sys
from importlib.metadata import entry_points

import pytest
import trustme

from edged.devices.loading import SHIPPED_ADAPTERS, find_adapter
from tests.support.checks import web_server
from tests.support.daemon import LiveDaemon, wait_for

TOOLS = '''
import edged

@edged.tool(effect="read")
def derive() -> str:
    """Only OpenSSL has scrypt. The vector is RFC 7914's first."""
    import hashlib, shutil, structlog.stdlib, tempfile
    structlog.stdlib.BoundLogger, tempfile.gettempdir()
    for kind in ("gztar", "bztar", "xztar"):
        shutil.make_archive(__file__, kind, __file__.rpartition("/")[0], "tools.py")
    return hashlib.scrypt(b"", salt=b"", n=16, r=1, p=1).hex()[:16]
'''
LISTING = "import signal, sys, edged.cli; signal.signal(signal.SIGUSR1, lambda *_: print(*sys.modules, 'loaded.')); edged.cli.main()"
UNUSED = {
    *("click", "rich", "importlib.metadata", "_ssl", "_hashlib", "_bz2", "_lzma"),
    *("numpy", "llama_cpp", "httpx2", "apprise", "aiomqtt", "prometheus_client"),
    *("serial", "can", "pymodbus", "gpiod", "smbus2", "rclpy", "jeepney", "dns"),
    *("openai", "anthropic", "authlib", "opentelemetry", "edged.search", "edged.core.chat"),
    *("tempfile", "structlog.stdlib", "edged.model.grammar"),
    *("edged.api", "edged.evals", "edged.setup", "edged.cli.group"),
}
TLS_CLIENT = """
import asyncio, sys
async def main(port):
    reader, writer = await asyncio.open_connection("localhost", port, ssl=True)
    writer.write(b"GET / HTTP/1.0\\r\\n\\r\\n")
    print((await reader.read())[-5:].decode())
assert "_ssl" not in sys.modules
asyncio.run(main(int(sys.argv[1])))
"""


@pytest.fixture
def start(tmp_path, request):
    def start(site, *program):
        (file := tmp_path / "edged.yaml").write_text(f"version: 1\n{site}")
        daemon = LiveDaemon(file, *program)
        request.addfinalizer(daemon.kill)
        daemon.start()
        return daemon

    return start


def test_plain_checks_load_no_library_that_they_do_not_use(start, monkeypatch):
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)  # coverage loads hashlib
    with web_server({"/": (200, "ready")}) as port:
        checks = f"{{root: {{disk: /, below: 100%}}, api: {{http: 'http://127.0.0.1:{port}/'}}}}"
        daemon = start(f"model: {{name: default}}\nchecks: {checks}", ("-c", LISTING))
        wait_for(lambda: {one["sample"] for one in daemon.ask("status")["watches"]} == {"healthy"})
    daemon.process.send_signal(signal.SIGUSR1)
    wait_for(lambda: "loaded." in daemon.log.read_text())
    loaded = set(daemon.log.read_text().splitlines()[-1].split())
    assert ("h11" in loaded, loaded & UNUSED) == (True, set())


def test_ctrl_c_during_start_up_gives_no_traceback():
    interrupt = "import gc, signal; gc.freeze = lambda: signal.default_int_handler(2, None)"
    command = [sys.executable, "-c", f"{interrupt}; import edged.cli; edged.cli.main()", "serve"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (1, "Aborted!")


def test_a_tool_gets_all_of_hashlib_and_shutil(start, tmp_path):
    (tmp_path / "tools.py").write_text(TOOLS)
    daemon = start("devices: {mine: {adapter: python, module: tools.py}}")
    assert daemon.settle(daemon.ask("call", tool="mine.derive"))["output"] == "77d6576238657b20"


def test_it_starts_on_a_python_whose_only_hashes_are_openssls(start):
    absent = "dict.fromkeys('_md5 _sha1 _sha2 _sha256 _sha512 _sha3'.split())"
    daemon = start("", ("-c", f"import sys, edged.cli; sys.modules |= {absent}; edged.cli.main()"))
    assert daemon.ask("status")["problems"] == []


def test_asyncio_loads_openssl_when_a_connection_needs_it(tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    script = f"import edged.cli.serve as s; s.import_asyncio_without_openssl()\n{TLS_CLIENT}"
    with web_server({"/": (200, "ready")}, context) as port:
        command = [sys.executable, "-c", script, str(port)]
        trusting, wary = (
            subprocess.run(
                command, capture_output=True, text=True, env={"SSL_CERT_FILE": str(file)}
            )
            for file in (tmp_path / "ca.pem", "/dev/null")
        )
    assert trusting.stdout == "ready\n", trusting.stderr
    assert "CERTIFICATE_VERIFY_FAILED" in wary.stderr


def test_the_shipped_adapters_are_those_with_entry_points():
    points = [one for one in entry_points(group="edged.adapters") if one.dist.name == "edged"]
    assert {one.name: one.load() for one in points} == {
        name: find_adapter(name) for name in SHIPPED_ADAPTERS
    }
