"""What `check` makes of real interfaces, routes and servers."""

import pytest

from tests.network.lab import FAR, GATEWAY, ONE, TWO, sh

CLOSED = f"http://{TWO}:9"
DROP_BEYOND = f"{FAR} ip address del {ONE}/32 dev gate; {FAR} ip address del {TWO}/32 dev gate"


@pytest.fixture(autouse=True)
def _wired_by_hand(lab):
    lab.by_hand()


@pytest.mark.parametrize(
    ("target", "fault"),
    [
        ("http://one.test", "none"),
        ("{url: 'http://one.test', status: 200, content: pong}", "none"),
        ("https://one.test/broken", "none"),  # whose certificate has expired, too
        ("tls://one.test:443", "none"),
        ("ping://one.test", "none"),
        ("{url: 'tcp://one.test:22', content: SSH-2.0}", "none"),
        ("tcp://one.test:81", "none"),
        ("http://one.test/portal", "portal"),
        ("{url: 'http://one.test', status: 204}", "portal"),
        ("{url: 'http://one.test', content: edged}", "portal"),
        ("https://two.test", "portal"),
        ("tcp://one.test:81, http://two.test/portal", "portal"),
        ("http://one.test/broken", "far_end"),
        ("http://one.test:81", "far_end"),
        ("http://one.test:22", "far_end"),
        ("tls://one.test:80", "far_end"),
        ("{url: 'tcp://one.test:81', content: SSH}", "far_end"),
        ("http://nowhere.test", "far_end"),
    ],
)
async def test_only_the_target_itself_counts_where_that_can_be_told(gateway, target, fault):
    await gateway.watch(f"[{target}, {CLOSED}]")
    assert await gateway.fault() == fault


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("ip link delete wan0", "absent"),
        ("ip link set wan0 down", "down"),
        (f"{FAR} ip link set gate down; while ip link show wan0 | grep -q 'e UP'; do :; done", "no_carrier"),
        ("ip -4 address flush wan0", "no_address"),
        ("ip route del default", "no_route"),
        (DROP_BEYOND, "upstream"),
        (f"{FAR} ip address flush gate; ip neighbour flush all", "silent"),
        (f"{FAR} ip address del {ONE}/32 dev gate", "none"),
        (f"ip route del default; ip route add default via {GATEWAY} table 7; ip rule add oif wan0 table 7", "none"),
        (f"ip route replace default nexthop via {GATEWAY} nexthop via {GATEWAY}", "none"),
    ],
)  # fmt: skip
async def test_each_fault_has_its_own_name(gateway, damage, fault):
    await gateway.watch()
    sh(damage)
    assert await gateway.fault() == fault


@pytest.mark.parametrize("dns", ["[]", f"[{GATEWAY}]"])
async def test_dead_dns_is_told_by_the_addresses_that_it_gave_before(gateway, lab, dns):
    await gateway.watch("[http://one.test, http://two.test]", "cellular", dns=dns)
    assert await gateway.fault() == "none"
    lab.stop("dns")
    assert await gateway.fault() == "dns"
    sh(DROP_BEYOND)
    assert await gateway.fault() == "silent"


@pytest.mark.parametrize(("dns", "fault"), [("[]", "silent"), (f"[{GATEWAY}]", "upstream")])
async def test_on_a_cellular_link_only_the_carriers_dns_shows_life(gateway, dns, fault):
    await gateway.watch(kind="cellular", dns=dns)
    sh(DROP_BEYOND)
    assert await gateway.fault() == fault


async def test_data_that_flows_through_another_interface_does_not_count(gateway):
    sh(f"""
        ip link add name lan0 type veth peer name other netns far
        {FAR} ip address add 203.0.113.1/24 dev other; {FAR} ip link set other up
        ip address add 203.0.113.5/24 dev lan0; ip link set lan0 up
        ip route add 198.51.100.0/24 via 203.0.113.1; {FAR} ip link set gate arp off
        until ip link show lan0 | grep -q 'state UP'; do :; done
    """)
    targets = f"[http://{ONE}, ping://{TWO}]"
    await gateway.watch(targets, interface="lan0")
    assert await gateway.fault() == "none"
    await gateway.watch(targets)
    assert await gateway.fault() == "silent"


@pytest.mark.parametrize("scheme", ["http", "ping"])
async def test_ipv6_alone(gateway, scheme):
    sh(f"""
        {FAR} ip address add 2001:db8::1/64 dev gate nodad; {FAR} ip address add 2001:db8:1::1 dev gate nodad
        ip -4 address flush wan0; ip address add 2001:db8::5/64 dev wan0 nodad
        ip route add default via 2001:db8::1
    """)
    await gateway.watch(f"['{scheme}://[2001:db8:1::1]', {CLOSED}]", timeout="10s")
    assert await gateway.fault() == "none"


async def test_what_edged_cannot_try_is_no_fault_unless_another_target_answers(gateway):
    await gateway.watch(f"[https://one.test, {CLOSED}]", ca_file="missing.pem")
    assert (await gateway.use("check"))["error"]["code"] == "internal"
    await gateway.watch(f"[https://one.test, http://{TWO}]", ca_file="missing.pem")
    assert await gateway.fault() == "none"
