"""`edged init`: writes a first site file and systemd unit. It lists devices, but opens none."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import entry_points
from pathlib import Path

from edged.core.data import printable
from edged.core.errors import Refused
from edged.devices.board import is_bluetooth_port
from edged.setup.schemas import schema_of
from edged.setup.suggestions import suggest_checks
from edged.workflow.catalogue import SHIPPED

_SITE = """\
# yaml-language-server: $schema=edged.schema.json
# `edged check` validates this file, and `edged doctor` tests the board against it.
version: 1
{paths}
# With a model, faults that no rule knows are diagnosed too. Get it with `edged model pull`.
# model: {{name: default}}

devices:
  host: {{adapter: host}}
{found}
# A check with no repair only alerts. Take the # off those that you want.
checks:
{checks}

workflows:
  board: {{}}   # reports heat and undervoltage
  # The shipped repairs, with the lines that each needs, are in {graphs}

# With no rule, reads are allowed and every write waits for `edged approve`.
policy:
  rules:
    # - {{tools: supply.pulse, action: allow, limit: 2 per 6h}}

# notify:
#   ops: {{webhook: "https://example.org/hooks/edged"}}
"""
_SYSTEM_PATHS = "state_dir: /var/lib/edged\nsocket: /run/edged/edged.sock\n"


def write_starter(file: Path, root: Path = Path("/")) -> list[Path]:
    file = file.absolute()
    system = file.is_relative_to("/etc")
    found = "\n".join(_found(root))
    site = _SITE.format(
        paths=_SYSTEM_PATHS * system,
        found=f"\n  # Found here. Take the # off those that edged may use.\n{found}\n"
        * bool(found),
        checks="\n".join(f"  # {line}" for line in suggest_checks(root)),
        graphs=SHIPPED,
    )
    files = {
        file: site,
        file.with_name("edged.service"): _unit(file, system=system),
        file.with_name("edged.schema.json"): json.dumps(schema_of("site")),
    }
    for path in filter(Path.exists, files):
        raise Refused(f"{path} exists already, and nothing was written; move it, or use -c")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.write_text(text, "utf-8")
    except OSError as error:
        raise Refused(f"cannot write {error.filename}: {error.strerror}") from error
    return list(files)


def _found(root: Path) -> Iterator[str]:
    for point in sorted(entry_points(group="edged.adapters"), key=lambda point: point.name):
        with suppress(ImportError):  # one whose extra is not installed
            usable = (
                (keys, remark)
                for keys, remark in point.load().discover(root)
                if not is_bluetooth_port(root, Path(str(keys.get("port", "/"))))
            )
            for number, (keys, remark) in enumerate(usable, 1):
                pairs = "".join(f", {key}: {json.dumps(value)}" for key, value in keys.items())
                line = f"  # {point.name}{number}: {{adapter: {point.name}{pairs}}}"
                yield line + f"   # {printable(' '.join(remark.split()))}" * bool(remark)


def _unit(file: Path, *, system: bool) -> str:
    def quoted(path: object) -> str:
        return json.dumps(str(path).replace("%", "%%"), ensure_ascii=False)

    unit = (SHIPPED.with_name("systemd") / "edged.service").read_text()
    unit = unit.replace("=/opt/edged/bin/edged", f"={quoted(sys.executable)} -m edged")
    unit = unit.replace("EDGED_CONFIG=/etc/edged/edged.yaml", quoted(f"EDGED_CONFIG={file}"))
    if not system:
        state = (
            f"# The user edged must be able to write here.\nReadWritePaths={quoted(file.parent)}\n"
        )
        unit = unit.replace("StateDirectory=edged\n", state)
    return unit
