"""A notification as a message for a person, sent by email, Slack, ntfy and so on."""

import asyncio
import re
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from urllib.parse import unquote

from msgspec import Struct

from edged.core.data import Values, as_text, printable, shorten
from edged.core.errors import Refused
from edged.devices.secrets import MASK, Secrets
from edged.notify import apprise_child
from edged.site.recipients import Recipient

_TIMEOUT = 90
_SHORTEST_SECRET = 4
_ACTIVE = re.compile(r"(?<!\w)@(?=\S)|@(?=everyone|here)|<(?=[!#])|\](?=\()")
"""What a chat service reads as a mention or a disguised link, even in plain text."""
_GOOD_NEWS = ("closed", "ended", "healthy", "repaired", "done")


class Message(Struct, frozen=True):
    title: str
    body: str
    kind: str
    """Apprise's word for how serious it is, which picks a colour or an icon."""


def message_of(notification: Values) -> Message:
    """The title has no text from a device. It is an email's subject."""
    board, event, text = notification["board"], notification["event"], notification["text"]
    news = notification.get("change") or notification.get("outcome")
    workflow = notification.get("workflow")
    title = {
        "incident": f"{board}: {workflow}: incident {news}",
        "outcome": f"{board}: {workflow} ended {news}",
    }.get(event, f"{board}: {event}")
    if text == title:
        body = f"The cause was: {printable(shorten(notification.get('cause', ''), 500))}"
    else:
        body = text.removeprefix(f"{title}: ").removeprefix(f"{board}: ")
    if dropped := notification["dropped"]:
        body += f"\n{dropped} earlier notification(s) were dropped."
    kind = "success" if news in _GOOD_NEWS else "failure" if news else "warning"
    body = _ACTIVE.sub("\\g<0>\N{ZERO WIDTH SPACE}", body)
    return Message(title, body, "info" if event == "test" else kind)


class Apprise:
    """One recipient. Each message is sent by a process of its own."""

    def __init__(self, to: Recipient, secrets: Secrets):
        self._to, self._secrets = to, secrets
        self._checked: tuple[str, str | None] | None = None
        """The URL that was last checked, and what is wrong with it."""

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Callable[[Values], Awaitable[None]]]:
        """Checks the URL first, so that a mistake shows before there is anything to send."""
        await self.check()
        yield self._send

    async def check(self) -> None:
        """Raise `Refused` if nothing could be sent. This sends nothing itself."""
        if problem := self._to.problem():
            raise Refused(problem)
        url = self._url()
        if not self._checked or self._checked[0] != url:
            status, said = await _run(url, None)
            if status not in (0, apprise_child.BAD_URL):
                raise Refused(f"Apprise cannot be loaded: {said}")
            self._checked = url, f"Apprise cannot use its URL: {said}" if status else None
        if problem := self._checked[1]:
            raise Refused(problem)

    async def _send(self, notification: Values) -> None:
        status, said = await _run(self._url(), message_of(notification))
        if status:
            raise Refused(f"Apprise could not send it: {said}")

    def _url(self) -> str:
        return str(self._to.apprise or self._to.secret("apprise", self._secrets))


async def _run(url: str, message: Message | None) -> tuple[int | None, str]:
    """The child's exit status, and the last that it said."""
    # -P, or `import apprise` would find this file.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", apprise_child.__file__),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    try:
        async with asyncio.timeout(_TIMEOUT):
            said, _ = await process.communicate(as_text({"url": url, "message": message}).encode())
    except TimeoutError:
        raise Refused(f"Apprise did not finish in {_TIMEOUT}s") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    lines = _without_secrets(said.decode(errors="replace"), url).strip().splitlines()
    return process.returncode, lines[-1] if lines else "it gave no reason"


def _without_secrets(text: str, url: str) -> str:
    """Any part of a URL but its scheme may be a token, and Apprise quotes those that it refuses."""
    rest = url.partition("://")[2] or url
    parts = {one for one in re.split(r"[/:@?&=#,]", rest) if len(one) >= _SHORTEST_SECRET}
    for secret in sorted({rest, *parts, *map(unquote, parts)} - {""}, key=len, reverse=True):
        text = text.replace(secret, MASK)
    return text
