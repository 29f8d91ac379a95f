"""Encrypting the store's file with SQLite3 Multiple Ciphers, and turning it back."""

import glob
import os
import urllib.parse
from contextlib import closing, suppress
from pathlib import Path

import apsw

from edged.core.errors import StoreError
from edged.core.files import sync_folder

CREDENTIAL = "edged.store-key"
"""The name of the systemd credential that holds the daemon's key."""

_CIPHER = "chacha20"
"""With Poly1305. It is named, so that a change of the library's default cannot lock a store."""
_PLAIN = b"SQLite format 3\0"
_CLEAR_BYTES = slice(21, 24), b"@  "
"""Every SQLite file has these, and the cipher leaves them as they are."""


def key_from(file: Path) -> str:
    try:
        key = file.read_text("utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "it is not UTF-8 text")
        raise StoreError(f"cannot read the store's key from {file}: {cause}", code="key") from None
    if not key or not key.isprintable():
        raise StoreError(f"the store's key in {file} must be one line of text", code="key")
    return key


def daemon_key() -> str | None:
    """The key that systemd has given this process, if it has given one."""
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    return key_from(file) if folder and (file := Path(folder, CREDENTIAL)).exists() else None


def is_encrypted(path: Path) -> bool | None:
    """None if it is no database at all. No connection of this process may have it open."""
    try:
        with path.open("rb") as file:
            head = file.read(24)
    except OSError:
        return None
    where, expected = _CLEAR_BYTES
    return False if head.startswith(_PLAIN) else head[where] == expected or None


def connect(path: Path | None, key: str | None, flags: int = 0) -> apsw.Connection:
    if key and not hasattr(apsw, "mc_version"):  # it would take the key, and encrypt nothing
        message = "this SQLite cannot encrypt; uninstall apsw, and reinstall apsw-sqlite3mc"
        raise StoreError(message, code="key")
    usual = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE
    connection = apsw.Connection(str(path or ":memory:"), flags or usual)
    connection.set_busy_timeout(5000)
    if key and path:
        connection.pragma("cipher", _CIPHER)
        connection.pragma("key", key)
    return connection


def check_key(path: Path, key: str | None) -> None:
    """Raise unless the key opens this encrypted file. It changes nothing.

    A wrong key looks just like a damaged first page. It is never taken for damage, since the
    daemon would then start a new store.
    """
    if not key:
        raise StoreError(
            f"{path} is encrypted, and no key was given; the daemon takes it from the systemd "
            f"credential {CREDENTIAL}. The file is untouched",
            code="key",
        )
    try:
        with closing(connect(path, key)) as sql:
            sql.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
            sql.pragma("user_version")
    except (apsw.NotADBError, apsw.CorruptError):
        raise StoreError(
            f"the key does not open {path}, which is untouched. If the key is right, the file is "
            "damaged: move it and its -wal file away",
            code="key",
        ) from None


def convert(path: Path, old_key: str | None, new_key: str | None) -> None:
    """Replace the file in one step with a checked copy. The caller holds the store's lock."""
    draft, before = _draft_of(path), path.stat()
    try:
        remove_draft(path)
        flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_URI
        with closing(connect(path.absolute(), old_key, flags)) as source:
            source.pragma("journal_mode", "delete")  # or its WAL would be applied to the copy
            query = urllib.parse.urlencode(
                {"cipher": _CIPHER, "key": new_key or ""}, quote_via=urllib.parse.quote
            )
            source.execute("VACUUM INTO ?", [f"{draft.absolute().as_uri()}?{query}"])
        with closing(connect(draft, new_key)) as copy:
            if (damage := copy.execute("PRAGMA quick_check(1)").get) != "ok":
                raise apsw.CorruptError(damage)
        draft.chmod(before.st_mode & 0o777)
        if not os.geteuid():
            os.chown(draft, before.st_uid, before.st_gid)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)
        sync_folder(path.parent)
    except (apsw.Error, OSError) as error:
        remove_draft(path)
        is_damaged = isinstance(error, apsw.CorruptError | apsw.NotADBError)
        message = f"{path} was not converted, and is as it was: {error}"
        raise StoreError(message, code="corrupt" if is_damaged else "store") from None


def remove_draft(path: Path) -> None:
    """What a conversion has left, which may be a plain copy."""
    for leftover in path.parent.glob(f"{glob.escape(_draft_of(path).name)}*"):
        with suppress(OSError):
            leftover.unlink()


def _draft_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.converting")
