"""The real ModemManager, with a scripted AT modem on one of its virtual ports."""

import re
import socket
import threading
from contextlib import suppress

import pytest

from tests.network.lab import ROOT, call, nmcli, sh
from tests.support.daemon import wait_for

MM, MM_PATH = "org.freedesktop.ModemManager1", "/org/freedesktop/ModemManager1"
PORT = "abstract:modem"
REGISTERED = {
    r"\+GCAP": "+GCAP: +CGSM",
    r"\+CGM[IMR]|\+CGSN|\+CIMI": "001010123456789",
    r"\+CPIN\?": "+CPIN: READY",
    r"\+CFUN\?": "+CFUN: 1",
    r"\+CSQ": "+CSQ: 20,99",
    r"\+CREG\?": "+CREG: 0,1",
    r"\+CGREG\?": "+CGREG: 0,1",
    r"\+CGDCONT=\?": '+CGDCONT: (1-3),"IP",,,(0-1),(0-1)',
    r"\+CGDCONT\?": '+CGDCONT: 1,"IP","internet","0.0.0.0",0,0',
    r"\+CSCS=\?": '+CSCS: ("IRA")',
    r"\+CSCS\?": '+CSCS: "IRA"',
    r"D\*.*": "CONNECT",
    r"|[EVXZ&].*|\+(CMEE|CFUN|CSCS|COPS|CG?REG|CGDCONT|CGACT)=[^?]*": "",
}


class AtModem:
    def __init__(self):
        self.heard, self.replies = [], {}
        self._listener = socket.create_server(f"\0{PORT}", family=socket.AF_UNIX)
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        with suppress(OSError), client, client.makefile(errors="replace") as lines:
            for line in lines:
                if (command := line.strip()).startswith("AT"):
                    self.heard.append(command)
                    client.sendall(self._reply(command[2:]).encode())

    def _reply(self, command):
        replies = [*self.replies.items(), *REGISTERED.items()]
        reply = next((one for key, one in replies if re.fullmatch(key, command)), "ERROR")
        is_final = re.search("ERROR|CONNECT", reply)
        return f"\r\n{reply}\r\n" * bool(reply) + "\r\nOK\r\n" * (not is_final)


@pytest.fixture
def modem():
    made = AtModem()
    yield made
    made.close()


@pytest.fixture
def plug_in(lab, gateway, modem):
    """Data flows once, and then stops. ModemManager then finds the modem, and enables it."""

    async def start(replies, manager="networkd", plugin="generic"):
        modem.replies = replies
        program = "/usr/sbin/ModemManager --debug --test-enable --test-no-udev --no-auto-scan"
        lab.start("modem", f"chroot {ROOT} {program}", MM)
        lab.manage(manager)
        apn = {"apn": "internet"} if manager == "networkd" else {}
        await gateway.watch(kind="cellular", manager=manager, modem=f"'{PORT}'", **apn)
        assert await gateway.fault() == "none"
        sh("ip link set wan0 down")
        assert (await gateway.use("diagnose"))["output"]["steps"] == ["supply", "reboot"]
        call(MM, MM_PATH, f"{MM}.Test.SetProfile", "ssas", "test", plugin, [PORT])
        listing = "org.freedesktop.DBus.ObjectManager.GetManagedObjects"
        [path] = wait_for(lambda: call(MM, MM_PATH, listing)[0])
        if r"\+CPIN\?" not in replies and plugin == "generic":
            call(MM, path, f"{MM}.Modem.Enable", "b", True)

    return start


def resets(modem):
    return [one for one in modem.heard if one == "AT+CFUN=1,1"]


@pytest.mark.parametrize(
    ("replies", "says"),
    [
        ({r"\+CPIN\?": "+CPIN: SIM PUK"}, "the SIM is locked"),
        ({r"\+CPIN\?": "+CME ERROR: 10"}, "there is no SIM"),
        ({r"\+CREG\?": "+CREG: 0,3", r"\+CGREG\?": "+CGREG: 0,3"}, "denies registration"),
        ({r"\+CREG\?": "+CREG: 0,2", r"\+CGREG\?": "+CGREG: 0,2", r"\+CSQ": "+CSQ: 99,99"}, "no signal"),
    ],
)  # fmt: skip
async def test_nothing_is_reset_for_what_a_reset_cannot_cure(
    gateway, plug_in, modem, replies, says
):
    await plug_in(replies)
    assert await gateway.repair() == ("escalated", [])
    assert (says in gateway.last["reason"], resets(modem)) == (True, [])


async def test_under_networkd_it_dials_and_then_configures_the_interface(gateway, plug_in, modem):
    await plug_in({})
    assert await gateway.repair("reconnect") == ("repaired", ["reconnect"])
    assert (await gateway.use("reconnect"))["outcome"] == "done"
    assert [one for one in modem.heard if one.startswith("ATD")] == ["ATD*99***1#"] * 2


async def test_a_connection_that_the_carrier_bars_is_only_tried_again(gateway, plug_in, modem):
    await plug_in({r"D\*.*": "+CME ERROR: 133"})
    assert await gateway.repair() == ("escalated", ["reconnect"])
    assert ("ServiceOptionNotSubscribed" in gateway.last["reason"], resets(modem)) == (True, [])


async def test_a_reset_reaches_the_modem_only_with_the_polkit_rule(gateway, plug_in, modem):
    await plug_in({}, plugin="cinterion")
    assert (await gateway.use("reset_radio", "stranger"))["error"]["code"] == "internal"
    assert ((await gateway.use("reset_radio"))["outcome"], len(resets(modem))) == ("done", 1)


async def test_networkmanager_is_asked_to_connect_the_modems_own_device(gateway, plug_in, modem):
    await plug_in({}, "NetworkManager")
    nmcli("connection add type gsm ifname '*' con-name cell apn internet autoconnect no")
    wait_for(lambda: "gsm:disconnected" in nmcli("-g TYPE,STATE device"))
    assert (await gateway.use("reconnect"))["outcome"] == "done"
    assert wait_for(lambda: "ATD*99***1#" in modem.heard)


async def test_a_modem_that_edged_cannot_identify_is_not_taken_for_gone(gateway, plug_in):
    await plug_in({}, plugin="cinterion")
    await gateway.watch(kind="cellular", manager="networkd", apn="internet")
    assert await gateway.repair() == ("unknown", [])
    assert f"set 'modem' to one of: {PORT}" in gateway.last["reason"]
