"""A client in the test's process, edged in a second, and the robot in a third."""

import json
import time

import pytest

from tests.control.permissions import EVERYONE, USERS, check_permissions, site_for
from tests.support.daemon import wait_for
from tests.support.site import one_call, write_site

REVIVE = """
devices: {arm: ros2}
inputs: {action: {type: string, default: /arm/move}}
health: {call: arm.topic, with: {topic: /arm/angle, within: 2s}, ok: result.fresh}
start: stop
nodes:
  stop: {call: arm.cancel, with: {action: "{{ inputs.action }}"}, timeout: 30s, next: configure}
  configure: {call: arm.configure, next: activate}
  activate: {call: arm.activate, next: back}
  back: {verify: 30s, next: repaired, else: failed}
  repaired: {end: repaired, output: "{{ results.stop.cancelled }}"}
  failed: {end: escalated}
"""


@pytest.fixture
def node():
    import rclpy

    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    yield (made := rclpy.create_node("client"))
    made.destroy_node()
    rclpy.shutdown()


def spin(node, condition):
    import rclpy

    return wait_for(lambda: rclpy.spin_once(node, timeout_sec=0.05) or condition())


def be_known(node, service, kind):
    """Wait until a service's node knows all of this one's endpoints, and so drops nothing for them.

    It learns of them in order, so a harmless request from the newest is repeated until it is answered.
    """
    client, sent = node.create_client(kind, service), {}
    assert client.wait_for_service(60)

    def answered():
        if (second := int(time.monotonic())) not in sent:
            sent[second] = client.call_async(kind.Request())
        return any(one.done() for one in sent.values())

    spin(node, answered)


def request(node, service, kind, message):
    from rcl_interfaces.srv import SetParametersAtomically

    client = node.create_client(kind, service)
    assert client.wait_for_service(60)
    be_known(node, "/edged/get", SetParametersAtomically)
    spin(node, (future := client.call_async(message)).done)
    return future.result()


def ask(node, name, args):
    from rcl_interfaces.srv import SetParametersAtomically as Service
    from rclpy.parameter import Parameter

    parameters = [Parameter(key, value=value).to_parameter_msg() for key, value in args.items()]
    result = request(node, f"/edged/{name}", Service, Service.Request(parameters=parameters)).result
    return json.loads(result.reason) if result.successful else result.reason


def site(folder, more="", **changes):
    workflows = {"revive": REVIVE, "private": REVIVE}
    ros = f"ros: {{workflows: [revive]{more}}}"
    return write_site(
        folder, workflows, devices="  arm: {adapter: ros2, node: /arm}\n", extra=ros, **changes
    )


def test_a_client_starts_a_repair_that_cancels_an_action_and_revives_a_node(
    robot, node, serve, tmp_path
):
    from rclpy.action import ActionClient
    from std_msgs.msg import String
    from std_srvs.srv import Trigger
    from test_msgs.action import Fibonacci

    daemon, events = serve(site(tmp_path)), []
    node.create_subscription(
        String, "/edged/events", lambda one: events.append(json.loads(one.data)), 100
    )
    (mover := ActionClient(node, Fibonacci, "/arm/move")).wait_for_server(60)
    be_known(node, "/arm/look", Trigger)
    mover.send_goal_async(Fibonacci.Goal(order=9999))
    spin(node, lambda: "moving" in robot.felt() and node.count_publishers("/edged/events"))

    run = ask(node, "start", {"workflow": "revive", "inputs.action": "/arm/move"})
    spin(node, lambda: events and events[-1]["data"].get("status") == "completed")
    shown = ask(node, "get", {"run": run["id"]})
    assert (shown["outcome"], shown["output"], shown["by"]) == ("repaired", 1, "ros")
    assert sorted(robot.felt()) == ["activate", "cancelled", "moving"]
    assert [one["data"]["tool"] for one in events if one["type"] == "call"][:3] == [
        "arm.cancel",
        "arm.configure",
        "arm.activate",
    ]
    daemon.stop()
    assert daemon.process.returncode == 0


@pytest.mark.parametrize("approve", [False, True])
def test_only_what_the_site_file_lists_is_exposed(robot, node, serve, tmp_path, approve):
    from diagnostic_msgs.msg import DiagnosticArray
    from std_srvs.srv import Trigger

    daemon, heard = serve(site(tmp_path, ", approve: true" * approve, policy="{rules: []}")), []
    assert "exposed" in ask(node, "start", {"workflow": "private"})
    assert "not exposed" in ask(node, "get", {"run": daemon.ask("run", workflow="private")["id"]})
    assert "acton" in ask(node, "start", {"workflow": "revive", "inputs": '{"acton": "/a"}'})

    run = json.loads(request(node, "/edged/start/revive", Trigger, Trigger.Request()).message)
    approval = daemon.settle(run)["waiting"][0]["id"]
    node.create_subscription(
        DiagnosticArray, "/diagnostics", lambda one: heard.extend(one.status), 10
    )
    spin(
        node,
        lambda: ("edged", "2 waiting for a person") in [(one.name, one.message) for one in heard],
    )
    assert ("/edged/approve" in dict(node.get_service_names_and_types())) == approve
    if approve:
        ask(node, "approve", {"approval": approval})
        assert daemon.settle(run)["calls"][-1]["authority"].endswith("ros")
    ask(node, "cancel", {"run": run["id"]})
    assert daemon.ask("follow", run=run["id"], types=[])["status"] == "cancelled"


def test_watches_and_their_incidents_are_published(node, serve, tmp_path):
    from diagnostic_msgs.msg import DiagnosticArray
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from std_msgs.msg import String

    door = (
        "devices: {door: gpio}\nhealth: {call: door.read, ok: result.active}\n"
        "watch: {every: 100ms, fail: 1, clear: 1}\nstart: tell\nnodes: {tell: {end: escalated}}\n"
    )
    devices = (
        "  door: {adapter: gpio, line: A, simulated: {state: {shut: false}, active: shut}}\n"
        "  ros: {adapter: ros2}\n"
    )
    workflows, extra = {"open": door, "private": door}, "ros: {workflows: [open]}"
    daemon = serve(write_site(tmp_path, workflows, devices=devices, extra=extra))
    statuses, changes = {}, []

    def levels():
        return [ord(statuses[name].level) for name in sorted(statuses)]

    node.create_subscription(
        DiagnosticArray,
        "/diagnostics",
        lambda array: statuses.update({one.name: one for one in array.status}),
        10,
    )
    spin(node, lambda: levels() == [1, 2, 2] and "door.read" in statuses["edged: open"].message)
    assert "door.read" not in str(statuses["edged: private"])
    assert "no diagnostics" in daemon.cli("call", "ros.diagnostics", "match=private").stdout

    daemon.ask("simulate", values={"shut": True})
    spin(node, lambda: levels() == [0, 0, 0])
    late = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(
        String, "/edged/incidents", lambda one: changes.append(json.loads(one.data)), late
    )
    spin(node, lambda: len(changes) == 4)
    assert sorted((one["workflow"], one["change"], bool(one["cause"])) for one in changes) == [
        ("open", "closed", True),
        ("open", "opened", True),
        ("private", "closed", False),
        ("private", "opened", False),
    ]
    assert {one["incident"] for one in changes} == {one["id"] for one in daemon.ask("incidents")}


@pytest.mark.parametrize("caller", sorted(EVERYONE - USERS))
def test_who_may_do_what_over_ros(caller, node, serve, tmp_path):
    from rcl_interfaces.srv import SetParametersAtomically

    def call(name, params):
        service = {"run": "start", "show": "get"}.get(name, name.replace(".", "/"))
        offered = f"/edged/{service}" in dict(node.get_service_names_and_types())
        return ask(node, service, params) if offered else "not offered"

    daemon = serve(site_for(caller, tmp_path))
    be_known(node, "/edged/get", SetParametersAtomically)
    # It is the last that edged makes, so all of its services have been discovered by then.
    spin(node, lambda: node.count_publishers("/edged/events"))
    check_permissions(caller, daemon, call)


def test_an_answer_that_is_an_object_is_given_as_json(node, serve, tmp_path):
    asks = one_call("ask: Which?").replace(
        "{end: done}", "{end: done, output: '{{ results.act }}'}"
    )
    ros = "ros: {workflows: [asks], approve: true}"
    daemon = serve(write_site(tmp_path, {"asks": asks}, extra=ros))
    run = daemon.settle(ask(node, "start", {"workflow": "asks"}))
    question = run["waiting"][0]["id"]
    assert "must be JSON" in ask(node, "answer", {"question": question, "value_json": "{a"})
    ask(node, "answer", {"question": question, "value_json": '{"a": [1]}'})
    assert daemon.settle(run)["output"] == {"a": [1]}
