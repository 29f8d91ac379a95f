"""What `edged doctor` can tell of polkit from its files."""

import re
from pathlib import Path

_RULE_FOLDERS = ("etc/polkit-1/rules.d", "usr/share/polkit-1/rules.d")
_DAEMON = "usr/lib/polkit-1/polkitd"
"""Where it has been since 0.106, the first version that reads such rules."""


def is_installed(root: Path) -> bool:
    return (root / _DAEMON).exists()


def has_rule(root: Path, *names: str) -> bool:
    """Whether one file of rules quotes all the names. Raises `OSError` if it cannot look."""
    folders = [folder for one in _RULE_FOLDERS if (folder := root / one).exists()]
    files = [file for one in folders for file in one.iterdir() if file.suffix == ".rules"]
    rules = (re.sub(r"(?m)^\s*//.*", "", one.read_text(errors="replace")) for one in files)
    return any({*names} <= {*re.findall(r"""["']([^"'\s]+)["']""", one)} for one in rules)
