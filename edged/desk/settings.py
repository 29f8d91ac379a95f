"""What a desk needs from its site file: the broker, the operator's key, and the known boards."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from edged.core.errors import Invalid, Place
from edged.desk.known_boards import KnownBoards
from edged.site.operators import PublicKey
from edged.site.recipients import Recipient
from edged.site.site import SiteSpec
from edged.syntax import Source, parse


@dataclass(frozen=True)
class Desk:
    broker: Recipient
    key_file: Path
    known: KnownBoards

    @classmethod
    def load(cls, file: Path) -> Self:
        spec = parse(Source.read(file).load(), SiteSpec)
        if not spec.broker:
            raise Invalid("the site file names no broker; add 'notify: {fleet: {mqtt: HOST}}'")
        return cls(
            spec.notify[spec.broker],
            spec.desk.key or Path("~/.ssh/id_ed25519").expanduser(),
            KnownBoards(spec.desk.known_boards or file.with_name("known_boards")),
        )

    @cached_property
    def public_key(self) -> PublicKey:
        """Read only when there is something to sign. The private half may be in an agent."""
        path = self.key_file.with_name(self.key_file.name.removesuffix(".pub") + ".pub")
        try:
            return PublicKey.of(path.read_text("utf-8-sig"))
        except OSError as error:
            problem = (
                f"cannot read it: {error.strerror}; name your SSH key with 'desk: {{key: FILE}}'"
            )
        except ValueError as error:
            problem = str(error)
        raise Invalid(problem, place=Place(str(path)))
