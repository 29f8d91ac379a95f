"""Translates monit's tests of ports, sockets, URLs and pings."""

import re
from dataclasses import dataclass, field

from edged.checks.kinds import PROTOCOLS
from edged.core.data import Values
from edged.setup.monit import amounts
from edged.setup.monit.statements import verifies
from edged.setup.monit.tokens import Unsupported, Words

STARTS = r"host|port(number)?|unix(socket)?|url|ping[46]?|icmp"

_ALIASES = {"ntp3": "ntp", "https": "http", "smtps": "smtp", "imaps": "imap", "pops": "pop"}
_REQUIRED = {">": "above", "<": "below", ">=": "at_least", "<=": "at_most", "!=": "not"}
_OF_HTTP = ("status", "contains", "lacks", "headers")
_SECRET = re.compile("auth|cookie|token|key|secret", re.IGNORECASE)
_ESCAPES = {"r": "\r", "n": "\n", "t": "\t", "\\": "\\"}
_IGNORED = "retry|size|address|method|username|password|database|secret|target|maxforward|checksum"


@dataclass
class _Test:
    host: str
    verifies: bool
    kind: str = "tcp"
    port: str = ""
    path: str = ""
    protocol: str = ""
    tls: bool = False
    keys: Values = field(default_factory=dict)
    valid_for: str = ""
    left_out: list[str] = field(default_factory=list)

    @property
    def address(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}"


def translate(words: Words, host: str, *, verified: bool) -> tuple[list[Values], list[str]]:
    """The keys of one check, or of two if it tests a certificate too, and what they leave out."""
    test = _Test(host, verified)
    while words:
        if not (_read_target(words, test) or _read_option(words, test) or _read_http(words, test)):
            words.refuse()
    trust = {"insecure": True} if test.tls and not test.verifies else {}
    checks = [_target(test) | test.keys | trust]
    if test.valid_for:
        checks.append({"certificate": test.address, "valid_for": test.valid_for} | trust)
    return checks, test.left_out


def _target(test: _Test) -> Values:
    if test.kind == "ping":
        return {"ping": test.host}
    if test.kind == "url":
        return {"http": test.path}
    if test.kind != "socket" and not test.port:
        raise Unsupported("it names no port")
    if test.protocol == "http" and test.kind == "tcp":
        authority = test.address.removesuffix(":443" if test.tls else ":80")
        if {"username", "its login"} & set(
            test.left_out
        ):  # without the login, a healthy server refuses
            kept = {
                key: one
                for key, one in test.keys.items()
                if key not in ("contains", "lacks") and one
            }
            test.keys = kept | {"status": {"below": 500}}
            test.left_out.append("so any status below 500 passes")
        return {"http": f"http{'s' * test.tls}://{authority}/{test.path.removeprefix('/')}"}
    keys: Values = {test.kind: test.path if test.kind == "socket" else test.address}
    test.keys = {key: one for key, one in test.keys.items() if key not in _OF_HTTP}
    if test.protocol in PROTOCOLS and (test.protocol in ("dns", "ntp")) == (test.kind == "udp"):
        keys["protocol"] = test.protocol
    elif test.protocol not in ("", "default"):
        test.left_out.append(f"the protocol {test.protocol}, so it only connects")
    return keys | ({"tls": True} if test.tls else {})


def _read_target(words: Words, test: _Test) -> bool:
    if words.take("host"):
        test.host = words.value()
    elif words.take("port(number)?"):
        test.port = words.number()
    elif words.take("unix(socket)?"):
        test.kind, test.path = "socket", words.value()
    elif words.take("url"):
        test.kind, test.path = "url", words.value()
        test.tls = test.path.startswith("https")
    elif word := words.take("ping[46]?|icmp"):
        test.kind = "ping"
        test.left_out += ["the choice of IP version"] * word[-1].isdecimal()
    elif words.take("type"):
        kind = words.token().word
        test.tls |= kind == "tcpssl"
        test.kind = "udp" if kind == "udp" and test.kind == "tcp" else test.kind
    elif words.take("proto(col)?"):
        name = words.token().word
        test.protocol = _ALIASES.get(name, name)
        test.tls |= name in _ALIASES and name.endswith("s")
    else:
        return False
    return True


def _read_option(words: Words, test: _Test) -> bool:
    if words.take("ssl|tls|ssl(auto|v2|v3)|tlsv1[123]?"):
        test.tls = True
    elif words.peek().startswith("{"):
        test.verifies = verifies(words.value(), otherwise=test.verifies)
    elif words.take("certificate"):
        if not words.take("valid"):
            return bool(words.peek() == "checksum")
        amounts.operator(words)
        test.tls, test.valid_for = True, amounts.duration(words)
    elif words.take("timeout"):
        test.keys["timeout"] = amounts.duration(words)
    elif words.take("responsetime"):
        amounts.operator(words)
        test.keys["response_time"] = amounts.duration(words)
    elif words.take("count"):
        test.keys["count"] = amounts.number(words)
    elif key := words.take("send|expect"):
        text = words.value()
        if "expect" not in test.keys and key not in test.keys:
            test.keys[key] = _unescape(text) if key == "send" else text
        elif (rest := "the conversation after its first 'expect'") not in test.left_out:
            test.left_out.append(rest)
    elif words.take("ipv[46]"):
        test.left_out.append("the choice of IP version")
    elif key := words.take(_IGNORED):
        words.take("md5|sha1")
        words.value()
        test.left_out.append(key)
    else:
        return False
    return True


def _read_http(words: Words, test: _Test) -> bool:
    if words.take("request"):
        test.path = words.value()
    elif words.take("status"):
        required, status = amounts.operator(words), amounts.number(words)
        test.keys["status"] = {_REQUIRED[required]: status} if required != "=" else status
    elif words.take("content"):
        key = "lacks" if amounts.operator(words) == "!=" else "contains"
        test.keys[key] = words.value()
    elif words.take("hostheader"):
        test.keys["headers"] = {"Host": words.value()}
    elif words.take("http") and words.take("headers?"):
        pairs = re.findall(r"""([\w-]+)\s*:\s*(?:"([^"]*)"|([^,\]]*))""", words.value())
        headers = {name: quoted or bare.strip() for name, quoted, bare in pairs}
        test.keys["headers"] = {key: one for key, one in headers.items() if not _SECRET.search(key)}
        test.left_out += ["its login"] * (test.keys["headers"] != headers)
    else:
        return False
    return True


def _unescape(text: str) -> str:
    return re.sub(
        r"\\(?:0x([0-9a-fA-F]{2})|([rnt\\]))",
        lambda found: chr(int(found[1], 16)) if found[1] else _ESCAPES[found[2]],
        text,
    )
