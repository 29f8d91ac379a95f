"""Connecting to the MQTT broker that a site file names."""

import asyncio

import aiomqtt

from edged.core.supervision import is_cancelled
from edged.devices.secrets import Secrets
from edged.site.recipients import Recipient

_TIMEOUT = 30


def client(
    to: Recipient,
    secrets: Secrets,
    will: aiomqtt.Will | None = None,
    identifier: str | None = None,
    queue_type: type[asyncio.Queue[aiomqtt.Message]] | None = None,
) -> aiomqtt.Client:
    made = aiomqtt.Client(
        str(to.mqtt),
        to.port or (8883 if to.tls else 1883),
        username=to.username,
        password=to.secret("password", secrets),
        tls_context=to.tls_context() if to.tls else None,
        will=will,
        identifier=identifier,
        keepalive=round(to.keepalive),
        queue_type=queue_type,
        timeout=_TIMEOUT,
    )
    made.pending_calls_threshold = 1 << 16  # above this, it logs each call
    return made


async def publish(
    client: aiomqtt.Client, topic: str, payload: str | bytes, *, qos: int = 1, retain: bool = False
) -> None:
    await client.publish(topic, payload, qos=qos, retain=retain)
    _raise_lost_cancel()


async def subscribe(client: aiomqtt.Client, topics: list[str], qos: int = 0) -> None:
    """Raises if the broker says no. Most say yes, and then leave out what their ACL forbids."""
    answers = await client.subscribe([(one, qos) for one in topics])
    _raise_lost_cancel()
    for topic, answer in zip(topics, answers, strict=False):
        if getattr(answer, "is_failure", False):
            raise aiomqtt.MqttError(f"the broker does not allow reading {topic}")


async def unsubscribe(client: aiomqtt.Client, topics: list[str]) -> None:
    await client.unsubscribe(topics)
    _raise_lost_cancel()


def _raise_lost_cancel() -> None:
    """aiomqtt uses `wait_for`, which in Python 3.11 loses a cancel that comes with the result.

    The task would then wait for ever on a connection that has gone.
    """
    if is_cancelled():
        raise asyncio.CancelledError
