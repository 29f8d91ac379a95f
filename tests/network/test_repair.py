"""The shipped repair, as the user edged, on the real NetworkManager, networkd and polkit."""

import asyncio

import pytest

from tests.network.lab import FAR, ONE, TWO, as_user, nmcli, sh
from tests.support.bench import until


@pytest.fixture(params=["NetworkManager", "networkd"])
async def manager(request, lab, gateway):
    lab.manage(request.param)
    await gateway.watch(manager=request.param)
    assert await gateway.fault() == "none"
    return request.param


async def test_a_link_that_is_down_is_reconnected(gateway, manager):
    sh("ip link set wan0 down")
    assert await gateway.repair("reconnect") == ("repaired", ["reconnect"])


async def test_a_lost_route_is_restored_by_renewing(gateway, manager):
    sh("ip route del default")
    assert await gateway.repair("renew") == ("repaired", ["renew"])


async def test_dead_dns_gets_only_gentle_steps(gateway, manager, lab):
    lab.stop("dns")
    found = (await gateway.use("diagnose"))["output"]
    assert (found["fault"], found["steps"]) == ("dns", ["renew", "reconnect"])
    assert await gateway.repair() == ("escalated", ["renew", "reconnect"])


async def test_packets_dropped_beyond_the_gateway_get_no_step(gateway, manager):
    sh(f"{FAR} ip address del {ONE}/32 dev gate; {FAR} ip address del {TWO}/32 dev gate")
    assert await gateway.repair() == ("escalated", [])
    assert "the gateway answers" in gateway.last["reason"]


async def test_packets_dropped_on_the_link_itself_are_cured_by_reconnecting(gateway, manager, lab):
    """As with a stale session, the far side listens again only when asked for a new lease."""

    async def new_session():
        await until(lambda: any(one["tool"] == "link.reconnect" for one in latest_calls()))
        await until(lambda: lab.log("dhcp").count("DHCPACK") > leases)
        sh(f"{FAR} ip link set gate arp on")

    def latest_calls():
        return gateway.show(gateway.store.runs.latest(1)[0].id)["calls"]

    leases = lab.log("dhcp").count("DHCPACK")
    sh(f"{FAR} ip link set gate arp off; ip neighbour flush all")
    result, _ = await asyncio.gather(gateway.repair("reconnect"), new_session())
    assert result == ("repaired", ["renew", "reconnect"])


async def test_one_target_that_is_down_gets_no_step(gateway, manager):
    sh(f"{FAR} ip address del {ONE}/32 dev gate")
    assert await gateway.repair() == ("healthy", [])


async def test_without_the_polkit_rule_or_the_manager_it_goes_no_further(gateway, manager, lab):
    sh("ip route del default")
    assert await gateway.repair(user="stranger") == ("unknown", ["renew"])
    assert "52-edged-network.polkit.rules" in gateway.last["reason"]
    lab.stop(manager)
    assert await gateway.repair() == ("unknown", [])
    assert "is not running" in gateway.last["reason"]


async def test_with_no_bus_it_does_nothing(gateway, monkeypatch):
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/run/nothing")
    await gateway.watch()
    assert await gateway.repair() == ("unknown", [])
    assert "cannot connect to the system's D-Bus" in gateway.last["reason"]


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("device disconnect wan0", "someone has disconnected it"),
        ("device set wan0 managed no", "does not manage it"),
        ("radio wifi off", "WirelessEnabled is off"),
    ],
)
async def test_what_a_person_has_switched_off_stays_off(gateway, lab, command, says):
    lab.manage("NetworkManager")
    await gateway.watch(kind="wifi")
    nmcli(command)
    sh("ip -4 address flush wan0")
    assert await gateway.repair() == ("escalated", [])
    assert says in gateway.last["reason"]


async def test_a_wifi_radio_that_a_reset_left_off_is_switched_on_again(gateway, lab):
    """There is no radio here, but NetworkManager's switch is real."""
    lab.manage("NetworkManager")
    await gateway.watch(kind="wifi")
    assert (await gateway.use("reset_radio", "stranger"))["error"]["code"] == "internal"
    assert ((await gateway.use("reset_radio"))["outcome"], nmcli("radio wifi")) == (
        "done",
        "enabled",
    )

    with as_user("edged"):
        reset = asyncio.create_task(gateway.site.devices["link"].call("reset_radio", {}))
        gateway.clock.sleep = lambda _: reset.cancel() and asyncio.sleep(1)
        await asyncio.wait([reset])
    del gateway.clock.sleep
    await gateway.restart()
    sh("ip -4 address flush wan0")
    assert nmcli("radio wifi") == "disabled"
    assert "reconnect" in (await gateway.use("diagnose"))["output"]["steps"]
    assert ((await gateway.use("reconnect"))["outcome"], nmcli("radio wifi")) == ("done", "enabled")
