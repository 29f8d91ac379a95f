"""Power cuts, which SIGKILL cannot show: it leaves the kernel's cache intact.

A VFS records every write and sync of a run of doses. The disk is then rebuilt as a cut would have
left it at each moment, with the unsynced writes lost, or kept in part and torn.
"""

import random
from functools import partial
from pathlib import Path

import apsw
import pytest

from edged.store import Store, database
from edged.store.encryption import CREDENTIAL, is_encrypted
from tests.support.site import one_call

SECTOR = 512
CIPHER_VFS = "multipleciphers-recording"
DOSES = one_call(
    'for_each: "{{ range(1, 9) }}", call: controller.dose, with: {batch: "{{ item }}"}'
)


class RecordingVfs(apsw.VFS):
    def __init__(self):
        self.events = []
        super().__init__("recording", "unix", makedefault=True)

    def xOpen(self, name, flags):
        return RecordingFile(self.events, name, flags)


class RecordingFile(apsw.VFSFile):
    def __init__(self, events, name, flags):
        self._events = events
        self._name = Path(
            name.filename() if isinstance(name, apsw.URIFilename) else name or "temp"
        ).name
        super().__init__("unix", name, flags)

    def xWrite(self, data, offset):
        super().xWrite(data, offset)
        self._events.append(("write", self._name, (offset, bytes(data))))

    def xSync(self, flags):
        super().xSync(flags)
        self._events.append(("sync", self._name, None))


def disk_after(events, survival, rng):
    """Each sector that was written and not synced has reached the disk with probability `survival`."""
    files = {}
    for name in ("edged.db", "edged.db-wal"):
        own = [(kind, detail) for kind, file, detail in events if file == name]
        synced = max((at for at, (kind, _) in enumerate(own) if kind == "sync"), default=-1)
        image = files[name] = bytearray()
        for at, (kind, detail) in enumerate(own):
            offset, data = detail if kind == "write" else (0, b"")
            for start in range(0, len(data), SECTOR):
                if at < synced or rng.random() < survival:
                    piece, where = data[start : start + SECTOR], offset + start
                    image.extend(bytes(max(0, where - len(image))))
                    image[where : where + len(piece)] = piece
    return files


@pytest.fixture
def vfs():
    default, recording = apsw.vfs_names()[0], RecordingVfs()
    yield recording
    if CIPHER_VFS in apsw.vfs_names():  # it points into the recording one
        apsw.unregister_vfs(CIPHER_VFS)
    recording.unregister()
    apsw.set_default_vfs(default)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("synchronous", "key", "holds"),
    [(None, None, True), (None, "k", True), ("normal", None, False)],
    ids=["as shipped", "encrypted", "NORMAL"],
)
async def test_no_action_lacks_its_intent_after_a_power_cut(
    bench, controller, vfs, monkeypatch, tmp_path, synchronous, key, holds
):
    if key:
        (tmp_path / CREDENTIAL).write_text(key)
        monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
        above = partial(apsw.Connection, vfs=CIPHER_VFS)
        monkeypatch.setattr(apsw, "Connection", above)
    monkeypatch.setitem(
        database.WRITER_PRAGMAS, "wal_autocheckpoint", 30
    )  # so that cuts land in checkpoints too
    if synchronous:
        monkeypatch.setitem(database.WRITER_PRAGMAS, "synchronous", synchronous)
    controller.answer = lambda request: (
        vfs.events.append(("act", None, int(request.split()[1]))) or "OK\n"
    )
    await bench.start(DOSES)
    begun = len(vfs.events)
    assert (await bench.run())["outcome"] == "done"
    events = list(vfs.events)
    await bench.stop()
    assert any(event[:2] == ("sync", "edged.db") for event in events[begun:])

    rng, unrecorded = random.Random(0), []
    moments = {
        at + after
        for at, event in enumerate(events)
        if at >= begun and event[0] != "write"
        for after in (0, 1)
    }
    for moment in sorted(moments):
        acted = {batch for kind, _, batch in events[:moment] if kind == "act"}
        for survival in (0, 0.5, 0.95):
            (folder := tmp_path / f"cut-{moment}-{survival}").mkdir()
            for name, image in disk_after(events[:moment], survival, rng).items():
                (folder / name).write_bytes(image)
            assert is_encrypted(folder / "edged.db") == bool(key)
            with Store(folder / "edged.db", key=key) as store:
                for row in store.runs.latest():
                    store.runs.load(row.no)
                store.audit.verify()
                intents = {
                    record["args"]["batch"]
                    for record in store.audit.page(0, 100)
                    if record["event"] == "intent"
                }
            unrecorded += acted - intents
    assert (not unrecorded) == holds
