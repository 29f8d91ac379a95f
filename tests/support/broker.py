"""Mosquitto on loopback, with TLS and a password, and a subscriber that misses nothing."""

import asyncio
import json
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import trustme

from edged.devices.secrets import Secrets
from edged.notify.broker import client
from edged.site.recipients import Recipient
from tests.support.daemon import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Broker:
    def __init__(self, folder):
        self._program = shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")
        if not self._program:
            pytest.skip("needs mosquitto")
        self._folder, port, authority = folder, free_port(), trustme.CA()
        authority.cert_pem.write_to_path(folder / "ca.pem")
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
            folder / "broker.pem"
        )
        (folder / "password").write_text("hunter22\n")
        subprocess.run(
            ["mosquitto_passwd", "-c", "-b", folder / "users", "board", "hunter22"], check=True
        )
        (folder / "broker.conf").write_text(
            f"user root\nlistener {port} 127.0.0.1\ncertfile broker.pem\nkeyfile broker.pem\npassword_file users\n"
            "persistence true\nlog_dest none\n"
        )
        self.keys = {
            "mqtt": "127.0.0.1",
            "port": port,
            "username": "board",
            "password_file": folder / "password",
            "ca_file": folder / "ca.pem",
        }
        self.entry = json.dumps(self.keys, default=str)

    def start(self):
        self.process = subprocess.Popen([self._program, "-c", "broker.conf"], cwd=self._folder)

        def listening():
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.keys["port"])):
                return True

        wait_for(listening)

    def restart_with(self, settings, acl=""):
        self.stop()
        (self._folder / "acl").write_text(acl)
        subprocess.run(
            ["mosquitto_passwd", "-b", self._folder / "users", "other", "hunter22"], check=True
        )
        file = self._folder / "broker.conf"
        file.write_text(file.read_text().replace("log_dest none", settings))
        self.start()

    def subscriptions(self):
        """As `TIME: CLIENT QOS TOPIC`."""
        return (self._folder / "log").read_text().splitlines()

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def events(self, count):
        """The next so many. The broker keeps them for this subscriber while it is away."""

        async def listen():
            import aiomqtt

            to, heard = Recipient(**self.keys), []
            async with aiomqtt.Client(
                to.mqtt,
                to.port,
                username=to.username,
                password="hunter22",
                tls_context=to.tls_context(),
                identifier="ops",
                clean_session=False,
            ) as listener:
                await listener.subscribe("edged/+/events", qos=1)
                while len(heard) < count:
                    heard.append(json.loads((await anext(listener.messages)).payload))
            return heard

        return asyncio.run(listen())

    def publish(self, topic, payload):
        async def send():
            async with client(Recipient(**self.keys), Secrets()) as sender:
                await sender.publish(topic, payload, qos=1, retain=True)

        with ThreadPoolExecutor(1) as thread:  # a browser's driver holds this thread's loop
            thread.submit(asyncio.run, send()).result()
