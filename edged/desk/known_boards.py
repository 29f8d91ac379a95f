"""The boards' public keys that an operator has accepted, in a file like OpenSSH's known_hosts."""

import functools
from collections.abc import Mapping
from pathlib import Path

import sshsig

from edged.core.errors import Invalid, Place, Refused, suggest
from edged.core.files import replace_file
from edged.fleet import protocol
from edged.site.operators import PublicKey
from edged.site.recipients import TOPIC_LEVEL


class KnownBoards:
    """Each line is `NAME KEY`. Comments and blank lines are kept."""

    def __init__(self, file: Path):
        self.file = file
        self.keys: dict[str, PublicKey] = {}
        for number, line in enumerate(self._lines(), 1):
            if name := _name_in(line):
                try:
                    key = PublicKey.of(line.strip().removeprefix(name))
                    if not TOPIC_LEVEL.fullmatch(name):
                        raise ValueError(f"'{name}' cannot name a board")
                    if self.keys.setdefault(name, key) != key:
                        raise ValueError(f"'{name}' is listed twice, with different keys")
                except ValueError as error:
                    raise Invalid(str(error), place=Place(str(file), number)) from None

    def key_of(self, board: str) -> PublicKey:
        if board not in self.keys:
            hint = suggest(board, self.keys)
            advice = hint if "did you mean" in hint else f"; run `edged fleet enroll {board}`"
            raise Refused(
                f"no board '{board}' is enrolled in {self.file}{advice}", code="not_found"
            )
        return self.keys[board]

    def update(self, changes: Mapping[str, PublicKey | None]) -> None:
        """None removes a board."""
        lines = [line for line in self._lines() if _name_in(line) not in changes]
        lines += [f"{name} {key}" for name, key in changes.items() if key]
        try:
            replace_file(self.file.resolve(), "".join(f"{one}\n" for one in lines).encode(), 0o644)
        except OSError as error:
            raise Refused(f"cannot write {self.file}: {error.strerror}") from error
        self.keys = {name: key for name, key in {**self.keys, **changes}.items() if key}

    def _lines(self) -> list[str]:
        try:
            return self.file.read_text("utf-8-sig").splitlines()
        except FileNotFoundError:
            return []
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", "it is not UTF-8 text")
            raise Invalid(f"cannot read it: {cause}", place=Place(str(self.file))) from None


def signed_body(payload: bytes, namespace: protocol.Namespace, by: str) -> bytes | None:
    """What the key `by` signed, if it did. In this process, as a thousand ssh-keygens are slow."""
    body, signature = protocol.detach(payload)
    try:
        sshsig.verify(body, signature or "", [_parsed(by)], namespace)
    except Exception:  # on a malformed signature it raises whatever its parser does
        return None
    return body


@functools.lru_cache(1024)
def _parsed(key: str) -> sshsig.PublicKey:
    return sshsig.PublicKey.from_openssh_str(key)


def _name_in(line: str) -> str | None:
    return None if not line.strip() or line.lstrip().startswith("#") else line.split()[0]
