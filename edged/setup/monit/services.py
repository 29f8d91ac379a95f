"""Turns one of monit's services into checks.

A check has one action and one count of failures, and monit has them for each rule. So rules that
agree on both share a check, and the others get checks of their own.
"""

import re
from dataclasses import dataclass, field

from edged.checks.kinds import KINDS
from edged.core.clock import format_duration
from edged.core.data import Values
from edged.core.errors import Place
from edged.setup.monit import actions, resources, servers
from edged.setup.monit.statements import Configuration, Rule, Service
from edged.setup.monit.tokens import Note, Unsupported, Words

_HAVE_NO_MAIN_CHECK = ("system", "host", "program")
_TARGETS = {"file": "file", "directory": "file", "fifo": "file", "filesystem": "disk"}
_CHANGE_THE_MEANING = {"exists", "up", "per_core"}
"""Keys that affect a check's other tests."""
_HOURS = re.compile(r"\*\s+(\d{1,2})(?:-(\d{1,2}))?\s+\*\s+\*\s+\*")


@dataclass
class Draft:
    """A check that has no name yet."""

    place: Place
    tests: Values
    """With a target, unless that is the main check's."""
    action: Values = field(default_factory=dict)
    watch: Values = field(default_factory=dict)
    stands_alone: bool = False
    """It tests what the main check does, and so must not be muted by that."""

    @property
    def is_event(self) -> bool:
        return bool(self.tests.keys() & {"changed", "match"})

    @property
    def has_target(self) -> bool:
        return bool(self.tests.keys() & KINDS.keys())


@dataclass
class Drafts:
    main: Draft | None
    """The check of whether the service is there. The others are muted while it fails."""
    others: list[Draft]

    def all(self) -> list[Draft]:
        return [self.main, *self.others] if self.main else self.others


def draft(service: Service, found: Configuration, notes: list[Note]) -> Drafts:
    """Raises `Unsupported` if the whole service must be left out."""
    schedule, cycle = _schedule(service, found), found.cycle * service.every
    restart, main = {} if service.passive else actions.restart_of(service), None
    if service.kind not in _HAVE_NO_MAIN_CHECK:  # unasked, monit restarts all but a missing link
        main = Draft(service.place, _target(service), {} if service.kind == "network" else restart)
    others, limit, stated = list[Draft](), "", False
    for rule in service.rules:
        try:
            if [one.word for one in rule.test[1:2]] in (["restart"], ["restarts"]):
                limit = _restart_limit(rule, cycle, notes)
                continue
            tests = _tests(rule, service, found, notes)
        except Unsupported as error:
            notes.append(Note(rule.place, f"left out, because {error}"))
            continue
        action = actions.translate(rule, service, cycle, notes)
        fail = " of ".join(map(str, dict.fromkeys(rule.cycles)))
        watch = {"fail": int(fail) if fail.isdecimal() else fail} if fail not in ("", "1") else {}
        for at, keys in enumerate(tests):
            one = Draft(rule.place, keys, dict(action), dict(watch))
            if at:  # a restart will not renew a certificate
                one.action = {}
            if one.is_event and one.watch:
                notes.append(Note(rule.place, "events are not counted, so each is only an alert"))
                one.action, one.watch = {}, {}
            if main and keys.keys() <= {"exists", "up"}:
                one.tests, one.stands_alone = _target(service) | keys, stated
                if not stated:
                    main, stated = one, True
                    continue
            others.append(one)
    if service.kind == "filesystem" and not any("changed" in one.tests for one in others):
        others.append(Draft(service.place, {"changed": "flags"}))  # as monit does unasked
    drafts = _merge(service, main, others, notes)
    for one in drafts.all():
        one.watch |= schedule
    # The first that restarts says how, and sets the limit.
    restarting = [one for one in drafts.all() if restart and one.action == restart]
    for one in restarting:
        if restarting[0] is drafts.main and not (one is drafts.main or one.stands_alone):
            one.action = {"restart": True}
        elif limit:
            one.action = restart | {"limit": limit}
    return drafts


def _target(service: Service) -> Values:
    if service.kind == "process":
        return {"pidfile" if service.by in ("pidfile", "path") else "matching": service.target}
    if service.kind == "network":
        if service.by != "interface":
            raise Unsupported("a link is named by its interface, and not by its address")
        return {"link": service.target}
    if not service.target.startswith("/"):
        raise Unsupported("its path does not start with /; give the mount point")
    extra: Values = {"directory": {"type": "directory"}, "fifo": {"type": "fifo"}}
    extra["filesystem"] = {"mounted": True}
    return {_TARGETS[service.kind]: service.target, **extra.get(service.kind, {})}


def _schedule(service: Service, found: Configuration) -> Values:
    if not service.cron:
        every = format_duration(found.cycle * service.every)
        return {"every": every} if service.every > 1 else {}
    text, is_when = service.cron
    # A muted check still reads, and a program may do more than that.
    if not (hours := _HOURS.fullmatch(text.text.strip())) or service.kind == "program":
        raise Unsupported(f"edged cannot keep to the times \"{text.text}\"; see 'every' and 'mute'")
    span = [int(hours[1]), (int(hours[2] or hours[1]) + 1) % 24]
    return {"mute": "-".join(f"{hour:02}:00" for hour in (span[::-1] if is_when else span))}


def _restart_limit(rule: Rule, cycle: int, notes: list[Note]) -> str:
    if not (rule.cycles and rule.test[0].word.isdecimal()):
        raise Unsupported("it is not understood")
    if rule.action == "alert":
        raise Unsupported("edged notifies of each restart anyway")
    advice = "; 'reboot: true' reboots when restarts fail" if rule.program else ""
    text = f"this becomes a limit, after which edged waits, in place of '{rule.action}'{advice}"
    notes.append(Note(rule.place, text))
    # monit would give up for good, so a short window would allow far more restarts than it does.
    return f"{rule.test[0].text} per {format_duration(max(3600, rule.cycles[-1] * cycle))}"


def _tests(rule: Rule, service: Service, found: Configuration, notes: list[Note]) -> list[Values]:
    words = Words(rule.test)
    if re.fullmatch("(not )?exists?", text := " ".join(one.word for one in rule.test)):
        return [{} if text.startswith("not") else {"exists": False}]
    if not (
        words.peek() in ("failed", "succeeded") and re.fullmatch(servers.STARTS, words.peek(1))
    ):
        return [resources.translate(words, service)]
    must_fail = words.token().word == "succeeded"
    host = service.target if service.kind == "host" else "localhost"
    tests, left_out = servers.translate(words, host, verified=found.verifies)
    if left_out:
        notes.append(Note(rule.place, f"carried over without: {', '.join(left_out)}"))
    return [tests[0] | {"reachable": False}] if must_fail else tests


def _merge(service: Service, main: Draft | None, rules: list[Draft], notes: list[Note]) -> Drafts:
    others: list[Draft] = []
    for one in rules:
        if same := next((other for other in others if _can_join(other, one)), None):
            same.tests |= one.tests
        else:
            others.append(one)
    if main:
        can_grow = len(others) == 1  # or a failure of the added tests would mute the others
        if joins := next(
            (one for one in others if can_grow and _can_join(main, one, is_main=True)), None
        ):
            main.tests |= joins.tests
            others.remove(joins)
    elif service.kind == "host":
        main = next(
            (one for one in others if one.tests.keys() & {"ping", "reachable"} == {"ping"}), None
        )
        others = [one for one in others if one is not main]
        for one in others:
            one.stands_alone = "ping" in one.tests
    elif service.kind == "program":
        program = service.scripts["test"]
        timeout = {"timeout": format_duration(program.timeout)} if program.timeout else {}
        for one in others:
            status = one.tests.pop("status", 0 if one.is_event else "any")
            given = {"status": status} if status != 0 else {}
            one.tests = {"program": actions.command(program)} | given | one.tests | timeout
        if len(others) > 1:
            notes.append(Note(service.place, f"its program is run by each of {len(others)} checks"))
    return Drafts(main, others)


def _can_join(first: Draft, second: Draft, *, is_main: bool = False) -> bool:
    """Whether one check can make the tests of both, and still do just what the two would."""
    same_target = not second.has_target and (is_main or not first.has_target)
    same_file = "file" in first.tests and first.tests["file"] == second.tests.get("file")
    keys = [one.tests.keys() - {"file"} for one in (first, second)]
    return (
        (same_target or same_file)
        and not (first.stands_alone or second.stands_alone)
        and (first.action, first.watch) == (second.action, second.watch)
        and not keys[0] & keys[1]
        and not (keys[0] | keys[1]) & _CHANGE_THE_MEANING
        and not (first.action and (first.is_event or second.is_event))
    )
