"""Moving from an installation with pip to the package, and from one distribution to the next."""

import gzip
import json
import shutil

import pytest

from tests.docs.manual import Page
from tests.support.packages import ROOT

pytestmark = [pytest.mark.release, pytest.mark.timeout(3600)]

SITE = "version: 1\nstate_dir: /var/lib/edged\nsocket: /run/edged/edged.sock\n"
UNUSED_UNIT = "/etc/edged/edged.service\n"
AS_WITH_PIP = f"""
    mkdir -p /opt/edged/bin /etc/edged /etc/sysusers.d /etc/systemd/system/edged.service.d && cd /opt/systemd
    install /bin/false /opt/edged/bin/edged && ln -s /opt/edged/bin/edged /usr/local/bin/
    cp edged.sysusers /etc/sysusers.d/edged.conf && systemd-sysusers
    cp drop-ins/ros2.conf /etc/systemd/system/edged.service.d/
    printf '{SITE}' > /etc/edged/edged.yaml && cp edged.service /etc/edged/
    systemctl enable /etc/edged/edged.service
    install -d -o edged /var/lib/edged /run/edged && install -o edged /opt/edged.db /var/lib/edged/
"""


def test_the_site_file_and_the_store_are_taken_over(bookworm):
    shutil.copytree(ROOT / "systemd", bookworm.folder / "opt/systemd")
    store = gzip.decompress((ROOT / "tests/store/formats/2.db.gz").read_bytes())
    (bookworm.folder / "opt/edged.db").write_bytes(store)
    bookworm.shell(AS_WITH_PIP)
    [steps] = [one for one in Page("docs/install.md").blocks("sh") if "disable" in one.text]
    bookworm.shell(f"cd /opt\n{steps.text}")

    enabled = bookworm.shell(
        "readlink -e /etc/systemd/system/multi-user.target.wants/edged.service"
    )
    assert enabled == "/usr/lib/systemd/system/edged.service\n"
    assert bookworm.shell("grep -rl /opt/edged /etc; ls /opt/edged || true") == UNUSED_UNIT
    assert bookworm.shell("cat /etc/edged/edged.yaml") == SITE
    assert json.loads(bookworm.with_daemon("edged runs --json"))


def test_edged_follows_an_upgrade_of_python(bookworm):
    bookworm.shell("apt -y -qq install /opt/edged_*.deb")
    shutil.copy("/etc/hosts", bookworm.folder / "etc")
    upgrade = """
        export DEBIAN_FRONTEND=noninteractive && sed -i s/bookworm/trixie/ /etc/apt/sources.list
        apt-get update -qq && apt-get -y -qq --no-install-recommends install python3
        apt-get -y -qq purge python3.11-minimal
    """
    bookworm.shell(upgrade, network=True)
    assert bookworm.shell("readlink /usr/lib/edged/bin/python3") == "/usr/bin/python3.13\n"
    assert json.loads(bookworm.with_daemon("edged status --json"))["problems"] == []
