"""The kinds of check: what each reads from the host, and which keys it takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from edged.checks.limits import Unit


@dataclass(frozen=True)
class Measure:
    """A key that sets a limit on a reading."""

    tool: str
    label: str
    readings: Mapping[Unit, str]
    """For each unit that the limit may have, the key of the result to compare it with."""
    usual: str = "at_most"


@dataclass(frozen=True)
class Kind:
    tool: str
    """The tool that shows whether the target is there at all."""
    argument: str = ""
    """The tool's argument that takes the target."""
    by: str = ""
    presence: str = ""
    """The key that a check sets to false if the target must not be there."""
    measures: Mapping[str, Measure] = field(default_factory=dict)
    options: tuple[str, ...] = ()
    changes: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """For each word of `changed`, the tool and the key of its result."""
    value: str = ""
    """The measure that `below`, `above` and trends are about, unless the check names another."""

    @property
    def keys(self) -> tuple[str, ...]:
        own = (self.presence, "changed" * bool(self.changes), *self.measures, *self.options)
        return tuple(filter(None, own))


def _each(tool: str, unit: Unit, **labels: str) -> dict[str, Measure]:
    return {key: Measure(tool, label, {unit: key}) for key, label in labels.items()}


def _amount(
    tool: str, key: str, label: str, unit: Unit, usual: str = "at_most"
) -> dict[str, Measure]:
    """A limit that is either a share or an amount."""
    return {key: Measure(tool, label, {"percent": f"{key}_percent", unit: key}, usual)}


def _same(tool: str, *keys: str) -> dict[str, tuple[str, str]]:
    return {key: (tool, key) for key in keys}


_OF_A_PROCESS = {
    "cpu": Measure("process", "CPU use", {"percent": "cpu_percent"}),
    "total_cpu": Measure("process", "CPU use with children", {"percent": "total_cpu_percent"}),
    **_amount("process", "memory", "memory use", "size"),
    **_amount("process", "total_memory", "memory use with children", "size"),
    **_each("process", "number", children="count of children", threads="count of threads"),
    **_each("process", "duration", uptime="uptime"),
    **_amount("process_io", "open_files", "count of open files", "number"),
    **_each("process_io", "rate", disk_read="rate of reading", disk_write="rate of writing"),
}
_OWNER = ("user", "group")
_TRUST = ("insecure", "ca_file")
_TALK = ("send", "expect", "protocol")


def _process(by: str) -> Kind:
    changes = _same("process", "pid", "ppid")
    return Kind("process", "process", by, "exists", _OF_A_PROCESS, _OWNER, changes)


def _server(tool: str, argument: str, by: str = "", options: tuple[str, ...] = ()) -> Kind:
    measures = {"response_time": Measure(tool, "response time", {"duration": "seconds"})}
    return Kind(tool, argument, by, "reachable", measures, options, value="response_time")


BOARD = Kind(
    "usage",
    measures={
        **_each("usage", "number", load="load", load_5m="5-minute load", load_15m="15-minute load"),
        "cpu": Measure("usage", "CPU use", {"percent": "cpu_percent"}),
        **_each("usage", "percent", cpu_user="CPU use by programs", cpu_wait="CPU wait for I/O"),
        **_each("usage", "percent", cpu_system="CPU use by the kernel", cpu_steal="stolen CPU"),
        **_amount("usage", "memory", "memory use", "size"),
        **_amount("usage", "swap", "swap use", "size"),
        **_amount("usage", "open_files", "count of open files", "number"),
        **_each("usage", "duration", uptime="uptime"),
        "temperature": Measure("temperature", "temperature", {"number": "celsius"}),
    },
    options=("per_core",),
)
"""A check that names no target is about the board."""

KINDS = {
    "process": _process("name"),
    "matching": _process("matching"),
    "pidfile": _process("pidfile"),
    "unit": Kind(
        "unit",
        "unit",
        "unit",
        "exists",
        _OF_A_PROCESS,
        _OWNER,
        _same("process", "pid") | _same("unit", "restarts"),
    ),
    "file": Kind(
        "file",
        "path",
        presence="exists",
        measures={
            "newer_than": Measure("file", "age", {"duration": "age"}),
            "older_than": Measure("file", "age", {"duration": "age"}, "at_least"),
            **_each("file", "size", size="size"),
        },
        options=("type", "mode", *_OWNER, "checksum", "contains", "lacks", "match", "ignore"),
        changes=_same("file", "size", "mode", *_OWNER)
        | _same("checksum", "checksum")
        | {"time": ("file", "modified")},
        value="size",
    ),
    "disk": Kind(
        "filesystem",
        "path",
        measures={
            "used": Measure("filesystem", "used space", {"percent": "percent", "size": "used"}),
            **_amount("filesystem", "free", "free space", "size", "at_least"),
            **_amount("filesystem", "inodes", "use of inodes", "number"),
            **_amount("filesystem", "free_inodes", "count of free inodes", "number", "at_least"),
            **_each("filesystem_io", "rate", disk_read="rate of reading"),
            **_each("filesystem_io", "rate", disk_write="rate of writing"),
            **_each("filesystem_io", "number", reads="reads a second", writes="writes a second"),
            **_each("filesystem_io", "duration", service_time="time for one request"),
        },
        options=("mounted", "writable"),
        changes=_same("filesystem", "flags"),
        value="used",
    ),
    "link": Kind(
        "link",
        "interface",
        presence="up",
        measures={
            "speed": Measure("link", "speed", {"bits": "speed"}, "at_least"),
            **_each("link", "percent", saturation="saturation"),
            **_each("link", "rate", upload="upload", download="download"),
            **_each("link", "number", upload_packets="packets sent a second"),
            **_each("link", "number", download_packets="packets received a second"),
            **_each("link", "number", errors="errors a second"),
        },
        changes=_same("link", "speed"),
    ),
    "program": Kind("", options=("status", "contains", "lacks"), changes=_same("", "status")),
    "ping": _server("ping", "host", options=("count",)),
    "dns": _server("dns", "name"),
    "tcp": _server("connect", "to", "tcp", (*_TALK, "tls", *_TRUST)),
    "udp": _server("connect", "to", "udp", _TALK),
    "socket": _server("connect", "to", "unix", _TALK),
    "http": _server("http", "url", options=("status", "contains", "lacks", "headers", *_TRUST)),
    "certificate": Kind(
        "certificate",
        "of",
        measures={
            "valid_for": Measure("certificate", "time left", {"duration": "valid_for"}, "at_least")
        },
        options=_TRUST,
    ),
    "clock": Kind("clock"),
    "call": Kind("", options=("with", "unreadable")),
}

PROTOCOLS = {
    "clamav": ("PING\n", "^PONG"),
    # A query for the root's name servers. Any reply with its id will do.
    "dns": ("ed\x01\0\0\x01\0\0\0\0\0\0\0\0\x02\0\x01", r"\Aed[\x80-\xff]"),
    "ftp": ("", "^220"),
    "gps": ("", '"class":"VERSION"'),
    "imap": ("", r"^\* (OK|PREAUTH)"),
    "lmtp": ("", "^220"),
    "memcache": ("version\r\n", "^VERSION"),
    # CONNECT, of MQTT 3.1.1 with no client id. A CONNACK that refuses it shows a broker too.
    "mqtt": ("\x10\x0c\0\x04MQTT\x04\x02\0\x0a\0\0", r"\A\x20\x02"),
    "nntp": ("", "^20[01]"),
    # A client's request, of version 3. The reply has the mode 4, with any leap indicator.
    "ntp": ("\x1b" + "\0" * 47, r"\A[\x1c\x5c\x9c\xdc]"),
    "pop": ("", r"^\+OK"),
    "redis": ("PING\r\n", r"^(\+PONG|-NOAUTH)"),
    "rsync": ("", "^@RSYNCD:"),
    "smtp": ("", "^220"),
    "ssh": ("", "^SSH-"),
}
"""What to send to a server of each protocol, and a pattern for its reply."""
