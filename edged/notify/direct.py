"""A notification, posted to a webhook or fed to a program."""

import asyncio
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from edged.core.data import Values, as_text
from edged.core.errors import Invalid, Refused
from edged.devices.secrets import Secrets
from edged.site.recipients import Recipient

_TIMEOUT = 60
_NEVER = (400, 413, 422)
"""The statuses that refuse this very message, which sending it again would not change."""


@asynccontextmanager
async def webhook(
    to: Recipient, secrets: Secrets
) -> AsyncIterator[Callable[[Values], Awaitable[None]]]:
    async def send(notification: Values) -> None:
        import httpx2

        url, token = to.webhook or to.secret("webhook", secrets), to.secret("token", secrets)
        kind, content = (
            to.body.render(notification)
            if to.body
            else ("application/json", as_text(notification).encode())
        )
        headers = {"Idempotency-Key": notification["id"], "Content-Type": kind} | (
            {"Authorization": f"Bearer {token}"} if token else {}
        )
        try:
            async with (
                asyncio.timeout(_TIMEOUT),
                httpx2.AsyncClient(verify=to.tls_context(), timeout=None) as http,
                http.stream("POST", str(url), content=content, headers=headers) as response,
            ):
                status = response.status_code
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Refused(str(error) or type(error).__name__) from error
        if not 200 <= status < 300:
            raise (Invalid if status in _NEVER else Refused)(f"the webhook answered {status}")

    yield send


@asynccontextmanager
async def program(to: Recipient) -> AsyncIterator[Callable[[Values], Awaitable[None]]]:
    """On its standard input, so that nothing in a notification is ever part of a command."""

    async def send(notification: Values) -> None:
        process = await asyncio.create_subprocess_exec(
            *to.command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        )
        try:
            async with asyncio.timeout(_TIMEOUT):
                await process.communicate(as_text(notification).encode() + b"\n")
        finally:
            with suppress(ProcessLookupError):
                process.kill()
        if process.returncode:
            raise Refused(f"{to.run[0]} exited with status {process.returncode}")

    yield send
