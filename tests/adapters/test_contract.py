"""One contract for every backend. Those that need a board's kernel or ROS are in their own suites."""

import pytest

from edged.testing import CONTRACT, contract
from edged_adapters.i2c import I2c
from tests.support.rigs import SIMULATED, FilesRig, ModbusRig, PtyRig


@pytest.fixture(params=CONTRACT)
def check(request):
    return request.param


@pytest.mark.parametrize("adapter", SIMULATED)
async def test_simulators(check, adapter):
    await check(SIMULATED[adapter]())


async def test_uart_on_a_pty(check, controller):
    await check(PtyRig(controller))


async def test_host_on_real_files_and_programs(check, tmp_path):
    await check(FilesRig(tmp_path))


@pytest.mark.parametrize("link", ["tcp", "rtu", "rtu with echo"])
async def test_modbus_against_pymodbus(check, link, tmp_path):
    rig = ModbusRig(None if link == "tcp" else tmp_path / "line", echo="echo" in link)
    await rig.plug()
    try:
        await check(rig)
    finally:
        await rig.unplug()


async def test_an_adapter_that_resends_breaks_the_contract(monkeypatch):
    once = I2c.exchange

    async def twice(self, exchange):
        await once(self, exchange)
        return await once(self, exchange)

    monkeypatch.setattr(I2c, "exchange", twice)
    with pytest.raises(AssertionError, match="felt 2 writes"):
        await contract.effects_are_honest_and_a_write_arrives_once(SIMULATED["i2c"]())
