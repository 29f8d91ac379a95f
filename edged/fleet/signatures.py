"""Making and checking SSH signatures with OpenSSH's own `ssh-keygen`.

So an operator's key may be in an agent or a hardware token, and a board holds no cryptographic
library in memory. What ssh-keygen wants as a file is given in memory, so a full disk is no matter.
"""

import asyncio
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from edged.core.data import shorten
from edged.core.errors import Refused
from edged.fleet.protocol import Namespace, attach
from edged.site.operators import PublicKey

_TIMEOUT = 50
"""Seconds. An operator may have to type a passphrase, or touch a token."""
_LONGEST_SIGNATURE = 8192


async def sign(body: bytes, namespace: Namespace, key_file: Path) -> bytes:
    """The JSON object `body`, with its signature attached."""
    signature = await _checked("-Y", "sign", "-n", namespace, "-f", str(key_file), given=body)
    return attach(body, signature.decode())


async def sign_with(body: bytes, namespace: Namespace, private_key: str) -> bytes:
    with _in_memory(private_key) as key:
        arguments = ("-Y", "sign", "-n", namespace, "-f", f"/dev/fd/{key}")
        return attach(body, (await _checked(*arguments, given=body, files=(key,))).decode())


async def is_signed(body: bytes, signature: str, namespace: Namespace, by: PublicKey) -> bool:
    if len(signature) > _LONGEST_SIGNATURE:
        return False
    with _in_memory(signature) as signed, _in_memory(f"signer {by}\n") as signers:
        status, _, _ = await _run(
            *("-Y", "verify", "-n", namespace, "-I", "signer"),
            *("-s", f"/dev/fd/{signed}", "-f", f"/dev/fd/{signers}"),
            given=body,
            files=(signed, signers),
        )
    return status == 0


async def generate(path: Path) -> None:
    """Write a new key to `path`, and its public half beside it."""
    await _checked("-q", "-t", "ed25519", "-N", "", "-C", "", "-f", str(path), given=b"")


@contextmanager
def _in_memory(text: str) -> Iterator[int]:
    if hasattr(os, "memfd_create"):
        descriptor = os.memfd_create("edged")
    else:  # as in conda's Pythons
        descriptor = os.open("/dev/shm", os.O_TMPFILE | os.O_RDWR, 0o600)
    with os.fdopen(descriptor, "wb", buffering=0) as file:
        os.fchmod(file.fileno(), 0o600)  # ssh-keygen refuses a key that others could read
        file.write(text.encode())
        yield file.fileno()


async def _checked(*arguments: str, given: bytes, files: tuple[int, ...] = ()) -> bytes:
    status, output, errors = await _run(*arguments, given=given, files=files)
    if status:
        last_words = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise Refused(f"ssh-keygen failed: {shorten(last_words)}", code="signing")
    return output


async def _run(*arguments: str, given: bytes, files: tuple[int, ...]) -> tuple[int, bytes, bytes]:
    try:
        process = await asyncio.create_subprocess_exec(
            *("ssh-keygen", *arguments),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=files,
        )
    except OSError as error:
        advice = "; install openssh-client" * isinstance(error, FileNotFoundError)
        raise Refused(f"cannot run ssh-keygen: {error.strerror}{advice}", code="signing") from error
    try:
        async with asyncio.timeout(_TIMEOUT):
            output, errors = await process.communicate(given)
    except TimeoutError:
        raise Refused(f"ssh-keygen took over {_TIMEOUT}s", code="signing") from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
    return await process.wait(), output, errors
