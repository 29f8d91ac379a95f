"""The site file's `operators`, who may command the board, and a laptop's `desk`."""

import binascii
import hashlib
import re
from pathlib import Path
from typing import Literal, Self, TypeAlias

from edged.syntax import Item, Spec

OperatorRight: TypeAlias = Literal["look", "run", "approve", "configure"]

FINGERPRINT = re.compile(r"SHA256:[A-Za-z0-9+/]{43}")

_KEY = re.compile(
    r"\s*(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d{3}|sk-(?:ssh-ed25519|ecdsa-sha2-nistp256)"
    r"@openssh\.com)\s+([A-Za-z0-9+/=]+)(?:\s.*)?",
    re.DOTALL,
)


class PublicKey(str):
    """An SSH public key as its type and its data, with no comment."""

    __slots__ = ()

    @classmethod
    def of(cls, line: str) -> Self:
        if "PRIVATE KEY" in line:
            raise ValueError("this is a private key; give the line in its .pub file")
        if not (found := _KEY.fullmatch(line)):
            raise ValueError("expected an SSH public key: the line in a file like id_ed25519.pub")
        try:
            fields = _fields(binascii.a2b_base64(found[2], strict_mode=True))
        except ValueError:
            fields = []
        if len(fields) < 2 or fields[0] != found[1].encode():
            raise ValueError("the key is cut short or mistyped; copy it again from its .pub file")
        return cls(f"{found[1]} {found[2]}")

    @classmethod
    def parse(cls, item: Item) -> Self:
        return cls.of(item.string())

    @property
    def fingerprint(self) -> str:
        """As `ssh-keygen -l` prints it."""
        hashed = hashlib.sha256(binascii.a2b_base64(self.split()[1])).digest()
        return "SHA256:" + binascii.b2a_base64(hashed).decode().rstrip("=\n")


def _fields(data: bytes) -> list[bytes]:
    """A key's data is a series of strings, each after its length: see RFC 4253, section 6.6."""
    fields = []
    while data:
        if (end := 4 + int.from_bytes(data[:4])) > len(data):
            raise ValueError("cut short")
        fields.append(data[4:end])
        data = data[end:]
    return fields


class OperatorSpec(Spec, frozen=True, kw_only=True):
    key: PublicKey
    rights: tuple[OperatorRight, ...]
    """Each of them includes `look`."""

    def __post_init__(self) -> None:
        if not self.rights:
            raise ValueError("'rights' is empty; give look, run, approve or configure")


class DeskSettings(Spec, frozen=True, kw_only=True):
    key: Path | None = None
    """The operator's SSH key. The default is ~/.ssh/id_ed25519."""
    known_boards: Path | None = None
    """The file of boards' keys. The default is `known_boards`, beside the site file."""
