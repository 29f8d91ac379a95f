"""Translates monit's tests of a process, a file, a file system, a link, a program or the system."""

from collections.abc import Callable
from pathlib import Path

from edged.core.clock import format_duration
from edged.core.data import Values
from edged.setup.monit import amounts
from edged.setup.monit.statements import Service
from edged.setup.monit.tokens import Unsupported, Words

_TIMESTAMP = r"timestamp|time|mtime|modif(ication|y)"
_CHANGES = {
    "pid": "pid",
    "ppid": "ppid",
    "checksum": "checksum",
    _TIMESTAMP: "time",
    "size": "size",
    "perm(ission)?": "mode",
    "fsflags?": "flags",
    "link": "speed",
    "status": "status",
}
_CPU_PARTS = {"us|usr|user": "user", "sy|sys|system": "system", "wa|wait": "wait", "steal": "steal"}


def translate(words: Words, service: Service) -> Values:
    """The keys that make the test. They include a target only if it is not the service's own."""
    if words.take("changed"):
        keys = _change(words)
    elif words.take("failed"):
        keys = _property(words)
    else:
        keys = _BY_KIND.get(service.kind, _file)(words)
    if words:
        words.refuse()
    if "match" in keys and service.ignored:
        keys["ignore"] = service.ignored[0] if len(service.ignored) == 1 else service.ignored
    if service.kind == "filesystem" and keys.keys() & {"mode", "user", "group"}:
        return {"file": service.target} | keys
    return keys


def _limit(words: Words, key: str, usual: str = "at_most") -> Values:
    return {key: amounts.limit(amounts.operator(words), amounts.amount(words), usual)}


def _time_limit(words: Words, key: str) -> Values:
    return {key: amounts.limit(amounts.operator(words), amounts.duration(words))}


def _change(words: Words) -> Values:
    words.take("md5|sha1")
    what = next((key for pattern, key in _CHANGES.items() if words.take(pattern)), "")
    words.take("time")
    return {"changed": what or words.refuse()}


def _property(words: Words) -> Values:
    words.take("md5|sha1")
    if words.take("checksum"):
        # With no sum to expect, monit takes the one that it finds when it starts.
        return {"checksum": words.value()} if words.take("expect") else {"changed": "checksum"}
    if words.take("perm(ission)?"):
        return {"mode": words.number()}
    if words.take("link"):
        return {}
    key = {"uid": "user", "gid": "group"}[words.take("uid|gid") or words.refuse()]
    return {key: words.value()}


def _of_both(words: Words) -> Values:
    """The tests that a process and the system share."""
    if words.take("mem(ory)?"):
        return _limit(words, "memory")
    if words.take("filedescriptors"):
        return _limit(words, "open_files")
    return _time_limit(words, words.take("uptime") or words.refuse())


def _process(words: Words) -> Values:
    total = "total_" * bool(words.take("total") or words.peek().startswith("total"))
    if words.take("(total)?cpu"):
        return _limit(words, f"{total}cpu")
    if words.take("(total)?mem(ory)?"):
        return _limit(words, f"{total}memory")
    if key := words.take("children|threads?"):
        return _limit(words, key if key == "children" else "threads")
    if words.take("disk"):
        return _limit(words, f"disk_{words.take('read|write') or words.refuse()}")
    if total:
        words.refuse()
    return _of_both(words)


def _system(words: Words) -> Values:
    if words.take("load(avg)?"):
        minutes = words.take(r"(1|5|15)(m|min)?").rstrip("min")
        words.take("m|min")
        per_core = {"per_core": True} if words.take("core") else {}
        return _limit(words, f"load_{minutes}m" if minutes in ("5", "15") else "load") | per_core
    if words.take("cpu"):
        part = next((f"_{key}" for pattern, key in _CPU_PARTS.items() if words.take(pattern)), "")
        return _limit(words, f"cpu{part}")
    return _limit(words, "swap") if words.take("swap") else _of_both(words)


def _file(words: Words) -> Values:
    if words.take("size"):
        return _limit(words, "size")
    if words.take(_TIMESTAMP):
        words.take("time")
        fails_if = amounts.operator(words)
        if fails_if[0] not in "<>":
            raise Unsupported("an age can only be too great or too small")
        return {"newer_than" if fails_if[0] == ">" else "older_than": amounts.duration(words)}
    negated = bool(words.take("not"))
    if not words.take("content|match(ing)?"):
        words.refuse()
    negated |= amounts.operator(words) == "!="
    if (pattern := words.value()).startswith("/") and Path(pattern).is_file():
        raise Unsupported("its patterns are in a file; list them under 'match'")
    return {"match": f"^(?!.*(?:{pattern}))" if negated else pattern}


def _filesystem(words: Words) -> Values:
    if what := words.take("space|inodes?"):
        if words.take("free"):
            return _limit(words, "free" if what == "space" else "free_inodes", "at_least")
        return _limit(words, "used" if what == "space" else "inodes")
    if words.take("service") and words.take("time"):
        return _time_limit(words, "service_time")
    direction = words.take("read|write") or words.refuse()
    [found] = _limit(words, direction).values()
    return {f"{direction}s" if words.take("operations?(/s)?") else f"disk_{direction}": found}


def _network(words: Words) -> Values:
    if words.take("link"):
        return {"up": False} if (words.take("up|down") or words.refuse()) == "up" else {}
    if words.take("saturation"):
        return _limit(words, "saturation")
    is_total = words.take("total")
    direction = (words.take("(up|down)load(ed)?") or words.refuse()).removesuffix("ed")
    if not is_total:
        [found] = _limit(words, direction).values()
        return {f"{direction}_packets" if words.take("packets?(/s)?") else direction: found}
    side = "below" if ">" in amounts.operator(words) else "above"
    total = amounts.size_in_bytes(words)
    over = amounts.seconds(words, None if words.peek().isdecimal() else 1) or 1
    rate = f"{total / over / 1000:.3g}kB/s" if total < 10**6 * over else f"{total / over:.0f}B/s"
    return {"value": direction, "mean": {"over": format_duration(over), side: rate}}


def _program(words: Words) -> Values:
    if words.take("content"):
        return {"contains" if amounts.operator(words) == "!=" else "lacks": words.value()}
    return _limit(words, words.take("status") or words.refuse(), "is")


_BY_KIND: dict[str, Callable[[Words], Values]] = {
    "process": _process,
    "system": _system,
    "filesystem": _filesystem,
    "network": _network,
    "program": _program,
}
