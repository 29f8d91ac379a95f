"""An installation with no llama.cpp, and one whose model came in the package edged-model."""

import subprocess
import sys

import msgspec
import pytest

from edged.model.files import cache
from tests.support.daemon import LiveDaemon
from tests.support.packages import TRIAGE, UNKNOWN_FAULT

# Importing a name that sys.modules maps to None fails, as if it were not installed.
WITHOUT = (
    "-c",
    "import sys, edged.cli\n"
    "sys.modules |= dict.fromkeys('llama_cpp numpy gguf huggingface_hub'.split())\n"
    "edged.cli.main()",
)


def edged_without(*args, **options):
    command = [sys.executable, *WITHOUT, *args]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_the_daemon_warns_once_and_its_decisions_are_unsure(tmp_path, request):
    site = tmp_path / "edged.yaml"
    site.write_text("version: 1\nmodel: {name: default}\nworkflows: {triage: {}}")
    (tmp_path / "triage.yaml").write_text(TRIAGE)
    daemon = LiveDaemon(site, WITHOUT)
    request.addfinalizer(daemon.kill)
    daemon.start()
    runs = [daemon.settle(daemon.ask("run", workflow="triage")) for _ in range(3)]
    assert [run["outcome"] for run in runs] == ["unknown"] * 3
    assert "edged-model" in runs[0]["decisions"][0]["note"]
    daemon.stop()
    warnings = [line for line in daemon.log.read_text().splitlines() if "warning" in line]
    assert sum("edged-model" in line for line in warnings) == 1


def test_why_uses_its_rules_and_says_so_once(tmp_path):
    done = edged_without("why", "--file", "-", input=UNKNOWN_FAULT, cwd=tmp_path)
    assert (done.returncode, done.stdout.count("llama.cpp is not installed")) == (0, 1)


def test_a_pull_names_what_is_missing():
    done = edged_without("model", "pull", "someone/something")
    assert (done.returncode, "gguf, huggingface_hub with pip" in done.stderr) == (1, True)


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("EDGED_MODELS", str(tmp_path / "own"))
    monkeypatch.setattr(cache, "PACKAGED", tmp_path / "packaged")

    def install(folder, name):
        (file := tmp_path / folder / f"{name}.gguf").parent.mkdir(exist_ok=True)
        file.write_bytes(b"GGUF")
        record = cache.Installed(name, folder, "main", cache.checksum(file), 4)
        file.with_suffix(".json").write_bytes(msgspec.json.encode(record))
        return file

    return install


def test_the_packages_model_is_used_until_the_user_pulls_one(install):
    packaged, large = install("packaged", "default"), install("own", "large")
    assert [one.path for one in cache.installed()] == [packaged, large]
    assert cache.usable("default") == packaged
    own = install("own", "default")
    assert [(one.source, one.path) for one in cache.installed()] == [("own", own), ("own", large)]
    assert cache.usable("default") == own
