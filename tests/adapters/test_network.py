"""The network adapter's decisions, on a simulated link. tests/network has the real one."""

import itertools
from typing import get_args

import pytest

from edged.core.clock import Clock
from edged.core.errors import Invalid, ToolError
from edged.core.virtual import VirtualClock
from edged.site.site import Site
from edged.store import Store
from edged_adapters.network.dbus import Properties
from edged_adapters.network.diagnosis import Fault, steps_for
from edged_adapters.network.facts import Kind, Service, ServiceState
from tests.support.site import write_site
from tests.support.watching import virtual, watching

TARGETS = "targets: [http://one.test, ping://192.0.2.1]"
LINK = f"""\
  link:
    adapter: network
    interface: wwan0
    kind: cellular
    {TARGETS}
    timeout: 1s
    simulated:
      state: {{answers: reached, cure: ''}}
      answers: '{{{{ answers }}}}'
      rules: {{on: '(?P<step>.+)', when: step == cure, set: {{answers: reached}}}}
"""
SLOWLY = """\
devices: {link: network}
health: {call: link.check, ok: result.flows}
watch: {every: 5m, fail: 1, again: 20m}
start: climb
nodes:
  climb:
    graph: uplink
    with: {connect_time: 1s, radio_time: 1s}
    next: [{when: result.outcome == 'repaired', to: repaired}, {to: failed}]
  repaired: {end: repaired}
  failed: {end: escalated}
"""
RESETS = {"reset_radio", "supply", "reboot"}


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ("kind: wifi", "'targets'"),
        ("kind: wifi, targets: [http://one.test, ping://one.test]", "2 to 16 different hosts"),
        ("kind: wifi, targets: [one.test, two.test]", "target 1: a target is an ASCII URL"),
        ("kind: wifi, targets: [http://one.test, tls://two.test]", "target 2: .* needs a port"),
        ("kind: wifi, targets: [http://one.test, tls://two.test:99999]", "target 2: Port out of range"),
        ("kind: wifi, targets: [http://192.0.2.256, http://b]", "neither an address nor a host name"),
        ("kind: wifi, targets: ['http://me:pw@a', http://b]", "no user name or password"),
        ("kind: wifi, targets: [{url: ping://a, status: 200}, http://b]", "'status' goes only with"),
        (f"kind: wifi, {TARGETS}, dns: 127.0.0.53", "DNS server on another host"),
        (f"kind: wifi, {TARGETS}, modem: ttyUSB2", "'modem' goes only with"),
        (f"kind: cellular, {TARGETS}, manager: networkd", "give 'apn'"),
        (f"kind: cellular, {TARGETS}, timeout: 1m", "at most 25s"),
    ],
)  # fmt: skip
def test_a_mistake_is_reported_at_its_line(tmp_path, keys, says):
    site = write_site(tmp_path, devices=f"  link: {{adapter: network, interface: a, {keys}}}\n")
    with pytest.raises(Invalid, match=f"edged.yaml:3: .*{says}"):
        Site.load(site, Clock())


def test_nothing_is_ever_reset_for_what_lies_outside_the_board():
    for kind, fault, state, proven in itertools.product(
        get_args(Kind), get_args(Fault), get_args(ServiceState), (False, True)
    ):
        if RESETS & set(steps_for(kind, fault, Service(state, has_radio=True), proven=proven)):
            assert proven
            assert fault in ("absent", "down", "no_carrier", "no_address", "silent")
            assert state in ("connected", "disconnected", "missing", "unregistered")


@pytest.mark.parametrize("variants", [{}, {"State": ("s", "locked")}])
def test_a_property_that_cannot_be_read_is_no_fault_of_the_device(variants):
    with pytest.raises(ToolError, match="no property State of type i") as failure:
        Properties("Modem", variants).get("State", "i")
    assert not failure.value.at_fault


@pytest.mark.slow
@virtual
async def test_resets_back_off_through_an_outage_and_start_afresh_after_it(tmp_path, logs):
    def hours_of(step):
        return [one.moment / 3600 for one in daemon.world.heard if one.text == step]

    async with watching(tmp_path, SLOWLY, Store(clock=VirtualClock()), LINK) as daemon:
        await daemon.after(9 * 3600, answers="silent")
        gaps = [int(later - one) for one, later in itertools.pairwise(hours_of("reset_radio"))]
        assert (gaps, len(hours_of("reconnect")) > 15) == ([1, 2, 4], True)
        await daemon.after(3600, cure="reconnect")
        await daemon.after(3600, answers="silent", cure="reset_radio")
        assert (len(hours_of("reset_radio")), daemon.watch()["state"]) == (5, "healthy")
