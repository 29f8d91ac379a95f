"""Devices for the adapter contract that need no particular kernel: simulators, ptys and sockets."""

import asyncio
import os
import re
import socket

from pymodbus.server import ModbusSerialServer, ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from edged.testing import Rig

UART_COMMANDS = r"""
commands:
  get: {effect: read, send: "TEMP?\n", expect: 'T=(?P<celsius>\d+)\r\n'}
  put: {effect: unrepeatable, send: "DOSE\n", expect: 'OK\r\n'}
"""
I2C_COMMANDS = """
commands:
  get: {effect: read, register: 0x10, read: {value: u8}}
  put: {effect: unrepeatable, register: 0x10, write: 0x01}
"""
MODBUS_COMMANDS = """
commands:
  get: {effect: read, holding: 1, read: {value: u16}}
  put: {effect: unrepeatable, holding: 1, write: 00 07}
"""
CAN_COMMANDS = """
commands:
  get: {effect: read, id: 0x100, reply: 0x101, read: {value: u8}}
  put: {effect: unrepeatable, id: 0x200, write: 0x01, reply: 0x201}
"""
SDO_COMMANDS = """
node: 5
commands:
  get: {effect: read, sdo: 0x6041, read: {value: u16}}
  put: {effect: unrepeatable, sdo: 0x6040, write: 80 00}
"""
ROS_COMMANDS = """
node: /arm
commands:
  get: {effect: read, service: /arm/look, type: std_srvs/Trigger}
  put: {effect: unrepeatable, service: /arm/home, type: std_srvs/Trigger}
"""


class Commands(Rig):
    read, write, timeout = ("get", {}), ("put", {}), 0.5


class SimulatedRig(Commands):
    def __init__(self, keys, holds, a_write, **calls):
        self.entry = f"{keys}\nsimulated: {{state: {{there: true}}, present: there, {holds}}}"
        self._a_write = re.compile(a_write)
        vars(self).update(calls)

    def writes(self):
        return sum(bool(self._a_write.match(one.text)) for one in self.world.heard)

    async def unplug(self):
        self.world.change({"there": False})

    async def plug(self):
        self.world.change({"there": True})


SIMULATED = {
    "gpio": lambda: SimulatedRig(
        "adapter: gpio\nchip: a\nline: 1\ndirection: output\nsafe: inactive",
        "",
        "active",
        read=("read", {}),
        write=("pulse", {"duration": "1ms"}),
    ),
    "uart": lambda: SimulatedRig(
        "adapter: uart\nport: /dev/ttyX" + UART_COMMANDS,
        r'rules: [{on: TEMP, reply: "T=40\r\n"}, {on: DOSE, reply: "OK\r\n"}]',
        "DOSE",
    ),
    "i2c": lambda: SimulatedRig(
        "adapter: i2c\nbus: 1\naddress: 0x48" + I2C_COMMANDS, "", "write 10 01"
    ),
    "can": lambda: SimulatedRig(
        "adapter: can\ninterface: can0" + CAN_COMMANDS,
        "rules: [{on: send 100, reply: '101#07'}, {on: send 200, reply: '201#'}]",
        "send 200",
    ),
    "canopen": lambda: SimulatedRig(
        "adapter: can\ninterface: can0" + SDO_COMMANDS,
        "objects: {0x6040: 00 00, 0x6041: 08 00}",
        "sdo write",
    ),
    "modbus-rtu": lambda: SimulatedRig(
        "adapter: modbus\nport: /dev/ttyX" + MODBUS_COMMANDS, "holding: {1: 00 01}", "write"
    ),
    "modbus-tcp": lambda: SimulatedRig(
        "adapter: modbus\nhost: plc" + MODBUS_COMMANDS, "holding: {1: 00 01}", "write"
    ),
    "ros2": lambda: SimulatedRig("adapter: ros2" + ROS_COMMANDS, "", "call /arm/home"),
    "host": lambda: SimulatedRig(
        "adapter: host\ncommands: {get: {effect: read, file: /v}, put: {effect: unrepeatable, run: [kick]}}",
        "files: {/v: '1'}",
        "run kick",
    ),
}


class PtyRig(Commands):
    def __init__(self, wire):
        self.entry, self._wire = f"adapter: uart\nport: {wire.link}" + UART_COMMANDS, wire

    def writes(self):
        return len(self._wire.sent("DOSE"))

    async def unplug(self):
        self._wire.unplug()

    async def plug(self):
        self._wire.plug()


class FilesRig(Commands):
    """The host, with a folder that can go away."""

    def __init__(self, folder):
        self._here, self._away = folder / "here", folder / "away"
        self._here.mkdir()
        (self._here / "value").write_text("1")
        (self._here / "kick").symlink_to("/bin/mktemp")
        self.entry = f"""
adapter: host
commands:
  get: {{effect: read, file: {self._here}/value}}
  put: {{effect: unrepeatable, run: [{self._here}/kick, {folder}/kick.XXXXXX]}}
"""

    def writes(self):
        return len(list(self._here.parent.glob("kick.*")))

    async def unplug(self):
        self._here.rename(self._away)

    async def plug(self):
        self._away.rename(self._here)


class NullModem:
    """Two ptys, joined. With `echo`, the near end also hears itself, as on a two-wire RS-485 line."""

    def __init__(self, link, *, echo=False):
        (self._near, near), (self._far, far) = os.openpty(), os.openpty()
        self._link, self._held, self.far, self.garble = link, (near, far), os.ttyname(far), False
        link.symlink_to(os.ttyname(near))
        loop = asyncio.get_running_loop()
        loop.add_reader(self._near, self._carry, self._near, [self._near] * echo + [self._far])
        loop.add_reader(self._far, self._carry, self._far, [self._near])

    def _carry(self, source, targets):
        data = os.read(source, 4096)
        for target in targets:
            os.write(target, data[:-1] + b"?" if self.garble and source == self._far else data)

    def close(self):
        self._link.unlink()
        for descriptor in (self._near, self._far):
            asyncio.get_running_loop().remove_reader(descriptor)
        for descriptor in (self._near, self._far, *self._held):
            os.close(descriptor)


class ModbusRig(Commands):
    """pymodbus's own server, as units 1 and 2, over TCP or over a null-modem cable."""

    def __init__(self, link=None, *, echo=False):
        self._link, self._echo, self.requests, self.silent = link, echo, [], False
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.where = f"port: {link}" if link else f"host: 127.0.0.1, tcp_port: {self._port}"
        self.entry = "adapter: modbus\n" + self.where.replace(", ", "\n") + MODBUS_COMMANDS

    def writes(self):
        return sum(code in (5, 6, 15, 16) for code in self.requests)

    async def plug(self):
        def unit(number):
            bits = [SimData(0, values=[True, False] * 8, datatype=DataType.BITS)]
            words = [
                SimData(
                    0, values=[number, 0xFFFE, 0x0000, 0x41C8, 0, 0], datatype=DataType.REGISTERS
                )
            ]
            return SimDevice(number, (bits, bits, words, words))

        def count(sending, pdu):
            self.requests += [] if sending else [pdu.function_code]
            return pdu

        options = {
            "trace_pdu": count,
            "trace_packet": lambda sending, data: b"" if sending and self.silent else data,
        }
        if self._link:
            self.cable = NullModem(self._link, echo=self._echo)
            self._server = ModbusSerialServer([unit(1), unit(2)], port=self.cable.far, **options)
        else:
            self._server = ModbusTcpServer(
                [unit(1), unit(2)], address=("127.0.0.1", self._port), **options
            )
        await self._server.serve_forever(background=True)

    async def unplug(self):
        await self._server.shutdown()
        if self._link:
            self.cable.close()
