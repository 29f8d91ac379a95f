"""An encrypted store: converting it, and never losing it to a key."""

import subprocess
import sys

import pytest

from edged import EdgedError, Store
from edged.store import encryption
from tests.support.daemon import edged

KEY = "it's & 100% é #1+"
WORKFLOW = "version: 1\nname: main\nstart: a\nnodes: {a: {end: done, reason: a-plain-word}}\n"


def contents(folder):
    return {
        one.name: one.read_bytes()
        for one in folder.glob("*.db*")
        if one.suffix in (".db", ".db-wal")
    }


@pytest.fixture
def crashed(tmp_path):
    """An encrypted store, whose latest value is still in its WAL."""
    (tmp_path / "live").mkdir()
    with Store(tmp_path / "live/edged.db", key=KEY, unattended=True) as store:
        store.memory.put(["sim"], "pin", "a-plain-word")
        subprocess.run(["cp", "-r", tmp_path / "live", tmp_path / "copy"], check=True)
    return tmp_path / "copy/edged.db"


@pytest.mark.parametrize(
    ("key", "message"), [(None, "no key was given"), ("wrong", "does not open")]
)
def test_a_wrong_key_changes_nothing(crashed, key, message):
    before = contents(crashed.parent)
    assert (len(before), b"a-plain-word" in b"".join(before.values())) == (2, False)
    with pytest.raises(EdgedError, match=message):
        Store(crashed, key=key, unattended=True)
    assert contents(crashed.parent) == before
    with Store(crashed, key=KEY, unattended=True) as store:
        assert (store.memory.get(["sim"], "pin").value, store.ledger.switch("lost")) == (
            "a-plain-word",
            None,
        )


def test_a_backup_has_the_same_key(crashed, tmp_path):
    with Store(crashed, key=KEY) as store:
        store.backup(backup := tmp_path / "backup.db")
    assert encryption.is_encrypted(backup)
    with Store(backup, key=KEY) as store:
        assert store.memory.get(["sim"], "pin")


def test_damage_past_the_first_page_is_still_found(crashed):
    Store(crashed, key=KEY).close()
    with crashed.open("r+b") as file:
        file.seek(5000)
        file.write(b"x" * 20_000)
    with Store(crashed, key=KEY, unattended=True) as store:
        assert "is damaged" in store.ledger.switch("lost")
    assert encryption.is_encrypted(crashed)


@pytest.mark.parametrize("at", ["chmod", "replace"])
def test_a_conversion_that_is_killed_leaves_the_store_whole(crashed, at):
    program = f"""import os, pathlib, sys
from edged.store import encryption
pathlib.Path.{at} = lambda *_: os._exit(9)
encryption.convert(pathlib.Path(sys.argv[1]), sys.argv[2], None)"""
    assert subprocess.run([sys.executable, "-c", program, crashed, KEY]).returncode == 9
    with Store(crashed, key=KEY) as store:
        assert store.memory.get(["sim"], "pin")
    assert list(crashed.parent.glob("*converting*")) == []  # which was plain


@pytest.mark.slow
def test_a_daemons_store_is_encrypted_by_its_credential_and_converts_back(
    tmp_path, serve, monkeypatch
):
    (tmp_path / "main.yaml").write_text(WORKFLOW)
    (site := tmp_path / "edged.yaml").write_text("version: 1\nworkflows: {main: {}}\n")
    (daemon := serve(site)).json("run", "main")
    daemon.kill()
    (key := tmp_path / encryption.CREDENTIAL).write_text(f"{KEY}\r\n")
    (other := tmp_path / "other").write_text("another key\n")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    daemon.start()
    daemon.json("run", "main")
    assert b"a-plain-word" not in b"".join(contents(tmp_path / "state").values())
    assert "stop that one first" in edged("-c", site, "decrypt", "--key-file", key).stderr
    daemon.stop()

    assert edged("-c", site, "encrypt", "--key-file", other, "--old-key-file", key).returncode == 0
    with pytest.raises(EdgedError, match="the key does not open"):
        daemon.start()
    assert "the key does not open" in edged("-c", site, "decrypt", "--key-file", key).stderr
    assert edged("-c", site, "decrypt", "--key-file", other).returncode == 0
    monkeypatch.delenv("CREDENTIALS_DIRECTORY")
    daemon.start()
    assert (len(daemon.ask("runs")), daemon.ask("status")["store"]["lost"]) == (2, None)
