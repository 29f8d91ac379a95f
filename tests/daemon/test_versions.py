"""The daemon keeps the files that worked, and can run them in place of the present ones."""

import pytest

from edged.site import versions
from edged.site.versions import File, Version, Versions
from tests.support.daemon import edged, wait_for

SITE = """\
version: 1
graphs: ../graphs
profiles: profiles
notify: {log: {run: [sh, -c, "cat >> FOLDER/told"]}}
devices:
  relay: {adapter: gpio, chip: a, line: 1, direction: output, safe: inactive, simulated: relay.line}
  meter: {adapter: uart, port: meter.tty, profile: meter, simulated: {rules: {on: ., reply: "7\\n"}}}
  mine: {adapter: python, module: tools.py}
workflows: {main: {}}
policy: {rules: {tools: relay.pulse, action: allow, limit: 1 per 1h}}
"""
FILES = {
    "site/edged.yaml": SITE,
    "graphs/main.yaml": "version: 1\nname: main\nstart: a\nnodes: {a: {end: done, reason: first}}\n",
    "site/profiles/meter.yaml": "version: 1\nname: meter\nadapter: uart\ncommands: {read: {effect: read, send: \"?\\n\", expect: '(?P<n>7)\\n'}}\n",
    "site/tools.py": "import edged\n@edged.tool(effect='read')\ndef one() -> int:\n    return 1\n",
}


@pytest.fixture
def daemon(tmp_path, serve):
    for name, text in FILES.items():
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text.replace("FOLDER", str(tmp_path)))
    return serve(tmp_path / "site/edged.yaml")


def edit(daemon, old, new):
    (path := daemon.site.parents[1] / "graphs/main.yaml").write_text(
        path.read_text().replace(old, new)
    )


def reason(daemon):
    return daemon.json("run", "main")["reason"]


def history(daemon):
    found = daemon.json("config", "history")
    return found["running"], [one["origin"] for one in found["versions"]]


@pytest.mark.parametrize("broken", [*FILES, "emptied"])
def test_it_starts_loudly_from_the_last_files_that_worked(daemon, tmp_path, broken):
    pulse = ("call", "relay.pulse", "duration=10ms")
    assert daemon.cli(*pulse).returncode == 0
    daemon.stop()
    path = tmp_path / (broken if broken in FILES else "site/edged.yaml")
    good = path.read_text()
    path.write_text("" if broken == "emptied" else good + "  (: [\n")
    daemon.start()
    [problem] = daemon.ask("status")["problems"]
    assert ("running the kept version 1" in problem["cause"], path.name in problem["cause"]) == (
        True,
        True,
    )
    wait_for(
        lambda: (
            "running the kept version 1" in (tmp_path / "told").read_text()
            if (tmp_path / "told").exists()
            else None
        )
    )
    assert (reason(daemon), daemon.json("call", "meter.read"), daemon.json("call", "mine.one")) == (
        "first",
        {"n": "7"},
        1,
    )
    assert "(limited)" in daemon.cli(*pulse).stderr  # it is the same relay
    assert path.name in daemon.cli("config", "diff").stdout
    assert daemon.cli("reload").returncode == 2
    path.write_text(good)
    assert daemon.cli("reload").returncode == 0
    assert (daemon.ask("status")["problems"], history(daemon)) == ([], (1, ["files"]))


def test_with_no_files_that_ever_worked_it_does_not_start(tmp_path):
    (tmp_path / "edged.yaml").write_text("version: 1\ndevcies: {}\n")
    assert edged("serve", cwd=tmp_path).returncode == 2


@pytest.mark.parametrize("left", ["", "version: 1\n", "version: 1\nstate_dri: x\n", None])
def test_under_systemd_it_finds_its_state_though_the_file_has_lost_its_state_dir(
    tmp_path, serve, monkeypatch, left
):
    monkeypatch.setenv("STATE_DIRECTORY", str(state := tmp_path / "var"))
    (site := tmp_path / "edged.yaml").write_text(f"version: 1\nstate_dir: {state}\n")
    (daemon := serve(site)).stop()
    site.unlink() if left is None else site.write_text(left)
    daemon.start()
    assert "running the kept version 1" in daemon.ask("status")["problems"][0]["cause"]


def test_a_rollback_lasts_across_restarts_until_a_reload(daemon):
    edit(daemon, "first", "second")
    daemon.cli("reload")
    assert (
        "-nodes: {a: {end: done, reason: first}}\n+nodes: {a: {end: done, reason: second}}"
        in daemon.cli("config", "diff", "1").stdout
    )
    assert "no difference" in daemon.cli("config", "diff").stdout
    assert "now version 3" in daemon.cli("config", "rollback").stdout
    assert reason(daemon) == "first"
    daemon.kill()
    daemon.start()
    assert (reason(daemon), history(daemon)) == ("first", (3, ["files", "files", "rollback"]))
    assert "rollback good" in daemon.cli("audit").stdout
    daemon.cli("reload")
    assert (reason(daemon), history(daemon)[0]) == ("second", 4)
    assert "no version '9'" in daemon.cli("config", "rollback", "9").stderr


def test_a_restart_with_the_same_files_writes_no_version(daemon):
    record = daemon.site.parent / "state/versions/history.json"
    daemon.ask("status")
    before = record.stat().st_mtime_ns
    daemon.stop()
    daemon.start()
    daemon.cli("reload")
    assert record.stat().st_mtime_ns == before


def test_a_kept_version_that_was_altered_is_never_run(daemon):
    edit(daemon, "first", "second")
    daemon.cli("reload")
    [kept] = [
        one
        for one in daemon.site.parent.glob("state/versions/**/main.yaml")
        if "first" in one.read_text()
    ]
    kept.write_text(kept.read_text().replace("first", "altered"))
    assert "have been changed" in daemon.cli("config", "rollback").stderr
    assert reason(daemon) == "second"


def test_a_damaged_record_is_set_aside_and_reported(daemon):
    daemon.stop()
    (record := daemon.site.parent / "state/versions/history.json").write_text("[{")
    daemon.start()
    assert "history.json cannot be read" in daemon.ask("status")["problems"][0]["cause"]
    assert (record.with_suffix(".damaged").read_text(), history(daemon)) == ("[{", (1, ["files"]))


def test_failed_deploys_do_not_push_out_the_versions_that_worked(tmp_path):
    kept = Versions(tmp_path, tmp_path / "edged.yaml")
    for no, stage in enumerate(["good"] * 25 + ["refused"] * 25, 1):
        files = {"edged.yaml": File(b"%d" % no)}
        keys = {
            "name": "",
            "time": "",
            "by": "",
            "origin": "deploy",
            "site_file": str(kept.site_file),
        }
        kept.save(
            Version(
                no=no, digest=versions.digest_of(files), stage=stage, paths=tuple(files), **keys
            ),
            files,
        )
        kept.prune(())
    assert [one.no for one in Versions(tmp_path, tmp_path / "edged.yaml").all] == [
        *range(6, 26),
        *range(31, 51),
    ]
    assert len(list(tmp_path.glob("versions/*.root"))) == 40
