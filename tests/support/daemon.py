"""A real daemon, and the real command line."""

import json
import subprocess
import sys
import time

from edged.demo.process import Daemon


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
    return found


def edged(*args, **options):
    command = [sys.executable, "-m", "edged", *map(str, args)]
    done = subprocess.run(
        command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


class LiveDaemon(Daemon):
    def ask(self, method, **params):
        with self.client() as client:
            return client.call(method, **params)

    def settle(self, run):
        return self.ask("follow", run=run["id"], types=[], until="person")

    def cli(self, *args):
        return edged("-c", self.site, *args)

    def json(self, *args):
        return json.loads(self.cli(*args, "--json").stdout)
