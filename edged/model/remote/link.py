"""What every request to a model's server keeps to: a deadline, a rate, and a few retries."""

import math
import re
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from typing import NoReturn, TypeVar

import httpx2

from edged.core.clock import Clock, format_duration
from edged.core.data import printable, shorten
from edged.core.errors import ModelError
from edged.model.remote.credentials import Credentials
from edged.model.remote.failures import OptionRefused, Transient, Unreachable
from edged.model.settings import ModelSettings

T = TypeVar("T")

_CONNECT_TIMEOUT = 10
_WORTH_RETRYING = {408, 429, 500, 502, 503, 504, 529}
_MAY_REFUSE_AN_OPTION = {400, 403, 422, 500, 501}
_MAX_RETRY_AFTER = 3600


class Link:
    def __init__(self, settings: ModelSettings, clock: Clock):
        self.settings, self.clock = settings, clock
        self._credentials = Credentials(settings, clock)
        self._not_before = -math.inf
        """When the server's Retry-After ends. It applies to later requests too."""
        self._turns = deque[float](maxlen=settings.per_minute or 0)
        """When each of the latest requests was sent, or is to be."""

    def client(self) -> httpx2.AsyncClient:
        timeout = httpx2.Timeout(None, connect=_CONNECT_TIMEOUT)
        return httpx2.AsyncClient(timeout=timeout, auth=self._credentials)

    @asynccontextmanager
    async def asking(self) -> AsyncIterator["Attempts"]:
        """For one answer, however many requests it takes. An error names the server, and no key."""
        settings, kind = self.settings, ModelError
        settings.key()
        due = self.clock.now() + settings.timeout
        try:
            async with self.clock.deadline(due):
                yield Attempts(self, due)
            return
        except TimeoutError:
            kind = Unreachable
            cause = f"it took longer than {format_duration(settings.timeout)}; raise model.timeout"
        except ModelError as error:
            kind = Unreachable if isinstance(error, Unreachable) else kind
            cause = self._credentials.redact(error.message)  # some servers quote a key they refuse
        raise kind(f"the model at {settings.address}: {printable(shorten(cause, 300))}")

    async def wait_for_turn(self, due: float) -> None:
        now, turns = self.clock.now(), self._turns
        if self._not_before >= due:
            left = format_duration(math.ceil(self._not_before - now))
            raise Unreachable(f"it asked not to be tried again for {left}")
        turn = max(now, self._not_before)
        if turns and len(turns) == turns.maxlen and (turn := max(turn, turns[0] + 60)) >= due:
            raise Unreachable(f"it has had the {turns.maxlen} requests of model.per_minute")
        turns.append(turn)
        if turn > now:
            await self.clock.sleep(turn - now)

    @property
    def is_resting(self) -> bool:
        return self._not_before > self.clock.now()

    def refuse(self, response: httpx2.Response, said: str, options: Collection[str]) -> NoReturn:
        """Raise what a failed request's status and body mean."""
        status = response.status_code
        message = f"it answered {status} {said.strip()}"
        if status in _WORTH_RETRYING:
            rest = _retry_after(response.headers, self.clock.wall())
            self._not_before = max(self._not_before, self.clock.now() + rest)
        if status in _MAY_REFUSE_AN_OPTION and (option := refused_option(said, options)):
            raise OptionRefused(message, option)
        raise (Transient if status in _WORTH_RETRYING else ModelError)(message)


class Attempts:
    def __init__(self, link: Link, due: float):
        self._link, self._due, self._failures = link, due, 0

    async def send(self, request: Callable[[], Awaitable[T]]) -> T:
        link = self._link
        while True:
            await link.wait_for_turn(self._due)
            try:
                return await request()
            except Transient:
                if self._failures == link.settings.retries:
                    raise
                if not link.is_resting:
                    await link.clock.sleep(2**self._failures)
                self._failures += 1


def refused_option(error_body: str, options: Collection[str]) -> str | None:
    """The first option that the error names. Some servers go on to quote the whole request."""
    found = re.search("|".join(options), error_body.lower()) if options else None
    return found[0] if found else None


def _retry_after(headers: httpx2.Headers, wall: float) -> float:
    """Retry-After in seconds. A date is compared with the server's, as the board's may be wrong."""
    given = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", given):
        return min(float(given), _MAX_RETRY_AFTER)
    with suppress(OverflowError, ValueError):
        if until := parsedate_tz(given):
            sent = parsedate_tz(headers.get("Date", ""))
            return min(mktime_tz(until) - (mktime_tz(sent) if sent else wall), _MAX_RETRY_AFTER)
    return 0
