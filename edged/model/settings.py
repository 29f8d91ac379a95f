"""The site file's `model`."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta

from edged.core.errors import ModelError, ToolError
from edged.devices.secrets import Secrets
from edged.model import libraries
from edged.model.files import cache
from edged.syntax import Duration, Spec


class ModelSettings(Spec, frozen=True, kw_only=True):
    name: str | None = None
    """A model that `edged model pull` has installed, or with `url`, that server's name for one."""
    url: str | None = None
    key_file: Path | None = None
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
            address = urlsplit(self.url)
            if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
                raise ValueError("'url' is a server's address, as in http://10.0.0.5:8080/v1")
            if address.username or address.query:
                raise ValueError("'url' is logged, so it may hold no key; use 'key_file'")
            if self.path or self.embedding:
                raise ValueError("'url' goes with 'name', which is the server's name for its model")
        elif self.key_file:
            raise ValueError("'key_file' needs a 'url'")

    @property
    def secret_files(self) -> list[Path]:
        return [self.key_file] if self.key_file else []

    def key(self) -> str | None:
        """Read the API key. This is done for each request, so a change needs no restart."""
        try:
            return Secrets().read({"key": self.key_file})["key"] if self.key_file else None
        except ToolError as error:
            raise ModelError(error.message) from None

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
            self.key() if self.url else self.files()
        except ModelError as error:
            return error.message
        return None
