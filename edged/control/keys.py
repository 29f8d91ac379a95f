"""Making a view of a board's keys, and finding the key that a person means."""

from typing import TYPE_CHECKING

from edged.core.errors import Invalid, suggest
from edged.site.operators import FINGERPRINT
from edged.site.site import SiteSpec
from edged.views.versions import Keys, OperatorKey

if TYPE_CHECKING:
    from edged.fleet.keyring import BoardKeys


def keys_of(own: "BoardKeys", site: SiteSpec) -> Keys:
    return Keys(
        key=own.public,
        fingerprint=own.fingerprint,
        operators=[
            OperatorKey(
                name=name,
                fingerprint=one.key.fingerprint,
                rights=one.rights,
                revoked=one.key.fingerprint in own.revoked,
            )
            for name, one in site.operators.items()
        ],
        revoked=list(own.revoked),
    )


def fingerprint_of(key: str, site: SiteSpec) -> str:
    """`key` is an operator's name, or any key's fingerprint."""
    if FINGERPRINT.fullmatch(key):
        return key
    if key not in site.operators:
        raise Invalid(f"'{key}' is no fingerprint and no operator{suggest(key, site.operators)}")
    return site.operators[key].key.fingerprint
