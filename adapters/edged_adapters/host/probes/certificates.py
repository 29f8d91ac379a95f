"""Reads when a certificate expires."""

import asyncio
import ssl
from datetime import UTC, datetime

from asn1crypto import parser, pem

from edged.devices import ToolError, Values
from edged_adapters.host.probes.addresses import split_address
from edged_adapters.host.probes.connections import connect, describe, tls_context
from edged_adapters.host.probes.files import open_regular
from edged_adapters.host.probes.prober import Prober

_MAX_FILE = 1 << 20


async def certificate(
    prober: Prober, of: str, insecure: bool, ca_file: str, timeout: float
) -> Values:
    """`of` is a server's address, or a file. Only a server's is verified."""
    if of.startswith("/"):
        return _expiry(prober, await prober.machine.use_file(of, lambda: _read(of), timeout))
    tls = tls_context(ca_file, insecure=insecure)
    try:
        async with (
            asyncio.timeout(timeout),
            connect(prober, split_address(of, 443), tls, timeout) as (_, writer),
        ):
            encoded = writer.get_extra_info("ssl_object").getpeercert(binary_form=True)
    except ssl.SSLCertVerificationError as error:
        return {"valid": False, "error": error.verify_message, "expires": "", "valid_for": 0}
    except OSError as error:
        raise ToolError("absent", f"{of}: {describe(of, error, timeout)}") from error
    return _expiry(prober, _not_after(encoded))


def _expiry(prober: Prober, expires: datetime) -> Values:
    left = round(expires.timestamp() - prober.machine.clock.wall())
    return {
        "valid": left > 0,
        "error": "" if left > 0 else "certificate has expired",
        "expires": expires.date().isoformat(),
        "valid_for": max(0, left),
    }


def _read(path: str) -> datetime:
    """The first certificate of a PEM file, which may also hold a key and a chain."""
    with open_regular(path) as file:
        text = file.read(_MAX_FILE)
    try:
        blocks = pem.unarmor(text, multiple=True)
        return _not_after(next(body for kind, _, body in blocks if kind == "CERTIFICATE"))
    except (ValueError, StopIteration):  # which would quote the file, and it may hold a key
        raise ToolError("bad_reply", f"{path} holds no certificate in PEM form") from None


def _not_after(encoded: bytes) -> datetime:
    """By its place in RFC 5280's structure, since asn1crypto's own model of that takes 2 MB."""
    [signed, *_] = _parts(parser.parse(encoded)[4])
    _serial, _algorithm, _issuer, validity, *_ = _parts(signed)
    text = _parts(validity)[1].decode()
    century = "" if len(text) > len("YYMMDDHHMMSSZ") else "19" if text >= "50" else "20"
    return datetime.fromisoformat(f"{(century + text)[:8]}T{text[-7:]}").astimezone(UTC)


def _parts(sequence: bytes) -> list[bytes]:
    """The contents of each value, without the tagged ones, such as the optional version."""
    parts = []
    while sequence:
        tag_class, _, _, header, contents, _ = parser.parse(sequence)
        parts += [contents] * (tag_class == 0)
        sequence = sequence[len(header) + len(contents) :]
    return parts
