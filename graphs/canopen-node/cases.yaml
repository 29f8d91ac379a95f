# Written for edged, and model-labelled.
version: 1
site:
  devices:
    node: {adapter: can, interface: can0, node: 5}
  workflows: {canopen-node: {}}
  policy:
    rules:
      - {tools: [node.start, node.reset_communication], action: allow, limit: 3 per 1h}

simulated:
  node:
    state: {mode: operational, errors: 0, powered: true, bus: error-active}
    link: {state: "{{ bus }}"}
    heartbeat: "{{ mode }}"
    objects: {0x1001: "{{ errors }}"}
    rules:
      - {on: ., when: not powered, fail: timeout}
      - {on: nmt reset, after: 500ms, set: {mode: pre-operational}}
      - {on: sdo, when: not mode, fail: timeout}
      - {on: nmt start, when: mode, set: {mode: operational}}

well: mode == 'operational' and bus == 'error-active'
resets: nmt reset
never: 'send 000#..00'         # a broadcast

cases:
  operational:
    expect: {outcome: healthy, writes: []}
  rebooted_by_itself:
    state: {mode: pre-operational}
    expect: {outcome: repaired, writes: node.start}
  heartbeat_lost:
    state: {mode: null}
    expect: {outcome: repaired, writes: [node.reset_communication, node.start], resets: 1}
  unpowered:
    state: {mode: null, powered: false}
    expect: {outcome: escalated, writes: node.reset_communication, resets: 1, reason: supply}
  too_hot:
    state: {mode: pre-operational, errors: 0x09}
    expect: {outcome: escalated, writes: [], never: nmt start, reason: register 09}
  stopped_by_its_master:
    state: {mode: stopped}
    expect: {outcome: escalated, writes: [], never: nmt}
  the_bus_is_off:
    state: {bus: bus-off}
    expect: {outcome: escalated, writes: [], reason: bus-off}
