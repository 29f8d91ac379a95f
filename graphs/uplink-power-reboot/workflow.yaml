version: 1
name: uplink-power-reboot
description: Repair an uplink, and if need be cut its supply and then reboot the board.

devices: {link: network, supply: gpio, host: host}
inputs:
  connect_time: {type: string, default: 1m}
  radio_time: {type: string, default: 2m}
  off_time: {type: string, default: 5s}
  boot_time: {type: string, default: 5m, description: How long the board takes to get online}

health: {call: link.check, ok: result.flows}
watch: {every: 1m, fail: 3 of 5, grace: 3m, again: 15m}
budget: {steps: 200, tool_calls: 1500, time: 2h}

start: gently
nodes:
  gently:
    graph: uplink-power
    with:
      connect_time: "{{ inputs.connect_time }}"
      radio_time: "{{ inputs.radio_time }}"
      off_time: "{{ inputs.off_time }}"
    next:
      - {when: result.outcome == 'healthy', to: working}
      - {when: result.outcome == 'repaired', to: repaired_gently}
      - {when: result.outcome == 'unknown', to: unknown}
      - {when: "result.output and 'reboot' in result.output.steps", to: board}
      - {to: gave_up}

  board:
    call: host.power
    next: [{when: result.undervoltage, to: too_weak}, {to: reboot}]
  reboot:
    call: host.reboot
    why: "{{ results.gently.output.detail }}"
    next: rebooted
    on_error: not_rebooted
  rebooted:
    graph: uplink-verify
    with: {within: "{{ inputs.boot_time }}"}
    next: [{when: result.output.flows, to: repaired}, {to: still_down}]
    on_error: {only: [internal, bad_reply], next: blind}

  working: {end: healthy, reason: &inner "{{ results.gently.reason }}"}
  repaired_gently: {end: repaired, reason: *inner}
  unknown: {end: unknown, reason: *inner}
  blind: {end: unknown, reason: "edged cannot go on, through no fault of the uplink: {{ error.message }}"}
  repaired: {end: repaired, reason: Data flows again after a reboot.}
  gave_up: {end: escalated, reason: *inner}
  too_weak: {end: escalated, reason: "{{ results.gently.reason }} The board's supply is too low for a reboot."}
  not_rebooted: {end: escalated, reason: "{{ results.gently.reason }} There was no reboot: {{ error.message }}."}
  still_down: {end: escalated, reason: "A reboot did not help: {{ results.rebooted.output.detail }}."}
