version: 1
name: uplink
description: Get data flowing through a cellular, Wi-Fi or Ethernet interface again.

devices: {link: network}
inputs:
  connect_time: {type: string, default: 1m, description: How long it takes to connect}
  radio_time: {type: string, default: 2m, description: How long the radio takes to start and connect}
state:
  found: {type: object, default: {}, description: The latest diagnosis}
  tried: {type: array, reduce: append}
  last: {type: string, default: "", description: The latest step that was taken}
  notes: {type: array, reduce: append}

health: {call: link.check, ok: result.flows}
watch: {every: 1m, fail: 3 of 5, grace: 3m, again: 15m}
budget: {steps: 150, tool_calls: 1000, time: 1h}

start: look
nodes:
  look:
    graph: uplink-verify
    with: {within: 30s, connect: false}
    set: &found {found: "{{ result.output }}"}
    next: judge
    on_error: &ours {only: [internal, bad_reply], next: blind}

  # Each step is chosen on a diagnosis that was made after the step before it.
  judge:
    next:
      - {when: state.found.flows and state.last, to: repaired}
      - {when: state.found.flows, to: working}
      - {when: "'renew' in state.found.steps and not state.tried", to: renew}
      - {when: "'reconnect' in state.found.steps and 'reconnect' not in state.tried", to: reconnect}
      - {when: "not state.found.steps | reject('in', ['renew', 'reconnect']) | list", to: no_step_left}
      - {when: "'wait' not in state.tried", to: read_pause}
      - {when: "'pause' not in state.tried", to: read_hours}
      - {when: "'reset_radio' in state.found.steps and 'reset_radio' not in state.tried", to: reset_radio}
      - {to: harder_steps_left}

  renew:
    call: link.renew
    why: "{{ state.found.detail }}"
    set: {tried: [renew], last: renewing the address}
    next: settle
    on_error:
      set: {tried: [renew], notes: &note ["{{ error.tool }} failed: {{ error.message }}."]}
      next: &failed
        - {when: error.code == 'internal', to: blind}
        - {when: error.code == 'limited', to: judge}
        - {when: "error.code in ['timeout', 'absent', 'rejected', 'interrupted']", to: settle}
        - {to: not_allowed}
  reconnect:
    call: link.reconnect
    why: "{{ state.found.detail }}"
    set: {tried: [reconnect], last: reconnecting}
    next: settle
    on_error: {set: {tried: [reconnect], notes: *note}, next: *failed}
  settle:
    graph: uplink-verify
    with: {within: "{{ inputs.connect_time }}", connect: false}
    set: *found
    next: judge
    on_error: *ours

  # Resets that did not help are not made again for 1 hour, then 2, 4, and so on up to 24.
  read_pause:
    call: store.get
    with: {namespace: &memory [uplink, "{{ state.found.interface }}"], key: pause}
    next: [{when: result.found, to: backing_off}, {to: wait}]
  # A reset needs two diagnoses that agree: a modem that is starting, for one, is not yet listed.
  wait:
    graph: uplink-verify
    with: {within: "{{ inputs.radio_time }}", connect: false}
    set: {<<: *found, tried: [wait]}
    next: judge
    on_error: *ours
  read_hours:
    call: store.get
    with: {namespace: *memory, key: hours, default: 1}
    next: pause
  pause:
    call: store.put
    with: {namespace: *memory, key: pause, value: "{{ results.read_hours.value }}", ttl: "{{ results.read_hours.value }}h"}
    next: double
  double:
    call: store.put
    with:
      namespace: *memory
      key: hours
      value: "{{ [2 * results.read_hours.value, 24] | min }}"
      ttl: "{{ results.read_hours.value + 2 }}h"
    set: {tried: [pause]}
    next: judge

  reset_radio:
    call: link.reset_radio
    why: "{{ state.found.detail }}"
    set: &reset {tried: [reset_radio], last: a reset of the radio}
    next: restarted
    on_doubt: {set: *reset, next: restarted}
    on_error: {set: {tried: [reset_radio], notes: *note}, next: *failed}
  restarted:
    graph: uplink-verify
    with: {within: "{{ inputs.radio_time }}"}
    set: *found
    next: judge
    on_error: *ours

  working: {end: healthy, reason: Data flows.}
  repaired: {end: repaired, reason: "Data flows again after {{ state.last }}."}
  # Only this end has an output: the diagnosis, for a workflow that can take the steps that are left.
  harder_steps_left:
    end: escalated
    reason: &why "No data flows through {{ state.found.interface }}: {{ state.found.detail }}. {{ state.notes | join(' ') }}"
    output: "{{ state.found }}"
  no_step_left: {end: escalated, reason: *why}
  not_allowed: {end: escalated, reason: *why}
  backing_off:
    end: escalated
    reason: >-
      The outage goes on, and resets are paused for {{ results.read_pause.value }}h:
      {{ state.found.detail }}.
  blind: {end: unknown, reason: "edged cannot go on, through no fault of the uplink: {{ error.message }}"}
