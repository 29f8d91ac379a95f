"""Reads addresses as people write them: `HOST:PORT`, `[::1]:80`, a bare port, or a URL."""

from typing import NamedTuple
from urllib.parse import quote, urlsplit

_ALREADY_QUOTED = "%/:=&?~+!$,;'@()*[]"


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Url(NamedTuple):
    address: Address
    tls: bool
    authority: str
    target: str


def split_address(text: str, default_port: int | None = None) -> Address:
    """A bare port is on this board."""
    try:
        parts = urlsplit(f"//localhost:{text}" if text.isdecimal() else f"//{text}")
        port = default_port if parts.port is None else parts.port
        if port and parts.hostname and not parts.path and " " not in text:
            return Address(parts.hostname.encode("idna").decode(), port)
    except ValueError:
        pass
    raise ValueError(f"'{text}' is not an address such as 127.0.0.1:1883 or [::1]:22")


def split_url(text: str) -> Url:
    parts = urlsplit(text)
    if parts.username is not None:
        raise ValueError("a URL cannot hold a login, because it is shown in runs and notifications")
    tls = parts.scheme == "https"
    address = split_address(parts.netloc, 443 if tls else 80)
    authority = str(address) if parts.port else str(address).rpartition(":")[0]
    target = (parts.path or "/") + f"?{parts.query}" * bool(parts.query)
    return Url(address, tls, authority, quote(target, _ALREADY_QUOTED))
