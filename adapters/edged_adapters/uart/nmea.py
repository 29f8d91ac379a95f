"""Reads a GNSS receiver's health from its NMEA 0183 sentences, for the `nmea` profile.

Results and errors go into the store and into notifications. So neither holds a position, nor a
sentence, nor the direction of a satellite, from which a position can be worked out.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from typing import Any, NamedTuple

from edged.devices import Reply, ToolError, Values

try:
    import pynmeagps
except ImportError as error:
    raise ImportError("the nmea profile needs pynmeagps; install edged[gnss]") from error

_SENTENCE = re.compile(r"\$[A-Z][A-Z0-9]{3,23},[ -#%-)+-~]{0,200}\*[0-9A-Fa-f]{2}")
_UNREADABLE = (
    pynmeagps.NMEAParseError,
    pynmeagps.NMEATypeError,
    pynmeagps.NMEAMessageError,
    IndexError,  # a proprietary sentence with too few fields
)
_FIX_SENTENCES = ("GGA", "GNS", "RMC", "GLL")
"""The one that says most comes first."""
_MOST_GSV = 60
"""More than one round of four constellations on three bands. Earlier ones are not parsed."""
_FROZEN_AFTER = 3

_QUALITIES = {
    1: "gnss",
    2: "differential",
    3: "gnss",
    4: "rtk",
    5: "rtk_float",
    6: "estimated",
    7: "manual",
    8: "simulated",
    9: "differential",
}
_MODES = {
    "R": "rtk",
    "F": "rtk_float",
    "D": "differential",
    "P": "gnss",
    "A": "gnss",
    "E": "estimated",
    "M": "manual",
    "S": "simulated",
}
"""The best comes first, since GNS gives a letter for each constellation."""
_MEASURED = ("gnss", "differential", "rtk_float", "rtk")

_ANTENNA = re.compile(
    r"\$(?:..TXT,[\d,]+ANT(?:STATUS=|ENNA )|(PGTOP),11,|(PSTM)ANTENNASTATUS,)(\w+)"
)
_ANTENNA_STATES = {
    None: {"OK": "ok", "OPEN": "open", "SHORT": "short"},
    "PGTOP": {"1": "short", "2": "internal", "3": "ok"},
    "PSTM": {"0": "ok", "1": "open", "2": "short"},
}


class _Report(NamedTuple):
    """The latest sentence of one talker and one of `_FIX_SENTENCES`."""

    message: Any
    quality: str
    frozen: bool


def status(reply: Reply, _args: Values) -> Values:
    sentences = _SENTENCE.findall(reply.text)
    kinds = [reports for kind in _FIX_SENTENCES if (reports := _reports(sentences, kind))]
    if not kinds:
        if any(_parsed(sentences)):
            raise ToolError("bad_reply", "it sends NMEA, but none of GGA, GNS, RMC and GLL")
        message = (
            "it sends no valid NMEA; check 'baud', and that it is not set to a binary protocol"
        )
        raise ToolError("bad_reply", message)
    signals = _signals(sentences)
    heard = [one for one in (signals or {}).values() if one]
    # A timing receiver holds a surveyed position, and is working as long as it hears the sky.
    valid = (*_MEASURED, "manual") if heard else _MEASURED
    # One talker of each kind is enough, since some receivers report each constellation apart.
    best = [max(reports, key=lambda one: one.quality in valid) for reports in kinds]
    doubter = next((one for one in best if one.quality not in valid), None)
    if not doubter:
        state = "frozen" if all(one.frozen for one in best) else "fixed"
    else:
        state = "acquiring" if heard else "no_fix" if signals is None else "no_signal"
    dilution, active = _active(sentences)
    counts = [*(_number(one.message, "numSV") for one in best), active]
    dilutions = [*(_number(one.message, "HDOP") for one in best), dilution]
    return {
        "fix": state == "fixed",
        "state": state,
        "quality": (doubter or best[0]).quality,
        "used": max((one for one in counts if one is not None), default=None),
        "tracked": None if signals is None else len(heard),
        "in_view": None if signals is None else len(signals),
        "signal": max(heard, default=None),
        "hdop": next(filter(None, dilutions), None) if state == "fixed" else None,
        "antenna": _antenna(
            [*_SENTENCE.findall(reply.captured.get("unsolicited", "")), *sentences]
        ),
    }


def _parsed(sentences: Iterable[str]) -> Iterator[Any]:
    """Those with a right checksum and readable fields. They are parsed only as they are needed."""
    for sentence in sentences:
        with suppress(*_UNREADABLE):
            if (message := pynmeagps.NMEAReader.parse(sentence.encode())) is not None:
                yield message


def _is(sentence: str, kind: str) -> bool:
    return sentence[3:7] == f"{kind}," and sentence[1] != "P"


def _number(message: Any, field: str) -> Any:
    """None for a field that is empty, or that this version of NMEA lacks."""
    value = getattr(message, field, None)
    return value if isinstance(value, int | float) and math.isfinite(value) else None


def _reports(sentences: Sequence[str], kind: str) -> list[_Report]:
    """One for each talker of the latest round. A receiver may go from GN to GP with its fix."""
    own = [one for one in sentences if _is(one, kind)]
    reports: dict[str, _Report] = {}
    for last in _parsed(reversed(own)):
        if last.talker in reports:
            break
        same = [one for one in own if one[1:3] == last.talker]
        time, first = getattr(last, "time", ""), getattr(next(_parsed(same), None), "time", "")
        frozen = len(same) >= _FROZEN_AFTER and time != "" and first == time
        reports[last.talker] = _Report(last, _quality(last), frozen)
    return list(reports.values())


def _quality(message: Any) -> str:
    if message.msgID == "GGA":
        return _QUALITIES.get(_number(message, "quality"), "none")
    valid = getattr(message, "status", "") == "A"
    letters = getattr(message, "posMode", "") or "A" * valid  # NMEA before 2.3 has no mode
    quality = next((name for letter, name in _MODES.items() if letter in letters), "none")
    return "none" if quality in _MEASURED and message.msgID != "GNS" and not valid else quality


def _signals(sentences: Sequence[str]) -> dict[tuple[str, int], int] | None:
    """The best dB-Hz of each satellite in view, over its bands. None if the receiver lists none."""
    latest = islice(_parsed(one for one in reversed(sentences) if _is(one, "GSV")), _MOST_GSV)
    if not (messages := list(latest)):
        return None
    bands: dict[tuple[str, int, str], int] = {}
    for message in messages:
        for slot in range(1, 5):
            if satellite := _number(message, f"svid_{slot:02}"):
                key = (message.talker, satellite, getattr(message, "signalID", ""))
                bands.setdefault(key, _number(message, f"cno_{slot:02}") or 0)
    return {key[:2]: level for key, level in sorted(bands.items(), key=lambda pair: pair[1])}


def _active(sentences: Sequence[str]) -> tuple[float | None, int | None]:
    """The HDOP and the satellites in use, by GSA. Many receivers stop at 12 in GGA."""
    runs = (
        run for is_gsa, run in groupby(reversed(sentences), lambda one: _is(one, "GSA")) if is_gsa
    )
    # The latest run may have been cut short, so the one before it counts too.
    rounds = [messages for run in islice(runs, 2) if (messages := list(_parsed(run)))]
    if not rounds:
        return None, None
    return _number(rounds[0][0], "HDOP"), max(map(_count_active, rounds))


def _count_active(messages: Sequence[Any]) -> int:
    """The talker GN covers every constellation, so any other beside it would count twice."""
    return len(
        {
            (message.talker, getattr(message, "systemId", ""), satellite)
            for message in [one for one in messages if one.talker == "GN"] or messages
            for slot in range(1, 13)
            if (satellite := _number(message, f"svid_{slot:02}"))
        }
    )


def _antenna(sentences: Sequence[str]) -> str:
    for sentence in reversed(sentences):
        if (found := _ANTENNA.match(sentence)) and any(_parsed([sentence])):
            return _ANTENNA_STATES[found[1] or found[2]].get(found[3], "unknown")
    return "unknown"
