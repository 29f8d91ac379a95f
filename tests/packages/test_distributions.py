"""The amd64 packages, installed with no network in a clean root file system of each distribution."""

import json
import re
import shlex
import time

import pytest

from tests.support.packages import UNKNOWN_FAULT

pytestmark = [pytest.mark.release, pytest.mark.timeout(3600)]

PYTHONS = {"bookworm": "3.11", "trixie": "3.13", "jammy": "3.11", "noble": "3.12"}
APT = "DEBIAN_FRONTEND=noninteractive apt -y -qq"
EXTRAS = "aiomqtt, apprise, can, cantools, gpiod, httpx2, pymodbus, pynmeagps, pyroute2"


def test_it_installs_and_its_checks_pass(root):
    began = time.monotonic()
    root.shell(f"{APT} install /opt/edged_*.deb")
    print(f"{root.suite}: installed in {time.monotonic() - began:.0f} s")
    version = root.shell(
        f"/usr/lib/edged/bin/python3 -c 'import {EXTRAS}, sys; print(sys.version)'"
    )
    assert version.startswith(PYTHONS[root.suite])
    status = root.with_daemon("""
        for _ in $(seq 100); do ! edged status | grep -q '3 healthy' || break; done
        edged status --json
    """)
    states = {one["workflow"]: one["sample"] for one in json.loads(status)["watches"]}
    assert states == dict.fromkeys(["root", "memory", "board"], "healthy")


def test_the_shipped_repairs_pass_their_cases_there(root):
    assert re.search(
        r"\d\d passed, 0 failed", root.shell("cd /tmp && edged eval modem can-bus gnss")
    )


def test_with_no_model_the_demo_runs_and_a_pull_says_what_is_missing(root):
    assert root.shell("edged demo 2>&1").count("install the package edged-model") == 1
    assert "install the package edged-model" in root.shell("! edged model pull 2>&1")


def test_the_model_works_and_loads_nothing_from_the_working_directory(root):
    said = root.shell(f"""
        {APT} install /opt/edged-model_*.deb > /dev/null
        cd /tmp && echo {shlex.quote(UNKNOWN_FAULT)} > log
        cp /usr/lib/edged/model-packages/llama_cpp/lib/libggml-cpu-x64.so libggml-rpc.so
        LD_DEBUG=files LD_DEBUG_OUTPUT=/tmp/loaded edged why --file log --json
    """)
    [finding] = json.loads(said)["findings"]
    assert (finding["cause"], finding["by"]) == ("camera_fault", "model")
    loaded = root.shell("cat /tmp/loaded.*")
    assert ("libggml-cpu-" in loaded, "libggml-rpc" in loaded) == (True, False)
    assert root.shell("edged model list --verify").count(" ok") == 2


def test_the_models_numpy_does_not_hide_the_systems(root):
    root.shell("! /usr/lib/edged/bin/python3 -c 'import numpy' 2>/dev/null")


def test_doctor_looks_for_models_where_the_service_does(root):
    root.shell("echo 'model: {name: large}' >> /etc/edged/edged.yaml")
    assert "with EDGED_MODELS=/var/cache/edged" in " ".join(root.shell("! edged doctor").split())


def test_both_can_be_installed_again_and_after_a_removal(root):
    site = root.shell("cat /etc/edged/edged.yaml")
    for before in ("true", f"{APT} remove edged"):
        root.shell(f"{before} && {APT} reinstall /opt/edged*.deb")
        assert root.shell("edged model list").count(" ok") == 2
        root.shell("ls /usr/lib/edged/{site-packages/edged,model-packages/numpy}/__pycache__/*.pyc")
        assert root.shell("cat /etc/edged/edged.yaml") == site


def test_a_purge_leaves_nothing(root):
    root.shell(f"{APT} purge edged edged-model")
    assert root.shell("find /etc /usr /var/lib /var/cache -name '*edged*'") == ""
