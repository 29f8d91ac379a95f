"""`edged import monit`: a monit configuration as a site file, and what it could not carry over."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from edged.core.clock import Clock, format_duration
from edged.core.data import Values, printable
from edged.core.errors import Invalid, Place
from edged.devices.secrets import Secrets
from edged.runtime import load_workflows
from edged.setup.monit import services, statements
from edged.setup.monit.services import Draft
from edged.setup.monit.statements import Configuration, Service
from edged.setup.monit.tokens import Note, Reader, Unsupported
from edged.site.site import Site
from edged.syntax import Source, one_line


@dataclass(frozen=True)
class Imported:
    defaults: Values
    services: dict[Place, dict[str, Values]]
    """The checks that each of monit's services became, by name."""
    notes: list[Note]

    @property
    def checks(self) -> dict[str, Values]:
        return {name: keys for one in self.services.values() for name, keys in one.items()}

    def site_file(self) -> str:
        lines = ["version: 1", f"check_defaults: {one_line(self.defaults)}", "checks:"]
        lines += [f"  {one_line({name: keys})[1:-1]}" for name, keys in self.checks.items()]
        if self.notes:
            lines += ["", "# Not carried over, or not exactly:"]
            lines += [
                f"# {printable(' '.join(f'{place}: {text}'.split()))}" for place, text in self.notes
            ]
        return "\n".join(lines) + "\n"


def import_monit(file: Path) -> Imported:
    notes: list[Note] = []
    tokens = list(Reader(notes).read(file))
    found = statements.parse(tokens, notes)
    if not found.services and not any(token.word == "set" for token in tokens[:1]):
        raise Invalid(
            "it has no 'check', so it is not monit's control file", place=Place(str(file))
        )
    taken, named = {"unit"}, list[tuple[Service, dict[str, Values]]]()
    for service in found.services:
        named.append((service, _checks_of(service, found, taken, notes)))
    _add_needs(named, notes)
    _share_limits(named, notes)
    defaults = {"every": format_duration(found.cycle), "fail": 1}
    grace = {"grace": format_duration(found.delay)} if found.delay else {}
    places = [token.place for token in tokens] + [note.place for note in notes]
    files = list(dict.fromkeys(place.file for place in places))
    notes.sort(key=lambda note: (files.index(note.place.file), note.place.line))
    checks = dict[Place, dict[str, Values]]()
    for service, own in named:
        checks.setdefault(service.place, {}).update(own)
    return Imported(defaults | grace, checks, list(dict.fromkeys(notes)))


def _checks_of(
    service: Service, found: Configuration, taken: set[str], notes: list[Note]
) -> dict[str, Values]:
    try:
        drafts = services.draft(service, found, notes)
    except Unsupported as error:
        notes.append(Note(service.place, f"all of '{service.name}' is left out, because {error}"))
        return {}
    stem = "system" if "$" in service.name else re.sub(r"[^\w.-]+", "-", service.name)[:60]
    stem, checks = stem.strip(".-") or service.kind, dict[str, Values]()
    for draft in drafts.all():
        is_first = draft is drafts.main or len(drafts.all()) == 1
        name = _unique(stem if is_first else f"{stem}-{_topic(draft)}", taken)
        main = next(iter(checks)) if drafts.main and not (is_first or draft.stands_alone) else None
        keys = ({"of": main} if main else {}) | draft.tests | draft.action | draft.watch
        if problem := _problem(({main: checks[main]} if main else {}) | {name: keys}):
            what = f"all of '{service.name}' is " * (draft is drafts.main)
            notes.append(Note(draft.place, f"{what}left out, because {problem}"))
            if draft is drafts.main:
                return {}
        else:
            checks[name] = keys
    if not drafts.all():
        notes.append(Note(service.place, f"'{service.name}' is left out, because it has no test"))
    return checks


def _topic(draft: Draft) -> str:
    key, value = next(iter(draft.tests.items()), ("there", ""))
    return str(value) if key in ("changed", "value") else key


def _unique(wanted: str, taken: set[str]) -> str:
    """Names must differ by more than punctuation, since the host's commands are named for them."""
    name, number = wanted, 1
    while (plain := re.sub(r"\W", "_", name)) in taken:
        number += 1
        name = f"{wanted}{number}"
    taken.add(plain)
    return name


def _add_needs(named: list[tuple[Service, dict[str, Values]]], notes: list[Note]) -> None:
    by_name = {service.name.lower(): checks for service, checks in named}
    for service, checks in named:
        needed: list[str] = []
        for token in service.depends:
            if not (theirs := by_name.get(token.text.lower())):
                notes.append(Note(token.place, f"'{token.text}' is not here, so it is not needed"))
            needed += [name for name in _leaves(theirs or {}) if name not in checks]
        for keys in checks.values():
            if needed and "of" not in keys:
                keys["needs"] = needed if len(needed) > 1 else needed[0]


def _share_limits(named: list[tuple[Service, dict[str, Values]]], notes: list[Note]) -> None:
    """edged counts restarts for each unit, whichever check asks for them."""
    limits: dict[str, str] = {}
    for service, checks in named:
        for keys in checks.values():
            if isinstance(unit := keys.get("restart"), str) and "limit" in keys:
                first = limits.setdefault(unit.removesuffix(".service"), keys["limit"])
                if first != keys["limit"]:
                    keys["limit"] = first
                    notes.append(Note(service.place, f"it shares the limit of {unit}: {first}"))


def _leaves(checks: dict[str, Values]) -> Iterable[str]:
    """A check that needs these needs the main one too, through them."""
    parents = {keys.get("of") for keys in checks.values()}
    return (name for name in checks if name not in parents)


def _problem(checks: dict[str, Values]) -> str | None:
    """Why edged would refuse these checks, if it would."""
    source = Source("site", one_line({"version": 1, "checks": checks}).encode())
    try:
        load_workflows(Site.of(source.load(), Clock(), Secrets(), {}))
    except Invalid as error:
        return re.sub(r"^(site:\d+: )+", "", error.message)
    return None
