"""Two network namespaces, and the real services that run in them.

this one:  wan0 (by DHCP)  ---  gate 192.0.2.1, with DHCP and DNS      :the one called `far`
                                beyond it, targets at 198.51.100.1 and .2
"""

import ctypes
import os
import shlex
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import trustme
from jeepney import DBusAddress, MessageType, new_method_call
from jeepney.io.blocking import open_dbus_connection

from tests.support.daemon import wait_for

REPOSITORY = Path(__file__).parents[2]
ROOT = REPOSITORY / ".board/managers/root"
GATEWAY, ONE, TWO = "192.0.2.1", "198.51.100.1", "198.51.100.2"
USERS = {"root": 0, "messagebus": 901, "polkitd": 902, "systemd-network": 903, "nobody": 904}
USERS |= {"edged": 990, "stranger": 991}
FAR = "ip netns exec far"

FILES = {
    "machine-id": "0123456789abcdef0123456789abcdef\n",
    "passwd": "".join(f"{name}:x:{uid}:{uid}::/:/bin/false\n" for name, uid in USERS.items()),
    "group": "".join(f"{name}:x:{uid}:\n" for name, uid in USERS.items()),
    "NetworkManager/NetworkManager.conf": (
        "[main]\nplugins=keyfile\ndns=none\nhostname-mode=none\nno-auto-default=*\n"
        "[keyfile]\nunmanaged-devices=interface-name:lo\n"
    ),
    "NetworkManager/system-connections/wan.nmconnection": (
        "[connection]\nid=wan\ntype=ethernet\ninterface-name=wan0\n"
        "[ipv4]\nmethod=auto\n[ipv6]\nmethod=disabled\n"
    ),
    "systemd/network/wan.network": "[Match]\nName=wan0\n[Network]\nDHCP=ipv4\nIPv6AcceptRA=no\n",
    "dbus-1/system.d/tests.conf": (
        '<busconfig><policy user="root">'
        '<allow send_destination="org.freedesktop.ModemManager1"/></policy></busconfig>'
    ),
}


def sh(script):
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, user=0)
    assert not done.returncode, f"{script}: {done.stderr}"
    return done.stdout


def call(service, path, member, signature=None, *args):
    interface, _, method = member.rpartition(".")
    with open_dbus_connection("SYSTEM") as bus:
        address = DBusAddress(path, service, interface)
        reply = bus.send_and_get_reply(new_method_call(address, method, signature, args))
    assert reply.header.message_type == MessageType.method_return, reply.body
    return reply.body


def is_running(service):
    bus = "org.freedesktop.DBus"
    return call(bus, "/org/freedesktop/DBus", f"{bus}.NameHasOwner", "s", service)[0]


def nmcli(arguments):
    return sh(f"chroot {ROOT} /usr/bin/nmcli {arguments}").strip()


@contextmanager
def as_user(name):
    """D-Bus and polkit go by the user id. The capabilities stay, so that files can be read."""
    set_secure_bits, no_setuid_fixup = 28, 4
    assert not ctypes.CDLL(None).prctl(set_secure_bits, no_setuid_fixup, 0, 0, 0)
    os.setresuid(USERS[name], USERS[name], 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


class Lab:
    def __init__(self, folder):
        assert not sh("ip route"), "this is not a fresh network namespace"
        self.folder, self.ca_file, self._running = folder, folder / "ca.pem", {}
        # A /run of its own also hides this machine's D-Bus.
        sh("mount -t tmpfs -o mode=755 none /run; ip link set lo up; ip netns add far")
        self._mount_root()
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        expired = authority.issue_cert("one.test", ONE, not_after=datetime(2001, 1, 1, tzinfo=UTC))
        expired.private_key_and_cert_chain_pem.write_to_path(pem := folder / "server.pem")
        self.start("far", f"{FAR} {sys.executable} {Path(__file__).with_name('far_end.py')} {pem}")
        self.start("bus", f"chroot {ROOT} /usr/bin/dbus-daemon --system --nofork --nopidfile")
        wait_for(Path("/run/dbus/system_bus_socket").exists)
        self.start(
            "polkit", f"chroot {ROOT} /usr/lib/polkit-1/polkitd", "org.freedesktop.PolicyKit1"
        )
        wait_for(lambda: "ready" in self.log("far"))

    def _mount_root(self):
        sh(f"""
            cp -a {ROOT}/etc /run/etc; mount --bind /run/etc {ROOT}/etc
            mkdir /run/dbus /run/systemd; install -d -o 903 -g 903 /run/systemd/netif
            mount --bind /run {ROOT}/run; mount -t tmpfs none {ROOT}/var; ln -s /run {ROOT}/var/run
            mount -t proc none {ROOT}/proc; mount -t tmpfs none {ROOT}/dev
            mount -t sysfs -o ro none {ROOT}/sys  # which tells the managers that there is no udev
            cp -a /dev/null /dev/urandom {ROOT}/dev
            install -Dm644 {REPOSITORY}/systemd/52-edged-network.polkit.rules /run/etc/polkit-1/rules.d/52.rules
            chmod 755 /run/etc/polkit-1/rules.d
            echo 'nameserver {GATEWAY}' > /run/resolver; echo 'options timeout:1 attempts:1' >> /run/resolver
            used=$(realpath -m /etc/resolv.conf)
            [[ $used != /run/* ]] || install -D /dev/null $used
            mount --bind /run/resolver $used
            echo '0 2147483647' > /proc/sys/net/ipv4/ping_group_range
            {FAR} ip link set lo up
        """)
        for name, text in FILES.items():
            (file := Path("/run/etc", name)).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
            file.chmod(0o600 if name.endswith("nmconnection") else 0o644)

    def wire(self):
        """A new link with everything working beyond it, and no address yet."""
        sh(f"""
            ip link add name wan0 type veth peer name gate netns far
            cd /proc/sys/net/ipv4/neigh/wan0; echo 0 > delay_first_probe_time; echo 50 > retrans_time_ms
            for one in {GATEWAY}/24 {ONE}/32 {TWO}/32; do {FAR} ip address add $one dev gate; done
            {FAR} ip link set gate up
        """)
        dnsmasq = (
            f"{FAR} chroot {ROOT} /usr/sbin/dnsmasq -d --conf-file=/dev/null --no-resolv --no-hosts"
        )
        leases = "--dhcp-range=192.0.2.10,192.0.2.99 --leasefile-ro --no-ping --dhcp-authoritative"
        self.start("dhcp", f"{dnsmasq} --port=0 {leases}")
        self.start(
            "dns",
            f"{dnsmasq} --local=/test/ --host-record=one.test,{ONE} --host-record=two.test,{TWO}",
        )
        wait_for(lambda: "started" in self.log("dns") and "started" in self.log("dhcp"))

    def unwire(self):
        self.stop(*self._running.keys() - {"far", "bus", "polkit"})
        sh(f"""
            for one in wan0 lan0; do ip link delete $one 2>/dev/null || true; done
            rm -rf /run/NetworkManager {ROOT}/var/lib /run/systemd/netif/*/*
        """)

    def by_hand(self):
        sh(
            f"ip link set wan0 up; ip address add 192.0.2.5/24 dev wan0; ip route add default via {GATEWAY}"
        )
        wait_for(lambda: "state UP" in sh("ip link show wan0"))

    def manage(self, manager):
        program, service = {
            "NetworkManager": (
                "/usr/sbin/NetworkManager --debug",
                "org.freedesktop.NetworkManager",
            ),
            "networkd": ("/usr/lib/systemd/systemd-networkd", "org.freedesktop.network1"),
        }[manager]
        sh(f"mkdir -p {ROOT}/var/lib/NetworkManager")
        self.start(manager, f"chroot {ROOT} {program}", service)
        if manager == "NetworkManager":
            wait_for(lambda: nmcli("-g GENERAL.STATE device show wan0").startswith("100"))
        else:
            state = Path("/run/systemd/netif/links", sh("ip link show wan0").partition(":")[0])
            wait_for(lambda: state.exists() and "ADMIN_STATE=configured" in state.read_text())
        wait_for(lambda: sh("ip route show default"))

    def start(self, name, command, service=None):
        with (self.folder / name).open("w") as log:
            process = subprocess.Popen(shlex.split(command), stdout=log, stderr=log)
        self._running[name] = process
        wait_for(lambda: not service or process.poll() is not None or is_running(service))
        assert process.poll() is None, self.log(name)

    def stop(self, *names):
        for name in names or list(self._running):
            process = self._running.pop(name)
            process.kill()
            process.wait()

    def log(self, name):
        return (self.folder / name).read_text()
