"""Talking to a daemon over its socket."""

import socket
from collections.abc import Callable
from pathlib import Path
from typing import Self

import msgspec

from edged.core.data import Json, Values
from edged.core.errors import Invalid, Refused
from edged.transports.client import DaemonClient
from edged.transports.socket import protocol

_TIMEOUT = 60
_NO_TIMEOUT = ("follow", "backup", "audit.verify", "why", "search")


class Client(DaemonClient):
    def __init__(self, path: Path):
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            with protocol.address_of(path) as address:
                self._socket.connect(address)
        except OSError as error:
            self._socket.close()
            if isinstance(error, PermissionError):
                raise Refused(
                    f"no permission to use {path}; join the group that owns it, or use sudo",
                    code="forbidden",
                ) from error
            raise Refused(
                f"no daemon is listening at {path}; start one with `edged serve`", code="no_daemon"
            ) from error
        self._lines = self._socket.makefile("rb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lines.close()
        self._socket.close()

    def call(
        self, method: str, on_event: Callable[[Values], object] | None = None, /, **params: Json
    ) -> Json:
        given = {name: value for name, value in params.items() if value is not None}
        request = msgspec.json.encode(
            {"jsonrpc": "2.0", "id": 1, "method": method, "params": given}
        )
        if len(request) >= protocol.MAX_REQUEST:
            raise Invalid("the request is larger than the limit of 1 MiB")
        self._socket.settimeout(None if method in _NO_TIMEOUT else _TIMEOUT)
        message = self._exchange(request + b"\n")
        while "method" in message:
            if on_event:
                on_event(message["params"])
            message = self._exchange(b"")
        if error := message.get("error"):
            kind = Invalid if error["code"] == protocol.INVALID_PARAMS else Refused
            raise kind(error["message"], code=error["data"]["code"])
        return message["result"]

    def _exchange(self, request: bytes) -> Values:
        try:
            if request:
                self._socket.sendall(request)
            line = self._lines.readline()
        except TimeoutError:
            raise Refused(
                f"the daemon has not answered in {_TIMEOUT}s; see its log", code="no_daemon"
            ) from None
        except OSError:
            line = b""
        if not line.endswith(b"\n"):
            raise Refused(
                "the daemon has stopped; its runs carry on when it starts again", code="no_daemon"
            )
        message: Values = msgspec.json.decode(line)
        return message
