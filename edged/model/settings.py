"""The site file's `model`."""

import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta, structs

from edged.core.errors import ModelError, ToolError
from edged.devices.secrets import Secrets
from edged.model import libraries
from edged.model.files import cache
from edged.syntax import Duration, Spec

_OF_A_LOCAL_MODEL = ("embedding", "threads", "context", "timeout", "idle", "max_celsius")
_MAKERS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}


def _check_address(url: str, key: str) -> None:
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
        raise ValueError(f"'{key}' is a server's address, as in http://10.0.0.5:8080/v1")
    if address.username or address.query:
        raise ValueError(f"'{key}' is logged, so it may hold no key; use 'key_file'")


class Auth(Spec, frozen=True, kw_only=True):
    """How the key is sent, if not as the API's own kind of key."""

    header: str | None = None
    """The name of a header, whose value is the key."""
    username: str | None = None
    """For basic authentication, whose password is the key."""
    token_url: str | None = None
    """For OAuth's client credentials, whose secret is the key."""
    client_id: str | None = None
    scope: str | None = None

    def __post_init__(self) -> None:
        if sum(map(bool, (self.header, self.username, self.token_url))) > 1:
            raise ValueError("'auth' takes one of 'header', 'username' and 'token_url'")
        if self.header and not re.fullmatch(r"[A-Za-z0-9_-]+", self.header):
            raise ValueError("'header' is only a name, such as X-API-Key; the key is its value")
        if bool(self.token_url) != bool(self.client_id) or (self.scope and not self.token_url):
            raise ValueError("OAuth takes 'token_url' and 'client_id', and may take 'scope'")
        if self.token_url:
            _check_address(self.token_url, "token_url")


class ModelSettings(Spec, frozen=True, kw_only=True):
    name: str | None = None
    """A model that `edged model pull` has installed, or with `url`, that server's name for one."""
    url: str | None = None
    api: Literal["openai", "anthropic"] | None = None
    """Use that maker's client, and native tool calls."""
    key_file: Path | None = None
    key_env: str | None = None
    """The name of an environment variable that holds the key."""
    auth: Auth = Auth()
    per_minute: Annotated[int, Meta(ge=1, le=100_000)] | None = None
    """The most requests to send in any minute."""
    fallback: str | None = None
    """An installed model, which answers while the server cannot be reached."""
    retries: Annotated[int, Meta(ge=0, le=5)] = 2
    path: Path | None = None
    embedding: Path | None = None
    """A GGUF embedding model, in place of the one that `edged model pull` installs."""
    threads: Annotated[int, Meta(ge=1, le=256)] | None = None
    context: Annotated[int, Meta(ge=512, le=131072)] = 2048
    timeout: Duration = Duration(300)
    idle: Duration = Duration(300)
    max_celsius: float = 85

    def __post_init__(self) -> None:
        if (self.name is None) == (self.path is None):
            raise ValueError("'model' takes one of 'name' (such as default) and 'path'")
        if self.url:
            _check_address(self.url, "url")
        if not self.is_remote:
            for key in ("key_file", "key_env", "per_minute", "fallback"):
                if getattr(self, key):
                    raise ValueError(f"'{key}' needs a 'url'")
        elif self.path or (self.embedding and not self.fallback):
            raise ValueError("'url' goes with 'name', which is the server's name for its model")
        if self.key_env and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.key_env):
            raise ValueError("'key_env' is the name of a variable, such as OPENAI_API_KEY")
        if self.key_file and self.key_env:
            raise ValueError("give 'key_file' or 'key_env', and not both")
        is_signed_in = self.auth.header or self.auth.username or self.auth.token_url
        if is_signed_in and not (self.key_file or self.key_env):
            raise ValueError("'auth' needs its secret, in 'key_file' or 'key_env'")

    @property
    def is_remote(self) -> bool:
        return bool(self.url or self.api)

    @property
    def address(self) -> str:
        return self.url or _MAKERS[str(self.api)]

    @property
    def label(self) -> str:
        return self.name or str(self.path)

    @property
    def secret_files(self) -> list[Path]:
        return [self.key_file] if self.key_file else []

    @property
    def of_fallback(self) -> "ModelSettings":
        local = {key: getattr(self, key) for key in _OF_A_LOCAL_MODEL}
        return structs.replace(ModelSettings(name=self.fallback), **local)

    def key(self) -> str | None:
        """Read the API key. This is done for each request, so a change needs no restart."""
        try:
            key = Secrets().read({"key": self.key_file})["key"] if self.key_file else None
        except ToolError as error:
            raise ModelError(error.message) from None
        if self.key_env and not (key := os.environ.get(self.key_env, "").strip()):
            raise ModelError(f"the environment variable {self.key_env} is not set")
        if key and not (key.isascii() and key.isprintable()):
            raise ModelError("the model's key must be one line of ASCII text")
        return key

    def require_clients(self, default: str | None = "openai") -> None:
        needed = {
            self.api or default: self.api or default,
            "authlib": self.auth.token_url and "oauth",
        }
        for module, extra in needed.items():
            if extra and not find_spec(str(module)):
                raise ModelError(f"this model needs the package {module}; install edged[{extra}]")

    def files(self) -> tuple[Path, Path | None]:
        """The language model and, if there is one, the embedding model."""
        libraries.require_llama()
        model = self.path or cache.usable(str(self.name))
        embedding = self.embedding or (
            cache.usable(cache.EMBEDDING) if cache.lookup(cache.EMBEDDING) else None
        )
        for path in filter(None, (model, embedding)):
            try:
                with path.open("rb") as file:
                    if file.read(4) != b"GGUF":
                        raise ModelError(f"{path} is not a GGUF file")
            except OSError as error:
                raise ModelError(f"cannot read {path}: {error.strerror}") from error
        return model, embedding

    def problem(self) -> str | None:
        try:
            if self.is_remote:
                self.key()
                self.require_clients(None)
            else:
                self.files()
        except ModelError as error:
            return error.message
        return None
