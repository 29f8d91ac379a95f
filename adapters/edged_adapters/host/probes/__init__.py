"""Probes: the host's reads of processes, files, links and servers. They change nothing."""

import importlib
from collections.abc import Iterator
from functools import partial

from edged.devices import Json, Pattern, Tool, Values
from edged_adapters.host.machine import Machine
from edged_adapters.host.probes.addresses import split_address, split_url
from edged_adapters.host.probes.prober import Prober
from edged_adapters.host.probes.specs import PROBES, Probe
from edged_adapters.host.settings import HostSettings, ProcessName
from edged_adapters.host.simulator import SimulatedMachine
from edged_adapters.host.systemd import UNIT_NAME

_READ_CONTENT = ("checksum", "content", "new_lines")
_PATTERNS = ("contains", "lacks", "match", "ignore", "expect")


class Probes:
    """Each probe's module, and the library that it uses, is imported at its first call."""

    def __init__(self, settings: HostSettings, machine: Machine | SimulatedMachine):
        self._settings = settings
        self._prober = Prober(machine) if isinstance(machine, Machine) else machine

    def tools(self) -> Iterator[Tool]:
        for probe in PROBES:
            check = partial(_check, self._settings, probe.spec.name)
            yield Tool(probe.spec, partial(self._run, probe), probe.timeout, check)

    async def find_process(self, name: ProcessName, timeout: float) -> int | None:
        if isinstance(self._prober, SimulatedMachine):
            found = self._prober.probe("process", {"by": name.by, "process": name.process})
            return 1 if found.get("running", True) else None
        from edged_adapters.host.probes import processes

        return await processes.find(self._prober, name.by, name.process, timeout)

    async def wait_for_end(self, pid: int, timeout: float) -> None:
        if isinstance(self._prober, Prober):
            from edged_adapters.host.probes import processes

            await processes.wait_for_end(self._prober, pid, timeout)

    async def _run(self, probe: Probe, args: Values, timeout: float) -> Json:
        if isinstance(self._prober, SimulatedMachine):
            return probe.healthy | self._prober.probe(probe.spec.name, args)
        module = importlib.import_module(f"{__name__}.{probe.module}")
        args = args | {"timeout": min(timeout, args.get("within", timeout))}
        args.pop("within", None)
        return await getattr(module, probe.spec.name)(self._prober, **args)


def _check(settings: HostSettings, tool: str, args: Values) -> None:
    """Anyone who may read can call a probe, so the site lists what could do harm or leak."""
    if tool in _READ_CONTENT and args["path"] not in settings.files:
        raise ValueError(f"{args['path']} is not listed in the host's 'files'")
    if tool == "http":
        split_url(args["url"])
        if args["url"] not in settings.urls:
            raise ValueError(f"{args['url']} is not listed in the host's 'urls'")
    if args.get("send") and args["send"] not in settings.sends:
        raise ValueError(f"{args['send']!r} is not listed in the host's 'sends'")
    if tool == "connect" and args["by"] != "unix":
        split_address(args["to"])
    if tool == "certificate" and not args["of"].startswith("/"):
        split_address(args["of"], 443)
    if args.get("by") == "unit" and not UNIT_NAME.fullmatch(args["process"]):
        raise ValueError(f"'{args['process']}' is not the name of one systemd unit")
    if args.get("by") == "matching":
        Pattern(args["process"])
    for source in filter(None, map(args.get, _PATTERNS)):
        Pattern(source)
