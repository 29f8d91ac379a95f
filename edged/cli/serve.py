"""Starts the daemon, without the libraries that its own libraries load only in case of need."""

import gc
import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

_LAST_TESTED_PYTHON = (3, 13)
_EXTRAS_OF_STRUCTLOG = ("better_exceptions", "colorama", "rich", "twisted")
_SELDOM_USED = (
    "structlog.stdlib",
    "structlog.threadlocal",
    "msgspec.inspect",
    "msgspec.toml",
    "msgspec.yaml",
    "base64",
    "tempfile",
    "secrets",
)
_COMPRESSORS = {"bz2": "_bz2", "lzma": "_lzma", "zlib": "zlib"}
_OWN_HASHES = ("_md5", "_sha1", "_sha2" if sys.version_info >= (3, 12) else "_sha256", "_sha3")


def run_daemon(named: Path | None, log_format: Literal["text", "json"]) -> None:
    gc.disable()  # importing makes no garbage, but starts many collections
    if "ssl" not in sys.modules and sys.version_info[:2] <= _LAST_TESTED_PYTHON:
        import_asyncio_without_openssl()
    if sys.version_info[:2] <= _LAST_TESTED_PYTHON:
        _import_shutil_without_compressors()
    # Most Pythons have hashes besides OpenSSL's. Whoever imports hashlib later gets it whole.
    has_own_hashes = all(map(find_spec, _OWN_HASHES))
    with _hidden(*_EXTRAS_OF_STRUCTLOG, *["_hashlib"] * has_own_hashes), _deferred(*_SELDOM_USED):
        from edged import daemon
        from edged.daemon import logs
        from edged.site.paths import find_site_file
    for name in ("hashlib", "hmac"):
        sys.modules.pop(name, None)
    gc.freeze()
    gc.enable()

    logs.configure(log_format)
    file = named or os.environ.get("EDGED_CONFIG")
    daemon.run(find_site_file(Path(file) if file else None))


def import_asyncio_without_openssl() -> None:
    """asyncio then loads OpenSSL, which takes 5 MB, when it first needs it."""
    with _hidden("ssl"):
        from asyncio import base_events, sslproto

    class Ssl:
        def __getattr__(self, name: str) -> object:
            if name == "SSLSocket" and "ssl" not in sys.modules:
                return ()  # for an `isinstance` that cannot be true yet
            import ssl

            vars(sslproto)["SSLAgainErrors"] = ssl.SSLWantReadError, ssl.SSLSyscallError
            return getattr(ssl, name)

    vars(base_events)["ssl"] = vars(sslproto)["ssl"] = Ssl()


def _import_shutil_without_compressors() -> None:
    """shutil imports each only to see whether it is there, and again when it has a use for it."""
    present = (name for name, extension in _COMPRESSORS.items() if find_spec(extension))
    with _hidden(*present, stand_in=ModuleType("present")):
        import shutil  # noqa: F401


@contextmanager
def _hidden(*packages: str, stand_in: ModuleType | None = None) -> Iterator[None]:
    """Within the block, importing one of these fails or gives `stand_in`, unless it is loaded."""
    modules: dict[str, Any] = sys.modules
    absent = [name for name in packages if name not in modules]
    modules |= dict.fromkeys(absent, stand_in)
    try:
        yield
    finally:
        for name in absent:
            del modules[name]


class _Deferred(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), name)


@contextmanager
def _deferred(*names: str) -> Iterator[None]:
    """Within the block, importing one of these gives a stand-in, which loads it on first use."""
    stand_ins = {name: _Deferred(name) for name in names if name not in sys.modules}
    sys.modules |= stand_ins
    try:
        yield
    finally:
        for name, one in stand_ins.items():
            if sys.modules.get(name) is one:
                del sys.modules[name]
