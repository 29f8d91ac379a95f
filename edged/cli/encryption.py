"""Commands that encrypt and decrypt the store of a daemon that is stopped."""

from pathlib import Path

import click

from edged.cli.common import Commands, say, site_file
from edged.core.errors import Refused
from edged.site.paths import locate

commands = Commands()

_key_file = click.Path(path_type=Path, dir_okay=False)


@commands.command()
@click.option("--key-file", type=_key_file, required=True, help="A file that holds the new key.")
@click.option("--old-key-file", type=_key_file, help="If the store is encrypted already.")
def encrypt(key_file: Path, old_key_file: Path | None) -> None:
    """Encrypt the store, or change its key. Stop the daemon first."""
    say(f"{_convert(old_key_file, key_file)} is encrypted. Without the key, no one can open it.")


@commands.command()
@click.option("--key-file", type=_key_file, required=True, help="A file that holds the key.")
def decrypt(key_file: Path) -> None:
    """Turn an encrypted store back into a plain one. Stop the daemon first."""
    say(f"{_convert(key_file, None)} is plain. Take the key away, or the daemon encrypts it again.")


def _convert(old_key_file: Path | None, new_key_file: Path | None) -> Path:
    from edged.store import encryption, exclusive

    old, new = (encryption.key_from(one) if one else None for one in (old_key_file, new_key_file))
    if not (path := locate(site_file()).state_dir / "edged.db").exists():
        raise Refused(f"there is no store at {path}", code="not_found")
    with exclusive(path.with_suffix(".db.lock"), str(path)):
        if encryption.is_encrypted(path):
            if not old:
                raise Refused(f"{path} is encrypted already; to change its key, add --old-key-file")
            encryption.check_key(path, old)
        elif old:
            raise Refused(f"{path} is not encrypted")
        encryption.convert(path, old, new)
    return path
