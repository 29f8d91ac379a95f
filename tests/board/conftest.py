"""An emulated ARM64 board that boots the shipped unit under systemd. `make test-board` builds it."""

import json
import re
import shutil
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest

BUILT = Path(__file__).parents[2] / ".board"
PATIENCE = 3000
# /dev/nvme0n1, which fails every write.
WORN_DISK = (
    "driver=raw,node-name=worn,file.driver=blkdebug,file.image.driver=null-co,file.image.read-zeroes=on,"
    "file.inject-error.0.event=write_aio,file.inject-error.0.iotype=write"
)
# A busy host can stall the emulator, which the guest would log as a fault of its kernel.
KERNEL = "console=ttyAMA0 rw quiet mitigations=off nosoftlockup rcupdate.rcu_cpu_stall_suppress=1"


class SerialPeer:
    """The controller at the far end of one of the guest's serial ports."""

    def __init__(self, connection, celsius=80):
        self.received, self.celsius, self.on_dose = [], celsius, lambda: None
        threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection):
        with connection, connection.makefile("rb") as lines:
            try:
                for line in lines:
                    self.received.append(request := line.decode().strip())
                    if request == "DOSE":
                        self.on_dose()
                    connection.sendall(
                        f"T={self.celsius}\r\n".encode() if request == "TEMP?" else b"OK\r\n"
                    )
            except OSError:
                pass


class Board:
    def __init__(self, folder, hardware="", disk=BUILT / "disk"):
        self.folder, self._hardware, self._qemu = folder, hardware, None
        self._machine = [
            "qemu-system-aarch64",
            "-smp",
            "2",
            "-m",
            "2048",
            "-nic",
            "none",
            "-display",
            "none",
        ]
        subprocess.run(["cp", "--sparse=always", disk, folder / "disk"], check=True)
        # Its own device tree, but with names for the lines, and the power button's line set free.
        tree = folder / "board.dtb"
        subprocess.run(
            [*self._machine, "-cpu", "cortex-a72", "-M", f"virt,dumpdtb={tree}"],
            check=True,
            capture_output=True,
        )
        subprocess.run(["fdtput", "-r", tree, "/gpio-keys"], check=True)
        subprocess.run(
            ["fdtput", "-ts", tree, "/pl061@9030000", "gpio-line-names", "RELAY", "", "", "BUTTON"],
            check=True,
        )

    def boot(self, celsius=80, cpu="cortex-a72"):
        options = f"""
            -M virt -cpu {cpu} -dtb board.dtb -kernel {BUILT}/base/vmlinuz -initrd {BUILT}/base/initrd
            -drive file=disk,format=raw,if=virtio -serial file:console -device virtio-rng-pci
            -device virtio-serial-pci -device virtserialport,chardev=agent,name=agent
            -device pci-serial,chardev=uart -device qemu-xhci -mon monitor,mode=control
            -object can-bus,id=cb -device kvaser_pci,canbus=cb -device kvaser_pci,canbus=cb
            -blockdev {WORN_DISK} -device nvme,drive=worn,serial=worn
            -trace pl061_set_output -D edges {self._hardware}
        """.split()
        ends = {name: socket.socketpair() for name in ("agent", "uart", "monitor")}
        for name, (_, theirs) in ends.items():
            options += ["-chardev", f"socket,id={name},fd={theirs.fileno()}"]
        self._qemu = subprocess.Popen(
            [*self._machine, *options, "-append", KERNEL],
            cwd=self.folder,
            pass_fds=[theirs.fileno() for _, theirs in ends.values()],
        )
        for ours, theirs in ends.values():
            theirs.close()
            ours.settimeout(PATIENCE)
        self.controller = SerialPeer(ends["uart"][0], celsius)
        self._agent, self._monitor = (ends[name][0].makefile("rw") for name in ("agent", "monitor"))
        self.monitor("qmp_capabilities")
        self._agent_socket = ends["agent"][0]
        self.await_boot()

    def await_boot(self):
        """The agent announces each boot, including one that the guest brings about by itself."""
        self._agent_socket.settimeout(900)
        assert self._agent.readline(), (self.folder / "console").read_text()
        self._agent_socket.settimeout(PATIENCE)
        self.shell(
            "! type edged || systemctl start edged || journalctl -b -n 60 --no-pager | (cat; false)"
        )

    def cut_power(self):
        self._qemu.kill()
        self._qemu.wait()

    def reboot(self, **options):
        """Cleanly. The agent may be stopped before it can reply."""
        print(json.dumps({"shell": "systemctl poweroff"}), file=self._agent, flush=True)
        self._qemu.wait(PATIENCE)
        self.boot(**options)

    def monitor(self, command, **arguments):
        print(
            json.dumps({"execute": command, "arguments": arguments}), file=self._monitor, flush=True
        )
        while "return" not in (reply := json.loads(self._monitor.readline())):
            assert "error" not in reply, reply

    def plug_in_dongle(self):
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(name := f"\0edged-dongle-{time.monotonic_ns()}")
            listener.listen()
            address = {"type": "unix", "data": {"path": name[1:], "abstract": True}}
            backend = {"type": "socket", "data": {"addr": address, "server": False}}
            self.monitor("chardev-add", id=name[1:], backend=backend)
            self.monitor(
                "device_add",
                driver="usb-serial",
                id="dongle",
                chardev=name[1:],
                serial="1",
                port="1",
            )
            return SerialPeer(listener.accept()[0])

    def shell(self, command, *, check=True):
        reply = self._exchange({"shell": command})
        assert not (check and reply["status"]), reply["output"]
        return reply["output"].strip()

    def ask(self, method, /, **params):
        reply = self._exchange({"method": method, "params": params})
        assert "result" in reply, reply
        return reply["result"]

    def finish(self, run):
        return self.ask("follow", run=run["id"], types=[], until="person")

    def call(self, tool, /, **args):
        return self.finish(self.ask("call", tool=tool, args=args))

    def edges(self, line):
        """Each level that the line has been driven to since power-on, as the emulator saw it."""
        return "".join(
            re.findall(rf"setting output {line} to (\d)", (self.folder / "edges").read_text())
        )

    def _exchange(self, request):
        print(json.dumps(request), file=self._agent, flush=True)
        return json.loads(self._agent.readline())


@pytest.fixture(scope="module")
def board(tmp_path_factory, request):
    """A new one for each file, so that the faults of one are not in the journal of the next."""
    made = Board(tmp_path_factory.mktemp("board"), getattr(request.module, "HARDWARE", ""))
    try:
        made.boot()
        yield made
    finally:
        made.cut_power()
        shutil.rmtree(made.folder)


@pytest.fixture(autouse=True)
def _journal_on_failure(board, request):
    failures = request.session.testsfailed
    yield
    if request.session.testsfailed > failures:
        print(board.shell("journalctl -b -n 40 --no-pager"))
