"""The board itself as a device."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from edged.devices import (
    INTERNAL,
    Adapter,
    Board,
    Context,
    Exchange,
    Json,
    Reply,
    Tool,
    ToolError,
    Values,
    at_step,
    shorten,
)
from edged_adapters.host import failures, log, probes, reboot, specs
from edged_adapters.host.machine import Machine, Space
from edged_adapters.host.programs import Finished
from edged_adapters.host.settings import HostSettings, HostStep, SimulatedHost
from edged_adapters.host.simulator import SimulatedMachine
from edged_adapters.host.systemd import Systemd

_UNBOUND_FOR = 1
_MAX_SHOWN = 4000


class Host(Adapter):
    Settings = HostSettings
    Step = HostStep
    has_many_resources = True
    concurrent = True
    is_board = True

    def __init__(self, settings: HostSettings, context: Context):
        super().__init__(settings, context)
        self._settings = settings
        self._machine: Machine | SimulatedMachine = Machine(settings, context)
        if spec := SimulatedHost.of(settings.simulated):
            self._machine, self.simulated = SimulatedMachine(spec, context.script(spec)), True
        self._systemd = Systemd(self._machine.run, self._quote)
        self._probes = probes.Probes(settings, self._machine)

    @property
    def wiring(self) -> str:
        return "host"

    def tools(self) -> Sequence[Tool]:
        units, ports = self._settings.units, self._settings.usb
        return [
            Tool(specs.LOG, self._log, 10, log.Query.of),
            Tool(specs.UNIT_LOG, self._log, 10, log.Query.of),
            Tool(specs.POWER, lambda _args, timeout: self._machine.power(timeout)),
            Tool(specs.TEMPERATURE, self._temperature),
            Tool(specs.MEMORY, self._memory),
            Tool(specs.DISK, self._disk),
            Tool(specs.UNIT, self._unit, 10),
            *(
                Tool(spec, partial(self._control, verb), 100, partial(_listed, "units", units))
                for verb, spec in specs.unit_commands(units)
            ),
            Tool(specs.rebind(ports), self._rebind, 30, partial(_listed, "usb", ports)),
            *self._probes.tools(),
            *(reboot.tools(self._machine, self.context) if self._settings.reboot else ()),
        ]

    def board(self) -> Board:
        return self._machine.board()

    async def exchange(self, exchange: Exchange) -> Reply:
        reply, names = Reply(), exchange.names
        # All of them first, so that a bad argument stops the command before its first step.
        targets = [step.path(names) or step.arguments(names) for step in exchange.steps]
        for index, (step, target) in enumerate(zip(exchange.steps, targets, strict=True)):
            with at_step(index, writes=exchange.writes):
                text, captured = await self._step(step, target, exchange)
                reply.text += text
                reply.captured |= captured
                if step.expect:
                    if not (found := step.expect.search(text)):
                        raise ToolError("bad_reply", f"unexpected output: {self._quote(text)}")
                    reply.captured |= found.groupdict()
            await asyncio.sleep(step.pause)
        return reply

    async def _step(
        self, step: HostStep, target: Path | list[str], exchange: Exchange
    ) -> tuple[str, Values]:
        """The step's text, and what it gives besides."""
        timeout = exchange.timeout
        if isinstance(target, Path):
            if step.write is None:
                return await self._machine.read(target, timeout), {}
            await self._machine.write(target, step.write(exchange.names), timeout)
            return "", {}
        status, output = 0, ""
        if step.starts and (pid := await self._probes.find_process(step.starts, timeout)):
            message = f"process {pid} is running, so it was not started again; it needs a 'stop'"
            raise ToolError(INTERNAL, message, sent=False)
        if not step.stops:
            status, output = await self._run(step, target, exchange)
        elif pid := await self._probes.find_process(step.stops, timeout):
            status, output = await self._run(step, target, exchange)
            await self._probes.wait_for_end(pid, timeout)
        shown = shorten(self.context.redact(output.strip()), _MAX_SHOWN)
        return output, {"status": status, "output": shown} if step.any_status else {}

    async def _run(self, step: HostStep, command: list[str], exchange: Exchange) -> Finished:
        done = await self._machine.run(command, exchange.timeout, may_fork=exchange.writes)
        status, output = done
        if status and step.any_status:
            quoted, writes = self._quote(output), exchange.writes
            failures.refuse_unless_it_worked(command[0], status, output, quoted, writes=writes)
        elif status:
            code = "rejected" if status in step.rejects else "bad_reply"
            raise failures.of_program(code, command[0], status, output, self._quote(output))
        return done

    def _quote(self, text: str) -> str:
        return repr(shorten(self.context.redact(text.strip()), 400))

    async def _log(self, args: Values, timeout: float) -> Json:
        query = log.Query.of(args)
        if query.unit and self._settings.log_file:
            query = replace(query, pid=await self._systemd.main_pid(query.unit, timeout))
        lines = await self._machine.log(query, timeout)
        shown = [log.clip(self.context.redact(line)) for line in lines]
        return {"text": "\n".join(shown), "count": len(shown)}

    async def _temperature(self, _args: Values, timeout: float) -> Json:
        return {"celsius": await self._machine.celsius(timeout)}

    async def _memory(self, _args: Values, timeout: float) -> Json:
        return _usage(await self._machine.memory(timeout))

    async def _disk(self, args: Values, timeout: float) -> Json:
        space, inodes = await self._machine.disk(args["path"], timeout)
        return _usage(space) | {"inodes_percent": _usage(inodes)["percent"]}

    async def _unit(self, args: Values, timeout: float) -> Json:
        return await self._systemd.state(args["unit"], timeout)

    async def _control(self, verb: str, args: Values, timeout: float) -> Json:
        await self._systemd.control(verb, args["unit"], timeout)
        return {}

    async def _rebind(self, args: Values, timeout: float) -> Json:
        driver = self._settings.sysfs / "bus/usb/drivers/usb"
        try:
            await self._machine.write(driver / "unbind", args["port"], timeout)
        except ToolError as error:
            if error.code != "bad_reply":  # that one means that it is unbound already
                raise
        await self.context.clock.sleep(_UNBOUND_FOR)
        await self._machine.write(driver / "bind", args["port"], timeout)
        return {}


def _listed(key: str, names: Sequence[str], args: Values) -> None:
    for name in set(args.values()) - set(names):
        raise ValueError(f"'{name}' is not listed in the host's '{key}'")


def _usage(space: Space) -> Values:
    used = 100 * (1 - space.free / space.total) if space.total else 0
    return {"percent": round(used, 1), "free_mb": space.free // 10**6}
