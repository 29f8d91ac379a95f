"""The specs of the host's probes: the read tools that checks are made of.

Sizes are in bytes, times in seconds, and rates for each second. The result of each is given as a
healthy example, which also serves the simulator.
"""

from collections.abc import Sequence
from typing import NamedTuple

from edged.devices import Json, ToolSpec, Values

_LONGEST_WAIT = 100


class Probe(NamedTuple):
    spec: ToolSpec
    module: str
    """The module that has a function of the tool's name. It is imported at the first call."""
    healthy: Values
    timeout: float


def _text(default: str | None = None, pattern: str | None = None) -> Values:
    optional = {"default": default, "pattern": pattern}
    given = {key: one for key, one in optional.items() if one is not None}
    return {"type": "string", "maxLength": 2000} | given


def _choice(*names: str) -> Values:
    return {"enum": list(names), "default": names[0]}


def _schema_of(example: Json) -> Values:
    kinds = {bool: "boolean", int: "integer", float: "number", str: "string"}
    return {"type": kinds[type(example)]}


def _probe(
    name: str,
    module: str,
    description: str,
    args: Values,
    healthy: Values,
    *,
    nullable: Sequence[str] = (),
    remote: bool = False,
    timeout: float = 5,
) -> Probe:
    if remote:
        args = args | {
            "within": {
                "type": "number",
                "minimum": 0.01,
                "maximum": _LONGEST_WAIT,
                "default": timeout,
            }
        }
    returns = {key: _schema_of(one) for key, one in healthy.items()}
    returns |= {key: {"type": [returns[key]["type"], "null"]} for key in nullable}
    spec = ToolSpec(
        name=name, effect="read", description=description, args=args, returns=returns, remote=remote
    )
    return Probe(spec, module, healthy, _LONGEST_WAIT if remote else timeout)


def _zeros(names: str) -> Values:
    return dict.fromkeys(names.split(), 0.0)


_FLAG = {"type": "boolean", "default": False}
_PATH = {"path": _text(pattern="^/")}
_PROCESS = {
    "by": {"enum": ["name", "matching", "pidfile", "unit"], "default": "name"},
    "process": _text(pattern=r"\S"),
}
_PATTERNS = {"contains": _text(""), "lacks": _text("")}
_TRUST = {"insecure": _FLAG, "ca_file": _text("")}
_OWNER = {"user": "root", "group": "root", "uid": 0, "gid": 0}
_FOUND = {"contains": True, "lacks": True}
_REACHED = {"reachable": True, "error": "", "seconds": 0.01}

PROBES = (
    _probe(
        "process",
        "processes",
        "Whether a process is running, and what it uses",
        _PROCESS | {"family": _FLAG | {"default": True}},
        {"running": True, "pid": 100, "ppid": 1, "state": "sleeping", "uptime": 3600.0}
        | _OWNER
        | {"children": 0, "threads": 1, "memory": 10**7, "total_memory": 10**7}
        | _zeros("memory_percent total_memory_percent cpu_percent total_cpu_percent"),
        timeout=10,
    ),
    _probe(
        "process_io",
        "processes",
        "How many files a process has open, and how fast it reads and writes the disk",
        _PROCESS,
        {"open_files": 3} | _zeros("open_files_percent disk_read disk_write"),
        timeout=10,
    ),
    _probe(
        "usage",
        "system",
        "The board's load, processor, memory, swap and uptime",
        {},
        {"cores": 4, "uptime": 3600.0, "memory": 10**8, "swap": 0, "open_files": 1000}
        | _zeros("load load_5m load_15m memory_percent swap_percent open_files_percent")
        | _zeros("cpu_percent cpu_user cpu_system cpu_wait cpu_steal"),
    ),
    _probe(
        "clock",
        "system",
        "Whether the clock is synchronised",
        {},
        {"synchronized": True, "max_error": 0.01},
    ),
    _probe(
        "file",
        "files",
        "Whether a file exists, and its age, size, mode and owner",
        _PATH,
        {"exists": True, "type": "file", "size": 100, "mode": "0644", "age": 0.0}
        | {"modified": 0.0}
        | _OWNER,
    ),
    _probe(
        "checksum",
        "files",
        "A file's checksum",
        _PATH | {"algorithm": _choice("sha256", "sha1", "md5")},
        {"checksum": ""},
        timeout=60,
    ),
    _probe("content", "files", "Whether patterns match in a file", _PATH | _PATTERNS, _FOUND),
    _probe(
        "new_lines",
        "files",
        "The lines that a file has gained since a position, and that match a pattern",
        _PATH | {"match": _text(""), "ignore": _text(""), "after": _text("", r"^(\d+:\d+:\d+)?$")},
        {"count": 0, "text": "", "position": ""},
        timeout=30,
    ),
    _probe(
        "filesystem",
        "filesystems",
        "How the file system of a path or a device is mounted, and how full it is",
        _PATH,
        {"mounted": True, "mount_point": "/", "read_only": False, "flags": "rw"}
        | {"used": 3 * 10**9, "free": 7 * 10**9, "percent": 30.0, "free_percent": 70.0}
        | {"inodes": 1000, "free_inodes": 9000}
        | {"inodes_percent": 10.0, "free_inodes_percent": 90.0},
    ),
    _probe(
        "filesystem_io",
        "filesystems",
        "How busy the disk of a file system is",
        _PATH,
        _zeros("disk_read disk_write reads writes service_time"),
    ),
    _probe(
        "link",
        "links",
        "The state and the traffic of a network interface",
        {"interface": _text(pattern=r"^[^/\s]+$")},
        {"exists": True, "up": True, "speed": 100, "saturation": 0.0, "sent": 0, "received": 0}
        | _zeros("upload download upload_packets download_packets errors"),
        nullable=("speed", "saturation"),
    ),
    # These reach other machines, and wait `within` seconds.
    _probe(
        "ping",
        "ping",
        "Whether a host answers a ping",
        {
            "host": _text(pattern=r"^\S+$"),
            "count": {"type": "integer", "minimum": 1, "maximum": 20, "default": 3},
        },
        _REACHED,
        remote=True,
    ),
    _probe(
        "dns",
        "sockets",
        "Whether a name resolves",
        {"name": _text(pattern=r"^\S+$")},
        _REACHED | {"addresses": "192.0.2.1"},
        remote=True,
        timeout=15,
    ),
    _probe(
        "connect",
        "sockets",
        "Whether a port or a Unix socket answers",
        {"to": _text(pattern=r"\S"), "by": _choice("tcp", "tls", "udp", "unix")}
        | {"send": _text(""), "expect": _text("")}
        | _TRUST,
        _REACHED,
        remote=True,
    ),
    _probe(
        "http",
        "http",
        "A web server's answer to a GET",
        {"url": _text(pattern="^https?://")}
        | {"headers": {"type": "object", "additionalProperties": _text(), "default": {}}}
        | _PATTERNS
        | _TRUST,
        _REACHED | {"status": 200} | _FOUND,
        remote=True,
    ),
    _probe(
        "certificate",
        "certificates",
        "How long a server's certificate, or the one in a file, stays valid",
        {"of": _text(pattern=r"\S")} | _TRUST,
        {"valid": True, "error": "", "expires": "2100-01-01", "valid_for": 10.0**9},
        remote=True,
    ),
)
