version: 1
name: uplink-power
description: Repair an uplink, and if need be cut its supply.

devices: {link: network, supply: gpio, host: host}
inputs:
  connect_time: {type: string, default: 1m}
  radio_time: {type: string, default: 2m}
  off_time: {type: string, default: 5s}

health: {call: link.check, ok: result.flows}
watch: {every: 1m, fail: 3 of 5, grace: 3m, again: 15m}
budget: {steps: 200, tool_calls: 1500, time: 2h}

start: gently
nodes:
  gently:
    graph: uplink
    with:
      connect_time: "{{ inputs.connect_time }}"
      radio_time: "{{ inputs.radio_time }}"
    next:
      - {when: result.outcome == 'healthy', to: working}
      - {when: result.outcome == 'repaired', to: repaired_gently}
      - {when: result.outcome == 'unknown', to: unknown}
      - {when: "result.output and 'supply' in result.output.steps", to: cycle}
      - {to: gave_up}

  cycle:
    graph: power-cycle
    with: {off_time: "{{ inputs.off_time }}", why: "{{ results.gently.output.detail }}"}
    next: [{when: result.outcome == 'done', to: cycled}, {to: too_weak}]
    on_error: {only: [limited], next: spent}
  cycled:
    graph: uplink-verify
    with: {within: "{{ inputs.radio_time }}"}
    next: [{when: result.output.flows, to: repaired}, {to: still_down}]
    on_error: {only: [internal, bad_reply], next: blind}

  working: {end: healthy, reason: &inner "{{ results.gently.reason }}"}
  repaired_gently: {end: repaired, reason: *inner}
  unknown: {end: unknown, reason: *inner}
  blind: {end: unknown, reason: "edged cannot go on, through no fault of the uplink: {{ error.message }}"}
  repaired: {end: repaired, reason: Data flows again after a power cycle.}
  too_weak: {end: escalated, reason: "{{ results.gently.reason }} {{ results.cycle.reason }}"}
  # As in `uplink`, an output is the diagnosis, for a workflow that can go on to a reboot.
  gave_up: {end: escalated, reason: *inner, output: "{{ results.gently.output }}"}
  spent:
    end: escalated
    reason: "{{ results.gently.reason }} {{ error.tool }} was skipped: {{ error.message }}."
    output: "{{ results.gently.output }}"
  still_down:
    end: escalated
    reason: "A power cycle did not help: {{ results.cycled.output.detail }}."
    output: "{{ results.cycled.output }}"
