"""A site's files as one piece of text. It can hold only plain files, each inside the folder."""

import base64
import re
import zlib

import msgspec

from edged.core.errors import Invalid
from edged.site.versions import DEPLOYED_SITE_FILE, File, Files

SITE_FILE = DEPLOYED_SITE_FILE
MAX_FILES = 1000
MAX_PACKED = 1 << 20
MAX_UNPACKED = 8 << 20

_NAME = re.compile(r"[^./\x00-\x1f\x7f\\][^/\x00-\x1f\x7f\\]*")
_LONGEST_PATH = 250
_DEEPEST = 10


def pack(files: Files) -> str:
    _check(files)
    if len(encoded := msgspec.msgpack.encode(files, order="sorted")) > MAX_UNPACKED:
        raise Invalid("the bundle is larger than the limit of 8 MiB")
    if len(packed := zlib.compress(encoded, 9)) > MAX_PACKED:
        raise Invalid("the bundle is larger than the limit of 1 MiB, once compressed")
    return base64.b64encode(packed).decode()


def unpack(text: str) -> Files:
    stream = zlib.decompressobj()
    try:
        if len(packed := base64.b64decode(text, validate=True)) > MAX_PACKED:
            raise Invalid("the bundle is larger than the limit of 1 MiB, once compressed")
        encoded = stream.decompress(packed, MAX_UNPACKED + 1)
        if len(encoded) > MAX_UNPACKED:
            raise Invalid("the bundle is larger than the limit of 8 MiB")
        if not stream.eof:
            raise ValueError("it is cut short")
        files = msgspec.msgpack.decode(encoded, type=dict[str, File])
    except (ValueError, RecursionError, zlib.error, msgspec.DecodeError) as error:
        raise Invalid(f"the bundle cannot be read: {error}") from error
    _check(files)
    return files


def _check(files: Files) -> None:
    if len(files) > MAX_FILES:
        raise Invalid(f"the bundle has more than the limit of {MAX_FILES:,} files")
    if SITE_FILE not in files:
        raise Invalid(f"the bundle has no {SITE_FILE}")
    for path in files:
        names = path.split("/")
        if len(path.encode(errors="replace")) > _LONGEST_PATH or len(names) > _DEEPEST:
            limits = f"{_LONGEST_PATH} bytes and {_DEEPEST} levels"
            raise Invalid(f"the path {path[:60]!r} is beyond the limits of {limits}")
        if not (path.isprintable() and all(map(_NAME.fullmatch, names))):
            raise Invalid(f"{path!r} is not the path of a visible file inside the bundle's folder")
        for end in range(1, len(names)):
            if (folder := "/".join(names[:end])) in files:
                raise Invalid(f"'{folder}' is both a file and a folder in the bundle")
