"""One check as it is written, with its keys sorted out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from edged.checks.kinds import BOARD, KINDS, Kind
from edged.core.data import Values
from edged.core.errors import suggest
from edged.syntax import Item, check_keys, keys_of, parse
from edged.workflow.trends import TREND_KEYS
from edged.workflow.watch import Watch

REPAIR_KEYS = ("restart", "start", "stop", "run", "try", "reboot")
SHARED_KEYS = ("limit", "verify", "script_timeout", "timeout", *keys_of(Watch))
"""The keys that `check_defaults` may set for all checks."""
COMMON_KEYS = ("of", "description", "ok", "value", "below", "above", *TREND_KEYS, *REPAIR_KEYS)
EVERY_KEY = (
    *KINDS,
    *(key for kind in (*KINDS.values(), BOARD) for key in kind.keys),
    *COMMON_KEYS,
    *SHARED_KEYS,
)

_NAME = re.compile(r"\w[\w.-]{0,99}")
_ARE_PATHS = ("pidfile", "file", "disk", "socket")


@dataclass(frozen=True)
class Check:
    name: str
    item: Item
    keys: Mapping[str, Item]
    """Its own keys, and the site's defaults."""
    kind_name: str
    """The key that names its target, or "" for the board."""
    target: Item
    parent: "Check | None"
    """The check that `of` names."""
    scripts: dict[str, tuple[str, Values]]
    """The commands that the site's checks have defined so far, by their steps."""

    @classmethod
    def parse(cls, name: str, item: Item, defaults: Item, earlier: Mapping[str, "Check"]) -> Self:
        if not _NAME.fullmatch(name):
            item.fail(f"'{name}' cannot name a check; use letters, digits, . _ and -")
        given, parent = item.mapping(), None
        if (of := given.get("of")) and not (parent := earlier.get(of.string())):
            of.fail(f"'of' must name a check above this one{suggest(of.text, earlier)}")
        named = [key for key in given if key in KINDS]
        if len(named) > 1:
            given[named[1]].fail(
                f"a check has one target, and '{name}' has both '{named[0]}' and '{named[1]}'; "
                f"put the second in a check with 'of: {name}'"
            )
        if named:
            kind_name, target = named[0], given[named[0]]
        else:
            kind_name, target = (parent.kind_name, parent.target) if parent else ("", item)
        scripts = next((one.scripts for one in earlier.values()), {})
        check = cls(name, item, defaults.mapping() | given, kind_name, target, parent, scripts)
        check._refuse_other_keys()
        check._refuse_a_target_that_cannot_match()
        return check

    @property
    def kind(self) -> Kind:
        return KINDS.get(self.kind_name, BOARD)

    @property
    def subject(self) -> str:
        """Its target as text. A path is relative to the site file."""
        if self.kind_name in _ARE_PATHS or (
            self.kind_name == "certificate" and re.search(r"/|\.(pem|crt)$", self.target.string())
        ):
            if "://" in self.target.string():
                self.target.fail("expected HOST:PORT or a file, and not a URL")
            return str(parse(self.target, Path))
        if isinstance(self.target.value, list) and self.kind_name == "program":
            return " ".join(one.string() for one in self.target.value)
        return self.target.string() if self.kind_name else "the board"

    @property
    def process(self) -> Values | None:
        """The process that it, or the check that it is part of, is about."""
        if self.kind.measures is KINDS["process"].measures:
            return {"by": self.kind.by, "process": self.subject}
        return self.parent.process if self.parent else None

    def flag(self, key: str, *, default: bool = False) -> bool:
        return parse(self.keys[key], bool) if key in self.keys else default

    def listed(self, key: str) -> tuple[Item, ...]:
        """The items of a key that takes one or a list."""
        return parse(self.keys[key], tuple[Item, ...]) if key in self.keys else ()

    def _refuse_a_target_that_cannot_match(self) -> None:
        """It would seem to be missing for ever, and so be repaired for ever."""
        if self.kind_name == "process" and re.search(r"[/\s*]", self.subject):
            self.target.fail("give only the program's name, or use 'matching' for a command line")
        if self.kind_name in _ARE_PATHS and "*" in self.target.text:
            self.target.fail("a path here names one file, and * is not expanded; check its folder")

    def _refuse_other_keys(self) -> None:
        known = (*KINDS, *self.kind.keys, *COMMON_KEYS, *SHARED_KEYS)
        for key, value in self.item.mapping().items():
            owners = [name for name, kind in KINDS.items() if key in kind.keys]
            if key not in known and (owners or key in BOARD.keys):
                own = f"a '{self.kind_name}' check" if self.kind_name else "a check with no target"
                where = " or ".join(f"'{one}'" for one in owners) or "no target"
                value.fail(f"'{key}' goes in a check with {where}, and '{self.name}' is {own}")
        check_keys(self.item, known)
