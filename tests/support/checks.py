"""A daemon's parts with checks on this real machine, and real things for them to check."""

import asyncio
import http.server
import os
import shutil
import signal
import socket
import subprocess
import textwrap
import threading
from contextlib import asynccontextmanager, contextmanager, suppress

from edged.core.clock import Clock
from edged.daemon.daemon import Daemon
from edged.daemon.loading import Loaded
from edged.runtime import load_workflows
from edged.site.site import Site
from edged.site.versions import Versions
from edged.store import Store
from tests.support.watching import Watched


def load(folder, checks, more="", clock=None):
    """`checks` starts on line 3 of the site file."""
    body = textwrap.indent(textwrap.dedent(checks).strip("\n"), "  ")
    (file := folder / "edged.yaml").write_text(f"version: 1\nchecks:\n{body}\n{more}")
    site = Site.load(file, clock or Clock())
    return site, load_workflows(site)


@asynccontextmanager
async def checking(folder, checks, more="", clock=None):
    store = Store(clock=clock or Clock())
    site, workflows = load(folder, checks, more, store.clock)
    site.paths.state_dir.mkdir(exist_ok=True)
    async with Daemon(
        Loaded(site, workflows, {}), Versions(site.paths.state_dir, site.file), store
    ) as daemon:
        yield Watched(daemon, store)


async def verdicts(folder, checks):
    """For each check that only alerts: `healthy`, what is failing, or `unknown: WHY`."""
    async with checking(folder, checks, "check_defaults: {every: 1h, fail: 9}") as site:
        names = list(site.daemon.site.checks)
        runs = await asyncio.gather(*map(site.run, names))

    def verdict(run):
        cause = run["reason"].partition(": ")[2].removesuffix(".")
        return {"healthy": "healthy", "escalated": cause}.get(run["outcome"], f"unknown: {cause}")

    return dict(zip(names, map(verdict, runs), strict=True))


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def unique_name(folder):
    """A copy of `sleep`, under a name that no other test's process has."""
    return shutil.copy(shutil.which("sleep"), folder / f"job{os.urandom(4).hex()}")


@contextmanager
def running(*command, **options):
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


@contextmanager
def web_server(pages, tls=None):
    """Python's own HTTP server. `pages` maps a path to a status and a body. It yields its port."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = pages.get(self.path, (404, ""))
            body = body(self) if callable(body) else body
            self.send_response(status)
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
