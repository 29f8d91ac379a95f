"""What the ros2 adapter does with no ROS graph. The rest is in tests/ros."""

import asyncio
import sys

import pytest

from edged.devices import Invalid, ToolError, ros_messages
from edged.transports.ros import watch_status
from edged.views.status import WatchStatus
from edged_adapters.ros2 import cdr
from edged_adapters.ros2.frames import Link, chain
from edged_adapters.ros2.timing import RosTime, age_of, rate_of
from tests.support.devices import direct


async def test_a_missing_ros_install_is_edgeds_own_failure(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    async with direct(tmp_path, "adapter: ros2") as call:
        error = await call.fails("nodes")
    assert (error.code, "source the ROS install" in error.message) == ("internal", True)
    assert list(tmp_path.iterdir()) == []


def test_a_missing_type_is_edgeds_own_failure():
    with pytest.raises(ToolError, match="source the workspace") as caught:
        ros_messages.interface("no_such_msgs/Scan", "msg")
    assert (caught.value.code, caught.value.sent) == ("internal", False)


async def test_an_rclpy_for_another_python_is_named_as_such(tmp_path):
    """As Humble's is. It takes a process of its own, since this one may have loaded rclpy."""
    (package := tmp_path / "rclpy").mkdir()
    (package / "__init__.py").write_text("import rclpy._rclpy_pybind11")
    (package / "_rclpy_pybind11.cpython-310-aarch64-linux-gnu.so").touch()
    script = "import asyncio, edged.devices as d; asyncio.run(d.Ros().do(print))"
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, cwd=tmp_path, stderr=asyncio.subprocess.PIPE
    )
    assert f"the rclpy in {package} is for Python 3.10" in (await process.communicate())[1].decode()


@pytest.mark.parametrize(
    ("ages", "hz", "gap"),
    [
        ([0.9, 1.9, 2.9, 3.9, 4.9], 1, 1),
        ([0.1, 1.1, 2.1, 3.1, 4.1], 1, 1),
        ([4 + at / 10 for at in range(10)], 1.875, 4),
        ([2, 2, 2], 0.4, 3),
        ([1], 0.2, 4),
        ([], 0, 5),
    ],
)
def test_a_steady_rate_is_exact_and_a_silence_lowers_it(ages, hz, gap):
    assert rate_of(ages, 5) == {"hz": hz, "messages": len(ages), "longest_gap": gap}


NOW = 1_800_000_000


@pytest.mark.parametrize(
    ("stamp", "received", "now", "age"),
    [
        (NOW - 60, 0, (NOW, "system"), 60),
        (NOW + 1, 0.5, (NOW, "system"), 0.5),
        (NOW + 60, 0, (NOW, "system"), "bad_reply"),
        (0, 0, (NOW, "system"), "bad_reply"),
        (40, 0, (NOW, "system"), "bad_reply"),
        (40, 0, (100, "system"), 60),
        (0, 9, (NOW, "system"), 9),
        (NOW + 60, 9, (NOW, "system"), 9),
        (NOW - 1, 0, (NOW, "undecided"), 1),
        (NOW - 60, 0, (NOW, "undecided"), "internal"),
        (40, 600, (41, "simulation"), 1),
        (NOW, 600, (41, "simulation"), "bad_reply"),
    ],
)
def test_the_age_of_a_stamp(stamp, received, now, age):
    try:
        found = age_of("/scan", stamp, received, RosTime(*now), 3)
    except ToolError as error:
        found = "a fault" if error.at_fault else error.code
    assert found == age


@pytest.mark.parametrize(
    ("source", "target", "found"),
    [
        ("laser", "map", ["base", "odom"]),
        ("laser", "wheel", ["wheel"]),
        ("base", "base", []),
        ("laser", "lazer", "no transform names the frame lazer"),
        ("laser", "dock", "laser is in the tree of map, and dock in that of world"),
        ("a", "map", "the transforms form a loop through b"),
    ],
)
def test_the_moving_links_between_two_frames(source, target, found):
    parents = {"odom": "map", "base": "odom", "wheel": "base", "dock": "world", "a": "b", "b": "a"}
    links = {child: Link(parent, NOW, 0) for child, parent in parents.items()}
    between = chain(links | {"laser": Link("base", None, 999)}, source, target)
    assert (between.gap or list(between.moving)) == found


def test_a_stamp_is_read_in_either_byte_order_and_in_no_other_encoding():
    assert cdr.first_stamp(bytes.fromhex("00000000 00000007 1dcd6500")) == 7.5
    assert cdr.first_stamp(bytes.fromhex("00010000 07000000 0065cd1d")) == 7.5
    for raw in ("00090000 07000000 0065cd1d", "00010000 ffffffff"):
        for read in (cdr.first_stamp, cdr.transforms):
            with pytest.raises(ToolError, match=r"CDR|short"):
                read(bytes.fromhex(raw))


SIMULATED = """
adapter: ros2
use_sim_time: true
qos: {/image: {reliability: reliable}}
simulated:
  state: {age: 0}
  topics:
    /clock: {message: {clock: {sec: 500}}}
    /scan: {age: "{{ age }}", rate: 4, delay: 0.5}
    /image: {reliability: best_effort}
  transforms:
    base: {parent: odom, age: "{{ age }}"}
    laser: {parent: base, static: true}
"""


async def test_the_simulator_has_rates_stamps_transforms_and_qos(tmp_path):
    async def readings():
        return [
            (await call("rate", topic="/scan"))["hz"],
            (await call("stamp", topic="/scan"))["age"],
            (await call("transform", source="laser", target="/odom"))["fresh"],
        ]

    async with direct(tmp_path, SIMULATED) as call:
        assert await readings() == [4, 0.5, True]
        call.world.change({"age": 60})
        assert await readings() == [0, 60.5, False]
        error = await call.fails("topic", topic="/image")
        assert (error.at_fault, "does not offer" in error.message) == (False, True)
        with pytest.raises(Invalid, match="from 100ms to 10m"):
            await call("rate", topic="/scan", over="0s")


@pytest.mark.parametrize(
    ("state", "incident", "level"),
    [
        ("healthy", None, 0),
        ("failing", None, 1),
        ("muted", "a", 1),
        ("clearing", "a", 1),
        ("failing", "a", 2),
        ("repairing", "a", 2),
        ("starting", "a", 2),
        ("starting", None, 3),
        ("unknown", "a", 3),
    ],
)
def test_a_watchs_level_in_diagnostics(state, incident, level):
    watch = WatchStatus(workflow="lidar", state=state, detail="", incident=incident)
    assert watch_status("edged", watch)["level"] == level
