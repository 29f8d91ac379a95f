import os
import subprocess
from contextlib import suppress

import pytest
import structlog
from hypothesis import HealthCheck, settings

from tests.support.bench import Bench
from tests.support.daemon import LiveDaemon
from tests.support.wire import Controller

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "serve" in item.fixturenames:  # a real daemon takes a second to start
            item.add_marker("slow")


def pytest_runtest_setup(item):
    if item.get_closest_marker("root") and os.geteuid():
        pytest.skip("needs root")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"a test may not be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture
def logs():
    with structlog.testing.capture_logs() as captured:
        yield captured


@pytest.fixture
def controller(tmp_path):
    device = Controller(tmp_path / "controller.tty")
    yield device
    device.unplug()


@pytest.fixture
async def bench(tmp_path, controller, logs):
    made = Bench(tmp_path)
    yield made
    await made.stop()
    assert not [entry for entry in logs if entry.get("exc_info")]


@pytest.fixture
def broker(tmp_path_factory):
    from tests.support.broker import Broker

    (made := Broker(tmp_path_factory.mktemp("broker"))).start()
    yield made
    made.stop()


@pytest.fixture
def fleet(tmp_path, broker, serve):
    from tests.support.fleet import Fleet

    return Fleet(tmp_path, broker, serve)


@pytest.fixture
def serve():
    """Starts a daemon on a site file, and ends it at the end of the test."""
    started = []

    def start(site, *program):
        started.append(daemon := LiveDaemon(site, program or ("-m", "edged")))
        daemon.start()
        return daemon

    yield start
    for daemon in started:
        with suppress(subprocess.TimeoutExpired):  # a clean exit saves its coverage
            if daemon.process.poll() is None:
                daemon.process.terminate()
                daemon.process.wait(3)
        daemon.kill()
        assert "Traceback" not in daemon.log.read_text(errors="replace")
