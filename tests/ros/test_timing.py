"""Rates, stamps, transforms and the choice of QoS, with publishers in other processes."""

import asyncio
import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from edged.devices import ToolError, ros_messages
from edged_adapters.ros2 import cdr, topics
from edged_adapters.ros2.settings import Qos
from tests.support.devices import direct

HERE = Path(__file__).parent
BEST_EFFORT, LATCHED = "BEST_EFFORT VOLATILE", "RELIABLE TRANSIENT_LOCAL"


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    pytest.importorskip("rclpy")
    folder = tmp_path_factory.mktemp("tf2")
    subprocess.run([sys.executable, HERE / "tf2_msgs_build.py", folder], check=True)
    return folder


@pytest.fixture
def _tf2_msgs(built, monkeypatch):
    monkeypatch.syspath_prepend(built)
    monkeypatch.setenv("PYTHONPATH", str(built), prepend=":")


@pytest.fixture
def sensor():
    """Each call starts a process, and returns a function that changes what it publishes."""
    started = []

    def start(*items):
        def change(*items):
            print(json.dumps(items), file=process.stdin, flush=True)

        command = [sys.executable, HERE / "sensor.py"]
        started.append(process := subprocess.Popen(command, stdin=subprocess.PIPE, text=True))
        change(*items)
        return change

    yield start
    for process in started:
        process.kill()
        process.communicate()


def point(stamp=0, **more):
    fields = {"header": {"stamp": stamp}}
    return {"topic": "/point", "type": "geometry_msgs/PointStamped", "fields": fields, **more}


def link(parent, child, stamp=0, **transform):
    header = {"frame_id": parent, "stamp": stamp}
    return {"header": header, "child_frame_id": child, "transform": transform}


def tf(*links, topic="/tf", **more):
    return {"topic": topic, "type": "tf2_msgs/TFMessage", "fields": {"transforms": links}, **more}


async def eventually(read, wanted):
    """The first result that `wanted` accepts. A failed read gives its `error` and `at_fault`."""
    async with asyncio.timeout(60):
        while True:
            try:
                found = await read()
            except ToolError as error:
                found = {"error": error.message, "at_fault": error.at_fault}
            print(found)
            if wanted(found):
                return found
            await asyncio.sleep(0.05)


async def unknown(read, text):
    found = await eventually(read, lambda found: text in found.get("error", ""))
    return found["at_fault"] is False


async def test_a_rate_is_counted_without_decoding_and_falls_to_zero(tmp_path, sensor, monkeypatch):
    monkeypatch.setattr("rclpy.serialization.deserialize_message", None)
    change = sensor(point(qos=BEST_EFFORT))
    async with direct(tmp_path, "adapter: ros2") as graph:
        rate = partial(graph, "rate", topic="/point", over="1s")
        assert await eventually(rate, lambda found: found.get("hz") == pytest.approx(10, 0.2))
        assert (await graph("stamp", topic="/point", within="1h"))["fresh"]
        change()
        stopped = await eventually(rate, lambda found: found.get("hz") == 0)
        assert stopped == {"hz": 0, "messages": 0, "longest_gap": 1, "publishers": 1}


async def test_each_message_counts_once_and_a_full_queue_is_no_rate(tmp_path, sensor):
    """Two subscriptions would both hear the reliable publisher, and one its old messages too."""
    change = sensor(point(qos=LATCHED, times=5), point(qos=BEST_EFFORT, times=0))
    async with direct(tmp_path, "adapter: ros2") as graph:
        topic = partial(graph, "topic", topic="/point", within="0s")
        await eventually(topic, lambda found: found.get("publishers") == 2 and found["message"])
        ros = graph.device.adapter.context.commons["ros"]
        listener = await ros.do(partial(topics.Arrivals, "/point", Qos(depth=10), 600))

        async def count():
            return {"count": len(await ros.do(lambda _node: listener.follow()))}

        await count()
        matched = partial(ros.do, lambda node: list(node.subscriptions)[-1].get_publisher_count())
        await eventually(matched, lambda found: found == 2)
        change(point(qos=LATCHED, times=7))
        assert await eventually(count, lambda found: found["count"] >= 7) == {"count": 7}

        change(point(qos=LATCHED, times=50))
        while "fell behind" not in str(await eventually(count, bool)):
            await ros.do(lambda _node: (change(point(qos=LATCHED, times=50)), time.sleep(0.3)))


async def test_a_stamp_is_judged_only_if_it_is_by_the_same_clock(tmp_path, sensor):
    change = sensor(point(stamp=600), {"topic": "/text", "type": "std_msgs/String", "fields": {}})
    async with direct(tmp_path, "adapter: ros2") as graph:
        stamp = partial(graph, "stamp", topic="/point", within="1m")
        late = await eventually(stamp, lambda found: found.get("age"))
        assert (late["fresh"], round(late["age"] - late["received"], -2)) == (False, 600)
        change(point(), {"topic": "/text", "type": "std_msgs/String", "fields": {}})
        await eventually(stamp, lambda found: found.get("fresh"))
        assert await unknown(partial(graph, "stamp", topic="/text"), "has no header")
        for wrong, text in [({}, "is zero"), (-3600, "in the future"), ({"sec": 40}, "not a date")]:
            change(point(stamp=wrong))
            assert await unknown(stamp, text)


async def test_simulated_time(tmp_path, sensor):
    def clock(seconds):
        fields = {"clock": {"sec": seconds}}
        return {"topic": "/clock", "type": "rosgraph_msgs/Clock", "fields": fields}

    change = sensor(point(stamp={"sec": 40}), clock(41))
    async with direct(tmp_path, "adapter: ros2", "{adapter: ros2, use_sim_time: true}") as graphs:
        unset, simulated = (partial(graph, "stamp", topic="/point") for graph in graphs)
        assert await unknown(unset, "set the device's 'use_sim_time'")
        found = await eventually(simulated, lambda found: found.get("age"))
        assert (found["fresh"], found["age"]) == (True, 1)
        change(clock(100))
        assert not (await eventually(simulated, lambda found: found.get("age") == 60))["fresh"]


@pytest.mark.usefixtures("_tf2_msgs")
async def test_a_transform_through_a_chain_of_static_and_moving_links(tmp_path, sensor):
    static = partial(tf, topic="/tf_static", qos=LATCHED, times=1)
    sensor(static(link("base", "mast", stamp={})), tf(link("odom", "base"), link("base", "wheel")))
    change = sensor(static(link("mast", "/laser", stamp=9999)))
    async with direct(tmp_path, "adapter: ros2") as graph:
        between = partial(graph, "transform", source="laser", within="1m")
        await eventually(partial(between, target="odom"), lambda found: found.get("fresh"))
        assert await between(target="base") == {
            "fresh": True,
            "connected": True,
            "age": 0,
            "detail": "every link is static",
        }
        to_map = partial(between, target="map", within="2s")
        missing = await eventually(to_map, lambda found: "fresh" in found)
        assert (missing["connected"], missing["detail"]) == (
            False,
            "no transform names the frame map",
        )

        change(tf(link("map", "odom", stamp=600)))
        late = await eventually(to_map, lambda found: found.get("connected"))
        assert (late["fresh"], late["detail"]) == (False, "the oldest link is map -> odom")
        assert (await between(target="wheel"))["fresh"]
        change(tf(link("map", "odom", stamp=-1)))
        await eventually(to_map, lambda found: found.get("fresh"))
        change(tf(link("map", "odom", rotation={"w": 0})))
        await eventually(to_map, lambda found: found.get("fresh") is False)


async def test_a_topic_of_another_type_is_no_missing_transform(tmp_path, sensor):
    sensor(point())
    async with direct(tmp_path, "adapter: ros2") as graph:
        read = partial(graph, "transform", source="a", target="b", topic="/point", within="1s")
        assert await unknown(read, "not TFMessage")


@pytest.mark.usefixtures("_tf2_msgs")
def test_names_of_every_length_are_read_as_ros_serialises_them():
    from rclpy.serialization import serialize_message

    stamp = {"sec": 7, "nanosec": 250_000_000}
    names = [("p" * parent, "c" * child) for parent in range(1, 9) for child in range(1, 9)]
    links = [link(*pair, stamp) for pair in names]
    ignored = [link("a", "a", stamp), link("", "a", stamp)]
    ignored.append(link("a", "b", stamp, translation={"x": float("nan")}))
    kind = ros_messages.interface("tf2_msgs/TFMessage", "msg")
    raw = serialize_message(ros_messages.to_message(kind, {"transforms": ignored + links}))
    assert cdr.transforms(raw) == [(*pair, 7.25) for pair in names]


async def test_the_chosen_qos_is_asked_for_and_a_mismatch_is_no_dead_sensor(tmp_path, sensor):
    sensor(point(qos=LATCHED), point(topic="/lossy", qos=BEST_EFFORT))
    light = "{reliability: best_effort, durability: volatile, depth: 7}"
    entry = f"{{adapter: ros2, qos: {{/point: {light}, /lossy: {{reliability: reliable}}}}}}"
    async with direct(tmp_path, entry) as graph:
        await eventually(partial(graph, "topic", topic="/point"), lambda found: found.get("fresh"))
        ros = graph.device.adapter.context.commons["ros"]
        [asked] = await ros.do(lambda node: [one.qos_profile for one in node.subscriptions])
        assert (asked.reliability.name, asked.durability.name, asked.depth) == (
            "BEST_EFFORT",
            "VOLATILE",
            7,
        )
        for tool in ("topic", "rate", "stamp"):
            assert await unknown(partial(graph, tool, topic="/lossy"), "does not offer")


async def test_a_subscriber_that_refuses_the_chosen_qos_is_not_absent(tmp_path, robot):
    entry = "{adapter: ros2, qos: {/arm/goal: {reliability: best_effort}}}"
    async with direct(tmp_path, entry) as graph:
        publish = partial(graph, "publish", 1, topic="/arm/goal", type="std_msgs/Float64")
        assert (await unknown(publish, "accepts this type"), robot.felt()) == (True, [])
