"""A board's own key, the keys that it has revoked, and the serial of its latest deploy.

They are kept apart from the store and from the site's versions, so that neither a restored backup
nor a rollback brings back a revoked key or an old bundle.
"""

import asyncio
import tempfile
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from edged.core.errors import Refused, StoreError
from edged.core.files import replace_file
from edged.fleet import protocol, signatures
from edged.site.operators import PublicKey

MAX_REVOKED = 1000


class BoardKeys(Struct, frozen=True, kw_only=True):
    private: str
    public: str
    revoked: tuple[str, ...] = ()
    serial: int = 0

    def __post_init__(self) -> None:
        PublicKey.of(self.public)

    def __repr__(self) -> str:
        return f"BoardKeys({self.public})"

    @property
    def fingerprint(self) -> str:
        return PublicKey(self.public).fingerprint

    async def sign(self, body: bytes, namespace: protocol.Namespace) -> bytes:
        return await signatures.sign_with(body, namespace, self.private)


class Keyring:
    def __init__(self, state_dir: Path):
        self._file = state_dir / "keys.json"
        self._keys: BoardKeys | None = None
        self._lock = asyncio.Lock()

    async def read(self) -> BoardKeys:
        """The first time, the board makes its key."""
        return self._keys or await self._change(lambda keys: keys)

    async def rotate(self) -> BoardKeys:
        new = await self._generate()
        return await self._change(
            lambda keys: structs.replace(keys, private=new.private, public=new.public)
        )

    async def revoke(self, fingerprint: str) -> BoardKeys:
        if len((await self.read()).revoked) >= MAX_REVOKED:
            raise Refused(f"{MAX_REVOKED:,} keys are revoked, which is the limit")
        return await self._change(
            lambda keys: structs.replace(keys, revoked=tuple(sorted({*keys.revoked, fingerprint})))
        )

    async def note_serial(self, serial: int) -> None:
        await self._change(lambda keys: structs.replace(keys, serial=max(serial, keys.serial)))

    async def _change(self, change: Callable[[BoardKeys], BoardKeys]) -> BoardKeys:
        async with self._lock:
            try:
                stored = self._keys or self._load()
                if (keys := change(stored or await self._generate())) != stored:
                    content = msgspec.json.encode(keys)
                    await asyncio.to_thread(replace_file, self._file, content, 0o600)
            except OSError as error:
                raise StoreError(f"cannot use {self._file}: {error.strerror}") from error
            self._keys = keys
            return keys

    def _load(self) -> BoardKeys | None:
        if not self._file.exists():
            return None
        keys: BoardKeys | None = protocol.decode(self._file.read_bytes(), BoardKeys)
        if not keys:
            raise StoreError(
                f"{self._file} is damaged, so no command is taken; delete it, enroll the board "
                "again, and revoke again the keys that were revoked"
            )
        return keys

    async def _generate(self) -> BoardKeys:
        try:
            with tempfile.TemporaryDirectory(prefix=".key-", dir=self._file.parent) as folder:
                await signatures.generate(path := Path(folder, "key"))
                public = PublicKey.of(path.with_suffix(".pub").read_text())
                return BoardKeys(private=path.read_text(), public=str(public))
        except OSError as error:
            message = f"cannot make a key in {self._file.parent}: {error.strerror}"
            raise StoreError(message) from error
