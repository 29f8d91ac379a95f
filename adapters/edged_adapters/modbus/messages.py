"""Between bytes of data and pymodbus's requests and responses."""

import struct
from collections.abc import Callable

from pymodbus.pdu import ModbusPDU, bit_message, register_message

from edged.devices import ToolError
from edged_adapters.modbus.settings import MAX_REGISTERS, Table

READS: dict[str, Callable[..., ModbusPDU]] = {
    "coil": bit_message.ReadCoilsRequest,
    "discrete": bit_message.ReadDiscreteInputsRequest,
    "holding": register_message.ReadHoldingRegistersRequest,
    "input": register_message.ReadInputRegistersRequest,
}
EXCEPTIONS = {
    1: "illegal function",
    2: "illegal address; the device is alive, so check its register map",
    3: "illegal value",
    4: "device failure",
    5: "accepted, and still at work",
    6: "busy",
    10: "the gateway has no path to it",
    11: "the gateway got no reply from it",
}
# After these, the request may have been carried out in whole or in part.
_INDEFINITE = {4: "bad_reply", 5: "bad_reply", 11: "timeout"}


def is_bits(table: Table) -> bool:
    return table in ("coil", "discrete")


def words(data: bytes) -> list[int]:
    return list(struct.unpack(f">{len(data) // 2}H", data))


def read(table: Table, address: int, size: int) -> ModbusPDU:
    return READS[table](address=address, count=size if is_bits(table) else (size + 1) // 2)


def write(table: Table, address: int, data: bytes, *, multiple: bool) -> ModbusPDU:
    if is_bits(table):
        bits = list(map(bool, data))
        if multiple or len(bits) > 1:
            return bit_message.WriteMultipleCoilsRequest(address=address, bits=bits)
        return bit_message.WriteSingleCoilRequest(address=address, bits=bits)
    if len(data) % 2 or not 0 < len(data) <= 2 * MAX_REGISTERS:
        message = f"'{data.hex(' ')}' is not 1 to {MAX_REGISTERS} registers of two bytes each"
        raise ToolError("invalid", message, sent=False)
    if multiple or len(data) > 2:
        return register_message.WriteMultipleRegistersRequest(
            address=address, registers=words(data)
        )
    return register_message.WriteSingleRegisterRequest(address=address, registers=words(data))


def data_of(message: ModbusPDU) -> bytes:
    return bytes(message.bits) + struct.pack(f">{len(message.registers)}H", *message.registers)


def check(request: ModbusPDU, response: ModbusPDU) -> None:
    """pymodbus returns a device's exception, and does not raise it."""
    if response.function_code & 0x7F != request.function_code:
        raise ToolError("bad_reply", f"the device answered another request: {response}")
    if response.isError():
        code = response.exception_code
        message = f"Modbus exception {code:02}: {EXCEPTIONS.get(code, 'not a standard one')}"
        raise ToolError(_INDEFINITE.get(code, "rejected"), message)
    if request.function_code > len(READS) and response.address != request.address:
        raise ToolError("bad_reply", f"the device confirmed a write to {response.address}")
