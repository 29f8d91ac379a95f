"""Clean amd64 root file systems, each with the packages in its /opt."""

import shutil
import subprocess

import pytest

from tests.support.packages import ROOT, package

SUITES = ("bookworm", "trixie", "jammy", "noble")


class Root:
    def __init__(self, suite, folder):
        self.suite, self.folder = suite, folder

    def shell(self, script, *, network=False):
        """In namespaces of its own, so that it has no network, and what it starts ends with it."""
        enter = 'mount --bind "$0" "$0" && mount -t proc none "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" bash -ec "$1"'
        command = [
            "unshare",
            *["--net"] * (not network),
            "--mount",
            "--pid",
            "--fork",
            "sh",
            "-c",
            enter,
        ]
        environment = {
            "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
            "HOME": "/root",
            "LANG": "C.UTF-8",
            "SYSTEMD_OFFLINE": "1",
        }
        done = subprocess.run(
            [*command, self.folder, script], capture_output=True, text=True, env=environment
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def with_daemon(self, script):
        """With no systemd running, the daemon is started as its user by hand."""
        return self.shell(f"""
            install -d -o edged /var/lib/edged /run/edged
            setpriv --reuid edged --regid edged --clear-groups edged serve > /tmp/log 2>&1 &
            until edged status > /dev/null 2>&1; do kill -0 $! || (cat /tmp/log; false); done
            {script}
        """)


def fresh(suite, folder):
    subprocess.run(["make", "-s", made := f".board/roots/{suite}"], check=True, cwd=ROOT)
    subprocess.run(["cp", "-a", ROOT / made, folder], check=True)
    for name in ("edged", "edged-model"):
        shutil.copy(package(name, "amd64"), folder / "opt")
    yield Root(suite, folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="module", params=SUITES)
def root(request, tmp_path_factory):
    yield from fresh(request.param, tmp_path_factory.mktemp("root") / "root")


@pytest.fixture
def bookworm(tmp_path):
    yield from fresh("bookworm", tmp_path / "root")
