"""These tests change the network that they run in, so `make test-network` gives them their own."""

import asyncio
import os

import pytest

from edged.testing import ManualClock
from tests.network.lab import Lab, as_user
from tests.support.bench import Bench

collect_ignore_glob = [] if os.environ.get("EDGED_OWN_NETWORK") else ["test_*"]

TARGETS = "[http://one.test, tls://198.51.100.1:443, http://two.test]"


class RepairClock(ManualClock):
    """Waits pass at once, until the step that should cure the fault: that has as long as it needs."""

    def __init__(self):
        super().__init__()
        self.is_curing = lambda: False

    async def sleep(self, seconds):
        if self.is_curing():
            await asyncio.sleep(0.1)
        else:
            await super().sleep(max(seconds, 120))


class Gateway(Bench):
    """The real runtime, with `link` on wan0 and the shipped repair."""

    def __init__(self, folder, lab):
        super().__init__(folder)
        self.clock, self._lab = RepairClock(), lab

    async def watch(self, targets=TARGETS, kind="ethernet", timeout="1s", **keys):
        keys = {"interface": "wan0", "ca_file": self._lab.ca_file} | keys
        more = "".join(f", {key}: {value}" for key, value in keys.items())
        (self.folder / "edged.yaml").write_text(
            "version: 1\nworkflows: {uplink: {}}\npolicy: {rules: {tools: '*', action: allow}}\n"
            f"devices:\n  link: {{adapter: network, kind: {kind}, targets: {targets}, timeout: {timeout}{more}}}\n"
        )
        await self.restart()

    async def use(self, tool, user="edged"):
        with as_user(user):
            return await self.call(f"link.{tool}")

    async def fault(self):
        run = await self.use("check")
        return run["output"]["fault"] if run["output"] else run["reason"]

    async def repair(self, cure=None, user="edged"):
        """The run's outcome, and the steps that it took."""

        def steps():
            calls = self.show(run)["calls"]
            return [one["tool"].removeprefix("link.") for one in calls if one["effect"] != "read"]

        with as_user(user):
            run = await self.submit("uplink")
            self.clock.is_curing = lambda: cure in steps()
            self.last = await self.ended(run)
        print(self.last["reason"])
        return self.last["outcome"], steps()


@pytest.fixture(scope="session")
def _lab(tmp_path_factory):
    made = Lab(tmp_path_factory.mktemp("lab"))
    yield made
    made.stop()


@pytest.fixture
def lab(_lab):
    _lab.wire()
    yield _lab
    _lab.unwire()


@pytest.fixture
async def gateway(tmp_path, lab, logs):
    made = Gateway(tmp_path, lab)
    yield made
    await made.stop()
    assert not [entry for entry in logs if entry.get("exc_info")]
