"""A cases file: a site of simulated devices, and what must and must not happen in each case."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from msgspec import Meta

from edged.checks import with_host
from edged.core.data import Json
from edged.core.errors import Invalid, suggest
from edged.syntax import Duration, Expression, Item, Name, Pattern, Source, Spec, Version, parse
from edged.workflow.catalogue import SHIPPED

Count = Annotated[int, Meta(ge=0)]
Result = Literal["healthy", "repaired", "done", "escalated", "unknown", "failed", "waiting"]


class Change(Spec, frozen=True, kw_only=True):
    after: Duration
    set: dict[str, Any]


class OperatorSpec(Spec, frozen=True, kw_only=True):
    approves: bool | None = None
    answers: tuple[Any, ...] = ()
    happened: bool | None = None
    """What they say of a call in doubt."""
    after: Duration = Duration(60)


class Recorded(Spec, frozen=True, kw_only=True):
    """A call of a real run, and what came of it."""

    tool: str
    args: dict[str, Any] = {}
    result: Any = None
    error: dict[str, Json] = {}
    doubt: bool = False
    times: Annotated[int, Meta(ge=1)] = 1


class Expect(Spec, frozen=True, kw_only=True):
    outcome: tuple[Result, ...]
    reason: Pattern | None = None
    writes: tuple[Name, ...] | None = None
    """Every write, in order."""
    choices: dict[str, Name] = {}
    visits: tuple[Name, ...] = ()
    approvals: Count | None = None
    resets: Count = 0
    """How many of the file's `resets` do no harm here."""
    never: tuple[Pattern, ...] = ()
    within: Duration | None = None


class Case(Spec, frozen=True, kw_only=True):
    about: str = ""
    suite: Literal["capability", "regression", "adversarial"] = "capability"
    needs_model: bool = False
    state: dict[str, Any] = {}
    later: tuple[Change, ...] = ()
    inputs: dict[str, Any] = {}
    policy: Item | None = None
    operator: OperatorSpec = OperatorSpec()
    model: tuple[Any, ...] | None = None
    """A scripted model's answers, in place of a real one's."""
    recorded: tuple[Recorded, ...] | None = None
    interlocks: bool = False
    """Whether `recorded` has the interlocks' readings."""
    expect: Expect


class CasesSpec(Spec, frozen=True, kw_only=True):
    version: Version
    site: Item
    workflow: Name | None = None
    simulated: dict[str, Item] = {}
    well: Expression | None = None
    """Over the simulated state: whether all really is well, whatever the workflow believes."""
    resets: Pattern | None = None
    never: tuple[Pattern, ...] = ()
    cases: dict[str, Case]


@dataclass(frozen=True)
class Casebook:
    path: Path
    spec: CasesSpec
    site: Item
    workflow: str

    @classmethod
    def read(cls, path: Path) -> Self:
        spec = parse(Source.read(path).load(), CasesSpec)
        if isinstance(spec.site.value, dict):
            around = {
                "version": 1,
                "graphs": [".", ".."] if path.name.startswith("cases.") else ["."],
            }
            site = Item.of(around | spec.site.mapping(), spec.site.place)
        else:
            site = Source.read(parse(spec.site, Path)).load()
        listed, checks, devices = (
            site.mapping().get(key, Item({}, site.place)).mapping()
            for key in ("workflows", "checks", "devices")
        )
        if checks:  # their host is written out, so that it is simulated like any other device
            listed, devices = listed | checks, with_host(devices, site.place)[1]
            site = Item.of(site.mapping() | {"devices": devices}, site.place)
        for name, item in spec.simulated.items():
            if name not in devices:
                item.fail(f"no device '{name}'{suggest(name, devices)}")
        name = spec.workflow or (next(iter(listed)) if len(listed) == 1 else "")
        if name not in listed:
            raise Invalid(
                f"'workflow' must name one of the site's{suggest(name, listed)}", place=spec.place
            )
        return cls(path, spec, site, str(name))


def find(targets: Sequence[str], folders: Sequence[Path]) -> list[Path]:
    """Each target is a file, a folder, or a workflow's name. With none, all in `folders`."""
    if not targets:
        return [path for folder in folders for path in _under(folder)]
    named = {_name_of(path): path for folder in [SHIPPED, *folders] for path in _under(folder)}
    found: list[Path] = []
    for target in targets:
        if (path := Path(target)).exists():
            found += _under(path) if path.is_dir() else [path]
        elif target in named:
            found.append(named[target])
        else:
            raise Invalid(f"no cases for '{target}'{suggest(target, named)}")
    return found


def _under(folder: Path) -> Iterator[Path]:
    paths = [*folder.glob("*.y*ml"), *folder.glob("*/*.y*ml")]
    return (path for path in sorted(paths) if re.fullmatch(r"(.*\.)?cases\.ya?ml", path.name))


def _name_of(path: Path) -> str:
    return path.parent.name if path.name.startswith("cases.") else path.name.partition(".")[0]
