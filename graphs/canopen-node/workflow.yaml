version: 1
name: canopen-node
description: Make one CANopen node operational again, and touch no other.

devices: {node: can}
inputs:
  heartbeat: {type: string, default: 3s, description: Longer than the node's heartbeat period}

health:
  call: node.heartbeat
  with: {within: "{{ inputs.heartbeat }}"}
  ok: result.state == 'operational'
watch: {every: 10s, fail: 2 of 3, grace: 30s, again: 10m}
budget: {steps: 20, tool_calls: 100, time: 5m}

start: look
nodes:
  look: {verify: 5s, next: working, else: link}
  link:
    call: node.link
    next: [{when: "result.state in ['error-active', 'error-warning']", to: listen}, {to: bus_at_fault}]
  listen:
    call: node.heartbeat
    with: {within: "{{ inputs.heartbeat }}"}
    next:
      - {when: result.state == 'silent', to: reset}
      - {when: result.state == 'stopped', to: stopped}
      - {to: errors}

  reset:
    call: node.reset_communication
    why: Its heartbeat has stopped.
    next: booting
    on_doubt: booting
  booting: {wait: 2s, next: errors}

  errors:
    call: node.sdo_read
    with: {index: 0x1001}
    next: [{when: result.value | bitwise_and(0x0E), to: faulty}, {to: start_it}]
    on_error: gone
  start_it: {call: node.start, why: "It is pre-operational, and reports no fault.", next: recovered}
  recovered: {verify: 10s, next: back, else: will_not_start}

  working: {end: healthy, reason: The node is operational.}
  back: {end: repaired, reason: The node is operational again.}
  bus_at_fault: {end: escalated, reason: "The bus is {{ results.link.state }}, so the node is not to blame."}
  stopped: {end: escalated, reason: "The node is stopped, and its master may have meant that."}
  faulty:
    end: escalated
    reason: "It reports a current, voltage or temperature fault: error register {{ results.errors.data }}."
  gone: {end: escalated, reason: "The node does not answer; check its supply. {{ error.message }}"}
  will_not_start: {end: escalated, reason: "The node answers, and does not stay operational."}
