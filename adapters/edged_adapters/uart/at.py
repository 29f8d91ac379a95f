"""Decodes the replies of a 3GPP TS 27.007 modem, for the `at-modem` profile."""

import re

from edged.devices import Reply, Values

_STATES = {
    0: "not registered",
    1: "home",
    2: "searching",
    3: "denied",
    4: "unknown",
    5: "roaming",
    6: "SMS only",
    7: "SMS only",
    8: "emergency only",
    9: "home",
    10: "roaming",
}
_BEST_FIRST = ["home", "roaming", "denied", "searching", "emergency only", "SMS only"]
_SIM_ERRORS = {
    "10": "SIM not inserted",
    "11": "SIM PIN required",
    "12": "SIM PUK required",
    "13": "SIM failure",
    "14": "SIM busy",
    "15": "SIM wrong",
}
# An answer is `<n>,<stat>`. An unsolicited report starts at <stat>, and quotes what follows it.
_PACKET_REGISTRATION = re.compile(r"\+C(?:G|E|5G)REG: *\d+, *(\d+)\b")


def registration(reply: Reply, _args: Values) -> Values:
    """+CREG plays no part: a working data-only SIM is denied there."""
    states = [
        _STATES.get(int(code), "unknown") for code in _PACKET_REGISTRATION.findall(reply.text)
    ]
    state = next(filter(states.__contains__, _BEST_FIRST), states[0] if states else "unknown")
    return {"packet_service": state in ("home", "roaming"), "state": state}


def signal(reply: Reply, _args: Values) -> Values:
    found = re.search(r"\+CSQ: *(\d+)", reply.text)
    return {"dbm": 2 * int(found[1]) - 113 if found and int(found[1]) <= 31 else None}


def status(reply: Reply, args: Values) -> Values:
    lines = [line.strip() for line in reply.text.splitlines()]
    answers = [_spelled(line) for line in lines if line.startswith("+")]
    sim = re.search(r"\+CPIN: (.*)|\+CME ERROR: (SIM.*)", "\n".join(answers))
    return {
        **registration(reply, args),
        **signal(reply, args),
        "sim": (sim[1] or sim[2]) if sim else "unknown",
        "raw": "\n".join(answers),
    }


def _spelled(line: str) -> str:
    """A modem numbers its errors unless it is reconfigured, which a read must not do."""
    code = line.removeprefix("+CME ERROR:").strip()
    return f"+CME ERROR: {_SIM_ERRORS[code]}" if code in _SIM_ERRORS else line
