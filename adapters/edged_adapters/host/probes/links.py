"""Reads the state and the traffic of a network interface."""

from functools import partial

import psutil

from edged.devices import Values
from edged_adapters.host.probes.prober import Counters, Prober, percent

_RATES = ("upload", "download", "upload_packets", "download_packets", "errors")
_MISSING: Values = {
    "exists": False,
    "up": False,
    "speed": None,
    "saturation": None,
} | dict.fromkeys((*_RATES, "sent", "received"), 0)


async def link(prober: Prober, interface: str, timeout: float) -> Values:
    """`up` means that it is switched on and has a carrier. `speed` is in Mbit/s."""
    read = partial(prober.machine.read_sensor, f"the link {interface}", timeout=timeout)
    count = partial(read, partial(_count, interface))
    state, counters = (await read(psutil.net_if_stats)).get(interface), await count()
    if not state or not counters:
        return _MISSING
    if not (rates := await prober.rates(("link", interface), counters, count)):
        return _MISSING
    bits = 8 * max(rates["upload"], rates["download"])
    return {
        "exists": True,
        "up": state.isup,
        "speed": state.speed or None,
        "saturation": percent(bits, state.speed * 10**6) if state.speed else None,
        "sent": counters["upload"],
        "received": counters["download"],
    } | {name: round(rate, 2) for name, rate in rates.items()}


def _count(interface: str) -> Counters:
    if not (one := psutil.net_io_counters(pernic=True, nowrap=False).get(interface)):
        return {}
    counts = (one.bytes_sent, one.bytes_recv, one.packets_sent, one.packets_recv)
    return dict(zip(_RATES, (*counts, one.errin + one.errout), strict=True))
