"""Which of the keys that boards offer may be accepted."""

from collections.abc import Mapping

from edged.core.errors import Refused
from edged.desk.known_boards import KnownBoards
from edged.site.operators import PublicKey
from edged.site.recipients import TOPIC_LEVEL


def acceptable(
    known: KnownBoards,
    offered: Mapping[str, str | None],
    fingerprint: str | None,
    *,
    are_named: bool,
) -> dict[str, PublicKey]:
    """Those that are new. A board that was asked for by name, and offers no key, is an error."""
    keys = {}
    for name, text in offered.items():
        if not (text and TOPIC_LEVEL.fullmatch(name)):
            if are_named:
                raise Refused(
                    f"no board '{name}' has published a key; its site file must list 'operators'",
                    code="not_found",
                )
            continue
        key = PublicKey.of(text)
        if fingerprint and key.fingerprint != fingerprint.strip():
            raise Refused(f"{name} offers the key {key.fingerprint}, which is not the one given")
        if name in known.keys and known.keys[name] != key and not fingerprint:
            raise Refused(
                f"the key of {name} has changed to {key.fingerprint}; if you know why, check it "
                "against `edged keys` on the board, and give it with --fingerprint"
            )
        if known.keys.get(name) != key:
            keys[name] = key
    return keys
