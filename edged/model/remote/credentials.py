"""Signing in to a model's server: with a bearer key, a header, a password or OAuth."""

import base64
import math
from collections.abc import AsyncGenerator

import httpx2

from edged.core.clock import Clock
from edged.core.errors import ModelError
from edged.devices.secrets import MASK
from edged.model.remote.failures import Transient
from edged.model.settings import ModelSettings

_PLAIN_HEADERS = {
    "accept",
    "accept-encoding",
    "anthropic-version",
    "cache-control",
    "connection",
    "content-length",
    "content-type",
    "host",
    "user-agent",
}
_EARLY = 30
"""Seconds before its end at which a token is replaced."""


class Credentials(httpx2.Auth):
    def __init__(self, settings: ModelSettings, clock: Clock):
        self._settings, self._clock = settings, clock
        self._token, self._expires = "", -math.inf
        self._secrets: list[str] = []

    def redact(self, text: str) -> str:
        for secret in filter(None, self._secrets):
            text = text.replace(secret, MASK)
        return text

    async def async_auth_flow(
        self, request: httpx2.Request
    ) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        # A maker's client adds headers from the environment, which may be for another server.
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]
        had_token = self._clock.now() < self._expires
        request.headers.update(await self._headers())
        if (yield request).status_code == 401 and had_token:
            self._expires = -math.inf
            request.headers.update(await self._headers())
            yield request

    async def _headers(self) -> dict[str, str]:
        settings, auth = self._settings, self._settings.auth
        if not (key := settings.key()):
            return {}
        self._secrets = [key]
        if auth.header or (settings.api == "anthropic" and not (auth.username or auth.token_url)):
            return {auth.header or "X-Api-Key": key}
        scheme, value = "Bearer", key
        if auth.username:
            scheme, value = "Basic", base64.b64encode(f"{auth.username}:{key}".encode()).decode()
        elif auth.token_url:
            if self._clock.now() >= self._expires:
                await self._fetch_token(auth.token_url, key)
            value = self._token
        self._secrets.append(value)
        return {"Authorization": f"{scheme} {value}"}

    async def _fetch_token(self, url: str, secret: str) -> None:
        from authlib.common.errors import AuthlibBaseError
        from authlib.integrations.httpx_client import AsyncOAuth2Client

        auth, asked = self._settings.auth, self._clock.now()
        try:
            async with AsyncOAuth2Client(auth.client_id, secret, scope=auth.scope) as client:
                token = await client.fetch_token(url, grant_type="client_credentials")
            self._token, life = str(token["access_token"]), float(token.get("expires_in", math.inf))
        except httpx2.HTTPError as error:
            raise Transient(f"{url} gave no token: {error or type(error).__name__}") from None
        except (AuthlibBaseError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{url} gave no token: {error}") from None
        self._expires = asked + life - _EARLY  # by uptime, since the board's date may be wrong
