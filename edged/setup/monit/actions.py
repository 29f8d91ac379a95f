"""Translates what monit does about a fault."""

import re
import shlex
from pathlib import Path

from edged.checks.repairs import is_a_reboot
from edged.core.clock import format_duration
from edged.core.data import Json, Values
from edged.setup.monit.statements import Program, Rule, Service
from edged.setup.monit.tokens import Note

_UNIT = r"(?P<unit>[\w:@][\w:@.-]*)"
_VERB = r"(?P<verb>start|stop|restart)"
_SERVICE_MANAGERS = (f"systemctl {_VERB} {_UNIT}", f"service {_UNIT} {_VERB}")
_INIT_SCRIPT = f"/etc/(rc.d/)?init.d/{_UNIT} {_VERB}"
_PLAIN = re.compile(r"[\w@%+=:,./-]+")


def translate(rule: Rule, service: Service, cycle: int, notes: list[Note]) -> Values:
    """The keys of a repair, or none for an alert."""
    if rule.program:
        again = {"again": format_duration(rule.repeat * cycle)} if rule.repeat else {}
        return _execute(rule.program) | again
    if rule.action == "alert" or (service.passive and rule.action != "unmonitor"):
        return {}
    if rule.action == "start" and service.kind != "process" and "start" in service.scripts:
        return _execute(service.scripts["start"])
    if rule.action in ("restart", "start"):
        return restart_of(service)
    notes.append(Note(rule.place, f"'{rule.action}' becomes an alert, and edged goes on checking"))
    return {}


def restart_of(service: Service) -> Values:
    """Scripts that only ask the service manager become the restart of a unit."""
    scripts = service.scripts
    used = ["restart"] if "restart" in scripts else ["start", "stop"] if "start" in scripts else []
    programs = {key: scripts[key] for key in used if key in scripts}
    units = {
        _unit_of(one, "stop" if key == "stop" else "start", "restart")
        for key, one in programs.items()
    }
    timeout = max((one.timeout or 0 for one in programs.values()), default=0)
    if len(units) == 1 and (unit := units.pop()):
        return {"restart": unit} | ({"verify": format_duration(timeout)} if timeout > 60 else {})
    keys = {key: command(one) for key, one in programs.items()}
    return keys | ({"script_timeout": format_duration(timeout)} if timeout else {})


def command(program: Program) -> Json:
    """As one line where that reads the same."""
    arguments = program.arguments
    is_plain = all(map(_PLAIN.fullmatch, arguments)) and (arguments[1:] or "/" in arguments[0])
    return shlex.join(arguments) if is_plain else arguments


def _execute(program: Program) -> Values:
    if is_a_reboot(program.arguments):
        return {"reboot": True}
    if unit := _unit_of(program, "restart"):
        return {"restart": unit}
    timeout = {"script_timeout": format_duration(program.timeout)} if program.timeout else {}
    return {"run": command(program)} | timeout


def _unit_of(program: Program, *verbs: str) -> str | None:
    found = re.fullmatch(_INIT_SCRIPT, " ".join(program.arguments))
    for pattern in _SERVICE_MANAGERS:
        found = found or re.fullmatch(pattern, _line_of(program))
    return found["unit"].removesuffix(".sh") if found and found["verb"] in verbs else None


def _line_of(program: Program) -> str:
    """Without the folder of a program that the system provides."""
    path, *arguments = program.arguments
    is_standard = str(Path(path).parent) in ("/bin", "/sbin", "/usr/bin", "/usr/sbin")
    return " ".join([Path(path).name if is_standard else path, *arguments])
