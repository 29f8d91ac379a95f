"""Reads monit's statements: its settings, and each service with its scripts and rules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from edged.core.errors import Place
from edged.setup.monit.tokens import Note, Token, Unsupported, Words

_KINDS = "process|file|fifo|filesystem|device|directory|host|system|network|program"
_SECTIONS = ("set", "check")
_STATEMENTS = (
    *_SECTIONS,
    *("if", "start", "stop", "restart", "depend", "depends", "group", "alert", "noalert"),
    *("every", "mode", "onreboot", "ignore"),
)
_NEEDLESS = "log|logfile|pidfile|idfile|statefile|eventqueue|init|terminal|fips|expectbuffer"
"""Settings for monit's own housekeeping."""
_TAKES_A_NUMBER = re.compile(
    r"[<>!=]=?|gt|lt|ge|le|eq|ne|greater|less|equal|notequal"
    r"|port(number)?|e?uid|gid|perm(ission)?|count|size|retry|status|maxforward"
)
_MAIL = "for email, add a recipient with 'apprise: mailto://...' under 'notify'"
_INSTEAD = {
    "alert": _MAIL,
    "mailserver": _MAIL,
    "mail-format": "edged words its own notifications",
    "httpd": "edged has no web page; use `edged status`",
    "mmonit": "edged does not report to M/Monit; see `edged fleet`",
    "onreboot": "edged checks everything after every boot",
    "limits": "give 'timeout' or 'script_timeout' under 'check_defaults'",
}


@dataclass
class Program:
    arguments: list[str]
    timeout: int | None = None


@dataclass
class Rule:
    """`if TEST for N cycles then ACTION`."""

    place: Place
    test: list[Token]
    cycles: tuple[int, ...]
    """How many failures, and perhaps within how many cycles."""
    action: str
    program: Program | None = None
    repeat: int | None = None


@dataclass
class Service:
    place: Place
    kind: str
    name: str
    by: str = ""
    """The word before its target, such as `pidfile`."""
    target: str = ""
    scripts: dict[str, Program] = field(default_factory=dict)
    """`start`, `stop`, `restart`, and the `test` of a `check program`."""
    rules: list[Rule] = field(default_factory=list)
    depends: list[Token] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    every: int = 1
    cron: tuple[Token, bool] | None = None
    """Its cron string, and whether it says when to check, rather than when not to."""
    passive: bool = False


@dataclass
class Configuration:
    cycle: int = 30
    delay: int = 0
    verifies: bool = False
    """Whether certificates are verified. By default monit does not."""
    services: list[Service] = field(default_factory=list)


def parse(tokens: Sequence[Token], notes: list[Note]) -> Configuration:
    words, found = Words(tokens), Configuration()
    service: Service | None = None
    while words:
        first = words.token()
        try:
            if first.word == "set":
                _setting(first, Words(words.until(*_SECTIONS)), found, notes)
            elif first.word == "check":
                service = None
                found.services.append(service := _service(first, words))
            elif service:
                _statement(first, words, service, notes)
            else:
                raise Unsupported("it is outside any check")
        except Unsupported as error:
            notes.append(Note(first.place, f"left out, because {error}"))
            words.until(*(_STATEMENTS if service else _SECTIONS))
    return found


def verifies(options: str, *, otherwise: bool) -> bool:
    """What a block of SSL options comes to."""
    if re.search(r"selfsigned\s*:\s*allow|verify\s*:\s*disable", options, re.IGNORECASE):
        return False
    return otherwise or bool(re.search(r"verify\s*:\s*enable", options, re.IGNORECASE))


def _setting(first: Token, words: Words, found: Configuration, notes: list[Note]) -> None:
    if words.take("daemon"):
        found.cycle = max(1, _whole(words))
        if words.take("start") and words.take("delay"):
            found.delay = _whole(words)
    elif words.take("ssl|tls"):
        found.verifies = verifies(words.value(), otherwise=False)
    elif not words.take(_NEEDLESS) and (words.peek(), words.peek(1)) != ("onreboot", "start"):
        name = words.token().word
        reason = _INSTEAD.get(name, "edged has no such setting")
        notes.append(Note(first.place, f"'set {name}' is left out: {reason}"))


def _service(first: Token, words: Words) -> Service:
    kind = words.take(_KINDS).replace("device", "filesystem") or "process"
    service = Service(first.place, kind, words.token().text)
    if kind != "system":
        service.by = words.take("pidfile|path|match(ing)?|address|interface") or words.refuse()
        if kind == "program":
            service.scripts["test"] = _program(words)
        else:
            service.target = words.value()
    return service


def _statement(first: Token, words: Words, service: Service, notes: list[Note]) -> None:
    match first.word:
        case "if":
            service.rules.append(_rule(first, words, notes))
        case "start" | "stop" | "restart":
            service.scripts[first.word] = _program(words)
        case "depend" | "depends":
            service.depends += words.until(*_STATEMENTS, "not")
        case "every" if words.peek().isdecimal():
            service.every = max(1, _whole(words))
            words.take("cycles?")
        case "every":
            service.cron = words.token(), True
        case "not" if words.take("every"):
            service.cron = words.token(), False
        case "mode" | "onreboot":
            if (mode := words.token().word) not in ("active", "start"):
                service.passive = True
            if service.passive and mode != "passive":
                notes.append(Note(first.place, f"edged has no '{mode}', so it restarts nothing"))
        case "ignore" if words.take("content|match(ing)?"):
            service.ignored.append(words.value())
        case "group":
            words.token()
        case "alert" | "noalert":
            raise Unsupported("every recipient under 'notify' hears of every check")
        case _:
            Words([first]).refuse()


def _rule(first: Token, words: Words, notes: list[Note]) -> Rule:
    test = words.until("then", "if", *_SECTIONS)
    if not words.take("then"):
        raise Unsupported("it has no 'then'")
    cycles: list[int] = []
    if test and test[-1].word in ("cycle", "cycles"):
        test.pop()
        while len(cycles) < 2 and _is_a_count(test, cycles):
            cycles.insert(0, int(test.pop().text))
    rule = Rule(first.place, test, tuple(cycles), *_action(words))
    if words.take("else"):
        if words.take("if"):
            words.until("then")
            words.token()
        if _action(words)[0] != "alert":
            notes.append(Note(first.place, "its 'else' is left out: a recovery is only notified"))
    return rule


def _is_a_count(test: Sequence[Token], later: Sequence[int]) -> bool:
    """Whether the test's last word is a count of cycles. In `port 80 for 3 cycles`, 80 is not."""
    if len(test) < 2 or not re.fullmatch(r"\d{1,3}", test[-1].word):
        return False
    is_value = _TAKES_A_NUMBER.fullmatch(test[-2].word) and test[0].word != "changed"
    return not later or not is_value


def _action(words: Words) -> tuple[str, Program | None, int | None]:
    action = words.take("alert|restart|start|stop|unmonitor|timeout|exec(ute)?") or words.refuse()
    if not action.startswith("exec"):
        return action, None, None
    program, repeat = _program(words), None
    if words.take("repeat"):
        words.take("every")
        repeat = _whole(words) if words.peek().isdecimal() else 1
        words.take("cycles?")
    return "exec", program, repeat


def _program(words: Words) -> Program:
    """monit splits the line at spaces, and knows quotes but no other syntax of the shell."""
    parts = re.findall(r"""'([^']*)'|"([^"]*)"|(\S+)""", words.value())
    program, ids = Program(["".join(one) for one in parts]), {}
    if not program.arguments:
        raise Unsupported("its program is empty")
    while key := words.take("uid|gid|timeout"):
        if key == "timeout":
            program.timeout = _whole(words)
            words.take("seconds?|s")
        else:
            ids[key] = words.value()
    program.arguments[:0] = _as_user(ids.get("uid", ""), ids.get("gid", ""))
    return program


def _as_user(user: str, group: str) -> list[str]:
    if not user:
        return ["setpriv", f"--regid={group}", "--keep-groups"] if group else []
    if user.isdecimal() or group.isdecimal():  # runuser takes only names
        return ["setpriv", f"--reuid={user}", f"--regid={group or user}", "--clear-groups"]
    return ["runuser", "-u", user, *["-g", group] * bool(group), "--"]


def _whole(words: Words) -> int:
    return int(float(words.number()))
