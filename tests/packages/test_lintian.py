"""The packages as files: Debian's own checker, and their size."""

import subprocess

import pytest

from tests.support.packages import package

pytestmark = [pytest.mark.release, pytest.mark.timeout(1800)]


@pytest.mark.parametrize("architecture", ["amd64", "arm64"])
@pytest.mark.parametrize("name", ["edged", "edged-model"])
def test_lintian_finds_no_error(name, architecture):
    command = ["lintian", "--allow-root", "--fail-on", "error", package(name, architecture)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("architecture", ["amd64", "arm64"])
def test_edged_is_a_small_download(architecture):
    assert package("edged", architecture).stat().st_size <= 30 * 10**6
