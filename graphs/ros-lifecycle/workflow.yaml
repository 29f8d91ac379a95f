version: 1
name: ros-lifecycle
description: Take a ROS 2 lifecycle node back to active, reading its state before each transition.

devices: {node: ros2}

health: {call: node.state, ok: result.state == 'active'}
watch: {every: 10s, fail: 3, grace: 1m, again: 10m}
budget: {steps: 30, tool_calls: 100, time: 10m}

start: look
nodes:
  # Long enough for a transition that is under way to end.
  look: {verify: 15s, next: working, else: state}
  state:
    call: node.state
    next:
      - {when: result.state == 'unconfigured', to: configure}
      - {when: "result.state in ['inactive', 'active']", to: activate}
      - {to: stuck}
    on_error: gone

  configure:
    call: node.configure
    why: The node is unconfigured.
    next: activate
    on_error: {only: timeout, next: slow}
  slow: {wait: 30s, next: activate}
  activate:
    call: node.activate
    why: The node is inactive.
    next: recovered
    on_error: {only: timeout, next: recovered}     # it may have completed, so look
  recovered: {verify: 1m, next: back, else: not_active}

  working: {end: healthy, reason: The node is active.}
  back: {end: repaired, reason: The node is active again.}
  not_active: {end: escalated, reason: The node did not become active.}
  stuck: {end: escalated, reason: "The node is {{ results.state.state }}, so its process must be restarted."}
  gone: {end: escalated, reason: "The node does not answer: {{ error.message }}"}
