import threading

import pytest

from edged.devices import BusThread, ToolError
from tests.support.bench import until


async def test_a_bus_whose_call_has_hung_is_set_aside_until_it_returns():
    bus, stuck, calls = BusThread("bus"), threading.Event(), []
    with pytest.raises(ToolError, match="hung") as hung:
        await bus.run(stuck.wait, timeout=0.05)
    with pytest.raises(ToolError, match="set aside") as refused:
        await bus.run(lambda: calls.append("too early"), timeout=60)
    assert (hung.value.sent, refused.value.sent) == (True, False)
    stuck.set()
    await until(bus._latest.done)
    await bus.run(lambda: calls.append("later"), timeout=60)
    assert calls == ["later"]
    bus.close()
