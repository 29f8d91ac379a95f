"""`edged import monit`, on monit's own files and on others that the real monit accepts."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edged.core.errors import Invalid
from edged.setup.monit import import_monit
from edged.syntax import Source
from tests.support.daemon import edged

HERE = Path(__file__).with_name("monit")
STYLES = sorted(HERE.glob("*.monitrc"))


def imported(folder, text):
    (file := folder / "monitrc").write_text(text)
    return import_monit(file)


def assert_valid_and_no_longer(found, folder):
    """A service's lines are those from its `check` to the next, with what they include."""
    (site := folder / "edged.yaml").write_text(found.site_file())
    assert json.loads(edged("-c", site, "check", "--json").stdout)["workflows"] == list(
        found.checks
    )
    assert len(found.site_file().partition("\n\n")[0].strip().splitlines()) == 3 + len(found.checks)
    for (file, line), checks in found.services.items():
        first, *rest = Path(file).read_text().splitlines()[line - 1 :]
        body = re.split(r"(?im)^\s*check\s", "\n".join(rest))[0]
        assert len(checks) <= 1 + len(re.findall(r"(?m)^\s*[^#\s]", body)), first


@pytest.mark.slow
def test_monits_own_sample_is_imported_with_every_rule_understood(tmp_path):
    sample = re.sub(r"(?m)^##.*|^#", "", Path("/etc/monit/monitrc").read_text())
    found = imported(tmp_path, sample)
    assert len(found.services) == len(re.findall(r"(?m)^ *check ", sample)) >= 9
    assert [note for note in found.notes if "understood" in note.text] == []
    assert_valid_and_no_longer(found, tmp_path)


@pytest.mark.slow
def test_so_are_the_files_that_debian_ships_for_its_services(tmp_path):
    found = imported(tmp_path, "include /etc/monit/conf-available/*")
    assert len(found.services) > 40
    assert [note for note in found.notes if "left out" in note.text] == []
    assert_valid_and_no_longer(found, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("file", STYLES, ids=lambda file: file.stem)
def test_so_are_files_in_other_styles(tmp_path, file):
    (own := tmp_path / "monitrc").write_text(f"set idfile {tmp_path}/id\ninclude {file}\n")
    own.chmod(0o600)
    said = subprocess.run(["monit", "-t", "-c", own], cwd=HERE, capture_output=True, text=True)
    assert "Control file syntax OK" in said.stdout, said
    assert_valid_and_no_longer(found := import_monit(file), tmp_path)
    assert "hunter2" not in found.site_file()


PROCESS = 'check process p with pidfile /p start program = "/s go" stop program = "/s halt" '
SCRIPTS = "pidfile: /p, start: /s go, stop: /s halt"
MEANINGS = {
    PROCESS: f"p: {{{SCRIPTS}}}",
    PROCESS + "mode passive if cpu > 5% then restart": "p: {pidfile: /p, cpu: 5%}",
    PROCESS + "if does not exist for 2 cycles then alert": "p: {pidfile: /p, fail: 2}",
    PROCESS + "if children > 0 then restart": f"p: {{{SCRIPTS}, children: 0}}",
    PROCESS
    + "if threads >= 9 then alert": f"p: {{{SCRIPTS}}}\np-threads: {{of: p, threads: {{below: 9}}}}",
    PROCESS
    + "if failed port 80 for 3 cycles then restart": f"p: {{{SCRIPTS}}}\np-tcp: {{of: p, tcp: 'localhost:80', restart: true, fail: 3}}",
    PROCESS
    + "if failed port 2 3 cycles then alert": f"p: {{{SCRIPTS}}}\np-tcp: {{of: p, tcp: 'localhost:2', fail: 3}}",
    PROCESS + "if 2 restarts within 4 cycles then timeout": f"p: {{{SCRIPTS}, limit: 2 per 1h}}",
    'check process p matching "a b" start "/usr/sbin/service p start" stop "/usr/sbin/service q stop"': "p: {matching: a b, start: /usr/sbin/service p start, stop: /usr/sbin/service q stop}",
    'check process p matching p if exist then exec "/sbin/reboot"': "p: {matching: p, exists: false, reboot: true}",
    'check host h address h if failed ping then alert if failed ping for 9 cycles then exec "/sbin/reboot"': "h: {ping: h}\nh-ping: {ping: h, reboot: true, fail: 9}",
    PROCESS
    + "if not exist then alert if not exist for 4 cycles then restart": f"p: {{pidfile: /p}}\np-pidfile: {{{SCRIPTS}, fail: 4}}",
    PROCESS
    + "if cpu > 9% then restart if failed port 1 then alert": f"p: {{{SCRIPTS}}}\np-cpu: {{of: p, cpu: 9%, restart: true}}\np-tcp: {{of: p, tcp: 'localhost:1'}}",
    'check file f path /f if match "x" for 3 cycles then exec "/x"': "f: {file: /f, match: x}",
    'check system s if swap > 9% then exec "/sbin/shutdown -r +1"': "s: {swap: 9%, reboot: true}",
    "check host h address h if failed port 80 protocol http http headers [X-Api-Key: k] then alert": "h: {http: 'http://h/', status: {below: 500}}",
    "check file f path /f if size < 2 kB then alert": "f: {file: /f, size: {at_least: 2KiB}}",
    "check file f path /f if size >2MB then alert": "f: {file: /f, size: 2MiB}",
    "check file f path /f if timestamp newer than 2 hours then alert": "f: {file: /f, older_than: 2h}",
    'check file f path /f if content != "ok" then alert': "f: {file: /f, match: '^(?!.*(?:ok))'}",
    "check program t path /t if status = 1 then alert": "t: {program: /t, status: {not: 1}}",
    'check program t path /t if content = "bad" then alert': "t: {program: /t, status: any, lacks: bad}",
    "check host h address h if succeeded port 23 then alert": "h: {tcp: 'h:23', reachable: false}",
    'check host h address "::1" if failed port 53 type udp protocol dns then alert': "h: {udp: '[::1]:53', protocol: dns}",
    "check host h address h if failed port 443 protocol https status < 500 then alert": "h: {http: 'https://h/', status: {below: 500}, insecure: true}",
    'check host h address h if failed port 80 protocol http username "a" password "b" content = "x" then alert': "h: {http: 'http://h/', status: {below: 500}}",
    'check system "my box" if memory > 1 GB 2 times within 3 cycles then alert': "my-box: {memory: 1GiB, fail: 2 of 3}",
    'check file on path /f every "* 8-17 * * *"': "'on': {file: /f, mute: 18:00-08:00}",
    "check file a.b path /a check file a-b path /b depends on a.b": "a.b: {file: /a}\na-b2: {file: /b, needs: a.b}",
}


@pytest.mark.parametrize("text", MEANINGS)
def test_a_rule_keeps_its_meaning(tmp_path, text):
    assert imported(tmp_path, text).checks == Source("", MEANINGS[text].encode()).load().plain()


def test_what_is_left_out_is_listed_by_file_and_line_and_the_rest_is_kept():
    found = import_monit(HERE / "split.monitrc")
    assert [(Path(file).name, line) for (file, line), _ in found.notes] == [
        ("20-files.conf", 3),
        ("20-files.conf", 8),
    ]
    assert list(found.checks) == ["wwan", "wwan-download", "key", "spool", "spool-time"]
    assert found.checks["key"] == {"file": "/etc/app/key", "mode": "0600", "user": "root"}


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_saved_on_windows_gives_the_same_checks(newline, tmp_path):
    text = (HERE / "gateway.monitrc").read_text()
    (saved := tmp_path / "saved").write_text(
        text.replace("    ", "\t"), "utf-8-sig", newline=newline
    )
    assert import_monit(saved).checks == imported(tmp_path, text).checks


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("set daemon 5\ninclude monitrc", r"monitrc:2: .* includes itself"),
        ('check file f\n path "/f', r'monitrc:2: this " is not closed'),
        ("version: 1\n", "not monit's control file"),
        ("check file f path /f\0", "save it as UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(Invalid, match=message):
        imported(tmp_path, text)


WORDS = " ".join(file.read_text() for file in STYLES).replace('"', "").replace("'", "").split()


@pytest.mark.slow
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(list(MEANINGS)),
    st.integers(4, 30),
    st.lists(st.sampled_from(WORDS), max_size=4),
)
def test_whatever_is_put_into_a_rule_gives_a_site_file_or_an_error(
    tmp_path_factory, text, at, junk
):
    words = text.split()
    try:
        found = imported(
            tmp_path_factory.mktemp("rule"), " ".join([*words[:at], *junk, *words[at:]])
        )
    except Invalid:
        return
    assert found.checks or found.notes
    assert (Source("", found.site_file().encode()).load().plain()["checks"] or {}) == found.checks


@pytest.mark.slow
@pytest.mark.root
def test_beside_the_real_monit_it_notices_and_repairs_the_same_real_faults():
    tool = Path(__file__).parents[2] / "tools/beside_monit.py"
    done = subprocess.run(
        [sys.executable, tool, "--json"], capture_output=True, text=True, env=os.environ
    )
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)
    assert len(results) >= 20
    assert {name: one["edged"] for name, one in results.items()} == {
        name: one["monit"] for name, one in results.items()
    }
    assert {one["monit"] for one in results.values()} == {"noticed", "repaired"}
