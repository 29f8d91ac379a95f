"""The versions of a site's files, and the keys that may command a board."""

from typing import Literal, TypeAlias

from msgspec import Struct

Stage: TypeAlias = Literal["checking", "trial", "good", "refused", "rolled back"]


class SiteVersion(Struct, frozen=True, kw_only=True):
    """One change of a site's files, and what came of it."""

    no: int
    name: str
    """A deploy gives every board the same name, though their values differ."""
    digest: str
    """Of the files as this board has them."""
    time: str
    by: str
    origin: Literal["files", "deploy", "rollback"]
    stage: Stage
    reason: str = ""
    serial: int = 0
    """Of the deploy that brought it."""

    @property
    def is_settled(self) -> bool:
        return self.stage not in ("checking", "trial")


class VersionHistory(Struct, frozen=True):
    running: int | None
    versions: list[SiteVersion]


class VersionDiff(Struct, frozen=True):
    old: str
    new: str
    diff: str


class OperatorKey(Struct, frozen=True, kw_only=True):
    name: str
    fingerprint: str
    rights: tuple[str, ...]
    revoked: bool


class Keys(Struct, frozen=True, kw_only=True):
    key: str
    """The board's own public key."""
    fingerprint: str
    operators: list[OperatorKey]
    revoked: list[str]
