"""Publishes ten times a second what the latest line of its input lists, as JSON.

Each item has `topic`, `type`, `fields` and optionally `qos` and `times`. A `stamp` that is a number
is that many seconds before now.
"""

import json
import sys
import threading
import time

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from edged.devices import ros_messages


def stamped(value):
    if isinstance(value, list):
        return [stamped(one) for one in value]
    if not isinstance(value, dict):
        return value
    fields = {key: stamped(one) for key, one in value.items()}
    if isinstance(age := fields.get("stamp"), int | float):
        seconds, nanoseconds = divmod(time.time_ns() - int(age * 1e9), 10**9)
        fields["stamp"] = {"sec": seconds, "nanosec": nanoseconds}
    return fields


def publish():
    for at, item in enumerate(items := plan[-1]):
        kind = ros_messages.interface(item["type"], "msg")
        if (key := (item["topic"], item.get("qos", "RELIABLE VOLATILE"))) not in publishers:
            reliability, durability = key[1].split()
            quality = QoSProfile(
                depth=100,
                reliability=ReliabilityPolicy[reliability],
                durability=DurabilityPolicy[durability],
            )
            publishers[key] = node.create_publisher(kind, item["topic"], quality)
        for _ in range(item.get("times", 1)):
            publishers[key].publish(ros_messages.to_message(kind, stamped(item["fields"])))
        if "times" in item:
            items[at]["times"] = 0


if __name__ == "__main__":
    rclpy.init()
    node, plan, publishers = rclpy.create_node("sensor"), [[]], {}
    node.create_timer(0.1, publish)
    threading.Thread(target=rclpy.spin, args=[node], daemon=True).start()
    for line in sys.stdin:
        plan.append(json.loads(line))
